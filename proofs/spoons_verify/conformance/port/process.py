"""A port's process. No call blocks for longer than it is told to, and what is held is bounded."""

import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from select import select
from typing import IO

if sys.platform == "win32":
    from spoons_verify.conformance.port.relay import has_unread, selectable
    from spoons_verify.conformance.port.windows import spawn
else:
    from spoons_verify.conformance.port.posix import has_unread, selectable, spawn

STDERR_KEPT = 4000

_CHUNK, _CHUNKS_IN_A_PIPE = 1 << 16, 16
"""A larger buffer would be mapped afresh for each read, which costs more than the read."""

_MOMENT = 0.2
"""The longest wait in one piece. On Windows, Ctrl-C does not cut a wait short."""


class Process:
    def __init__(self, command: Sequence[str]) -> None:
        self._process, self._kill_all = spawn(command)
        pipes = self._process.stdin, self._process.stdout, self._process.stderr
        self._input, self._output, self._errors = (selectable(pipe) for pipe in pipes if pipe)
        self._unsent, self._tail = bytearray(), b""

    @property
    def ended(self) -> bool:
        """Whether the output has ended, and all of it has been read."""
        return self._output.closed

    def write(self, data: bytes, split_for: float = 0) -> None:
        """With `split_for`, the port gets up to so many seconds to read the first bytes alone."""
        if split_for:
            self.write(data[:12])
            data, deadline = data[12:], time.monotonic() + split_for
            while has_unread(self._input) and self.exit_status() is None:
                if time.monotonic() > deadline:
                    break
        self._unsent += data
        try:
            del self._unsent[: self._input.write(self._unsent) or 0]
        except OSError:  # What the port did write, and how it ended, will tell the cause.
            self._unsent.clear()

    def read(self, seconds: float) -> bytes:
        """Some output, or nothing if none came. It may give up early."""
        sources = [stream for stream in (self._output, self._errors) if not stream.closed]
        if not sources:
            time.sleep(min(seconds, _MOMENT))
            return b""
        sinks = [self._input] if self._unsent else []
        readable, writable, _ = select(sources, sinks, [], min(seconds, _MOMENT))
        if writable:
            self.write(b"")
        if self._errors in readable:
            self.stderr_tail()
        return _read_some(self._output) if self._output in readable else b""

    def stderr_tail(self) -> bytes:
        # Once the port has exited, its last words may still be on their way through a relay.
        patience = 0 if self._process.returncode is None else _MOMENT / 10
        for _ in range(_CHUNKS_IN_A_PIPE):
            if self._errors.closed or not select([self._errors], [], [], patience)[0]:
                break
            self._tail = (self._tail + _read_some(self._errors))[-STDERR_KEPT:]
        return self._tail

    def close_input(self) -> None:
        self._unsent.clear()
        self._input.close()

    def exit_status(self) -> int | None:
        """None while the port runs."""
        return self._process.poll()

    def kill(self) -> None:
        """Stop the port and all that it has started, and free what was held for it."""
        with suppress(ProcessLookupError, PermissionError):
            self._kill_all()
        self._kill_all = lambda: None  # Its number may now go to another.
        self._process.kill()  # It may have joined another group.
        self._process.wait()
        self.stderr_tail()
        for stream in self._input, self._output, self._errors:
            stream.close()


def _read_some(stream: IO[bytes]) -> bytes:
    if (data := stream.read(_CHUNK)) == b"":
        stream.close()
    return data or b""
