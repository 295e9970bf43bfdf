"""Where two tables differ, down to the single card."""

from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import Any

from msgspec import Struct

from spoons import Seat
from spoons.state import Table
from spoons_verify.referee.compare import UNORDERED

_PILES = ("hand", "drawn", "waiting", "stock", "discard")
_NAMES = {"waiting": "queue", "drawn": "drawn card", "discard": "discards", "out": "players out"}
_NAMES |= {"letters": "count of letters"}


class Side(Struct):
    """A part of one table: its field, its value, and in a pile the positions that are wrong."""

    path: str
    value: Any
    cards: list[int] | None = None


class Mark(Struct):
    name: str
    sides: tuple[Side, Side]


def marks(one: Table, other: Table) -> list[Mark]:
    """Seats are matched by their players, so a wrong dealer does not make every seat wrong."""
    found = [*_marks(Table.__struct_fields__, (one, other), ("state", "state"), "the")]
    first, second = ([seat.player for seat in table.seats] for table in (one, other))
    if first != second:
        sides = Side("state.seats", first), Side("state.seats", second)
        found.append(Mark("the players, from the dealer on", sides))
    for position, seat in enumerate(one.seats):
        if seat.player in second:
            twin = second.index(seat.player)
            paths = f"state.seats[{position}]", f"state.seats[{twin}]"
            owner = f"player {seat.player}'s"
            found += _marks(Seat.__struct_fields__, (seat, other.seats[twin]), paths, owner)
    return found


def _marks(
    fields: Sequence[str], records: tuple[Struct, Struct], paths: tuple[str, str], owner: str
) -> Iterator[Mark]:
    for field in (name for name in fields if name != "seats"):
        values = [getattr(record, field) for record in records]
        if field == "drawn":
            values = [() if card is None else (card,) for card in values]
        wrong: Sequence[list[int] | None] = (None, None)
        if field in _PILES:
            wrong = (_surplus if field in UNORDERED else _out_of_place)(*values)
        if any(wrong) if field in _PILES else values[0] != values[1]:
            first, second = (Side(f"{paths[n]}.{field}", values[n], wrong[n]) for n in (0, 1))
            yield Mark(name_of(field, owner), (first, second))


def name_of(field: str, owner: str) -> str:
    return f"{owner} {_NAMES.get(field, field)}"


def _surplus(one: Sequence[str], other: Sequence[str]) -> tuple[list[int], list[int]]:
    return _unmatched(one, Counter(other)), _unmatched(other, Counter(one))


def _unmatched(pile: Sequence[str], partners: Counter[str]) -> list[int]:
    positions = []
    for position, card in enumerate(pile):
        partners[card] -= 1
        if partners[card] < 0:
            positions.append(position)
    return positions


def _out_of_place(one: Sequence[str], other: Sequence[str]) -> tuple[list[int], list[int]]:
    """A lost or added card is marked alone, and not all those that it has shifted."""
    edits = SequenceMatcher(None, one, other, autojunk=False).get_opcodes()
    changes = [edit for edit in edits if edit[0] != "equal"]
    first = [n for _, start, end, _, _ in changes for n in range(start, end)]
    second = [n for _, _, _, start, end in changes for n in range(start, end)]
    if len(one) == len(other):
        # Of two neighbours that have changed places, an edit would blame only one.
        unequal = [n for n, card in enumerate(one) if card != other[n]]
        if len(unequal) <= len(first) + len(second):
            return unequal, unequal
    return first, second
