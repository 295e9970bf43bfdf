"""Guesses a reading from a log. The user's options settle what they name.

`sample` picks records, `spelling` learns how a card is written, `survey` finds all that may be a
pile, and `places` chooses among those. `packs` and `hidden` find the pack. Then `habits` and
`spoons` go through the whole log. Checking it is not their business.
"""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from spoons_verify.audit.columns import in_words
from spoons_verify.audit.guessing.cards import guess_cards
from spoons_verify.audit.guessing.guess import Guess, NoGuess
from spoons_verify.audit.guessing.habits import Habits
from spoons_verify.audit.guessing.sample import sample_of
from spoons_verify.audit.guessing.spoons import SpoonSurvey
from spoons_verify.audit.options import NONE, AuditOptions
from spoons_verify.audit.reading import Reading
from spoons_verify.logs.records import Record

__all__ = ["NoGuess", "allowances_of", "guess_reading"]


def guess_reading(records: Iterable[Record], options: AuditOptions) -> Guess:
    """Goes through the records twice."""
    guess, attempt = guess_cards(sample_of(records), options)
    habits = Habits(guess.reading, attempt.largest().path)
    spoons = SpoonSurvey(guess.reading, attempt.survey.values, options.spoons)
    for now in habits.stages(records, options.game_key):
        spoons.see(now)
    habits.amend(guess, all_piles=options.all_piles)
    spoons.amend(guess)
    return guess


def allowances_of(reading: Reading, options: AuditOptions) -> Iterator[tuple[str, Reading | None]]:
    """What a guess lets pass on the word of a name or a habit, and the reading that would not."""
    if reading.patience:
        yield "cards were taken to be passed out of sight", replace(reading, patience=0)
    if reading.out:
        keys = in_words(meter.path for meter in reading.out)
        yield f"{keys} was taken to say who is out", replace(reading, out=())
    if options.spoons != NONE and not (reading.spoons and reading.holders):
        yield f"spoons not {'fully ' if reading.spoons or reading.holders else ''}checked", None
    elif reading.spoons and not reading.spoons_on_table:
        yield "the count was taken to include held spoons", replace(reading, spoons_on_table=True)
