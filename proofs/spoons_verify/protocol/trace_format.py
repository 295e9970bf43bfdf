"""The lines of a trace file as types, and how to write them."""

from collections.abc import Iterable, Iterator
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from spoons import Action, Event, Leave, Move
from spoons.rules import Proposal
from spoons.state import Table
from spoons_verify.protocol import codec
from spoons_verify.protocol.exchange import Ask, Exchange, Request, games_in
from spoons_verify.protocol.options import additions_in, as_written
from spoons_verify.protocol.own_shuffles import OwnShuffle

Format = Literal[1, 2]
FORMAT: Format = 2
"""The newest that this release reads."""


class Header(Struct, omit_defaults=True):
    """Starts a game."""

    format: Format
    rules: Proposal
    error: str | None = None
    state: Table | None = None


class Resumption(Struct, omit_defaults=True):
    """Goes on with a game from the state in `resume`. Format 2 only."""

    format: Literal[2]
    rules: Proposal
    resume: Table
    round: Annotated[int, Meta(ge=0)] | None = None
    error: str | None = None
    state: Table | None = None


class ActionLine(Struct, omit_defaults=True):
    """An action, and what came of it. `leave` is in format 2 only."""

    action: Action | Leave
    error: str | None = None
    state: Table | None = None
    events: tuple[Event, ...] | None = None


class TaggedActionLine(ActionLine, omit_defaults=True):
    """An action with the round in which it was made. Format 2 only."""

    round: int | None = None


class ShuffleLine(Struct, omit_defaults=True):
    """A deal or reshuffle whose cards are to be read from `state`. Format 2 only."""

    action: OwnShuffle
    error: str | None = None
    state: Table | None = None
    events: tuple[Event, ...] | None = None
    round: int | None = None


class Question(Struct):
    """A player's legal moves."""

    legal: int
    moves: tuple[Move, ...]


class Sent(Struct):
    """A message to one player. Format 2 only."""

    to: int
    sent: Any


Line = Header | Resumption | ActionLine | TaggedActionLine | ShuffleLine | Question | Sent


def format_for(requests: Iterable[Request]) -> Format:
    """The oldest format that holds a game, so that the first release reads whatever it can."""
    added = (
        isinstance(r, Leave) or (isinstance(r, Proposal) and additions_in(r)) for r in requests
    )
    return 2 if any(added) else 1


def _line_for(exchange: Exchange, version: Format) -> Line:
    request, outcome = exchange.request, exchange.outcome()
    if isinstance(request, Proposal):
        return Header(version, as_written(request), outcome.error, outcome.state)
    if isinstance(request, Ask):
        return Question(request.player, outcome.moves or ())
    return ActionLine(request, outcome.error, outcome.state, outcome.events)


def lines_for(exchanges: Iterable[Exchange]) -> Iterator[Line]:
    """The lines of a trace. A game is held until its end, since a leave changes its header."""
    for game in games_in(exchanges):
        version = format_for(exchange.request for exchange in game)
        yield from (_line_for(exchange, version) for exchange in game)


def trace_lines(exchanges: Iterable[Exchange], **notes: object) -> Iterator[bytes]:
    """The exchanges as a trace, with `notes` as further keys of its first line."""
    for line in lines_for(exchanges):
        noted = {"format": 1, **notes, **codec.as_json(line)} if notes else line
        yield codec.encode(noted) + b"\n"
        notes = {}
