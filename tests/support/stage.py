"""A clock for tests of hangs and slow ports. It runs only while an `odd_port` is waiting.

The port is a real process. It gives a cue in its output wherever it would sleep, or wait for input.
Starting and computing take no time on this clock, so no test depends on the machine's speed.
"""

import os
import re
from collections import deque
from contextlib import contextmanager
from unittest.mock import patch

from spoons_verify.conformance.port import conversation, replies

_PIECE = re.compile(rb"\x1e[^\x1f]*\x1f?|[^\x1e]+")


class Clock:
    now = 0.0

    def monotonic(self):
        return self.now


class Staged:
    """A transport that holds the port's output back for as long as its cues say."""

    def __init__(self, transport, clock):
        self._transport, self._clock = transport, clock
        self._pieces, self._unfinished = deque(), b""
        self._written, self._idle_after, self._pause = 0, None, 0.0

    def __getattr__(self, name):
        return getattr(self._transport, name)

    @property
    def ended(self):
        return self._transport.ended and not (self._pieces or self._pause)

    def exit_status(self):
        return self._transport.exit_status() if self.ended else None

    def write(self, data, split_for=0):
        self._written += len(data)
        self._transport.write(data, split_for)

    def close_input(self):
        self._written = float("inf")
        self._transport.close_input()

    def read(self, seconds):
        if self._pause:
            passed = min(max(seconds, 1e-6), self._pause)
            self._clock.now, self._pause = self._clock.now + passed, self._pause - passed
        elif self._pieces:
            return self._take(self._pieces.popleft())
        elif self._idle_after == self._written:
            self._clock.now += max(seconds, 1e-6)
        else:
            self._fetch()
        return b""

    def _fetch(self):
        while not (self._pieces or self._transport.ended):
            pieces = _PIECE.findall(self._unfinished + self._transport.read(1))
            cut_off = pieces and pieces[-1][0] == 0x1E and pieces[-1][-1] != 0x1F
            self._unfinished = pieces.pop() if cut_off else b""
            self._pieces += pieces

    def _take(self, piece):
        match piece.strip(b"\x1f").split(b" ", 1):
            case [b"\x1epause", seconds]:
                self._pause = float(seconds)
            case [b"\x1eidle", taken]:
                self._idle_after = int(taken)
            case _:
                return piece
        return b""


@contextmanager
def stage():
    clock, start = Clock(), conversation.start
    with (
        patch.dict(os.environ, ON_STAGE="1"),
        patch.object(conversation, "start", lambda port: Staged(start(port), clock)),
        patch.object(replies, "time", clock),
    ):
        yield clock
