"""Guesses a reading from a log, and says where the verdict hangs on the guess.

`spelling` learns from a sample how a card is written, `survey` finds all that may be a pile,
`places` chooses among those, and `packs` finds the pack. Then `habits` and `spoons` go through the
whole log. The user's options settle what they name.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from msgspec.structs import replace

from spoons_verify.audit.columns import in_words
from spoons_verify.audit.guessing.cards import guess_cards
from spoons_verify.audit.guessing.guess import Flags, Guess, NoGuess
from spoons_verify.audit.guessing.habits import Habits
from spoons_verify.audit.guessing.spoons import SpoonSurvey
from spoons_verify.audit.guessing.survey import sample_of
from spoons_verify.audit.options import NONE, AuditOptions
from spoons_verify.audit.own import first_fault
from spoons_verify.audit.reading import Reading
from spoons_verify.logs.records import Record
from spoons_verify.text import command_line

__all__ = ["NoGuess", "guess_reading", "weigh_doubts"]


def guess_reading(records: Iterable[Record], options: AuditOptions) -> Guess:
    """Goes through the records twice."""
    guess, cover = guess_cards(sample_of(records), options)
    habits = Habits(guess, cover.largest, options)
    spoons = SpoonSurvey(guess, cover.survey.values, options.spoons)
    for now in habits.stages(records):
        spoons.see(now)
    habits.amend()
    spoons.amend()
    return guess


def weigh_doubts(
    guess: Guess, records: Iterable[Record], options: AuditOptions, *, failed: bool
) -> None:
    """Has the log checked by each other reading that fits it."""
    warnings = []
    for question, other, chosen in guess.ties:
        with suppress(NoGuess):
            reading = guess_reading(records, _with(other, options)).reading
            if bool(line := first_fault(records, reading, options)) != failed:
                outcome = f"fails at line {line}" if line else "has no fault"
                keep = f"add {_typed(chosen)}" if chosen else "keep it with --save-reading"
                warnings.append(
                    f"{question}, and the verdict hangs on it: with {_typed(other)} the log "
                    f"{outcome}; if the reading shown is the right one, {keep}"
                )
    if not failed:
        guess.caveats += _allowances(guess.reading, records, options)
    if warnings:
        guess.warnings += warnings
        guess.caveats.append("the reading is in doubt")


def _with(flags: Flags, options: AuditOptions) -> AuditOptions:
    return replace(
        options,
        piles=(*options.piles, *filter(None, [flags.get("--pile")])),
        ignored=(*options.ignored, *filter(None, [flags.get("--ignore")])),
        spoons=flags.get("--spoons", options.spoons),
        all_piles=options.all_piles or "--all-piles" in flags,
    )


def _typed(flags: Flags) -> str:
    return command_line([word for flag in flags.items() for word in flag if word])


def _allowances(
    reading: Reading, records: Iterable[Record], options: AuditOptions
) -> Iterator[str]:
    """What a guess has let pass on the word of a name or a habit."""
    stricter = {"cards were taken to be passed out of sight": replace(reading, patience=0)}
    out = in_words(meter.path for meter in reading.out)
    stricter[f"{out} was taken to say who is out"] = replace(reading, out=())
    if reading.spoons and reading.holders:
        on_table = replace(reading, spoons_on_table=True)
        stricter["the count was taken to include held spoons"] = on_table
    elif options.spoons != NONE:
        yield f"spoons not {'fully checked' if reading.spoons or reading.holders else 'checked'}"
    for words, other in stricter.items():
        if other != reading and (line := first_fault(records, other, options)):
            yield f"{words}, or else line {line} is wrong"
