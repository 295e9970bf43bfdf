"""Questions about piles, cards and records, which take plain values and proxies alike."""

from collections import Counter
from collections.abc import Collection, Sequence, Sized
from copy import copy
from itertools import chain, repeat
from typing import Any, TypeVar, cast

from msgspec import Struct
from msgspec.structs import astuple, force_setattr

from spoons_verify.logic.bags import Bag
from spoons_verify.logic.connectives import Number, Truth, all_of, both, total
from spoons_verify.logic.piles import Pile
from spoons_verify.logic.symbols import Symbol
from spoons_verify.logic.terms import Bool, Proxy, Term
from spoons_verify.logic.variants import Variant

T = TypeVar("T")
S = TypeVar("S", bound=Struct)


class Every(Struct, frozen=True):
    """What "every card" and "every player" range over. Use them under `all_of` only.

    In a test these are all of them. In a proof each is a term that may be any value at all, so what
    is proved for it holds for each.
    """

    cards: Sequence[str]
    players: Sequence[int]


def truth(value: object) -> Truth:
    """`bool(value)`, without branching."""
    if not isinstance(value, Proxy):
        return bool(value)
    if type(value) is Bool:
        return cast(Truth, value)
    if type(value) is Symbol:
        return value.present
    return value.size > 0 if isinstance(value, Pile) else cast(Truth, value != 0)


def size(pile: Sized) -> Number:
    return pile.size if isinstance(pile, Pile) else len(pile)


def count(pile: Sequence[T], value: T) -> Number:
    if isinstance(pile, Pile):
        return pile.count(value)
    return total([item == value for item in pile])


def counts(piles: Sequence[Sequence[T]], values: Sequence[T]) -> list[Number]:
    """How often each value occurs in all of these piles together."""
    if isinstance(values[0], Term):
        return [total([count(pile, value) for pile in piles]) for value in values]
    return [*map(Counter(chain.from_iterable(piles)).get, values, repeat(0))]


def all_equal(numbers: list[Number], wanted: int) -> Truth:
    if type(sum(numbers)) is int:
        return numbers.count(wanted) == len(numbers)
    return all_of([number == wanted for number in numbers])


def sizes(piles: Sequence[Sized]) -> list[Number]:
    return [*map(size if Pile in map(type, piles) else len, piles)]


def top(pile: Sequence[str]) -> str | None:
    """The first card of a pile, or None if it has none."""
    if isinstance(pile, Pile):
        return cast(str, Symbol(pile.at(0).text, pile.values or (), pile.size > 0))
    return pile[0] if pile else None


def rank(card: str | None) -> str | None:
    """A card's rank, or None for no card."""
    if isinstance(card, Symbol):
        return cast(str, card.face(0))
    return card and card[0]


def is_shuffle(one: Sequence[str], other: Sequence[str]) -> Truth:
    """Whether two piles hold each card equally often."""
    if isinstance(one, Pile):
        return cast(
            Truth,
            Bag(list, one) == (Bag(list, other) if isinstance(other, Pile) else sorted(other)),
        )
    return is_shuffle(other, one) if isinstance(other, Pile) else sorted(one) == sorted(other)


def same(one: object, other: object) -> Truth:
    """Equality all the way down, field by field, which asks no record for its own opinion."""
    if one is other:
        return True
    if isinstance(one, Proxy) or isinstance(other, Proxy):
        return one == other
    if type(one) is not type(other):
        return False
    if isinstance(one, Struct):
        one, other = astuple(one), astuple(cast(Struct, other))
    if isinstance(one, tuple) and isinstance(other, tuple):
        return len(one) == len(other) and all_of(map(same, one, other))
    return one == other


def same_except(old: Struct, new: Struct, fields: Collection[str]) -> Truth:
    kept = (field for field in old.__struct_fields__ if field not in fields)
    return old is new or all_of(same(getattr(old, name), getattr(new, name)) for name in kept)


def of_kind(value: object, kind: type[Struct]) -> Truth:
    """`type(value) is kind`, also for a record whose type is unknown."""
    return value.has_type(kind) if isinstance(value, Variant) else type(value) is kind


def is_a(value: object, kind: type[Struct], **fields: object) -> Truth:
    """Whether the value is a record of that kind with just these fields.

    An expected value is never built with the engine's constructor, whose errors would cancel out.
    """
    fits = of_kind(value, kind)
    if fits is False or {*fields} != {*kind.__struct_fields__}:
        return False
    record = value.records[kind] if isinstance(value, Variant) else value
    return both(fits, *(same(getattr(record, name), field) for name, field in fields.items()))


def refilled(record: S, **fields: Any) -> S:
    """A copy with these fields, which no constructor has had the chance to check or alter."""
    twin = copy(record)
    for name, value in fields.items():
        force_setattr(twin, name, value)
    return twin
