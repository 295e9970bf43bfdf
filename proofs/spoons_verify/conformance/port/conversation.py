"""One running port, from `hello` to its exit: requests go in, and their replies come out."""

from collections import deque
from collections.abc import Iterable
from typing import Any, Self, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from spoons import Deal, Reshuffle
from spoons.rules import Proposal
from spoons.state import Table
from spoons_verify.conformance.port.breakdowns import Breakdown, quoted
from spoons_verify.conformance.port.greeting import read_greeting
from spoons_verify.conformance.port.replies import Replies
from spoons_verify.conformance.port.strictness import Strictness
from spoons_verify.conformance.port.transport import Startable, start
from spoons_verify.protocol import codec, wire
from spoons_verify.protocol.exchange import Request, message_for
from spoons_verify.protocol.options import OPTIONS, additions_in
from spoons_verify.protocol.own_shuffles import OwnDeal, OwnReshuffle, OwnShuffle
from spoons_verify.referee.compare import scope_of
from spoons_verify.reports.verdict import Caution
from spoons_verify.text import printable

MOST_IN_FLIGHT = 1024

_START_ALLOWANCE = 3
"""The answer to `hello` may take this many timeouts, since the port has to start first."""

_HURRY = 16
"""While a hang is shrunk, the timeout is this many times shorter. The real one confirms it."""

_SPLIT_REQUEST = 2
"""Comes in two pieces, so that a port which takes each read for whole lines fails every time."""

R = TypeVar("R")

Sendable = Request | wire.Look | Table
"""A table is sent as the state to arrange."""


class Launcher(Struct, frozen=True):
    """How to start the port."""

    port: Startable
    timeout: float = 4.0
    assumed: wire.Greeting | None = None
    """A `hello` to try out, in the place of the port's own."""


class _Said(wire.Outcome, kw_only=True):
    id: int


class _SaidWithoutEvents(_Said, kw_only=True):
    events: Any = None


_FULL: msgspec.json.Decoder[Any] = msgspec.json.Decoder(_Said)
_NO_EVENTS: msgspec.json.Decoder[Any] = msgspec.json.Decoder(_SaidWithoutEvents)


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
    """Requests are sent ahead of their replies, as far as the port's pace allows.

    A port need flush only before it waits for more, so one reply may wait on all behind it. The
    window of requests in flight is halved when a reply takes an eighth of the timeout.
    """

    def __init__(self, launcher: Launcher) -> None:
        self.timeout, self.launcher = launcher.timeout, launcher
        self._transport, self._strictness = start(launcher.port), Strictness()
        self._replies = Replies(self._transport)
        self._queued: deque[object] = deque()
        self.backlog, self._window, self._broken = 0, 1.0, False
        """How many requests have been posted and not yet answered."""
        try:
            self._transport.write(codec.encode(wire.Hello(1)) + b"\n")
            line, _ = self._replies.next(_NO_EVENTS, self.timeout, _START_ALLOWANCE)
            own, warnings = read_greeting(line)
        except BaseException as error:
            self.stop()
            raise self.broken_by(error) if isinstance(error, Breakdown) else error from None
        self._strictness.checked(line)
        self.warnings = [*map(Caution, warnings)]
        self.greeting = launcher.assumed or own
        self.scope = scope_of(self.greeting)
        self._listed, self._shuffles = {*own.listed()}, own.offers("shuffles")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: object, *_: object) -> None:
        """Let the port exit by itself, if the conversation came to its end. Add to `warnings`."""
        if line := self._replies.ignored:
            message = f"ignoring output that is not a JSON object, such as {quoted(line)}"
            self.warnings.append(Caution(message))
        self.warnings += map(Caution, self._strictness.flaws.values())
        try:
            if not (error or self.backlog or self._broken):
                messages = [*self._replies.faults_at_the_end(self.timeout)]
                self.warnings += [Caution(message, self.stderr()) for message in messages]
        finally:
            self.stop()

    def hurry(self) -> None:
        """From now on take a short silence for a hang, and do not wait to learn its cause."""
        self.timeout, self._replies.grace = self.launcher.timeout / _HURRY, 0

    def post(self, requests: Iterable[Sendable]) -> None:
        """Send requests without waiting. Each reply must be taken, in order."""
        for request in requests:
            self.backlog += 1
            self._queued.append(self._message(request, self._replies.count + self.backlog))
        if 3 * len(self._queued) > self.backlog + 2:  # A port that has enough to do gets batches.
            self._top_up()

    def _message(self, request: Sendable, number: int) -> object:
        """Whatever `hello` is assumed, a port is sent no addition that it has not asked for."""
        if isinstance(request, wire.Look):
            return wire.Show(number, request.player)
        if isinstance(request, Table):
            return wire.Arrange(number, request)
        if self._shuffles and isinstance(own := without_cards(request), OwnShuffle):
            return wire.Shuffle(number, own)
        if self.launcher.assumed and isinstance(request, Proposal):
            unlisted = {*additions_in(request)} - self._listed
            request = replace(request, **{name: OPTIONS[name].default for name in unlisted})
        return message_for(request, number, self._listed)

    def _top_up(self) -> None:
        in_flight = self.backlog - len(self._queued)
        count = min(len(self._queued), int(self._window) - in_flight)
        if count > 0 and not self._broken:
            lines = [codec.encode(self._queued.popleft()) for _ in range(count)]
            splits = self._replies.count + in_flight + 1 == _SPLIT_REQUEST
            self._transport.write(b"\n".join(lines) + b"\n", self.timeout / 8 if splits else 0)

    def next_reply(self, decoder: "msgspec.json.Decoder[R]") -> tuple[bytes, R | None]:
        """The next reply's line and, if it has the decoder's type, its value."""
        if self._queued and self.backlog - len(self._queued) <= self._window / 2:
            self._top_up()
        self.backlog -= 1
        try:
            line, value = self._replies.next(decoder, self.timeout)
        except Breakdown as breakdown:
            if self._replies.count == _SPLIT_REQUEST and self.stderr() and not breakdown.slow:
                breakdown.hint = (
                    "If it failed to parse this request, read whole lines: "
                    "the request came in two pieces, as any may."
                )
            raise self.broken_by(breakdown) from None
        if self._replies.waited > self.timeout / 8:
            self._window = max(self._window / 2, 1)
        elif self._window < MOST_IN_FLIGHT:
            self._window += 0.25
        return self._strictness.checked(line), value

    def receive(self) -> RawReply:
        """The reply to the oldest request that has been posted."""
        line, said = self.next_reply(_FULL if self.scope.events else _NO_EVENTS)
        if not (said and (said.state or said.error or said.moves is not None)):
            self._replies.check_no_log(line)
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


def without_cards(request: Request) -> Request | OwnShuffle:
    """The request as a port that shuffles for itself is sent it."""
    if isinstance(request, Deal):
        return OwnDeal()
    return OwnReshuffle() if isinstance(request, Reshuffle) else request
