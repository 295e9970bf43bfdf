"""One running port, from `hello` to its exit: requests go in, and their replies come out."""

from collections import deque
from collections.abc import Callable, Iterable
from typing import Any, Self

import msgspec
from msgspec import Struct

from spoons.state import Table
from spoons_verify.conformance.port import breakdowns
from spoons_verify.conformance.port.breakdowns import Breakdown, quoted
from spoons_verify.conformance.port.greeting import read_greeting
from spoons_verify.conformance.port.pace import Pace
from spoons_verify.conformance.port.process import PortProcess
from spoons_verify.conformance.port.replies import R, Replies, as_object
from spoons_verify.conformance.port.strictness import Strictness
from spoons_verify.conformance.port.transport import Startable
from spoons_verify.protocol import codec, wire
from spoons_verify.protocol.exchange import Request, message_for
from spoons_verify.protocol.own_shuffles import OwnShuffle
from spoons_verify.reports.verdict import Caution
from spoons_verify.text import printable, shorten

START_ALLOWANCE = 3
"""The answer to `hello` may take this many timeouts, since the port has to start first."""

_HURRY = 16
"""While a hang is shrunk, the timeout is this many times shorter. The real one confirms it."""

_SPLIT_REQUEST = 2
"""Comes in two pieces, so that a port which takes each read for whole lines fails every time."""

Sendable = Request | OwnShuffle | wire.Look | Table
"""A table is sent as the state to arrange."""


class Launcher(Struct, frozen=True):
    """How to start the port. `warn` is given the lines of its output that are ignored."""

    port: Startable
    timeout: float = 4.0
    warn: Callable[[str], None] = lambda line: None
    assumed: wire.Greeting | None = None
    """A `hello` to try out, in the place of the port's own."""


class _Id(Struct):
    id: int


ID_ONLY = msgspec.json.Decoder(_Id)
_ENCODER = msgspec.json.Encoder()


class Connection:
    """Requests are sent ahead of their replies, as far as the port's pace allows."""

    def __init__(self, launcher: Launcher) -> None:
        self.timeout, self._hurried_timeout = launcher.timeout, launcher.timeout / _HURRY
        self._warnings: list[Caution] = []
        self._strictness = Strictness()
        self._queued: deque[Sendable] = deque()
        self._sent = self._received = 1
        self._pace, self._broken = Pace(), False
        self._process = PortProcess(launcher.port)
        try:
            self._replies = Replies(self._process, launcher.warn)
            self.greeting = self._greet()
        except BaseException:
            self.stop()
            raise
        self._listed = frozenset(self.greeting.listed())
        self._process.waited = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: object, *_: object) -> None:
        if error is None:
            self.finish()
        self.stop()

    def _greet(self) -> wire.Greeting:
        self._process.transport.write(codec.encode(wire.Hello(1)) + b"\n")
        line, _ = self._replies.next(1, ID_ONLY, self.timeout, START_ALLOWANCE)
        try:
            greeting, warnings = read_greeting(codec.decode(line))
        except ValueError as error:
            message = f"wrong reply to hello: {printable(shorten(str(error)))}"
            if (record := as_object(line)) and record.get("protocol") is None:
                message += breakdowns.no_reply(line)
            raise self.broken_by(Breakdown("protocol.hello", message)) from None
        self._strictness.checked(line)
        self._warnings += map(Caution, warnings)
        return greeting

    def hurry(self) -> None:
        """From now on take a short silence for a hang, and do not wait to learn its cause."""
        self.timeout, self._replies.grace = self._hurried_timeout, 0

    @property
    def warnings(self) -> list[Caution]:
        return [*map(Caution, self._strictness.flaws.values()), *self._warnings]

    @property
    def backlog(self) -> int:
        """How many requests have been posted and not yet answered."""
        return len(self._queued) + self._sent - self._received

    def post(self, requests: Iterable[Sendable]) -> None:
        """Send requests without waiting. Each reply must be taken, in order."""
        self._queued.extend(requests)
        self._top_up()

    def next_reply(self, decoder: "msgspec.json.Decoder[R]") -> tuple[bytes, R | None]:
        """The next reply's line and, if it has the decoder's type, its value."""
        if self._queued and self._sent - self._received <= self._pace.window // 2:
            self._top_up()
        self._received += 1
        try:
            line, value = self._replies.next(self._received, decoder, self.timeout)
        except Breakdown as breakdown:
            self._broken = True
            if self._received == _SPLIT_REQUEST and breakdown.stderr and not breakdown.slow:
                breakdown.hint = (
                    "If it failed to parse this request, read whole lines: "
                    "the request came in two pieces, as any may."
                )
            raise
        return self._strictness.checked(line), value

    def _top_up(self) -> None:
        in_flight = self._sent - self._received
        if in_flight + len(self._queued) > 1:
            self._pace.update(self._received - 1, self._process.waited, self.timeout)
        count = min(len(self._queued), self._pace.window - in_flight)
        if count <= 0 or self._broken:
            return
        first, take = self._sent + 1, self._queued.popleft
        messages = [self._message(take(), number) for number in range(first, first + count)]
        try:
            data = _ENCODER.encode_lines(messages)
        except UnicodeEncodeError:
            data = b"".join(codec.encode(message) + b"\n" for message in messages)
        transport = self._process.transport
        if first == _SPLIT_REQUEST:
            transport.write(data[:12])
            transport.let_read(self.timeout / 8)
            data = data[12:]
        transport.write(data)
        self._sent += count

    def _message(self, request: Sendable, number: int) -> Any:
        if isinstance(request, wire.Look):
            return wire.Show(number, request.player)
        if isinstance(request, OwnShuffle):
            return wire.Shuffle(number, request)
        if isinstance(request, Table):
            return wire.Arrange(number, request)
        return message_for(request, number, self._listed)

    def broken_by(self, breakdown: Breakdown) -> Breakdown:
        """The breakdown, ready to raise."""
        self._broken = True
        return self._replies.with_stderr(breakdown)

    def stderr(self) -> list[str]:
        """The last lines of the port's standard error."""
        return self._process.stderr()

    def finish(self) -> None:
        """End the input, give the port a timeout in which to exit, and add to `warnings`."""
        try:
            if not (self.backlog or self._broken):
                self._broken = True
                messages = list(self._faults_at_the_end())
                self._warnings += [Caution(message, self.stderr()) for message in messages]
        finally:
            self.stop()

    def _faults_at_the_end(self) -> Iterable[str]:
        self._process.transport.close_input()
        surplus = None
        for line in self._process.last_lines(self.timeout):
            surplus = surplus or (line if as_object(line) is not None else None)
        if surplus:
            yield f"the port wrote a surplus reply after its last one: {quoted(surplus)}"
        status = self._process.transport.exit_status()
        if status is None:
            stayed = f"the port was still running {self.timeout:g} s after its input ended"
            yield f"{stayed}, and was killed; it must exit, or needs a longer --timeout"
        elif status:
            yield f"the port {breakdowns.bad_ending(status)} after its input ended"

    def stop(self) -> None:
        """Kill the port at once, with all that it has started."""
        self._broken = True
        self._process.kill()
