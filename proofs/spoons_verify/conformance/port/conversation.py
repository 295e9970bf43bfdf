"""One running port, from `hello` to its exit: requests go in, and their replies come out."""

from collections import deque
from collections.abc import Callable, Iterable
from typing import Any, Self, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from spoons import DECK, Deal, Reshuffle
from spoons.rules import Proposal
from spoons.state import Table
from spoons_verify.conformance.port.breakdowns import Breakdown
from spoons_verify.conformance.port.greeting import read_greeting
from spoons_verify.conformance.port.lines import Lines
from spoons_verify.conformance.port.pace import Pace
from spoons_verify.conformance.port.replies import Replies
from spoons_verify.conformance.port.strictness import Strictness
from spoons_verify.conformance.port.transport import Startable, start
from spoons_verify.protocol import codec, wire
from spoons_verify.protocol.exchange import Request, message_for
from spoons_verify.protocol.options import OPTIONS, additions_in
from spoons_verify.protocol.own_shuffles import OwnDeal, OwnShuffle
from spoons_verify.referee.compare import scope_of
from spoons_verify.reports.verdict import Caution
from spoons_verify.text import printable

_START_ALLOWANCE = 3
"""The answer to `hello` may take this many timeouts, since the port has to start first."""

_HURRY = 16
"""While a hang is shrunk, the timeout is this many times shorter. The real one confirms it."""

_SPLIT_REQUEST = 2
"""Comes in two pieces, so that a port which takes each read for whole lines fails every time."""

_READ_WHOLE_LINES = (
    "If it failed to parse this request, read whole lines: "
    "the request came in two pieces, as any may."
)

R = TypeVar("R")

Sendable = Request | OwnShuffle | wire.Look | Table
"""A table is sent as the state to arrange."""


class Launcher(Struct, frozen=True):
    """How to start the port. `warn` is given the lines of its output that are ignored."""

    port: Startable
    timeout: float = 4.0
    warn: Callable[[str], None] = lambda line: None
    assumed: wire.Greeting | None = None
    """A `hello` to try out, in the place of the port's own."""


class _Said(wire.Outcome, kw_only=True):
    id: int


class _SaidWithoutEvents(_Said, kw_only=True):
    events: Any = None


ID_ONLY = msgspec.json.Decoder(msgspec.defstruct("Id", [("id", int)]))


class RawReply(Struct, gc=False):
    """A reply as it came. It has an `outcome` if its types are right.

    The outcome's `events` may be anything if the port does not offer that feature.
    """

    line: bytes
    outcome: wire.Outcome | None

    def record(self) -> codec.Json:
        try:
            return dict(codec.decode(self.line))
        except ValueError as error:
            raise Breakdown("protocol.lines", f"the port's reply is not JSON: {error}") from None


class Port:
    """Requests are sent ahead of their replies, as far as the port's pace allows."""

    def __init__(self, launcher: Launcher) -> None:
        self.timeout, self._launcher = launcher.timeout, launcher
        self._transport = start(launcher.port)
        self._lines, self._pace, self._strictness = Lines(self._transport), Pace(), Strictness()
        self._replies = Replies(self._lines, launcher.warn)
        self._queued: deque[object] = deque()
        self.backlog, self._broken = 0, False
        """How many requests have been posted and not yet answered."""
        self._last_shown: Table | None = None
        try:
            self._own_greeting, self.warnings = self._greet()
        except BaseException:
            self.stop()
            raise
        self.greeting = launcher.assumed or self._own_greeting
        self.scope, self._listed = scope_of(self.greeting), {*self._own_greeting.listed()}
        self._decoder = msgspec.json.Decoder(_Said if self.scope.events else _SaidWithoutEvents)

    def _greet(self) -> tuple[wire.Greeting, list[Caution]]:
        self._transport.write(codec.encode(wire.Hello(1)) + b"\n")
        try:
            line, _ = self._replies.next(ID_ONLY, self.timeout, _START_ALLOWANCE)
            greeting, warnings = read_greeting(line)
        except Breakdown as breakdown:
            raise self.broken_by(breakdown) from None
        self._strictness.checked(line)
        self._lines.waited = 0
        return greeting, [*map(Caution, warnings)]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: object, *_: object) -> None:
        """Let the port exit by itself, if the conversation came to its end. Add to `warnings`."""
        self.warnings += map(Caution, self._strictness.flaws.values())
        try:
            if not (error or self.backlog or self._broken):
                messages = [*self._replies.faults_at_the_end(self.timeout)]
                self.warnings += [Caution(message, self.stderr()) for message in messages]
        finally:
            self.stop()

    def hurry(self) -> None:
        """From now on take a short silence for a hang, and do not wait to learn its cause."""
        self.timeout, self._replies.grace = self._launcher.timeout / _HURRY, 0

    def ask(self, request: Sendable) -> RawReply:
        """Send one request, and wait for its reply."""
        self.post((request,))
        return self.receive()

    def post(self, requests: Iterable[Sendable]) -> None:
        """Send requests without waiting. Each reply must be taken, in order."""
        for request in map(self._as_it_asked, requests) if self._launcher.assumed else requests:
            self.backlog += 1
            self._queued.append(self._message(request, self._replies.count + self.backlog))
        self._top_up()

    def _as_it_asked(self, request: Sendable) -> Sendable:
        """Whatever `hello` is assumed, a port is sent no addition that it has not asked for."""
        if isinstance(request, Proposal):
            unlisted = {*additions_in(request)} - self._listed
            return replace(request, **{name: OPTIONS[name].default for name in unlisted})
        if isinstance(request, OwnShuffle) and not self._own_greeting.offers("shuffles"):
            discard = self._last_shown.discard if self._last_shown else ()
            return Deal(DECK) if isinstance(request, OwnDeal) else Reshuffle(discard)
        return request

    def _message(self, request: Sendable, number: int) -> object:
        if isinstance(request, wire.Look):
            return wire.Show(number, request.player)
        if isinstance(request, OwnShuffle):
            return wire.Shuffle(number, request)
        if isinstance(request, Table):
            return wire.Arrange(number, request)
        return message_for(request, number, self._listed)

    def _top_up(self) -> None:
        answered, in_flight = self._replies.count, self.backlog - len(self._queued)
        if self.backlog > 1:
            self._pace.update(answered - 1, self._lines.waited, self.timeout)
        count = min(len(self._queued), self._pace.window - in_flight)
        if count > 0 and not self._broken:
            lines = [codec.encode(self._queued.popleft()) for _ in range(count)]
            splits = answered + in_flight + 1 == _SPLIT_REQUEST
            self._transport.write(b"\n".join(lines) + b"\n", self.timeout / 8 if splits else 0)

    def next_reply(self, decoder: "msgspec.json.Decoder[R]") -> tuple[bytes, R | None]:
        """The next reply's line and, if it has the decoder's type, its value."""
        if self._queued and self.backlog - len(self._queued) <= self._pace.window // 2:
            self._top_up()
        self.backlog -= 1
        try:
            line, value = self._replies.next(decoder, self.timeout)
        except Breakdown as breakdown:
            if self._replies.count == _SPLIT_REQUEST and self.stderr() and not breakdown.slow:
                breakdown.hint = _READ_WHOLE_LINES
            raise self.broken_by(breakdown) from None
        return self._strictness.checked(line), value

    def receive(self) -> RawReply:
        """The reply to the oldest request that has been posted."""
        line, said = self.next_reply(self._decoder)
        if not (said and (said.state or said.error or said.moves is not None)):
            self._replies.check_no_log(line)
        self._last_shown = said.state if said else None
        return RawReply(line, said)

    def broken_by(self, breakdown: Breakdown) -> Breakdown:
        """The breakdown, ready to raise."""
        self._broken = True
        breakdown.stderr, breakdown.error = self.stderr(), getattr(self._transport, "error", None)
        return breakdown

    def stderr(self) -> list[str]:
        """The last lines of the port's standard error, safe to show."""
        lines = self._transport.stderr_tail().decode(errors="replace").splitlines()
        return [printable(line.expandtabs(4))[-300:] for line in lines[-20:]]

    def stop(self) -> None:
        """Kill the port at once, with all that it has started."""
        self._broken = True
        self._transport.kill()
