"""What the commands share: where results go, and how progress is shown."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from spoons_verify.files import CannotRun, write_file
from spoons_verify.protocol import codec
from spoons_verify.text import printable

if TYPE_CHECKING:
    from rich.console import Console


def results_console(*outputs: str | None) -> "Console":
    """Results go to standard output, unless a file has been sent there. Text is never markup."""
    from rich.console import Console

    console = Console(stderr="-" in outputs, markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 100
    return console


def results_printer(*outputs: str | None) -> Callable[[str], None]:
    """The same for plain lines, of which there may be very many."""
    stream = sys.stderr if "-" in outputs else sys.stdout
    return lambda line: print(printable(line), file=stream)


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
