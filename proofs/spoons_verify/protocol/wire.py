"""The messages of `spec/protocol.md` as types, and JSON text for them."""

import json
import re
from typing import Any

import msgspec
from msgspec import Struct

from spoons import Action, Event, Move, State
from spoons.rules import FalseGrabOption, NextDealerOption, Proposal
from spoons.state import Table

PROTOCOL = 1
FEATURES = ("errors", "events", "legal")
MAX_LINE = 1 << 20
MAX_DEPTH = 100

Id = int | str
Json = dict[str, Any]


class Message(Struct, tag_field="op"):
    id: Id


class Hello(Message, tag="hello"):
    """Ask a port what it is and what it plays."""

    protocol: int = PROTOCOL


class New(Message, tag="new"):
    """Start a game."""

    rules: Proposal


class Act(Message, tag="act"):
    """Try an action."""

    action: Action


class Legal(Message, tag="legal"):
    """Ask for a player's legal moves."""

    player: int


AnyMessage = Hello | New | Act | Legal


class Supports(Struct, omit_defaults=True):
    """The values that a port plays. A field left out means all."""

    players: tuple[int, ...] | None = None
    word: tuple[str, ...] | None = None
    false_grab: tuple[FalseGrabOption, ...] | None = None
    next_dealer: tuple[NextDealerOption, ...] | None = None


class Greeting(Struct, omit_defaults=True):
    """The reply to `hello`."""

    id: Id
    protocol: int
    name: str | None = None
    features: tuple[str, ...] | None = None
    supports: Supports | None = None

    def offers(self, feature: str) -> bool:
        return feature in (self.features or ())


class Outcome(Struct, omit_defaults=True, kw_only=True):
    """What came of a request."""

    error: str | None = None
    state: Table | None = None
    events: tuple[Event, ...] | None = None
    moves: tuple[Move, ...] | None = None


class Reply(Outcome):
    """The reply to `new`, `act` or `legal`. The protocol says which fields each one needs."""

    id: Id | None
    message: str | None = None


def table_of(state: State) -> Table:
    """A state as the wire has it."""
    return Table(state.phase, state.spoons, state.out, state.seats, state.stock, state.discard)


def encode(value: object) -> bytes:
    """One line of JSON, without the line feed."""
    try:
        return msgspec.json.encode(value)
    except UnicodeEncodeError:
        # A lone surrogate is a code point too, but can only be written as an escape.
        return json.dumps(msgspec.to_builtins(value), separators=(",", ":")).encode()


def as_json(value: object) -> Any:
    """The value as plain dicts and lists."""
    return json.loads(encode(value))


_BRACKET = re.compile(r'(?:[^"{}\[\]]++|"(?:[^"\\\n]|\\.)*+")*+([{}\[\]])')


def nesting(text: str, depth: int = 0, start: int = 0) -> tuple[int, int]:
    """The depth and offset where brackets balance, pass `MAX_DEPTH` or run out."""
    while bracket := _BRACKET.match(text, start):
        start = bracket.end()
        depth += 1 if bracket[1] in "{[" else -1
        if not 0 < depth <= MAX_DEPTH:
            break
    return depth, start


def decode(line: bytes) -> Any:
    """Parse one line, or raise a `ValueError` that says what is wrong with it."""
    text = line.decode()
    if nesting(text)[0] > MAX_DEPTH:
        raise ValueError(f"it nests more than {MAX_DEPTH} levels deep")
    return json.loads(text, parse_constant=reject_constant)


def reject_constant(name: str) -> None:
    raise ValueError(f"{name} is not JSON")
