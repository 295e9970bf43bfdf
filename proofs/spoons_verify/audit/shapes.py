"""Tells a state in the wire's shape from one in a program's own."""

from collections.abc import Collection, Iterator
from copy import deepcopy
from enum import Enum, auto
from typing import Any

from spoons import Seat, State
from spoons.cards import HAND_SIZE
from spoons_verify.audit.columns import parts_of
from spoons_verify.audit.partial import PILES, Known, complete
from spoons_verify.protocol import codec
from spoons_verify.recognition.names import card_of, vocabulary, words_of
from spoons_verify.recognition.spelling import respell

WIRE_FIELDS = {*State.__struct_fields__, *Seat.__struct_fields__}

_SMALLEST_TABLE = 2 * HAND_SIZE
_LARGE = 40
"""An item of a list with more values than this is a stock, or else a state."""
_DISTINCT = 0.6
"""Two states repeat half their cards, and the piles of one state hardly any."""
_PILE_NAMES = vocabulary(
    "deck stock draw discard discards trash waste hand hands cards pile piles queue inbox incoming"
)
"""Under such a key, even an empty list shows that the program has piles of its own."""


class Shape(Enum):
    WIRE = auto()
    WIRE_WITHOUT_CARDS = auto()
    """A state between rounds, or a line of a trace. It leaves the question open."""
    OWN = auto()
    PERHAPS_OWN = auto()
    """Large enough for a state, but a later one in the wire's shape would show that it was none."""
    OTHER = auto()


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
    if not ignored:
        return state
    kept = {key: value for key, value in state.items() if key not in ignored}
    if isinstance(seats := kept.get("seats"), list):
        kept["seats"] = [without(s, ignored) if isinstance(s, dict) else s for s in seats]
    return kept


def shape_of(record: codec.Json, ignored: Collection[str]) -> Shape:
    if not (states := wire_states(record)):
        known = {"format", "rules", "action", "events", "moves", "sent"}
        traced = is_line_of_a_trace(record)
        if holds_a_table([v for key, v in record.items() if not (traced and key in known)], True):
            return Shape.PERHAPS_OWN
        return Shape.WIRE_WITHOUT_CARDS if traced else Shape.OTHER
    fields = deepcopy(without(states[0], ignored))
    try:
        respell(fields)
        _, made_up = complete(fields, Known())
    except ValueError:
        return Shape.OWN if holds_a_table(fields, True) else Shape.PERHAPS_OWN
    parts = [fields, *fields["seats"]]
    shown = any(part.get(key) for part in parts for key in PILES)
    if (made_up & {*PILES} or not shown) and any(unread_piles(fields, even_empty=shown)):
        return Shape.OWN
    return Shape.WIRE if shown else Shape.WIRE_WITHOUT_CARDS


def unread_piles(fields: codec.Json, *, even_empty: bool = False) -> Iterator[str]:
    """The keys of a state in the wire's shape that hold piles which the wire does not have."""
    for part in (fields, *fields["seats"]):
        for key in part.keys() - WIRE_FIELDS:
            value = part[key]
            if _PILE_NAMES >= words_of(key) > frozenset() and isinstance(value, list | dict):
                if value or even_empty:
                    yield key
            elif isinstance(value, list | dict) and len(_cards_in(value)) >= HAND_SIZE:
                yield key


def holds_a_table(value: Any, known_as_state: bool = False) -> bool:
    """Whether a value has enough in it to be a state, and is no list of several states."""
    if isinstance(value, list) and not known_as_state:
        if not any(isinstance(each, list | dict) for each in value):
            return False
        if all(isinstance(each, dict) for each in value):
            if any(wire_states(each) or is_line_of_a_trace(each) for each in value):
                return False
            if any(_values_in_lists(each) > _LARGE for each in value):
                cards = _cards_in(value)
                return len(value) > 1 and len(set(cards)) > _DISTINCT * len(cards)
    return _values_in_lists(value) >= _SMALLEST_TABLE


def _cards_in(value: Any) -> list[str]:
    if card := card_of(value):
        return [card]
    return [card for _, each in parts_of(value) for card in _cards_in(each)]


def _values_in_lists(value: Any) -> int:
    if isinstance(value, dict):
        return sum(_values_in_lists(each) for each in value.values())
    if isinstance(value, list):
        return sum(_values_in_lists(each) or 1 for each in value)
    return 0
