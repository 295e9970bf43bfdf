"""The few words in which invariants and contracts are written.

Each takes plain values or the solver's terms alike, so one statement serves z3, Hypothesis and
audits. None of them branches, where Python's `and`, `not` and `if` would.
"""

from collections import Counter
from collections.abc import Sequence, Sized
from itertools import chain
from typing import Any

from msgspec import Struct
from msgspec.structs import astuple

from spoons_verify.logic.piles import Pile, Sorted, same_piles
from spoons_verify.logic.terms import (
    Number,
    Term,
    Truth,
    all_of,
    any_of,
    both,
    choose,
    either,
    implies,
    no,
    total,
    truth,
)

__all__ = [
    "Every",
    "Number",
    "Truth",
    "all_of",
    "any_of",
    "both",
    "choose",
    "count",
    "counts",
    "either",
    "implies",
    "is_shuffle",
    "no",
    "same",
    "size",
    "total",
    "truth",
]


class Every(Struct, frozen=True):
    """What "every card" and "every player" range over. Use them under `all_of` only.

    In a test these are all of them. In a proof each is a term that may be any value at all, so what
    is proved for it holds for each.
    """

    cards: Sequence[str]
    players: Sequence[int]


def size(pile: Sized) -> Number:
    return pile.size if isinstance(pile, Pile) else len(pile)


def count(pile: Sequence[Any], value: object) -> Number:
    return pile.count(value) if isinstance(pile, Pile) else total(item == value for item in pile)


def counts(piles: Sequence[Sequence[Any]], values: Sequence[Any]) -> list[Number]:
    """How often each value occurs in all of these piles together."""
    if isinstance(values[0], Term):
        return [total(count(pile, value) for pile in piles) for value in values]
    found = Counter(chain.from_iterable(piles))
    return [found.get(value, 0) for value in values]


def is_shuffle(one: Sequence[str], other: Sequence[str]) -> Truth:
    """Whether two piles hold each card equally often."""
    if isinstance(one, Pile) or isinstance(other, Pile):
        return Sorted(one) == Sorted(other)
    return Counter(one) == Counter(other)


def same(one: Any, other: Any) -> Truth:
    """Equality all the way down. Of piles it can be claimed, but neither denied nor assumed."""
    if one is other:
        return True
    if isinstance(one, Pile) or isinstance(other, Pile):
        return same_piles(one, other)
    if isinstance(one, Term) or isinstance(other, Term):
        return one == other
    if type(one) is not type(other):
        return False
    if isinstance(one, Struct):
        one, other = astuple(one), astuple(other)
    if isinstance(one, tuple):
        return len(one) == len(other) and all_of(map(same, one, other))
    return one == other
