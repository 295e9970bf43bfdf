"""The proxies for a record of unknown type, and for a tuple of records of unknown length."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import astuple

from spoons_verify.logic.connectives import Number, Truth, all_of, both
from spoons_verify.logic.piles import Pile
from spoons_verify.logic.terms import Proxy


class Variant(Proxy):
    """One of the `records`, each of another type: the one whose number is `tag`."""

    __slots__ = ("records", "tag")
    __hash__ = Proxy.__hash__

    def __init__(self, tag: Number, records: Mapping[type, Struct]) -> None:
        self.tag, self.records = tag, records

    def has_type(self, kind: type) -> Truth:
        return kind in self.records and self.tag == [*self.records].index(kind)

    def __eq__(self, other: object) -> Any:
        if not isinstance(other, Struct) or type(other) not in self.records:
            self._refuse()
        return both(self.has_type(type(other)), _equal(self.records[type(other)], other))


class Row(Pile):
    """A tuple that starts with these `items`, as far as it goes. Nothing is known of the rest."""

    __slots__ = ("items",)
    __hash__ = Proxy.__hash__

    def __init__(self, size: Number, items: Sequence[Any]) -> None:
        super().__init__(None, size, self._item, self._refuse)
        self.items = items

    def _item(self, index: Number) -> Any:
        if type(index) is not int or not 0 <= index < len(self.items):
            self._refuse()
        return self.items[index]

    def __iter__(self) -> Iterator[Any]:  # type: ignore[override]
        if self.size > len(self.items):
            self._refuse()
        items: tuple[Any, ...] = self[: len(self.items)]
        return iter(items)

    def __eq__(self, other: object) -> Any:
        if type(other) is not tuple or len(other) > len(self.items):
            self._refuse()
        return both(self.size == len(other), all_of(map(_equal, self.items, other)))

    def like(self, other: object) -> Pile:
        self._refuse()


def _equal(ours: Any, theirs: Any) -> Truth:
    """A record's own `==` would branch at each field."""
    if not isinstance(ours, Struct):
        return ours == theirs  # type: ignore[no-any-return]
    return type(ours) is type(theirs) and all_of(map(_equal, astuple(ours), astuple(theirs)))
