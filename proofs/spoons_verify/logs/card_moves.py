"""Nearly every line of a full trace is a draw or a pass. This reads one straight from its text."""

import re
from functools import lru_cache
from typing import Any

import msgspec
from msgspec import Struct, defstruct
from msgspec.structs import astuple

from spoons import Draw, Event, Pass, Seat
from spoons.state import Table
from spoons_verify.logs.entries import LINE_KEYS
from spoons_verify.protocol import codec

_PLAIN_KEY = re.compile(r"[\w@.-]+")
_Label = str | int | float | None


class CardMoveLine(Struct, gc=False, forbid_unknown_fields=True):
    action: Draw | Pass
    state: Table
    events: tuple[Event, ...]


_OWN_KEYS = len(CardMoveLine.__struct_fields__)
_KEYS_OF_A_STATE, _KEYS_OF_A_SEAT = len(Table.__struct_fields__), len(Seat.__struct_fields__)


class CardMoves:
    """Expects the labels of the last such line, such as its round, its table and a time."""

    def __init__(self) -> None:
        self._labels: tuple[str, ...] = ()
        self._decode = _decoder(()).decode

    def expect_more_like(self, record: codec.Json) -> None:
        labels = tuple(key for key in record if key not in LINE_KEYS or key == "round")
        if labels != self._labels and all(map(_PLAIN_KEY.fullmatch, labels)):
            self._labels, self._decode = labels, _decoder(labels).decode

    def read(self, text: str) -> tuple[CardMoveLine, codec.Json] | None:
        """The move and its labels, if the line has exactly those. A no decides nothing."""
        try:
            move = self._decode(text)
        except (ValueError, RecursionError):
            return None
        # The decoder drops a key that is repeated, or unknown further in, but its colon remains.
        colons = _OWN_KEYS + _KEYS_OF_A_STATE + _KEYS_OF_A_SEAT * len(move.state.seats)
        for tagged in (move.action, *move.events):
            colons += 1 + len(tagged.__struct_fields__)
        labels = {}
        if self._labels:
            labels = dict(zip(self._labels, astuple(move)[_OWN_KEYS:], strict=True))
            colons += str(labels).count(":")
        return (move, labels) if colons == text.count(":") else None


@lru_cache(maxsize=16)
def _decoder(labels: tuple[str, ...]) -> "msgspec.json.Decoder[CardMoveLine]":
    names = {f"label_{number}": key for number, key in enumerate(labels)}
    fields: list[tuple[str, Any]] = [(name, _Label) for name in names]
    return msgspec.json.Decoder(defstruct("Labelled", fields, bases=(CardMoveLine,), rename=names))
