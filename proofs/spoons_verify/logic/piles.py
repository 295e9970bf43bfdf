"""The proxy for a sequence of unknown length: a pile of cards, those who are out, the word."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from hashlib import sha256
from itertools import takewhile
from typing import Any

from spoons_verify.logic.connectives import Number, both, choose, implies, total
from spoons_verify.logic.symbols import LETTERS, Symbol, Values, symbol_for
from spoons_verify.logic.terms import Int, Numeric, Proxy, Unmodelled, number_text

ANY_INDEX: Any = Int("any.index")

LONGEST_LOOP = 12
"""A loop over a pile is followed only where the pile cannot be longer than this."""

LONGEST_WORD = 32
"""The same, for a loop over a word or a search of it."""


class Pile(Proxy):
    """A size, an item at each index, and a count of each value.

    The items are symbols out of `values`, or numbers if that is None. A pile of letters stands for
    a `str`, and any other for a `tuple`.
    """

    __slots__ = ("at", "count", "size", "values")
    __hash__ = Proxy.__hash__

    def __init__(
        self,
        values: Values | None,
        size: Number,
        at: Callable[[Number], Any],
        count: Callable[[Any], Number],
    ) -> None:
        self.values, self.size, self.at, self.count = values, size, at, count

    def python_type(self) -> type:
        return str if self.values == LETTERS else tuple

    def __bool__(self) -> bool:  # type: ignore[override]
        return bool(self.size > 0)

    def __contains__(self, value: object) -> bool:  # type: ignore[override]
        return bool(self.count(value) > 0)

    def __eq__(self, other: object) -> Any:
        if other is self or other is None:
            return other is self
        twin = self.like(other)
        if not isinstance(other, Pile):
            items = (self.at(index) == twin.at(index) for index in range(twin.size))
            return both(self.size == twin.size, *items)
        if len(names := {name_of(self), name_of(twin)}) == 1:
            return True
        # `(differ n)` is free, so it may be an index where the two differ, if there is one.
        index: Any = Int(f"(differ {pair_number(*names)})")
        agree = implies(both(index >= 0, index < self.size), self.at(index) == twin.at(index))
        return both(self.size == twin.size, agree)

    def __iter__(self) -> Iterator[Any]:  # type: ignore[override]
        longest = LONGEST_WORD if self.values == LETTERS else LONGEST_LOOP
        if self.size > longest:
            raise Unmodelled(
                "loops over or unpacks a pile of unknown size",
                "join piles with `+`, as in `pile + (card,)`, and search one with `in` or `.count`",
            )
        return iter(self._items(range(longest)))

    def _items(self, indexes: range) -> tuple[Any, ...]:
        return tuple(map(self.at, takewhile(lambda index: self.size > index, indexes)))

    def startswith(self, text: object, /) -> Any:
        return self._has_at(text, lambda length: 0)

    def endswith(self, text: object, /) -> Any:
        return self._has_at(text, lambda length: self.size - length)

    def _has_at(self, text: object, start: Callable[[int], Number]) -> Any:
        if self.values != LETTERS or type(text) is not str:
            self._refuse()
        letters = (self.at(start(len(text)) + index) == each for index, each in enumerate(text))
        return both(self.size >= len(text), *letters)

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
        return _joined(self, self.like(other))

    def __radd__(self, other: object) -> Pile:
        return _joined(self.like(other), self)

    def _slice(self, bounds: slice) -> Any:
        parts = bounds.start, bounds.stop, bounds.step
        if self.values == LETTERS:
            return self._part_of_a_word(bounds)
        if not all(each is None or type(each) is int for each in parts):
            raise Unmodelled(
                "slices a pile at an unknown place",
                "take single items, or slice a pile between constants, as in `pile[:-1]`",
            )
        if parts == (None, None, -1):
            return self._reversed()
        start, stop, step = bounds.start or 0, bounds.stop, bounds.step
        if start >= 0 and stop is not None and stop >= 0 and (step is None or step > 0):
            return self._items(range(start, stop, step or 1))
        if step is not None or start < 0:
            return tuple(iter(self))[bounds]
        rest = self._after(start)
        return rest if stop is None else rest._reversed()._after(-stop)._reversed()

    def _part_of_a_word(self, bounds: slice) -> Pile:
        def place(bound: Any, default: Number) -> Number:
            if bound is None:
                return default
            if type(bound) not in (int, Int):
                self._refuse()
            counted = choose(bound < 0, bound + self.size, bound)
            return choose(counted < 0, 0, choose(counted > self.size, self.size, counted))

        if bounds.step is not None:
            self._refuse()
        start, stop = place(bounds.start, 0), place(bounds.stop, self.size)
        return word_of(choose(stop > start, stop - start, 0), lambda index: self.at(index + start))

    def _after(self, skipped: int) -> Pile:
        def count(value: object, /) -> Number:
            gone = (both(self.size > i, self.at(i) == value) for i in range(skipped))
            return self.count(value) - total(gone)

        size = choose(self.size > skipped, self.size - skipped, 0)
        return Pile(self.values, size, lambda index: self.at(index + skipped), count)

    def _reversed(self) -> Pile:
        return Pile(self.values, self.size, lambda i: self.at(self.size - 1 - i), self.count)

    def like(self, other: object) -> Pile:
        """Another pile of the same kind, or a real sequence of just such items as one."""
        if isinstance(other, Pile) and other.values == self.values:
            return other
        if type(other) is not self.python_type():
            raise Unmodelled("mixes a pile with another kind of value", "keep piles as tuples")
        assert isinstance(other, tuple | str)
        return pile_of([_item(each, self.values) for each in other], self.values)


def word_of(size: Number, at: Callable[[Number], Any]) -> Pile:
    def count(letter: object, /) -> Number:
        is_one = type(letter) is Symbol or (type(letter) is str and len(letter) == 1)
        if not (is_one and letter) or size > LONGEST_WORD:
            raise Unmodelled("searches the word", "search it for one letter, or take `word[i]`")
        return total(both(size > index, at(index) == letter) for index in range(LONGEST_WORD))

    return Pile(LETTERS, size, at, count)


def _item(item: object, values: Values | None) -> Any:
    if values is None and type(item) in (int, Int):
        return item
    if values is not None and type(item) is str and (item in values or not values):
        return symbol_for(item, values)
    if type(item) is Symbol and item.values == values and item:
        return Symbol(item.text, item.values)
    raise Unmodelled("puts an item of another type into a pile", "keep to cards, or to players")


def pile_of(items: list[Any], values: Values | None) -> Pile:
    def at(index: Number) -> Any:
        if type(index) is int and index in range(len(items)):
            return items[index]
        found = items[-1]
        for place, item in enumerate(items[:-1]):
            found = _one_of(index == place, item, found)
        return found

    return Pile(values, len(items), at, lambda wanted, /: total(item == wanted for item in items))


def _one_of(condition: bool, then: Any, otherwise: Any) -> Any:
    if not isinstance(then, Symbol):
        return choose(condition, then, otherwise)
    indexes: Any = Int(then.text), Int(otherwise.text)
    return Symbol(number_text(choose(condition, *indexes)), then.values)


def _joined(front: Pile, back: Pile) -> Pile:
    if _known_empty(front) or _known_empty(back):
        return back if _known_empty(front) else front
    return Pile(
        front.values,
        front.size + back.size,
        lambda index: _one_of(index < front.size, front.at(index), back.at(index - front.size)),
        lambda value, /: front.count(value) + back.count(value),
    )


def _known_empty(pile: Pile) -> bool:
    return type(pile.size) is int and pile.size == 0


def pair_number(*names: str) -> int:
    """A number that only the piles of these names have, in either order."""
    return int(sha256(repr(sorted(names)).encode()).hexdigest()[:30], 16)


def name_of(pile: Pile) -> str:
    """Two piles of one name are the same, whatever the inputs."""
    item = None if _known_empty(pile) else pile.at(ANY_INDEX)
    text = item.text if isinstance(item, Symbol) else number_text(0 if item is None else item)
    return f"{number_text(pile.size)} {text}"
