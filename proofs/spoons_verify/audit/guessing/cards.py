"""Guesses from a sample all that a reading says of the cards: their notation, piles and pack."""

import json
from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from spoons import DECK
from spoons.cards import SUITS
from spoons_verify.audit.columns import column_text, in_words, paths_in
from spoons_verify.audit.guessing import words
from spoons_verify.audit.guessing.attempt import Attempt
from spoons_verify.audit.guessing.candidates import read_again
from spoons_verify.audit.guessing.guess import Guess, NoGuess, pile_or_copy
from spoons_verify.audit.guessing.hidden import counts_of, drops_its_discards
from spoons_verify.audit.guessing.spelling import guess_notation
from spoons_verify.audit.guessing.survey import Survey
from spoons_verify.audit.layouts import unwrapped
from spoons_verify.audit.options import AuditOptions
from spoons_verify.audit.reading import SLACK, Reading
from spoons_verify.logs.records import Record
from spoons_verify.recognition.notation import Notation, is_elided, rank_and_suit
from spoons_verify.text import show

_EXAMPLE = '{"players":[{"hand":["7H","2C","KD","AS"]},…],"deck":["3C","9D",…],"discard":[]}'
_ZEROS = ("0", "0 of suit 0")
_MOST_PACKS = 3
"""For more, there is --pack."""


def guess_cards(sample: list[Record], options: AuditOptions) -> tuple[Guess, Attempt]:
    """With the attempt that it rests on."""
    records = [unwrapped(record) for _, record in sample]
    if not (notation := guess_notation(records, options)):
        keys = in_words(filter(None, (options.rank, options.suit)))
        raise NoGuess(f"no cards were found with {keys}; the paths are {paths_in(records)}")
    survey = Survey(records, notation, options.ignored)
    attempts = _attempts(sample, survey, notation, options)
    best = min(attempts, key=lambda x: (min(x.off, SLACK + 1), x.reading.pack), default=None)
    if not (best and _is_credible(best)):
        raise NoGuess(_no_cards(*sample[0], survey))
    guess = Guess(best.reading, best.cover.ties)
    if best.off > SLACK:
        guess.reading = _with_unseen_piles(best, guess)
    guess.warnings += _warnings(best, guess.reading)
    return guess, best


def _attempts(
    sample: list[Record], survey: Survey, notation: Notation, options: AuditOptions
) -> Iterator[Attempt]:
    """One ordinary pack comes first. Others are tried only while the states are not whole."""
    given = [max(round(options.pack / len(DECK)), 1)] if options.pack else []
    for packs in given or range(1, _MOST_PACKS + 1):
        if not (plain := Attempt(sample, survey, notation, options, packs)).cover.places:
            return
        yield plain
        zero = next((card for card in _ZEROS if card in plain.cover.placed[0]), None)
        if zero and (plain.off or zero in plain.reading.jokers):
            blanked = Attempt(sample, survey, replace(notation, blank=zero), options, packs)
            if blanked.cover.places and blanked.off < max(plain.off, 1):
                yield blanked
        if plain.off <= SLACK or not plain.has_more_packs():
            return


def _is_credible(attempt: Attempt) -> bool:
    """Any list of numbers could be cards, but one that is far from a pack and no hand is none."""
    reading = attempt.reading
    suited = any(rank_and_suit(card)[1] for card in attempt.cover.placed[0])
    if attempt.given or (suited and not reading.cards.is_doubtful):
        return True
    if any(len(state.piles) > 1 for state in attempt.states) and reading.hands:
        return True
    return attempt.off <= SLACK or any(words.name_of(path) <= words.PILE for path in reading.piles)


def _with_unseen_piles(attempt: Attempt, guess: Guess) -> Reading:
    """For states that are far from whole. If nothing explains that, it is their fault."""
    options, reading = attempt.options, attempt.reading
    unnamed = replace(reading, faces=(), jokers=(), copies=attempt.copies)
    if counts := counts_of(attempt.states, attempt.numbers, options.pack):
        counted = replace(unnamed, counts=counts[0], pack=counts[1])
        states = read_again(attempt.states, counted)
        if options.all_piles or not drops_its_discards(states, counted):
            return counted
    elif _takes_a_full_list(attempt, guess) or options.all_piles:
        return attempt.reading
    elif reading.hands and attempt.has_a_stock() and not _elision(attempt.survey):
        return reading
    return replace(unnamed, hidden=True)


def _takes_a_full_list(attempt: Attempt, guess: Guess) -> bool:
    """Beside no other stock, a list of all the cards may be a deck that nothing leaves."""
    if not attempt.cover.full_lists:
        return False
    full = attempt.cover.full_lists[0]
    is_pile = words.is_plainly(words.STOCK, full.path)
    guess.ties.append(pile_or_copy(full.path, is_pile=is_pile))
    if is_pile:
        attempt.cover.take(full)
        attempt.settle()
    return is_pile


def _warnings(attempt: Attempt, reading: Reading) -> Iterator[str]:
    if (reading.hidden or reading.counts) and (elided := _elision(attempt.survey)):
        yield f"{elided}, so its cards were not read; print what is in each object"
    elif not reading.hands:
        yield "no hands were found; print what is in each player, and any Map as an object"
    elif reading.hidden:
        yield (
            "no deck was found that makes up the pack; print the deck and the discards, or add "
            "--all-piles if there are no other piles"
        )
    if reading.pack - len(reading.jokers) == len(DECK) - len(SUITS) and not attempt.options.pack:
        yield f"the pack lacks just one rank; if that is meant, add --pack {reading.pack}"


def _elision(survey: Survey) -> str:
    """A pile or a player that was printed without its contents."""
    for column, values in survey.values.items():
        name = words.name_of(path) if (path := column_text(column)) else frozenset()
        elided = [value for value in values if isinstance(value, str) and is_elided(value)]
        if elided and (not name or name & (words.PILE | {"players", "player", "seats"})):
            return f"{in_words([path])} is printed as {show(elided[0], 50)}"
    return ""


def _no_cards(line: int, record: Any, survey: Survey) -> str:
    if elided := _elision(survey):
        advice = f"{elided}; print what is in each object, as JSON"
    else:
        advice = f"line {line} is {show(record, 100)}; print the whole game"
        if "{}" in json.dumps(record):
            advice += " ({} may be an object whose fields are private, or a Map)"
    cause = f"nothing was checked: no cards were found; {advice}, as in {_EXAMPLE}"
    lists = [c for c, values in survey.values.items() if any(type(v) is list and v for v in values)]
    if paths := [column_text(column) for column in lists if column]:
        flags = "--pile PATH, and the fields of a card with --rank KEY and --suit KEY"
        return f"{cause}. These may hold cards: {in_words(paths)}; name each with {flags}"
    return cause
