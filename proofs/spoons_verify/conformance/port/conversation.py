"""A conversation with one running port: games go in, and what is wrong with them comes out."""

from collections import deque
from contextlib import suppress
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from spoons_verify.conformance.port.breakdowns import Breakdown, is_reply, no_reply
from spoons_verify.conformance.port.connection import ID_ONLY, Connection, Sendable
from spoons_verify.conformance.port.connection import Launcher as Launcher
from spoons_verify.protocol import codec, wire
from spoons_verify.protocol.exchange import Exchange, Game
from spoons_verify.referee.compare import Scope, plainly_agrees, scope_of
from spoons_verify.referee.findings import Finding, judge


class _Said(wire.Outcome, kw_only=True):
    id: int


class _SaidWithoutEvents(_Said, kw_only=True):
    events: Any = None


_FULL, _NO_EVENTS = msgspec.json.Decoder(_Said), msgspec.json.Decoder(_SaidWithoutEvents)
_STATE_ONLY = Scope(codes=False, events=False)


class Reply(Struct, gc=False):
    """A reply as it came. It has an `outcome` if its types are right.

    The outcome's `events` may be anything if the port does not offer that feature.
    """

    line: bytes
    outcome: wire.Outcome | None

    def record(self) -> codec.Json:
        try:
            record: codec.Json = codec.decode(self.line)
        except ValueError as error:
            raise Breakdown("protocol.lines", f"the port's reply is not JSON: {error}") from None
        return record


class Played(Struct):
    """How a game went. Once the port's state has gone astray, no more steps are compared."""

    game: Game
    compared: int = 0
    findings: dict[int, Finding] = {}
    breakdown: Breakdown | None = None
    astray: bool = False
    stderr: list[str] = []
    """The end of the port's standard error after the game, if anything was wrong."""


class Port(Connection):
    """Give it whole games, or single requests where the next depends on the reply."""

    def __init__(self, launcher: Launcher) -> None:
        super().__init__(launcher)
        self.unanswered: deque[Game] = deque()
        self.scope = scope_of(self.greeting)
        self._decoder: msgspec.json.Decoder[Any] = _FULL if self.scope.events else _NO_EVENTS

    def ask(self, request: Sendable) -> Reply:
        """Send one request, and wait for its reply."""
        self.post((request,))
        return self.receive()

    def receive(self) -> Reply:
        """The reply to the oldest request that has been posted."""
        return Reply(*self.next_reply(self._decoder))

    def judge(self, exchange: Exchange, reply: Reply) -> Finding | None:
        """What is wrong with the reply, as far as the port's features go."""
        if reply.outcome and plainly_agrees(exchange, reply.outcome, self.scope):
            return None
        record = reply.record()
        finding = judge(exchange, record, self.scope)
        if finding and not is_reply(record):
            return replace(finding, message=finding.message + no_reply(reply.line))
        return finding

    def send(self, game: Game) -> None:
        self.unanswered.append(game)
        self.post([exchange.request for exchange in game])

    def play(self, game: Game, *, lockstep: bool) -> Played:
        """Play one game. In lockstep, it is known which request a port died of."""
        if lockstep:
            self.unanswered.append(game)
        else:
            self.send(game)
        return self.collect(lockstep=lockstep)

    def collect(self, *, lockstep: bool = False) -> Played:
        """Read the replies to the oldest game that has been sent."""
        played = Played(self.unanswered[0])
        seen: set[object] = set()
        try:
            for index, exchange in enumerate(played.game):
                if lockstep:
                    self.post((exchange.request,))
                if played.astray:
                    self.next_reply(ID_ONLY)
                    continue
                line, said = self.next_reply(self._decoder)
                if not (said and plainly_agrees(exchange, said, self.scope)) and (
                    finding := self._look_closer(exchange, line, seen)
                ):
                    played.findings[index], played.astray = finding, not finding.in_step
                played.compared += 1
            self.unanswered.popleft()
        except Breakdown as breakdown:
            played.breakdown = self.broken_by(breakdown)
        if played.findings or played.breakdown:
            played.stderr = self.stderr()
        return played

    def _look_closer(self, exchange: Exchange, line: bytes, seen: set[object]) -> Finding | None:
        # Judging is slow, so once a kind of step is found wrong, only its state is checked.
        kind = exchange.kind
        with suppress(ValueError, RecursionError):
            if kind in seen and plainly_agrees(exchange, _NO_EVENTS.decode(line), _STATE_ONLY):
                return None
        if finding := self.judge(exchange, Reply(line, None)):
            seen.add(kind)
        return finding
