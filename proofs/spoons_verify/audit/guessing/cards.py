"""Guesses from a sample all that a reading says of the cards: their notation, piles and pack."""

import json
from collections.abc import Iterator

from msgspec.structs import replace

from spoons import DECK
from spoons.cards import SUITS
from spoons_verify.audit.columns import column_text, in_words, paths_in, quoted
from spoons_verify.audit.guessing import packs, words
from spoons_verify.audit.guessing.candidates import read_again, with_cut
from spoons_verify.audit.guessing.guess import EARLY, Guess, NoGuess, pile_or_copy
from spoons_verify.audit.guessing.places import Cover
from spoons_verify.audit.guessing.spelling import guess_notation
from spoons_verify.audit.guessing.survey import Survey
from spoons_verify.audit.layouts import unwrapped
from spoons_verify.audit.options import AuditOptions, corrected
from spoons_verify.audit.reading import SLACK, Reading
from spoons_verify.logs.records import Record
from spoons_verify.recognition.notation import Notation, is_elided, rank_and_suit
from spoons_verify.text import show

_EXAMPLE = '{"players":[{"hand":["7H","2C","KD","AS"]},…],"deck":["3C","9D",…],"discard":[]}'
_ZEROS = ("0", "0 of suit 0")
_SIZES = [packs * len(DECK) for packs in (1, 2, 3)]
"""For more packs, there is --pack."""


class _Attempt:
    """A cover with its pack. The `states` are `off` that pack by so many cards."""

    def __init__(self, cover: Cover, size: int | None) -> None:
        self.cover, reading = cover, cover.reading()
        if cut := reading.array:  # Without a pile of discards, they stay among the dealt cards.
            states = read_again(cover.states, reading)
            longest = max(each.longest for each in cover.lists if each.path == cut.pile)
            sized = replace(reading, pack=max(longest, len(DECK)))
            short = all(packs.shortfall(state, sized) > SLACK for state in states[:EARLY])
            hides = short or packs.drops_its_discards(states, sized)
            reading = with_cut(reading, replace(cut, hides_discards=hides))
        self.faceless, self.states = reading, read_again(cover.states, reading)
        self.reading, self.off = packs.with_its_pack(reading, self.states, size)

    def is_credible(self) -> bool:
        """Any list of numbers could be cards, but one far from a pack and no hand is none."""
        reading = self.reading
        suited = any(rank_and_suit(card)[1] for card in self.cover.placed[0])
        if self.cover.given or self.off <= SLACK or (suited and not reading.cards.is_doubtful):
            return True
        has_hands = reading.hands and any(len(state.piles) > 1 for state in self.states)
        return bool(has_hands) or any(words.name_of(path) <= words.PILE for path in reading.piles)


def guess_cards(sample: list[Record], options: AuditOptions) -> tuple[Guess, Cover]:
    """With the cover that it rests on."""
    records = [unwrapped(record) for _, record in sample]
    if not (notation := guess_notation(records, options)):
        keys = in_words(filter(None, (options.rank, options.suit)))
        raise NoGuess(f"no cards were found with {keys}; the paths are {paths_in(records)}")
    survey = Survey(records, notation, options.ignored)
    attempts = _attempts(sample, survey, notation, options)
    best = min(attempts, key=lambda x: (min(x.off, SLACK + 1), x.reading.pack), default=None)
    if not (best and best.is_credible()):
        raise NoGuess(_no_cards(sample[0], survey))
    reading = best.reading if best.off <= SLACK else _with_unseen_piles(best, options)
    return Guess(reading, best.cover.ties, [*_warnings(reading, survey, options)]), best.cover


def _attempts(
    sample: list[Record], survey: Survey, notation: Notation, options: AuditOptions
) -> Iterator[_Attempt]:
    """One ordinary pack comes first. Others are tried only while the states are not whole."""
    for size in [options.pack] if options.pack else _SIZES:
        sized = replace(options, pack=size)
        if not (cover := Cover(sample, survey, notation, sized)).places:
            return
        yield (plain := _Attempt(cover, options.pack))
        zero = next((card for card in _ZEROS if card in cover.placed[0]), None)
        if zero and (plain.off or zero in plain.reading.jokers):
            other = Cover(sample, survey, replace(notation, blank=zero), sized)
            if other.places and (blanked := _Attempt(other, options.pack)).off < max(plain.off, 1):
                yield blanked
        # Further packs show in a list that holds many of its own cards too often.
        repeats = (sum(n > cover.copies for n in each.cards[0].values()) for each in cover.lists)
        if plain.off <= SLACK or max(repeats) <= SLACK:
            return


def _with_unseen_piles(attempt: _Attempt, options: AuditOptions) -> Reading:
    """For states that are far from whole. If nothing explains that, it is their fault."""
    cover, hidden = attempt.cover, replace(attempt.faceless, hidden=True)
    if counted := _with_counts(attempt, options):
        drops = packs.drops_its_discards(read_again(attempt.states, counted), counted)
        return hidden if drops and not options.all_piles else counted
    if full := cover.full_list:  # Beside no other stock, it may be a deck that nothing leaves.
        is_pile = words.is_plainly(words.STOCK, full.path)
        cover.ties.append(pile_or_copy(full.path, is_pile=is_pile))
        if is_pile:
            cover.take(full)
            return _Attempt(cover, options.pack).reading
    shows_all = hidden.hands and packs.has_a_stock(attempt.states) and not _elision(cover.survey)
    return attempt.reading if shows_all or options.all_piles else hidden


def _with_counts(attempt: _Attempt, options: AuditOptions) -> Reading | None:
    """The history of a counted pile repeats no card, but the counts add up better without it."""
    cover, found = attempt.cover, []
    late = [x.path for x in cover.places if x.first and x.path not in cover.given]
    for history in (), *((path,) for path in late if attempt.faceless.piles != (path,)):
        reading = corrected(attempt.faceless, AuditOptions(ignored=history))
        states = read_again(cover.states, reading)
        ways = packs.counted_packs(reading, states, cover.numbers, options.pack)
        found += [(merit, history, counted) for merit, counted in ways]
    if not found:
        return None
    _, history, counted = max(found, key=lambda each: each[0])
    cover.ties += [pile_or_copy(path, is_pile=False) for path in history]
    return counted


def _warnings(reading: Reading, survey: Survey, options: AuditOptions) -> Iterator[str]:
    if (reading.hidden or reading.counts) and (elided := _elision(survey)):
        yield f"{elided}, so its cards were not read; print what is in each object"
    elif not reading.hands:
        yield "no hands were found; print what is in each player, and any Map as an object"
    elif reading.hidden:
        yield (
            "no deck was found that makes up the pack; print the deck and the discards, or add "
            "--all-piles if there are no other piles"
        )
    if reading.pack - len(reading.jokers) == len(DECK) - len(SUITS) and not options.pack:
        yield f"the pack lacks just one rank; if that is meant, add --pack {reading.pack}"


def _elision(survey: Survey) -> str:
    """A pile or a player that was printed without its contents."""
    for column, values in survey.values.items():
        name = words.name_of(path) if (path := column_text(column)) else frozenset()
        elided = [value for value in values if isinstance(value, str) and is_elided(value)]
        if elided and (not name or name & (words.PILE | {"players", "player", "seats"})):
            return f"{quoted(path)} is printed as {show(elided[0], 50)}"
    return ""


def _no_cards(first: Record, survey: Survey) -> str:
    advice = f"line {first[0]} is {show(first[1], 100)}; print the whole game"
    if elided := _elision(survey):
        advice = f"{elided}; print what is in each object, as JSON"
    elif "{}" in json.dumps(first[1]):
        advice += " ({} may be an object whose fields are private, or a Map)"
    cause = f"nothing was checked: no cards were found; {advice}, as in {_EXAMPLE}"
    lists = [c for c, values in survey.values.items() if any(type(v) is list and v for v in values)]
    if paths := [column_text(column) for column in lists if column]:
        flags = "--pile PATH, and the fields of a card with --rank KEY and --suit KEY"
        return f"{cause}. These may hold cards: {in_words(paths)}; name each with {flags}"
    return cause
