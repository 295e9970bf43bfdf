"""`spoons replay`."""

from contextlib import ExitStack, suppress

import click

from spoons_verify.cli.logs import files_argument, game_key_option
from spoons_verify.cli.reporting import Reports, report_options
from spoons_verify.cli.terminal import FILE
from spoons_verify.files import whole_file


class _GamesMissing(Exception):
    """An export is dropped if any file could not be read to its end."""


@click.command()
@files_argument
@click.option("--require-finished", is_flag=True, help="Fail a game that has no winner.")
@game_key_option
@click.option(
    "--known-failures",
    "known_file",
    type=FILE,
    metavar="FILE",
    help="Rules that the program is known to break, one a line.",
)
@report_options
@click.option("--itf", type=FILE, metavar="FILE", help="Write the states in the ITF of Apalache.")
def replay(
    files: tuple[str, ...],
    require_finished: bool,
    game_key: str | None,
    known_file: str | None,
    reports: Reports,
    itf: str | None,
) -> int:
    """Check recorded games move by move."""
    from spoons_verify.logs.known_failures import read_known_failures
    from spoons_verify.replay.expected import ExpectedFailures
    from spoons_verify.replay.itf import ItfWriter
    from spoons_verify.replay.report import FileReport
    from spoons_verify.replay.trace import Replay

    with (
        reports.verdict("replay", [*files, known_file], other_outputs=[itf]) as verdict,
        suppress(_GamesMissing),
        ExitStack() as outputs,
    ):
        export = ItfWriter(outputs.enter_context(whole_file(itf))) if itf else None
        expected = ExpectedFailures(read_known_failures(known_file) if known_file else ())
        whole = []
        for number, name in enumerate(files, 1):
            report = FileReport(verdict, Replay(name, game_key), expected, export, require_finished)
            whole.append(report.read())
            if number == len(files) and all(whole):
                verdict.found_stale(expected.stale())
            report.conclude()
        if not all(whole):
            raise _GamesMissing
        if export:
            export.finish()
    return verdict.status
