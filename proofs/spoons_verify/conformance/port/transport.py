"""What stands behind a port, be it a process or a function: bytes go in, and bytes come out."""

import json
import time
import traceback
from collections import deque
from collections.abc import Callable, Sequence

from spoons_verify.conformance.port.process import STDERR_KEPT, Process
from spoons_verify.files import CannotRun
from spoons_verify.protocol import codec

Handler = Callable[[codec.Json], codec.Json]
"""Takes a request of the protocol as a dict, and returns the reply as one."""

Startable = Sequence[str] | Callable[[], Handler]
"""A command, or a function that gives a fresh handler."""


class DoesNotStart(CannotRun):
    pass


class InMemory:
    """A handler as a `Process`. An exception in it is a crash, and is kept as `error`."""

    def __init__(self, handle: Handler) -> None:
        self._handle = handle
        self._requests: deque[bytes] = deque()
        self._closed = self.ended = False
        self.error: Exception | None = None

    def write(self, data: bytes, split_for: float = 0) -> None:
        self._requests += data.splitlines()

    def read(self, seconds: float) -> bytes:
        if self._requests and not self.ended:
            try:
                # Through JSON both ways, so that a tuple is as good as a list, as on the wire.
                return codec.encode(self._handle(json.loads(self._requests.popleft()))) + b"\n"
            except Exception as error:
                self.error = error
        self.ended = self._closed or self.error is not None
        if not self.ended:
            time.sleep(seconds)
        return b""

    def close_input(self) -> None:
        self._closed = True

    def exit_status(self) -> int | None:
        return int(self.error is not None) if self.ended else None

    def stderr_tail(self) -> bytes:
        lines = traceback.format_exception(self.error) if self.error else []
        return "".join(lines).encode(errors="replace")[-STDERR_KEPT:]

    def kill(self) -> None:
        self.ended = True


def start(port: Startable) -> Process | InMemory:
    if callable(port):
        return InMemory(port())
    try:
        return Process(port)
    except OSError as error:
        hint = "; give the command as separate words, unquoted" if " " in port[0] else ""
        raise DoesNotStart(f"cannot start {port[0]}: {error.strerror}{hint}") from None
