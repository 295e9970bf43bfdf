"""The proxy for a short string: a card, a rank, a suit, an option's value or a letter."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import cache, partialmethod
from typing import Any

from spoons_verify.logic.connectives import Truth, any_of, both, either, no
from spoons_verify.logic.terms import Proxy, Term, equation

Values = tuple[str, ...]

LETTERS: Values = ()
"""In the place of a list of values: any one code point."""

_FEW = 4


class Symbol(Term):
    """One string out of `values`, by its index; or a letter, by its code point.

    Where `present` is false it stands for None.
    """

    __slots__ = ("_sides", "present", "values")

    def __init__(self, text: str, values: Values, present: Truth = True) -> None:
        self.text, self.values, self.present = text, values, present
        self._sides: tuple[Symbol, ...] = ()

    def python_type(self) -> type:
        return str if self.present else type(None)

    def __eq__(self, other: object) -> Any:
        if type(other) is not Symbol:
            if other is None:
                return no(self.present)
            if type(other) is not str:
                self._refuse()
            if not (other in self.values if self.values else len(other) == 1):
                return False
            other = symbol_for(other, self.values)
        if other.values is self.values or other.values == self.values:
            equal = equation(self.text, other.text)
        elif self.values and other.values and set(self.values).isdisjoint(other.values):
            equal = False
        else:
            self._refuse()
        if other.present is True:
            return equal if self.present is True else both(self.present, equal)
        return either(
            both(self.present, other.present, equal), no(either(self.present, other.present))
        )

    def __bool__(self) -> bool:  # type: ignore[override]
        return bool(self.present)

    def __hash__(self) -> int:
        """An option may be looked up in a table, since it has so few values to fork on."""
        if not 0 < len(self.values) <= _FEW or self.present is not True:
            return Proxy.__hash__(self)
        return hash(next((value for value in self.values[:-1] if self == value), self.values[-1]))

    def _asked(self, question: Callable[[str, Any], Truth], other: object, /) -> Truth:
        """The question is put to each value that the symbol may have."""
        if not self.values or not self:
            self._refuse()
        return any_of(both(self == value, question(value, other)) for value in self.values)

    def __contains__(self, part: object) -> bool:  # type: ignore[override]
        return bool(self._asked(operator.contains, part))

    startswith, endswith = (
        partialmethod(_asked, str.startswith),
        partialmethod(_asked, str.endswith),
    )
    __lt__, __le__ = partialmethod(_asked, operator.lt), partialmethod(_asked, operator.le)
    __gt__, __ge__ = partialmethod(_asked, operator.gt), partialmethod(_asked, operator.ge)

    def __getitem__(self, index: int | slice) -> Symbol:
        """A card's rank or suit."""
        if not self.present:
            self._refuse()
        sides = (0, 1)[index]
        if isinstance(sides, tuple) and len(sides) != 1:
            self._refuse()
        return self.face(sides[0] if isinstance(sides, tuple) else sides)

    def face(self, side: int) -> Symbol:
        """Only the facts of the pack say which card has which rank and suit."""
        if not self._sides:
            ranks, suits = _faces(self.values) or self._refuse()
            rank, suit = f"(rank {self.text})", f"(suit {self.text})"
            self._sides = Symbol(rank, ranks, self.present), Symbol(suit, suits, self.present)
        return self._sides[side]


@cache
def _faces(values: Values) -> tuple[Values, ...]:
    """The ranks and the suits, if these values are cards."""
    if {*map(len, values)} != {2}:
        return ()
    return tuple(tuple(dict.fromkeys(column)) for column in zip(*values, strict=True))


def true_face(card: Symbol) -> str:
    """The formula that gives a card its real rank and suit, in a deck that runs rank by rank."""
    rank, suit, suits = card.face(0).text, card.face(1).text, len(card.face(1).values)
    return f"(and (= {card.text} (+ (* {suits} {rank}) {suit})) (<= 0 {suit}) (< {suit} {suits}))"


def symbol_for(value: str, values: Values) -> Symbol:
    return Symbol(str(values.index(value) if values else ord(value)), values)
