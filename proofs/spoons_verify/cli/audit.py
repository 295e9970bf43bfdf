"""`spoons audit`."""

from functools import partial
from typing import Any

import click

from spoons import BadRules, Rules
from spoons.rules import PLAYER_COUNTS
from spoons_verify.cli.arguments import files_argument, game_key_option
from spoons_verify.cli.reporting import Reports, report_options
from spoons_verify.cli.terminal import FILE


def _paths(_: click.Context, __: click.Parameter, given: Any) -> Any:
    from spoons_verify.audit.columns import column_of

    try:
        for path in [given] if isinstance(given, str) else given or ():
            column_of(path)
    except ValueError as error:
        raise click.BadParameter(str(error)) from None
    return given


_path_option = partial(click.option, metavar="PATH", callback=_paths)


@click.command()
@files_argument
@_path_option("--pile", "piles", multiple=True, help="A place of cards, as in players[].cards.")
@_path_option(
    "--ignore", "ignored", multiple=True, metavar="KEY", help="Cards here are only copies."
)
@_path_option("--spoons", help="Where the count of spoons is, or none.")
@click.option("--rank", metavar="KEY", help="The field of a card that has its rank.")
@click.option("--suit", metavar="KEY", help="The field of a card that has its suit, or none.")
@click.option(
    "--pack", type=click.IntRange(1, 5200), metavar="N", help="How many cards the game has."
)
@click.option("--save-reading", type=FILE, help="Write how the log was read, as JSON to edit.")
@click.option("--reading", "reading_file", type=FILE, help="Read the log so, and guess nothing.")
@click.option("--any-shape", is_flag=True, help="Never take the states for the wire's.")
@game_key_option
@click.option(
    "--players",
    type=click.IntRange(PLAYER_COUNTS[0], PLAYER_COUNTS[-1]),
    help="How many began the game, if no header says.",
)
@click.option("--word", help="The game's word, if no header says.")
@click.option("--all-piles", is_flag=True, help="The states show every pile that there is.")
@click.option("--show", type=click.IntRange(0), default=50, help="Faults to print for each file.")
@report_options
def audit(
    files: tuple[str, ...],
    word: str | None,
    show: int,
    save_reading: str | None,
    reading_file: str | None,
    reports: Reports,
    **flags: Any,
) -> int:
    """Check the states that a program prints, in its own shape or the wire's."""
    from spoons_verify.audit.file import Audit
    from spoons_verify.audit.options import AuditOptions
    from spoons_verify.audit.reading import load_reading
    from spoons_verify.recognition.spelling import typed_word

    try:
        word = word if word is None else Rules(PLAYER_COUNTS[0], typed_word(word)).word
    except BadRules as error:
        raise click.UsageError(str(error)) from None
    if save_reading and len(files) > 1:
        raise click.UsageError("--save-reading takes the reading of one file")
    if both := {*flags["piles"]}.intersection(flags["ignored"]):
        raise click.UsageError(f"{min(both)} is given to both --pile and --ignore")
    inputs = (*files, reading_file)
    with reports.verdict("audit", inputs, [save_reading], most_failures=show) as verdict:
        given = load_reading(reading_file) if reading_file else None
        for name in files:
            Audit(verdict, name, AuditOptions(word=word, reading=given, **flags)).run(save_reading)
    return verdict.status
