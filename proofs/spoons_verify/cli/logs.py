"""`spoons replay` and `spoons audit`: checks of what other programs recorded."""

import sys
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

import click

from spoons import BadRules, Rules
from spoons.rules import PLAYER_COUNTS
from spoons_verify.cli.terminal import results_printer
from spoons_verify.files import CannotRun, check_outputs, whole_file
from spoons_verify.text import counted, printable

if TYPE_CHECKING:
    from spoons_verify.reports.page import PageWriter
    from spoons_verify.traces.itf import ItfWriter
    from spoons_verify.traces.partial import Known
    from spoons_verify.traces.replay import Ruling

Say = Callable[[str], None]

_files = click.argument("files", nargs=-1, required=True, metavar="FILE...")


def _each_file(files: Iterable[str], check: Callable[[str], bool]) -> int:
    """The exit status. A file that cannot be read does not keep the others from being checked."""
    status = 0
    for name in files:
        try:
            status = max(status, 0 if check(name) else 1)
        except CannotRun as error:
            sys.stdout.flush()
            print(f"spoons: {printable(str(error))}", file=sys.stderr)
            status = 2
    return status


@click.command()
@_files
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
        status = _each_file(files, partial(_replay_file, results_printer(html, itf), page, export))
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
            if export:
                export.add(ruling)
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


@click.command()
@_files
@click.option(
    "--players",
    type=click.IntRange(PLAYER_COUNTS[0], PLAYER_COUNTS[-1]),
    help="How many began the game, if no header says.",
)
@click.option("--word", help="The game's word, if no header says.")
@click.option(
    "--all-piles",
    is_flag=True,
    help="The program has no other piles than those that its states show.",
)
@click.option(
    "--show",
    "most",
    type=click.IntRange(min=0),
    default=50,
    help="How many faults to print for each file.",
)
def audit(
    files: tuple[str, ...], players: int | None, word: str | None, all_piles: bool, most: int
) -> int:
    """Check bare states against the proved invariants."""
    from spoons_verify.traces.partial import Known
    from spoons_verify.traces.spelling import typed_word

    try:
        word = word if word is None else Rules(PLAYER_COUNTS[0], typed_word(word)).word
    except BadRules as error:
        raise click.UsageError(str(error)) from None
    return _each_file(
        files, partial(_audit_file, results_printer(), Known(players, word, all_piles), most)
    )


def _audit_file(say: Say, known: "Known", most: int, name: str) -> bool:
    from spoons_verify.traces.audit import Audit
    from spoons_verify.traces.records import place

    audit, faults = Audit(name, known), 0
    for faults, violation in enumerate(audit.violations(), 1):
        if faults <= most:
            say(f"{place(name, violation.line)}: {violation.rule}: {violation.cause}")
    if faults > most:
        say(f"… and {faults - most:,} more; a larger --show prints them")
    if gaps := audit.unchecked():
        say("Could not be fully checked:")
    for line in (*gaps, *audit.hints()):
        say(f"  {line}")
    caveat = f"; {counted(len(gaps), 'invariant')} not fully checked" if gaps else ""
    found = counted(faults, "fault") if faults else "no faults"
    verdict = "FAILED" if faults else "PASSED"
    say(f"{verdict} {place(name)}: {found} in {counted(audit.states, 'state')}{caveat}")
    return not faults
