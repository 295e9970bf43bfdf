"""`spoons audit`."""

from functools import partial
from typing import TYPE_CHECKING

import click

from spoons import BadRules, Rules
from spoons.rules import PLAYER_COUNTS
from spoons_verify.cli.logs import Say, each_file, files_argument
from spoons_verify.cli.terminal import results_printer
from spoons_verify.text import counted

if TYPE_CHECKING:
    from spoons_verify.traces.partial import Known


@click.command()
@files_argument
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
    return each_file(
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
