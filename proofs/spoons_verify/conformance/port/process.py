"""A running port, as lines in and lines out. It never blocks, and holds a bounded amount."""

import sys
import time
from collections import deque
from collections.abc import Iterator

from spoons_verify.conformance.port.memory import InMemory
from spoons_verify.conformance.port.transport import Startable, Transport
from spoons_verify.files import CannotRun
from spoons_verify.protocol.codec import MAX_LINE
from spoons_verify.text import printable

if sys.platform == "win32":
    from spoons_verify.conformance.port.windows import start_in_job as _start_process
else:
    from spoons_verify.conformance.port.posix import PosixProcess as _start_process

_MOST_HELD = 4 * MAX_LINE
"""More than any transport can hold of what a port wrote before it exited."""


class DoesNotStart(CannotRun):
    pass


class LineTooLong(Exception):
    pass


def start(port: Startable) -> Transport:
    if callable(port):
        return InMemory(port())
    try:
        return _start_process(port)
    except OSError as error:
        hint = "; give the command as separate words, unquoted" if " " in port[0] else ""
        raise DoesNotStart(f"cannot start {port[0]}: {error.strerror}{hint}") from None


class PortProcess:
    """`waited` is how many seconds have gone on waiting for lines."""

    def __init__(self, port: Startable) -> None:
        self.transport = start(port)
        self._lines: deque[bytes] = deque()
        self.partial_line = b""
        self.waited = 0.0
        self._killed = False

    def next_line(self, deadline: float) -> bytes | None:
        """The next line of output, or None at the deadline or at the output's end."""
        while not self._lines:
            if len(self.partial_line) > MAX_LINE + 1:
                raise LineTooLong
            began = time.monotonic()
            if self.transport.ended or began >= deadline:
                return None
            self._read(min(deadline - began, 1))
            self.waited += time.monotonic() - began
        line = self._lines.popleft()
        if len(line) > MAX_LINE and len(line.removesuffix(b"\r")) > MAX_LINE:
            raise LineTooLong
        return line

    def put_back(self, line: bytes) -> None:
        self._lines.appendleft(line)

    def _read(self, seconds: float) -> int:
        if data := self.transport.read(seconds):
            *lines, self.partial_line = (self.partial_line + data).split(b"\n")
            self._lines.extend(lines)
        return len(data)

    def last_lines(self, seconds: float) -> Iterator[bytes]:
        """What the port writes until it has exited, or for that long."""
        deadline, left = time.monotonic() + seconds, _MOST_HELD
        while left > 0:
            exited = self.transport.exit_status() is not None
            size = self._read(0.01 if exited and not self.transport.ended else 0.002)
            self.partial_line = self.partial_line[:MAX_LINE]
            while self._lines:
                yield self._lines.popleft()
            if exited:
                left = left - size if size else 0  # A child may be keeping the output open.
            elif time.monotonic() >= deadline:
                break
        yield self.partial_line

    def exit_status(self, seconds: float) -> int | None:
        """How the port ended, or None if it still runs after that long. Its output is dropped."""
        deque(self.last_lines(seconds), maxlen=0)
        return self.transport.exit_status()

    def stderr(self) -> list[str]:
        """The last lines of standard error, safe to show."""
        lines = self.transport.stderr_tail().decode(errors="replace").splitlines()
        return [printable(line.expandtabs(4))[-300:] for line in lines[-20:]]

    def kill(self) -> None:
        if not self._killed:
            self.transport.kill()
            self._killed = True
