"""A port's process on Linux, macOS and their like."""

import fcntl
import os
import selectors
import signal
import subprocess
import sys
import termios
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import IO

from spoons_verify.conformance.port.transport import STDERR_KEPT

assert sys.platform != "win32"

_CHUNK = 1 << 20


class PosixProcess:
    """Runs in a process group of its own, so that its children can be stopped along with it."""

    def __init__(self, command: Sequence[str]) -> None:
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(
            command, bufsize=0, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
        )
        self._input, self._output, self._errors = map(
            _prepared, (self._process.stdin, self._process.stdout, self._process.stderr)
        )
        self._selector = selectors.DefaultSelector()
        for stream in self._output, self._errors:
            self._selector.register(stream, selectors.EVENT_READ)
        self._unsent = bytearray()
        self._tail = b""
        self.ended = False

    def write(self, data: bytes) -> None:
        was_waiting = bool(self._unsent)
        self._unsent += data
        self._write_some()
        if self._unsent and not was_waiting:
            self._selector.register(self._input, selectors.EVENT_WRITE)
        elif was_waiting and not self._unsent:
            self._selector.unregister(self._input)

    def _write_some(self) -> None:
        try:
            del self._unsent[: os.write(self._input.fileno(), self._unsent)]
        except BlockingIOError:
            pass
        except BrokenPipeError:  # What the port did write, and how it ended, will tell the cause.
            self._unsent.clear()

    def let_read(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        time.sleep(0.002 if sys.platform == "linux" else 0.02)  # Only Linux tells a writer.
        while any(fcntl.ioctl(self._input, termios.FIONREAD, bytes(4))):
            if self.exit_status() is not None or time.monotonic() > deadline:
                return
            time.sleep(0.002)

    def read(self, seconds: float) -> bytes:
        output = b""
        for key, _ in self._selector.select(seconds):
            if key.fileobj is self._input:
                self.write(b"")
            elif key.fileobj is self._errors:
                self._read_errors()
            else:
                output = self._read_some(self._output)
                self.ended = not output
        return output

    def _read_some(self, stream: IO[bytes]) -> bytes:
        # A larger buffer would be mapped afresh for each read, which costs more than the read.
        data = os.read(stream.fileno(), 1 << 16)
        if not data:
            self._selector.unregister(stream)
            stream.close()
        return data

    def _read_errors(self) -> None:
        with suppress(BlockingIOError):
            for _ in range(_CHUNK >> 16):
                if not self._errors.closed:
                    self._tail = (self._tail + self._read_some(self._errors))[-STDERR_KEPT:]

    def stderr_tail(self) -> bytes:
        self._read_errors()
        return self._tail

    def close_input(self) -> None:
        if self._unsent:
            self._unsent.clear()
            self._selector.unregister(self._input)
        self._input.close()

    def exit_status(self) -> int | None:
        return self._process.poll()

    def kill(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.kill()  # It may have joined another group.
        self._process.wait()
        self._read_errors()
        for resource in self._selector, self._input, self._output, self._errors:
            resource.close()


def _prepared(pipe: IO[bytes] | None) -> IO[bytes]:
    assert pipe is not None
    os.set_blocking(pipe.fileno(), False)
    if sys.platform == "linux":
        # A roomy pipe lets the port work on while the kit is busy.
        with suppress(OSError):
            fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _CHUNK)
    return pipe
