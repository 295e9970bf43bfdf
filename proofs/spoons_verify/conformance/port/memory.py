"""A port in this process: a function from request to reply."""

import json
import time
import traceback
from collections import deque

from spoons_verify.conformance.port.transport import STDERR_KEPT, Handler
from spoons_verify.protocol import codec


class InMemory:
    """An exception in the handler is a crash, and is kept as `error`."""

    def __init__(self, handle: Handler) -> None:
        self._handle = handle
        self._requests: deque[bytes] = deque()
        self._unfinished = b""
        self._closed = self.ended = False
        self.error: Exception | None = None

    def write(self, data: bytes) -> None:
        *lines, self._unfinished = (self._unfinished + data).split(b"\n")
        self._requests.extend(lines)

    def let_read(self, seconds: float) -> None:
        """A handler is given whole requests, however they were written."""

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
