"""What sort of log this is: whether its states are in the wire's shape, and of several tables."""

from collections import deque
from collections.abc import Collection, Iterator
from copy import deepcopy
from enum import IntEnum, auto
from typing import Any

from spoons import Seat, State
from spoons.cards import HAND_SIZE
from spoons_verify.audit.columns import walk
from spoons_verify.audit.options import AuditOptions
from spoons_verify.audit.partial import PILES, complete
from spoons_verify.audit.reading import HALF_A_PACK
from spoons_verify.protocol import codec
from spoons_verify.recognition.names import card_of, vocabulary, words_of
from spoons_verify.recognition.spelling import respell
from spoons_verify.text import command_line

_WIRE_FIELDS = {*State.__struct_fields__, *Seat.__struct_fields__}
_PILE_NAMES = vocabulary(
    "deck stock draw discard discards trash waste hand hands cards pile piles queue inbox incoming"
)
"""Under such a key, even an empty list shows that the program has piles of its own."""
_TABLE_NAMES = vocabulary("table room game match lobby session gid tid channel id code uuid")
_RECENT = 100
"""How many values of a key are remembered, so that memory stays level."""


class Shape(IntEnum):
    """The later outweighs the earlier, and the last two are final."""

    OTHER = auto()
    WIRE_WITHOUT_CARDS = auto()
    """A state between rounds, or a line of a trace."""
    PERHAPS_OWN = auto()
    """Large enough for a state, but a later one in the wire's shape would show that it was none."""
    WIRE = auto()
    OWN = auto()


def wire_states(record: codec.Json) -> list[codec.Json]:
    """The record if it is a bare state, or else the states in a trace's line or a port's reply."""
    if "seats" in record:
        seats = record["seats"]
        counts_players = not isinstance(seats, list) or any(type(s) is str for s in seats[:1])
        return [] if counts_players and "stock" not in record else [record]
    keys = ("resume", "state") if record.get("format") == 2 else ("state",)
    return [each for key in keys if isinstance(each := record.get(key), dict) and "seats" in each]


def is_line_of_a_trace(record: codec.Json) -> bool:
    return (
        type(record.get("format")) is int
        or (isinstance(action := record.get("action"), dict) and "type" in action)
        or (isinstance(rules := record.get("rules"), dict) and "players" in rules)
        or ("legal" in record and "moves" in record)
        or ("to" in record and "sent" in record)
        or ("id" in record and not record.keys().isdisjoint(("op", "protocol", "moves", "error")))
    )


def without(state: codec.Json, ignored: Collection[str]) -> codec.Json:
    kept = {key: value for key, value in state.items() if key not in ignored}
    if ignored and isinstance(seats := kept.get("seats"), list):
        kept["seats"] = [without(s, ignored) if isinstance(s, dict) else s for s in seats]
    return kept


def shape_so_far(shape: Shape, record: codec.Json, ignored: Collection[str]) -> Shape:
    """A log's shape, after one more record."""
    if shape < Shape.WIRE and (states := wire_states(record)):
        return max(shape, _shape_of_a_state(deepcopy(without(states[0], ignored))))
    if shape >= Shape.PERHAPS_OWN:
        return shape
    if is_line_of_a_trace(record):
        record = without(record, ("format", "rules", "action", "events", "moves", "sent"))
        shape = Shape.WIRE_WITHOUT_CARDS
    return Shape.PERHAPS_OWN if holds_a_table(record) else shape


def _shape_of_a_state(fields: codec.Json) -> Shape:
    try:
        respell(fields)
        _, made_up = complete(fields, None, AuditOptions())
    except ValueError:
        return Shape.OWN if holds_a_table(fields) else Shape.PERHAPS_OWN
    shown = any(part.get(key) for part in (fields, *fields["seats"]) for key in PILES)
    if (made_up & {*PILES} or not shown) and any(unread_piles(fields, even_empty=shown)):
        return Shape.OWN
    return Shape.WIRE if shown else Shape.WIRE_WITHOUT_CARDS


def unread_piles(fields: codec.Json, *, even_empty: bool = False) -> Iterator[str]:
    """The keys of a state in the wire's shape that hold piles which the wire does not have."""
    for part in (fields, *fields["seats"]):
        for key, value in part.items():
            if key not in _WIRE_FIELDS and isinstance(value, list | dict):
                named = _PILE_NAMES >= words_of(key) > frozenset() and (value or even_empty)
                if named or sum(bool(card_of(each)) for _, each in walk(value)) >= HAND_SIZE:
                    yield key


def holds_a_table(value: Any) -> bool:
    """Whether a value has enough in it for two hands, and is no list of several states."""
    if isinstance(value, list):
        if not any(isinstance(each, list | dict) for each in value):
            return False
        if all(isinstance(each, dict) for each in value):
            large = sum(_values_in_lists(each) > HALF_A_PACK for each in value)
            traced = any(wire_states(each) or is_line_of_a_trace(each) for each in value)
            if traced or 2 * large > len(value):
                return False
    return _values_in_lists(value) >= 2 * HAND_SIZE


def _values_in_lists(value: Any) -> int:
    if isinstance(value, dict):
        return sum(map(_values_in_lists, value.values()))
    return sum(_values_in_lists(each) or 1 for each in value) if isinstance(value, list) else 0


class MixedStates:
    """Looks for a key that names a table, and whose value goes back to an earlier one."""

    def __init__(self) -> None:
        self._values: dict[frozenset[str], deque[object]] = {}
        self.hint = ""

    def follow(self, record: codec.Json) -> None:
        for key, value in record.items():
            if type(value) in (str, int) and (words := words_of(key)) and words <= _TABLE_NAMES:
                values = self._values.setdefault(words, deque(maxlen=_RECENT))
                if value in values and value != values[0]:
                    flag = command_line(["--game-key", key])
                    self.hint = f"the states of several tables seem to be mixed; try {flag}"
                values.appendleft(value)
