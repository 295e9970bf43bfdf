"""Referees a trace move by move."""

from collections.abc import Iterator

import msgspec
from msgspec import Struct

from spoons import Deal, State
from spoons.rules import Proposal
from spoons_verify.protocol import wire
from spoons_verify.protocol.exchange import Ask, Exchange, NoGame, answer
from spoons_verify.referee.compare import Scope, plainly_agrees
from spoons_verify.referee.findings import Finding, judge
from spoons_verify.text import counted
from spoons_verify.traces.reading import Entry, read_trace
from spoons_verify.traces.records import BadFile
from spoons_verify.traces.spelling import respell

_SCOPE = Scope(optional=True)


class Ruling(Struct):
    """The referee's word on one line. `game` counts from 1."""

    game: int
    line: int
    exchange: Exchange
    finding: Finding | None = None


def replay(name: str) -> Iterator[Ruling]:
    """A ruling for each line. After a wrong one, the rest of that game is read but not judged."""
    state: State | None = None
    game, stopped = 0, False
    for entry in read_trace(name):
        if stopped and not isinstance(entry.request, Proposal):
            continue
        try:
            exchange = answer(None if stopped else state, entry.request)
        except NoGame:
            raise BadFile(name, entry.line, "no game has started: the header was refused") from None
        finding = _check(exchange, entry)
        if isinstance(entry.request, Proposal) and (exchange.starts_game or finding or not game):
            game, stopped = game + 1, False
        elif stopped:
            continue
        state, stopped = exchange.after, finding is not None
        yield Ruling(game, entry.line, exchange, finding)


def _check(exchange: Exchange, entry: Entry) -> Finding | None:
    if plainly_agrees(exchange, entry.said, _SCOPE):
        return None
    respell(entry.record)
    if plainly_agrees(exchange, msgspec.convert(entry.record, wire.Outcome), _SCOPE):
        return None
    return judge(exchange, entry.record, _SCOPE)


class Tally:
    """How far one game has come."""

    def __init__(self) -> None:
        self.moves = self.rounds = 0
        self.state: State | None = None

    def add(self, exchange: Exchange) -> None:
        self.moves += not isinstance(exchange.request, Proposal | Ask)
        self.rounds += type(exchange.request) is Deal and not exchange.error
        self.state = exchange.after

    def result(self) -> str:
        if self.state is None:
            return "the rules are refused, as the file says"
        length = f"{counted(self.rounds, 'round')} and {counted(self.moves, 'move')}"
        if self.state.phase == "over":
            return f"player {self.state.seats[0].player} wins after {length}"
        return f"unfinished after {length}"
