"""A process whose pipes are served by threads, for a system that cannot wait on several pipes."""

import os
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from queue import Empty, Full, Queue, SimpleQueue
from threading import Event, Thread
from typing import IO

from spoons_verify.conformance.port.transport import STDERR_KEPT

_CHUNK, _CHUNKS_HELD = 1 << 16, 64
_MOMENT = 0.2
"""The longest wait in one piece. On Windows, Ctrl-C does not cut a wait short."""


class ThreadedProcess:
    """Each thread closes its own pipe, since closing one that another waits on would block."""

    def __init__(self, process: "subprocess.Popen[bytes]", kill_all: Callable[[], None]) -> None:
        self._process, self._kill_all = process, kill_all
        self._unsent: SimpleQueue[bytes] = SimpleQueue()
        self._unread: Queue[bytes] = Queue(_CHUNKS_HELD)
        self._killed, self._errors_ended = Event(), Event()
        self._tail = b""
        self.ended = False
        for work, pipe in (
            (self._feed, process.stdin),
            (self._collect_output, process.stdout),
            (self._collect_errors, process.stderr),
        ):
            Thread(target=work, args=[pipe], daemon=True).start()

    def _feed(self, pipe: IO[bytes]) -> None:
        with suppress(OSError), pipe:  # How the port ended will tell the cause.
            while data := self._unsent.get():
                while data:
                    data = data[os.write(pipe.fileno(), data) :]

    def _collect_output(self, pipe: IO[bytes]) -> None:
        for data in _chunks(pipe):
            self._hand_over(data)
        self._hand_over(b"")

    def _hand_over(self, data: bytes) -> None:
        while not self._killed.is_set():
            with suppress(Full):
                return self._unread.put(data, timeout=_MOMENT)
        return None

    def _collect_errors(self, pipe: IO[bytes]) -> None:
        for data in _chunks(pipe):
            self._tail = (self._tail + data)[-STDERR_KEPT:]
        self._errors_ended.set()

    def write(self, data: bytes) -> None:
        if data:
            self._unsent.put(data)

    def let_read(self, seconds: float) -> None:
        time.sleep(min(seconds, 0.02))  # Such a pipe does not tell what is left in it.

    def read(self, seconds: float) -> bytes:
        try:
            data = self._unread.get(timeout=min(seconds, _MOMENT))
        except Empty:
            return b""
        self.ended = not data
        return data

    def close_input(self) -> None:
        self._unsent.put(b"")

    def exit_status(self) -> int | None:
        return self._process.poll()

    def stderr_tail(self) -> bytes:
        # The last words may still be on their way through the other thread.
        if self.exit_status() is None:
            time.sleep(0.001)
        else:
            self._errors_ended.wait(_MOMENT)
        return self._tail

    def kill(self) -> None:
        self._killed.set()
        self.close_input()
        self._kill_all()
        self._process.wait()


def _chunks(pipe: IO[bytes]) -> Iterator[bytes]:
    with suppress(OSError), pipe:
        while data := os.read(pipe.fileno(), _CHUNK):
            yield data
