"""A port's process, as lines in and lines out. It never blocks, and holds a bounded amount."""

import os
import selectors
import signal
import subprocess
import sys
import time
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from typing import IO

from spoons_verify.files import CannotRun
from spoons_verify.protocol.codec import MAX_LINE

STDERR_KEPT = 4000
_CHUNK = 1 << 20


class DoesNotStart(CannotRun):
    pass


class LineTooLong(Exception):
    pass


class PortProcess:
    """Runs in a process group of its own, so that its children can be stopped along with it."""

    def __init__(self, command: Sequence[str]) -> None:
        if os.name != "posix":
            raise CannotRun(
                "`spoons conform` needs Linux, macOS or another POSIX system, such as WSL"
            )
        pipe = subprocess.PIPE
        try:
            self._process = subprocess.Popen(
                command, bufsize=0, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
            )
        except OSError as error:
            hint = "; give the command as separate words, unquoted" if " " in command[0] else ""
            raise DoesNotStart(f"cannot start {command[0]}: {error.strerror}{hint}") from None
        self._input, self._output, self._errors = map(
            _prepared, (self._process.stdin, self._process.stdout, self._process.stderr)
        )
        self._selector = selectors.DefaultSelector()
        for stream in self._output, self._errors:
            self._selector.register(stream, selectors.EVENT_READ)
        self._unsent = bytearray()
        self._lines: deque[bytes] = deque()
        self.partial_line = self.stderr_tail = b""
        self.ended = False

    def send(self, data: bytes) -> None:
        if not self._unsent:
            self._selector.register(self._input, selectors.EVENT_WRITE)
        self._unsent += data
        self._write()

    def next_line(self, deadline: float) -> bytes | None:
        """The next line of output, or None at the deadline or at the output's end."""
        while not self._lines:
            if len(self.partial_line) > MAX_LINE + 1:
                raise LineTooLong
            left = deadline - time.monotonic()
            if self.ended or left <= 0:
                return None
            self._pump(min(left, 1))
        line = self._lines.popleft()
        if len(line) > MAX_LINE and len(line.removesuffix(b"\r")) > MAX_LINE:
            raise LineTooLong
        return line

    def _pump(self, seconds: float) -> None:
        for key, _ in self._selector.select(seconds):
            if key.fileobj is self._input:
                self._write()
                continue
            data = os.read(key.fd, _CHUNK)
            if not data:
                self._selector.unregister(key.fileobj)
            if key.fileobj is self._errors:
                self.stderr_tail = (self.stderr_tail + data[-STDERR_KEPT:])[-STDERR_KEPT:]
            else:
                *lines, self.partial_line = (self.partial_line + data).split(b"\n")
                self._lines.extend(lines)
                self.ended = not data

    def _write(self) -> None:
        try:
            del self._unsent[: os.write(self._input.fileno(), self._unsent)]
        except BlockingIOError:
            pass
        except BrokenPipeError:  # What the port did write, and how it ended, will tell the cause.
            self._unsent.clear()
        if not self._unsent:
            self._selector.unregister(self._input)

    def close_input(self) -> None:
        if self._unsent:
            self._unsent.clear()
            self._selector.unregister(self._input)
        self._input.close()

    def exit_status(self, seconds: float) -> int | None:
        """How the port ended, or None if it still runs after that long. Its last words are kept."""
        deadline = time.monotonic() + seconds
        while (status := self._process.poll()) is None and time.monotonic() < deadline:
            self._drain(0.002)
        self._drain(0)
        return status

    def _drain(self, seconds: float) -> None:
        self._pump(seconds)
        self._lines.clear()
        self.partial_line = self.partial_line[:MAX_LINE]

    def stop(self, grace: float = 0) -> None:
        """End the input, wait a little for the port to go by itself, and then kill its group."""
        try:
            self.close_input()
            self.exit_status(grace)
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()
            for resource in self._selector, self._output, self._errors:
                resource.close()


def _prepared(pipe: IO[bytes] | None) -> IO[bytes]:
    assert pipe is not None
    os.set_blocking(pipe.fileno(), False)
    if sys.platform == "linux":
        import fcntl

        # A roomy pipe lets the port work on while the kit is busy.
        with suppress(OSError):
            fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _CHUNK)
    return pipe
