"""What `conform`, `replay` and `audit` share: the flags for reports, and how a verdict gets out."""

import functools
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import click
from msgspec import Struct

from spoons_verify.cli.terminal import FILE, results_printer, results_width
from spoons_verify.files import CannotRun, check_outputs, whole_file, withdraw
from spoons_verify.text import printable

if TYPE_CHECKING:
    from spoons_verify.reports.as_text import Line
    from spoons_verify.reports.verdict import CheckVerdict

_LOG_ENDINGS = (".jsonl", ".ndjson", ".gz")


class Reports(Struct, frozen=True):
    """The reports that were asked for."""

    strict: bool = False
    json: str | None = None
    junit: str | None = None
    html: str | None = None

    @contextmanager
    def verdict(
        self,
        command: str,
        inputs: Iterable[str | None],
        other_outputs: Sequence[str | None] = (),
        most_failures: int | None = None,
        folder: str | None = None,
    ) -> Iterator["CheckVerdict"]:
        """A verdict to fill in, which is printed and written when the block ends.

        A `CannotRun` in the block becomes part of it. Any other exception leaves no report.
        """
        from spoons_verify.reports.as_text import TextReport
        from spoons_verify.reports.verdict import CheckVerdict

        outputs = [self.json, self.junit, self.html, *other_outputs]
        of_logs = command != "conform"
        check_outputs(outputs, inputs)
        if logs := _logs_among(outputs, command):
            raise CannotRun(f"will not write {logs[0]}: it looks like a trace")
        verdict = CheckVerdict(command, strict=self.strict, keeps_moves=bool(self.html))
        text, tell = TextReport(verdict, most_failures), _teller([*outputs, folder])
        if of_logs:
            verdict.on_entry = lambda entry: tell(text.lines(entry))
        try:
            yield verdict
        except CannotRun as error:
            verdict.error(str(error))
        verdict.close()
        if not of_logs:
            tell(text.whole(results_width()))
        self._write(verdict)

    def _write(self, verdict: "CheckVerdict") -> None:
        """One report that cannot be written does not keep the others from it."""
        troubles = []
        for form in ("json", "junit", "html"):
            try:
                if name := getattr(self, form):
                    with whole_file(name) as stream:
                        _writer(form)(verdict, stream)
            except CannotRun as error:
                troubles.append(str(error))
        if troubles:
            raise CannotRun("; ".join(troubles))


def _writer(form: str) -> Callable[["CheckVerdict", BinaryIO], None]:
    if form == "html":
        from spoons_verify.reports.page import write_page  # Jinja is slow to load.

        return write_page
    from spoons_verify.reports.as_json import write_json
    from spoons_verify.reports.as_junit import write_junit

    return write_json if form == "json" else write_junit


def _logs_among(outputs: Iterable[str | None], command: str) -> list[str]:
    """A slip such as `--html *.jsonl` makes an output of the first log."""
    if command == "conform":
        return []
    return [
        name for name in outputs if name and name.endswith(_LOG_ENDINGS) and Path(name).exists()
    ]


def _teller(outputs: Sequence[str | None]) -> Callable[[Iterable["Line"]], None]:
    say = results_printer(*outputs)

    def tell(lines: Iterable["Line"]) -> None:
        for line in lines:
            if line.aside:
                sys.stdout.flush()
                print(printable(line.text), file=sys.stderr)
            else:
                say(line.text, line.style)

    return tell


def report_options(command: Callable[..., int]) -> Callable[..., int]:
    """Adds the flags for reports to a command, which gets them as one argument, `reports`."""

    @click.option("--strict", is_flag=True, help="Fail on a warning too.")
    @click.option("--json", type=FILE, metavar="FILE", help="Write the report as JSON.")
    @click.option("--junit", type=FILE, metavar="FILE", help="Write the report as JUnit XML.")
    @click.option(
        "--html", type=FILE, metavar="FILE", help="Write the report as a page, with its games."
    )
    @functools.wraps(command)
    def with_reports(**options: Any) -> int:
        reports = Reports(*(options.pop(name) for name in Reports.__struct_fields__))
        files = (reports.json, reports.junit, reports.html)
        withdraw(files, [*_words_in(options.values()), *_logs_among(files, command.__name__)])
        return command(reports=reports, **options)

    return with_reports


def _words_in(arguments: Iterable[object]) -> Iterator[str]:
    """Any word of the command line may name an input."""
    for argument in arguments:
        if isinstance(argument, tuple):
            yield from _words_in(argument)
        elif isinstance(argument, str):
            yield argument
