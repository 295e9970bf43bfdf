"""The lines of a trace file as types, and how to write them."""

from collections.abc import Iterable, Iterator
from typing import Literal

from msgspec import Struct

from spoons import Action, Event, Leave, Move
from spoons.rules import Proposal
from spoons.state import Table
from spoons_verify.protocol import codec
from spoons_verify.protocol.exchange import Ask, Exchange
from spoons_verify.protocol.options import as_written

FORMAT = 1


class Header(Struct, omit_defaults=True):
    """Starts a game."""

    format: Literal[1]
    rules: Proposal
    error: str | None = None
    state: Table | None = None


class ActionLine(Struct, omit_defaults=True):
    """An action, and what came of it."""

    action: Action | Leave
    error: str | None = None
    state: Table | None = None
    events: tuple[Event, ...] | None = None


class Question(Struct):
    """A player's legal moves."""

    legal: int
    moves: tuple[Move, ...]


Line = Header | ActionLine | Question


def line_for(exchange: Exchange) -> Line:
    request, outcome = exchange.request, exchange.outcome()
    if isinstance(request, Proposal):
        return Header(1, as_written(request), outcome.error, outcome.state)
    if isinstance(request, Ask):
        return Question(request.player, outcome.moves or ())
    return ActionLine(request, outcome.error, outcome.state, outcome.events)


def trace_lines(exchanges: Iterable[Exchange], **notes: object) -> Iterator[bytes]:
    """The exchanges as a trace, with `notes` as further keys of its first line."""
    for exchange in exchanges:
        line = line_for(exchange)
        yield (
            codec.encode({"format": FORMAT, **notes, **codec.as_json(line)} if notes else line)
            + b"\n"
        )
        notes = {}
