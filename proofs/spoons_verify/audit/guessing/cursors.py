"""Finds what says which cards are still in a deck that keeps those which it has dealt."""

from collections.abc import Callable, Iterator
from itertools import product
from typing import Literal

from msgspec.structs import replace

from spoons_verify.audit.columns import column_of, values_at
from spoons_verify.audit.guessing.candidates import Candidate
from spoons_verify.audit.guessing.guess import EARLY
from spoons_verify.audit.layouts import Layout, LayoutReader
from spoons_verify.audit.reading import SLACK, Cards, Cursor, DealtMark, Meter, Plain, Reading

_RARELY = 4
"""The right cut leaves one double in this many at most, and a wrong one hardly ever does."""


def undealt_part(
    array: Candidate,
    states: list[Layout],
    reading: Reading,
    numbers: list[str],
    surplus: Callable[[int, Cards], int],
) -> Candidate | None:
    """The part of the array that repeats no other pile, if a number or a flag marks one out."""
    start = next((at for at, cards in enumerate(array.cards) if surplus(at, cards)), 0)
    early = range(start, min(start + EARLY, len(states)))
    doubles = sum(surplus(at, array.cards[at]) for at in early)
    best, most = None, 0
    for habit in _habits(array, states[start], numbers):
        reader = LayoutReader(replace(reading, piles=(array.path,), **habit))
        part = Candidate(array.path, [reader.read(0, states[at].record).piles for at in early])
        wrong = sum(map(surplus, early, part.cards))
        left = array.cards[start].total() - surplus(start, array.cards[start])
        if wrong * _RARELY <= doubles and part.cards[0].total() > max(left // 2, SLACK):
            worth = sum(cards.total() for cards in part.cards) - _RARELY * wrong
            best, most = ((reader, habit), worth) if worth > most else (best, most)
    if best is None or not doubles:
        return None
    piles = [best[0].read(0, state.record).piles for state in states]
    return Candidate(array.path, piles, **best[1])


def _habits(
    array: Candidate, state: Layout, numbers: list[str]
) -> Iterator[dict[str, Cursor | DealtMark]]:
    [items, *_] = values_at(state.record, column_of(array.path)) or [[]]
    objects = [item for item in items if type(item) is dict] if type(items) is list else []
    for key in sorted({key for item in objects for key in item}):
        values = [item.get(key) or None for item in objects]
        kinds = {value for value in values if isinstance(value, Plain)}
        if len(kinds) > 1:  # Most of the array is still there.
            yield {"dealt_mark": DealtMark(array.path, key, max(kinds, key=values.count))}
    for number in numbers:
        if 0 <= (state.number(Meter(number)) or 0) <= array.longest:
            for (offset, from_the_end), keeps in product(_STARTS, _SIDES):
                yield {"cursor": Cursor(array.path, number, offset, from_the_end, keeps)}


_STARTS = (0, False), (1, False), (0, True)
_SIDES: tuple[Literal["after", "before"], ...] = "after", "before"
