"""`spoons replay`."""

from contextlib import ExitStack
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

import click

from spoons_verify.cli.logs import Say, each_file, files_argument
from spoons_verify.cli.terminal import results_printer
from spoons_verify.files import CannotRun, check_outputs, whole_file
from spoons_verify.text import counted

if TYPE_CHECKING:
    from spoons_verify.reports.page import PageWriter
    from spoons_verify.traces.itf import ItfWriter
    from spoons_verify.traces.replay import Ruling


@click.command()
@files_argument
@click.option("--html", metavar="FILE", help="Write a page that steps through the games.")
@click.option("--itf", metavar="FILE", help="Write the states for Quint and Apalache.")
def replay(files: tuple[str, ...], html: str | None, itf: str | None) -> int:
    """Check recorded games move by move."""
    from spoons_verify.reports.page import PageWriter
    from spoons_verify.traces.itf import ItfWriter

    check_outputs([html, itf], files)
    for name in filter(None, (html, itf)):
        if name.endswith(".jsonl") and Path(name).exists():  # As after `--html *.jsonl`.
            raise CannotRun(f"will not write {name}: it looks like a trace")
    with ExitStack() as outputs:
        page = export = None
        if html:
            page = PageWriter(outputs.enter_context(whole_file(html)), title=", ".join(files[:3]))
        if itf:
            export = ItfWriter(outputs.enter_context(whole_file(itf)))
        status = each_file(files, partial(_replay_file, results_printer(html, itf), page, export))
        if status == 2:
            raise click.exceptions.Exit(status)  # An output with games missing is not written.
        for writer in page, export:
            if writer:
                writer.finish()
    return status


def _replay_file(
    say: Say, page: "PageWriter | None", export: "ItfWriter | None", name: str
) -> bool:
    from spoons_verify.traces.records import place
    from spoons_verify.traces.replay import Tally, replay

    wrong = games = 0
    for games, rulings in groupby(replay(name), key=lambda ruling: ruling.game):
        tally, label = Tally(), f"{place(name)}, game {games}"
        if page:
            page.start_game(label)
        for ruling in rulings:
            tally.add(ruling.exchange)
            if page:
                page.add(ruling.exchange, ruling.line, ruling.finding)
            if export and not ruling.finding:
                export.add(ruling.exchange, game=ruling.game)
        if ruling.finding:
            wrong += 1
            _print_finding(say, place(name, ruling.line), ruling)
        else:
            say(f"{label}: {tally.result()}")
    verdict = "FAILED" if wrong else "PASSED"
    say(f"{verdict} {place(name)}: {counted(games, 'game')}, {wrong or 'none'} wrong")
    return not wrong


def _print_finding(say: Say, where: str, ruling: "Ruling") -> None:
    from spoons_verify.protocol.rulebook import rulebook
    from spoons_verify.referee.narration import narrate

    if finding := ruling.finding:
        say(f"{where}: game {ruling.game} breaks {finding.rule}: {finding.message}")
        say(f"  rule      {rulebook()[finding.rule].sentence}")
        say(f"  move      {narrate(ruling.exchange)}")
        for label, value in zip(("expected", "actual"), finding.shown(), strict=True):
            say(f"  {label:10}{value}")
