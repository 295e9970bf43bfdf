"""The proxy for a pile whose order has been thrown away, by `sorted` or by `Counter`."""

from collections import Counter
from typing import Any

from spoons_verify.logic.connectives import both
from spoons_verify.logic.piles import Pile, name_of, pair_number
from spoons_verify.logic.symbols import Symbol
from spoons_verify.logic.terms import Bool, Proxy, Unmodelled

ANY_CARD = "any.card"
"""The term for a card that may be any, so that what is proved of it holds of each."""


class Bag(Proxy):
    """Really sorting would branch for each permutation, so a contract stands in.

    The answer to a comparison is left open, but is always the same for the same two piles. Besides,
    a pile equals itself, and two are equal only if they have the same size and count of each card.
    """

    __slots__ = ("_kind", "_pile")
    __hash__ = Proxy.__hash__

    def __init__(self, kind: type, pile: Pile) -> None:
        self._kind, self._pile = kind, pile

    def _refuse(self, *_: object) -> Any:
        raise Unmodelled("sorts or counts unknown cards", "do so only to compare two piles by `==`")

    __bool__ = __iter__ = __contains__ = __getitem__ = __lt__ = __le__ = __gt__ = __ge__ = _refuse

    def __eq__(self, other: object) -> Any:
        one, two = self._pile, self._pile_in(other)
        if not one.values:
            self._refuse()
        if len(names := {name_of(one), name_of(two)}) == 1:
            return True
        answer: Any = Bool(f"(answer {pair_number(*names)})")
        card = Symbol(ANY_CARD, one.values or ())
        return both(answer, one.size == two.size, one.count(card) == two.count(card))

    def _pile_in(self, other: object) -> Pile:
        if type(other) is Bag and other._kind is self._kind:
            return self._pile.like(other._pile)
        if self._kind is list and type(other) is list and other == sorted(other):
            return self._pile.like(tuple(other))
        if self._kind is Counter and type(other) is Counter and +other == other:
            return self._pile.like(tuple(sorted(other.elements())))
        pile: Pile = self._refuse()
        return pile
