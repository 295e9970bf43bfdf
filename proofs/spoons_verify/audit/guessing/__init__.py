"""Guesses a reading from a log. The user's options settle what they name.

`sample` picks records, `spelling` learns how a card is written, `survey` finds all that may be a
pile, and `places` chooses among those. `packs` and `hidden` find the pack. Then `habits` and
`spoons` go through the whole log. Checking it is not their business.
"""

from collections.abc import Iterable

from spoons_verify.audit.guessing.cards import guess_cards
from spoons_verify.audit.guessing.guess import Guess, NoGuess, Tie
from spoons_verify.audit.guessing.habits import Habits
from spoons_verify.audit.guessing.sample import sample_of
from spoons_verify.audit.guessing.spoons import SpoonSurvey
from spoons_verify.audit.options import AuditOptions
from spoons_verify.logs.records import Record

__all__ = ["Guess", "NoGuess", "Tie", "guess_reading"]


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
