"""Picks a port's replies out of its output, and says why when the next one does not come."""

import re
import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import msgspec

from spoons_verify.conformance.port import breakdowns
from spoons_verify.conformance.port.breakdowns import Breakdown, bad_ending, quoted
from spoons_verify.conformance.port.process import Process
from spoons_verify.conformance.port.transport import InMemory
from spoons_verify.protocol import codec
from spoons_verify.text import counted

_BYTE_ORDER_MARK = b"\xef\xbb\xbf"
_ENDLESS = 200_000
"""After this many lines with no reply among them, none is waited for."""

_GRACE = 0.5
"""Seconds to wait for a port to prove a suspicion wrong, or to finish dying."""


class Replies:
    def __init__(self, transport: Process | InMemory) -> None:
        self._transport = transport
        self._lines: deque[bytes] = deque()
        self._partial = self.ignored = b""
        self.count, self.waited = 0, 0.0
        """The id of the reply that is awaited or else of the last, and the seconds that it took."""
        self.grace = self._patience = _GRACE
        """How long to go on waiting after a timeout, to tell a hang from a pause."""

    def next(
        self, decoder: "msgspec.json.Decoder[Any]", timeout: float, allowance: float = 1
    ) -> tuple[bytes, Any]:
        """The next reply, as its line and, if it has the decoder's type, decoded."""
        self.count, began = self.count + 1, time.monotonic()
        deadline = began + allowance * timeout
        noise, sample, garbled = 0, b"", None
        while noise < _ENDLESS and (line := self._next_line(deadline)) is not None:
            self.waited = time.monotonic() - began
            try:
                if (reply := decoder.decode(line)).id == self.count:
                    return line, reply
            except (ValueError, RecursionError):
                pass
            breakdowns.check_readable(line := _bare(line))
            try:
                record = _object_in(line)
            except ValueError as error:
                noise, sample, self.ignored = noise + 1, sample or line, self.ignored or line
                # Such a line is blamed only if no proper reply follows.
                if self._has_the_id(line) and not _is_echo(line):
                    garbled = breakdowns.garbled(line, error)
                    deadline = min(deadline, time.monotonic() + timeout)  # It has started.
                continue
            if type(record.get("id")) is int and record["id"] == self.count:
                return line, None
            raise garbled or breakdowns.wrong_id(self.count, record, line)
        text = (
            f"{counted(noise, 'line')} of output other than JSON objects, such as {quoted(sample)}"
        )
        if noise == _ENDLESS:
            message = f"the port chatters endlessly: no answer among {text}"
            raise garbled or Breakdown("protocol.replies", message)
        raise self._silence(allowance * timeout, f"; it wrote {text}" if noise else "", garbled)

    def _next_line(self, deadline: float) -> bytes | None:
        """None at the deadline or at the output's end."""
        while not self._lines and len(self._partial) <= codec.MAX_LINE + 1:
            if self._transport.ended or (seconds := deadline - time.monotonic()) <= 0:
                return None
            self._read(seconds)
        line = self._lines.popleft() if self._lines else self._partial
        if len(line.removesuffix(b"\r")) > codec.MAX_LINE:
            what = " of endless nesting" if breakdowns.nests_too_deep(line) else ""
            raise Breakdown("protocol.lines", f"the port wrote a line{what} longer than 1 MB")
        return line

    def _read(self, seconds: float) -> None:
        *lines, self._partial = (self._partial + self._transport.read(seconds)).split(b"\n")
        self._lines += lines

    def _within(self, seconds: float) -> Iterator[bytes]:
        return iter(partial(self._next_line, time.monotonic() + seconds), None)

    def check_no_log(self, line: bytes) -> None:
        """A line with nothing of a reply was a log's, if the next object has its id too."""
        if breakdowns.is_reply(as_object(line) or {}):
            return
        patience, self._patience = self._patience, 0  # Only the first call waits.
        if not (later := next(filter(as_object, self._within(patience)), None)):
            return
        self._lines.appendleft(later)
        if _object_in(_bare(later)).get("id") == self.count:
            message = f"the port wrote {quoted(line)} and then another object with the same id"
            raise Breakdown("protocol.replies", f"{message}; {breakdowns.WHERE_LOGS_GO}")

    def _silence(self, timeout: float, noise: str, garbled: Breakdown | None) -> Breakdown:
        unfinished, ended = self._partial.strip(), self._transport.ended
        breakdowns.check_readable(unfinished)
        if ended:
            self._last_object(max(_GRACE, timeout / 8))
        if status := self._transport.exit_status():
            message = f"the port {bad_ending(status)} before it answered{noise}"
            return Breakdown("protocol.replies", message)
        # Part of an object is only what a full buffer let out.
        if unfinished.startswith(b"{") and (ended or not breakdowns.depth(unfinished)):
            message = f"the port wrote {quoted(unfinished)} and no line feed, or did not flush it"
            return Breakdown("protocol.lines", message, general=True)
        if status is None and not ended:
            return self._timed_out(timeout, noise, garbled)
        how = "closed its output" if status is None else "exited early, with status 0,"
        return garbled or Breakdown("protocol.replies", f"the port {how} before it answered{noise}")

    def _timed_out(self, timeout: float, noise: str, garbled: Breakdown | None) -> Breakdown:
        grace = min(self.grace, timeout / 2)
        late = self._answers_within(grace)
        self._transport.close_input()
        if late:
            cause = "the answer came just after that, so the port needs a longer --timeout"
        elif not self._answers_within(grace):
            if garbled:
                garbled.slow = True
                return garbled
            cause = f"the port hangs, or needs a longer --timeout{noise}"
        elif self.count > 2:  # The first two requests are sent alone, so the port has flushed.
            cause = (
                "the answer came once the input was closed, so the port paused and needs a "
                "longer --timeout, or left this one reply in its buffer"
            )
        else:
            message = (
                "the port answered only once its input was closed: it never flushes its output, "
                "or reads all of its input first; flush after each reply. If it was only slow, "
                "give a longer --timeout"
            )
            return Breakdown("protocol.replies", message, general=True)
        message = f"timed out with no answer in {timeout:g} s: {cause}"
        return Breakdown("protocol.replies", message, slow=True)

    def _answers_within(self, seconds: float) -> bool:
        return any(map(as_object, filter(self._has_the_id, self._within(seconds))))

    def _has_the_id(self, line: bytes) -> bool:
        return bool(re.search(rb'"id"\s*:\s*%d\b' % self.count, line))

    def faults_at_the_end(self, timeout: float) -> Iterator[str]:
        """End the input, and give the port so long in which to exit."""
        self._transport.close_input()
        if surplus := self._last_object(timeout):
            yield f"the port wrote a surplus reply after its last one: {quoted(surplus)}"
        if (status := self._transport.exit_status()) is None:
            stayed = f"the port was still running {timeout:g} s after its input ended"
            yield f"{stayed}, and was killed; it must exit, or needs a longer --timeout"
        elif status:
            yield f"the port {bad_ending(status)} after its input ended"

    def _last_object(self, seconds: float) -> bytes | None:
        """Of what the port writes until it has exited, or for that long."""
        deadline, last = time.monotonic() + seconds, None
        while time.monotonic() < deadline:
            self._read(0.002)
            last = next(filter(as_object, (*self._lines, self._partial)), last)
            self._lines, self._partial = deque(), self._partial[: codec.MAX_LINE]
            if self._transport.exit_status() is not None:
                if self._transport.ended:
                    break
                deadline = min(deadline, time.monotonic() + _GRACE)  # A child keeps it open.
        return last


def as_object(line: bytes) -> codec.Json | None:
    """The JSON object that is on the line, if one is."""
    with suppress(ValueError):
        return _object_in(_bare(line))
    return None


def _bare(line: bytes) -> bytes:
    return line.removeprefix(_BYTE_ORDER_MARK).strip()


def _object_in(line: bytes) -> codec.Json:
    if not line.startswith(b"{"):
        raise ValueError("it is not an object")
    return dict(codec.decode(line))


def _is_echo(line: bytes) -> bool:
    """Whether the line is a log's, about a request or a reply that is still to come."""
    of_a_reply = any(f'"{key}"'.encode() in line for key in breakdowns.REPLY_KEYS)
    return not line.startswith((b"{", b'"')) and (b'"op"' in line or not of_a_reply)
