"""The proxy for a tuple of unknown length: a pile of cards, the players who are out, the word.

This is trusted code. A pile is its size, its item at each index, and its count of each value.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from hashlib import sha256
from typing import Any

from spoons.cards import DECK
from spoons_verify.logic.terms import (
    Bool,
    Goal,
    Int,
    Number,
    Numeric,
    Proxy,
    Symbol,
    Truth,
    Unmodelled,
    all_of,
    both,
    choose,
    claim_text,
    implies,
    no,
    number_text,
    symbol_for,
    total,
)

ANY_INDEX = Int("any.index")
ANY_CARD = Symbol("any.card", DECK)
"""These may be any index and any card, so what is proved of them holds of each."""

SPELT_OUT = 4
"""Looping over a pile is exact up to this size and raises beyond it: it can refute, never prove."""


class Pile(Proxy):
    __slots__ = ("at", "count", "size")

    def __init__(
        self, size: Number, at: Callable[[Number], Any], count: Callable[[Any], Number]
    ) -> None:
        self.size, self.at, self.count = size, at, count

    def __bool__(self) -> bool:  # type: ignore[override]
        return bool(self.size > 0)

    def __contains__(self, value: object) -> bool:  # type: ignore[override]
        return bool(self.count(value) > 0)

    def __eq__(self, other: object) -> Truth:  # type: ignore[override]
        if not isinstance(other, tuple):
            self._refuse()
        return both(self.size == len(other), all_of(self.at(i) == x for i, x in enumerate(other)))

    def __ne__(self, other: object) -> Truth:  # type: ignore[override]
        return no(self == other)

    def __iter__(self) -> Iterator[Any]:  # type: ignore[override]
        for index in range(SPELT_OUT + 1):
            if not self.size > index:
                return
            yield self.at(index)
        raise Unmodelled("a loop over a pile of unknown size cannot be followed to its end")

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return self._slice(index)
        if not isinstance(index, int | Numeric):
            self._refuse()
        if index < 0:
            index = index + self.size
            if index < 0:
                raise IndexError("index out of range")
        if not self.size > index:
            raise IndexError("index out of range")
        return self.at(index)

    def __add__(self, other: object) -> Pile:
        return _joined(self, other)

    def __radd__(self, other: object) -> Pile:
        return _joined(other, self)

    def _slice(self, bounds: slice) -> Any:
        start, stop, step = bounds.start, bounds.stop, bounds.step
        if not all(bound is None or type(bound) is int for bound in (start, stop, step)):
            self._refuse()
        if (start, stop, step) == (None, None, -1):
            return self._reversed()
        start = start or 0
        if step is not None or start < 0 or (stop is not None and stop >= 0):
            return tuple(iter(self))[bounds]
        rest = self._after(start)
        return rest if stop is None else rest._reversed()._after(-stop)._reversed()

    def _after(self, skipped: int) -> Pile:
        def count(value: object) -> Number:
            gone = (both(self.size > i, self.at(i) == value) for i in range(skipped))
            return self.count(value) - total(gone)

        size = choose(self.size > skipped, self.size - skipped, 0)
        return Pile(size, lambda index: self.at(index + skipped), count)

    def _reversed(self) -> Pile:
        return Pile(self.size, lambda index: self.at(self.size - 1 - index), self.count)


def as_pile(items: object) -> Pile:
    if isinstance(items, Pile):
        return items
    if not isinstance(items, tuple):
        raise Unmodelled(f"a {type(items).__name__} is not a pile")
    values = [_item(item) for item in items]

    def at(index: Number) -> Any:
        found = values[-1]
        for place, value in enumerate(values[:-1]):
            found = choose(index == place, value, found)
        return found

    return Pile(len(values), at, lambda wanted: total(value == wanted for value in values))


def _item(item: object) -> Any:
    if isinstance(item, int | Int):
        return item
    if isinstance(item, str) and item in DECK:
        return symbol_for(item, DECK)
    if isinstance(item, Symbol) and item:
        return Symbol(item.text, item.values)
    raise Unmodelled("a pile holds only cards or numbers")


def _joined(one: object, other: object) -> Pile:
    front, back = as_pile(one), as_pile(other)
    if _known_empty(front) or _known_empty(back):
        return back if _known_empty(front) else front
    return Pile(
        front.size + back.size,
        lambda index: choose(index < front.size, front.at(index), back.at(index - front.size)),
        lambda value: front.count(value) + back.count(value),
    )


def _known_empty(pile: Pile) -> bool:
    return type(pile.size) is int and pile.size == 0


def same_piles(one: object, other: object) -> Truth:
    """The claim that two piles hold the same items in the same order."""
    first, second = as_pile(one), as_pile(other)
    if _known_empty(first) or _known_empty(second):
        return first.size == second.size
    inside = both(ANY_INDEX >= 0, first.size > ANY_INDEX)
    agree = implies(inside, first.at(ANY_INDEX) == second.at(ANY_INDEX))
    return Goal(claim_text(both(first.size == second.size, agree)))


class Sorted(Proxy):
    """A sorted pile. Really sorting would branch for each permutation, so a contract stands in.

    The answer to a comparison is left open, but is always the same for the same two piles. Besides,
    a pile equals itself, and two are equal only if they have the same size and count of each card.
    """

    __slots__ = ("_name", "_pile")

    def __init__(self, items: object) -> None:
        self._pile = as_pile(items)
        self._name = number_text(self._pile.size)
        self._name += "" if _known_empty(self._pile) else f" {self._pile.at(ANY_INDEX).text}"

    def __eq__(self, other: object) -> Truth:  # type: ignore[override]
        if not isinstance(other, Sorted):
            self._refuse()
        if self._name == other._name:
            return True
        one, two = self._pile, other._pile
        answer = _open_answer("=", *sorted((self._name, other._name)))
        return both(answer, one.size == two.size, one.count(ANY_CARD) == two.count(ANY_CARD))

    def __ne__(self, other: object) -> Truth:  # type: ignore[override]
        return no(self == other)

    def __lt__(self, other: Sorted) -> Truth:
        return _open_answer("<", self._name, other._name)

    def __le__(self, other: Sorted) -> Truth:
        return _open_answer("<=", self._name, other._name)


def _open_answer(*question: str) -> Bool:
    return Bool(f"(answer {int(sha256(repr(question).encode()).hexdigest()[:30], 16)})")
