"""A port's output, cut into lines."""

import time
from collections import deque
from collections.abc import Iterator

from spoons_verify.conformance.port import breakdowns
from spoons_verify.conformance.port.process import Process
from spoons_verify.conformance.port.transport import InMemory
from spoons_verify.protocol.codec import MAX_LINE

_MOST_HELD = 4 * MAX_LINE
"""More than any transport can hold of what a port wrote before it exited."""


class Lines:
    """`waited` is how many seconds have gone on waiting for them."""

    def __init__(self, transport: Process | InMemory) -> None:
        self.transport, self.waited = transport, 0.0
        self.whole: deque[bytes] = deque()
        self.partial = b""

    def next(self, deadline: float) -> bytes | None:
        """The next line, or None at the deadline or at the output's end."""
        while not self.whole:
            if len(self.partial) > MAX_LINE + 1:
                raise breakdowns.too_long(self.partial)
            began = time.monotonic()
            if self.transport.ended or began >= deadline:
                return None
            self._read(deadline - began)
            self.waited += time.monotonic() - began
        line = self.whole.popleft()
        if len(line) > MAX_LINE and len(line.removesuffix(b"\r")) > MAX_LINE:
            raise breakdowns.too_long(line)
        return line

    def within(self, seconds: float) -> Iterator[bytes]:
        deadline = time.monotonic() + seconds
        return iter(lambda: self.next(deadline), None)

    def _read(self, seconds: float) -> int:
        if data := self.transport.read(seconds):
            *lines, self.partial = (self.partial + data).split(b"\n")
            self.whole += lines
        return len(data)

    def until_exit(self, seconds: float) -> Iterator[bytes]:
        """What the port writes until it has exited, or for that long."""
        deadline, left = time.monotonic() + seconds, _MOST_HELD
        while left > 0:
            exited = self.transport.exit_status() is not None
            size = self._read(0.01 if exited and not self.transport.ended else 0.002)
            self.partial = self.partial[:MAX_LINE]
            while self.whole:
                yield self.whole.popleft()
            if exited:
                left = left - size if size else 0  # A child may be keeping the output open.
            elif time.monotonic() >= deadline:
                break
        yield self.partial
