"""A table as the value in each of its places, which can be compared and set one by one."""

from collections import Counter
from collections.abc import Collection, Mapping
from typing import Any, TypeVar

from msgspec.structs import asdict, replace

from spoons.state import Table

Place = tuple[int | None, str]
"""A field of a player's seat or, with None, of the table."""

CARDS = frozenset(("hand", "drawn", "waiting", "stock", "discard"))

T = TypeVar("T", bound=Table)


def places(table: Table | None) -> dict[Place, Any]:
    if table is None:
        return {}
    found: dict[Place, Any] = {(s.player, f): v for s in table.seats for f, v in asdict(s).items()}
    fields = (field for field in Table.__struct_fields__ if field != "seats")
    return found | {(None, field): getattr(table, field) for field in fields}


def with_places(table: T, values: Mapping[Place, Any]) -> T:
    def of(owner: int | None) -> dict[str, Any]:
        return {field: value for (player, field), value in values.items() if player == owner}

    return replace(table, seats=tuple(replace(s, **of(s.player)) for s in table.seats), **of(None))


def cards_in(value: Any) -> Counter[str]:
    """Of a pile, or of a drawn card or None."""
    return Counter([value] if isinstance(value, str) else value)


def strays(due: Table | None, shown: Table | None, fields: Collection[str]) -> set[str]:
    """The cards that are missing from such fields, or should not be there."""
    ours, theirs = places(due), places(shown)
    piles = (place for place in ours if place[1] in CARDS and place[1] in fields)
    pairs = ((cards_in(ours[place]), cards_in(theirs.get(place))) for place in piles)
    return {card for one, other in pairs for card in (one - other) + (other - one)}
