"""`spoons audit`."""

from typing import Any

import click

from spoons import BadRules, Rules
from spoons.rules import PLAYER_COUNTS
from spoons_verify.cli.logs import files_argument, game_key_option
from spoons_verify.cli.reporting import Reports, report_options


@click.command()
@files_argument
@click.option(
    "--any-shape",
    is_flag=True,
    help="Read the states as the program's own, even if they look like the wire's.",
)
@click.option(
    "--ignore",
    "ignored",
    multiple=True,
    metavar="KEY",
    help="Cards under this key are not a place, as in a history. May be repeated.",
)
@game_key_option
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
@report_options
def audit(
    files: tuple[str, ...], word: str | None, most: int, reports: Reports, **options: Any
) -> int:
    """Check the states that a program prints, in its own shape or the wire's."""
    from spoons_verify.audit.report import tell_audit
    from spoons_verify.audit.settings import Settings
    from spoons_verify.recognition.spelling import typed_word

    try:
        word = word if word is None else Rules(PLAYER_COUNTS[0], typed_word(word)).word
    except BadRules as error:
        raise click.UsageError(str(error)) from None
    with reports.verdict("audit", files, most_failures=most) as verdict:
        for name in files:
            tell_audit(verdict, name, Settings(word=word, **options))
    return verdict.status
