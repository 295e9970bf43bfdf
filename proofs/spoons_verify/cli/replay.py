"""`spoons replay`."""

from contextlib import nullcontext, suppress

import click

from spoons_verify.cli.arguments import files_argument, game_key_option, known_failures_option
from spoons_verify.cli.reporting import Reports, report_options
from spoons_verify.cli.terminal import FILE
from spoons_verify.files import whole_file


class _GamesMissing(Exception):
    """An export is dropped if any file could not be read to its end."""


@click.command()
@files_argument
@click.option("--require-finished", is_flag=True, help="Fail a game that has no winner.")
@game_key_option
@known_failures_option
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
    from spoons_verify.replay.itf import ItfWriter
    from spoons_verify.replay.report import FileReport
    from spoons_verify.replay.run import ReplayRun
    from spoons_verify.replay.trace import Replay

    with (
        reports.verdict("replay", [*files, known_file], other_outputs=[itf]) as verdict,
        suppress(_GamesMissing),
        whole_file(itf) if itf else nullcontext() as stream,
    ):
        export = ItfWriter(stream) if stream else None
        listed = read_known_failures(known_file) if known_file else ()
        run, whole = ReplayRun(verdict, listed, game_key, export, require_finished), True
        for number, name in enumerate(files, 1):
            whole &= Replay(report := FileReport(run, name)).read()
            if number == len(files) and whole:
                verdict.found_stale(run.stale())
            report.conclude()
        if not whole:
            raise _GamesMissing
        if export:
            export.finish()
    return verdict.status
