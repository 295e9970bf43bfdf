"""A conversation with one running port: games go in, and what is wrong with them comes out."""

import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, Self

import msgspec
from msgspec import Struct

from spoons_verify.conformance.plan import Plan
from spoons_verify.conformance.port.process import PortProcess
from spoons_verify.conformance.port.replies import Breakdown, Replies
from spoons_verify.protocol import codec, wire
from spoons_verify.protocol.exchange import Exchange, Game, message_for
from spoons_verify.referee.compare import Scope, plainly_agrees, scope_of
from spoons_verify.referee.findings import Finding, judge
from spoons_verify.text import printable, shorten, show

START_ALLOWANCE = 3
"""The answer to `hello` may take this many timeouts, since the port has to start first."""

_SPLIT_REQUEST = 2
"""Comes in two pieces, so that a port which takes each read for whole lines fails every time."""


class Launcher(Struct, frozen=True):
    """How to start the port. `warn` is given the lines of its output that are ignored."""

    command: Sequence[str]
    timeout: float
    warn: Callable[[str], None]


class _Said(wire.Outcome, kw_only=True):
    id: int


class _SaidWithoutEvents(_Said, kw_only=True):
    events: Any = None


class _Id(Struct):
    id: int


_FULL, _NO_EVENTS = msgspec.json.Decoder(_Said), msgspec.json.Decoder(_SaidWithoutEvents)
_ID_ONLY = msgspec.json.Decoder(_Id)
_ENCODER = msgspec.json.Encoder()
_STATE_ONLY = Scope(codes=False, events=False)


def read_greeting(record: codec.Json) -> wire.Greeting:
    version = record.get("protocol")
    if type(version) is not int or version != wire.PROTOCOL:
        spoken = show(version, 40)
        raise ValueError(f"the port speaks protocol version {spoken}, the kit {wire.PROTOCOL}")
    greeting = msgspec.convert(record, wire.Greeting)
    for field, values in Plan.for_port(greeting, seed=0).values.items():
        if not values:
            raise ValueError(f"supports.{field} lists no value that a game can have")
    return greeting


class Played(Struct):
    """How a game went. Once the port's state has gone astray, no more steps are compared."""

    game: Game
    compared: int = 0
    findings: dict[int, Finding] = {}
    breakdown: Breakdown | None = None
    astray: bool = False


class Port:
    """Games are sent ahead of their replies, since waiting for each would waste the time."""

    def __init__(self, launcher: Launcher) -> None:
        self.timeout = launcher.timeout
        self.unanswered: deque[Game] = deque()
        self._sent = self._received = 1
        self._process = PortProcess(launcher.command)
        self._replies = Replies(self._process, launcher.warn)
        try:
            self.greeting = self._greet()
        except BaseException:
            self._process.stop()
            raise
        self._scope = scope_of(self.greeting)
        self._decoder: msgspec.json.Decoder[Any] = _FULL if self._scope.events else _NO_EVENTS

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: object, *_: object) -> None:
        self.stop(gently=error is None)

    def stop(self, *, gently: bool = False) -> None:
        self._process.stop(grace=0.5 if gently and not self.unanswered else 0)

    def _greet(self) -> wire.Greeting:
        self._process.send(codec.encode(wire.Hello(1)) + b"\n")
        line, _ = self._replies.next(1, _ID_ONLY, START_ALLOWANCE * self.timeout)
        try:
            return read_greeting(codec.decode(line))
        except ValueError as error:
            message = f"wrong reply to hello: {printable(shorten(str(error)))}"
            raise self._replies.with_stderr(Breakdown("protocol.hello", message)) from None

    @property
    def backlog(self) -> int:
        return self._sent - self._received

    def send(self, game: Game) -> None:
        self.unanswered.append(game)
        self._write(game)

    def _write(self, exchanges: Sequence[Exchange]) -> None:
        messages = [message_for(e.request, n) for n, e in enumerate(exchanges, self._sent + 1)]
        try:
            data = _ENCODER.encode_lines(messages)
        except UnicodeEncodeError:
            data = b"".join(codec.encode(message) + b"\n" for message in messages)
        if messages[0].id == _SPLIT_REQUEST:
            self._process.send(data[:12])
            time.sleep(0.02)
            data = data[12:]
        self._process.send(data)
        self._sent += len(messages)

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
                    self._write([exchange])
                self._received += 1
                if played.astray:
                    self._replies.next(self._received, _ID_ONLY, self.timeout)
                    continue
                line, said = self._replies.next(self._received, self._decoder, self.timeout)
                if not (said and plainly_agrees(exchange, said, self._scope)) and (
                    finding := self._look_closer(exchange, line, seen)
                ):
                    played.findings[index], played.astray = finding, not finding.in_step
                played.compared += 1
            self.unanswered.popleft()
        except Breakdown as breakdown:
            played.breakdown = breakdown
            if self._received == _SPLIT_REQUEST and breakdown.stderr:
                breakdown.hint = "This request came in two pieces, as any may: read whole lines."
        return played

    def _look_closer(self, exchange: Exchange, line: bytes, seen: set[object]) -> Finding | None:
        # Judging is slow, so once a kind of step is found wrong, only its state is checked.
        kind = exchange.kind
        with suppress(ValueError, RecursionError):
            if kind in seen and plainly_agrees(exchange, _NO_EVENTS.decode(line), _STATE_ONLY):
                return None
        try:
            finding = judge(exchange, codec.decode(line), self._scope)
        except ValueError as error:
            raise Breakdown("protocol.lines", f"the port's reply is not JSON: {error}") from None
        if finding:
            seen.add(kind)
        return finding
