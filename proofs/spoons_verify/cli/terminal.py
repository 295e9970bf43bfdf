"""What the commands share: where results go, and how progress is shown."""

import json
import os
import shutil
import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, TextIO

import click

from spoons_verify.cli.streams import outlive_standard_output
from spoons_verify.files import CannotRun, write_file
from spoons_verify.protocol import codec
from spoons_verify.text import printable

if TYPE_CHECKING:
    from rich.console import Console

_WIDTH = 100

FILE = click.Path(readable=False, allow_dash=True)
"""Checks nothing, but lets a shell complete the name."""


class Say(Protocol):
    def __call__(self, line: str, style: str = "", /) -> None: ...


def results_console(*outputs: str | None) -> "Console":
    """Where results go, given all the files and folders that the command is to write.

    That is standard output, unless a file has been sent there. Text is never markup.
    """
    from rich.console import Console

    console = Console(file=_results_stream(outputs), markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = _WIDTH
    return console


def results_printer(*outputs: str | None) -> Say:
    """The same for single lines, of which there may be very many."""
    stream = _results_stream(outputs)
    console = results_console(*outputs) if stream.isatty() or "FORCE_COLOR" in os.environ else None

    def say(line: str, style: str = "", /) -> None:
        if console and style:
            console.print(printable(line), style=style, soft_wrap=True)
        else:
            print(printable(line), file=stream)

    return say


def _results_stream(outputs: Collection[str | None]) -> TextIO:
    if any(name and name != "-" for name in outputs):
        outlive_standard_output()
    return sys.stderr if "-" in outputs else sys.stdout


def results_width() -> int:
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else _WIDTH


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """A bar on standard error, if that is a terminal, and the function that moves it."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def write_json(name: str, report: codec.Json) -> None:
    write_file(name, json.dumps(codec.as_json(report), indent=2).encode() + b"\n")


def make_folder(name: str) -> Path:
    try:
        Path(name).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise CannotRun(f"cannot make the directory {name}: {error.strerror}") from None
    return Path(name)
