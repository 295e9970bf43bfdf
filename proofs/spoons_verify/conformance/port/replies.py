"""Picks a port's replies out of its output, and says why when the next one does not come."""

import re
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Protocol, TypeVar

import msgspec

from spoons_verify.conformance.port import breakdowns
from spoons_verify.conformance.port.breakdowns import Breakdown, bad_ending, other_text, quoted
from spoons_verify.conformance.port.memory import InMemory
from spoons_verify.conformance.port.process import LineTooLong, PortProcess
from spoons_verify.protocol import codec

_BYTE_ORDER_MARK = b"\xef\xbb\xbf"
_REPLY_KEY = re.compile(rb'"(?:protocol|state|error|moves|view)"')
_ENDLESS = 200_000
"""After this many lines with no reply among them, none is waited for."""

_GRACE = 0.5
"""Seconds to wait for a port to prove a suspicion wrong, or to finish dying."""


class Identified(Protocol):
    id: int


R = TypeVar("R", bound=Identified)


class _Noise:
    """The lines that came while one reply was awaited, and were not JSON objects."""

    def __init__(self) -> None:
        self.lines, self.sample = 0, b""
        self.garbled: Breakdown | None = None

    def __str__(self) -> str:
        return f"; it wrote {other_text(self.lines, self.sample)}" if self.lines else ""


class Replies:
    def __init__(self, process: PortProcess, warn: Callable[[str], None]) -> None:
        self._process, self._warn = process, warn
        self._patience = _GRACE
        self.grace = _GRACE
        """How long to go on waiting after a timeout, to tell a hang from a pause."""

    def next(
        self, number: int, decoder: "msgspec.json.Decoder[R]", timeout: float, allowance: float = 1
    ) -> tuple[bytes, R | None]:
        """The reply with that id, as its line and, if it has the decoder's type, decoded."""
        deadline = time.monotonic() + allowance * timeout
        noise = None
        try:
            while (line := self._process.next_line(deadline)) is not None:
                try:
                    reply = decoder.decode(line)
                    if reply.id == number:
                        return line, reply
                except (ValueError, RecursionError):
                    pass
                line, noise = line.removeprefix(_BYTE_ORDER_MARK).strip(), noise or _Noise()
                if self._is_reply(number, line, noise):
                    return line, None
                if noise.garbled:  # It has started, so it needs no allowance for that.
                    deadline = min(deadline, time.monotonic() + timeout)
            raise self._silence(number, allowance * timeout, noise or _Noise())
        except LineTooLong:
            raise self.with_stderr(self._too_long()) from None
        except Breakdown as breakdown:
            raise self.with_stderr(breakdown) from None

    def comes_again(self, number: int) -> bool:
        """Whether the next object has this id too. Only the first call waits for it."""
        deadline, self._patience = time.monotonic() + self._patience, 0
        with suppress(LineTooLong):
            while (line := self._process.next_line(deadline)) is not None:
                if record := as_object(line):
                    self._process.put_back(line)
                    return record.get("id") == number
        return False

    def _is_reply(self, number: int, line: bytes, noise: _Noise) -> bool:
        try:
            record = _object_in(line)
        except ValueError as error:
            # Such a line is blamed only if no proper reply follows. A request's echo never is.
            if _has_id(line, number) and not _is_echo(line):
                noise.garbled = breakdowns.garbled(line, error)
            if line and not noise.sample:
                self._warn(quoted(line))
            noise.lines, noise.sample = noise.lines + 1, noise.sample or line
            if noise.lines == _ENDLESS:
                endless = f"no answer among {other_text(noise.lines, noise.sample)}"
                chatter = Breakdown("protocol.replies", f"the port chatters endlessly: {endless}")
                raise noise.garbled or chatter from None
            return False
        if type(record.get("id")) is int and record["id"] == number:
            return True
        raise noise.garbled or breakdowns.wrong_id(number, record, line)

    def _too_long(self) -> Breakdown:
        what = " of endless nesting" if _nests_too_deep(self._process.partial_line) else ""
        return Breakdown("protocol.lines", f"the port wrote a line{what} longer than 1 MB")

    def _silence(self, number: int, timeout: float, noise: _Noise) -> Breakdown:
        process = self._process
        unfinished, ended = process.partial_line.strip(), process.transport.ended
        _check_encoding(unfinished)
        status = (
            process.exit_status(max(_GRACE, timeout / 8))
            if ended
            else process.transport.exit_status()
        )
        if status:
            message = f"the port {bad_ending(status)} before it answered{noise}"
            return Breakdown("protocol.replies", message)
        if unfinished.startswith(b"{") and (ended or _is_balanced(unfinished)):
            message = f"the port wrote {quoted(unfinished)} and no line feed, or did not flush it"
            return Breakdown("protocol.lines", message, general=True)
        if status is None and not ended:
            return self._timed_out(number, timeout, noise)
        how = "closed its output" if status is None else "exited early, with status 0,"
        message = f"the port {how} before it answered{noise}"
        return noise.garbled or Breakdown("protocol.replies", message)

    def _timed_out(self, number: int, timeout: float, noise: _Noise) -> Breakdown:
        grace, timed_out = (
            min(self.grace, timeout / 2),
            f"timed out with no answer in {timeout:g} s",
        )
        # The first two requests are sent alone, so to answer them a port has had to flush.
        has_flushed = number > 2
        if self._answers_within(grace, number):
            cause = "the answer came just after that, so the port needs a longer --timeout"
        elif not self._answers_when_closed(grace, number):
            if noise.garbled:
                noise.garbled.slow = True
                return noise.garbled
            cause = f"the port hangs, or needs a longer --timeout{noise}"
        elif has_flushed:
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
        return Breakdown("protocol.replies", f"{timed_out}: {cause}", slow=True)

    def _answers_when_closed(self, seconds: float, number: int) -> bool:
        self._process.transport.close_input()
        return self._answers_within(seconds, number)

    def _answers_within(self, seconds: float, number: int) -> bool:
        deadline = time.monotonic() + seconds
        while (line := self._process.next_line(deadline)) is not None:
            if _has_id(line, number) and as_object(line):
                return True
        return False

    def with_stderr(self, breakdown: Breakdown) -> Breakdown:
        breakdown.stderr = self._process.stderr()
        if isinstance(transport := self._process.transport, InMemory):
            breakdown.error = transport.error
        return breakdown


def as_object(line: bytes) -> codec.Json | None:
    """The JSON object that is on the line, if one is."""
    try:
        return _object_in(line.removeprefix(_BYTE_ORDER_MARK).strip())
    except (ValueError, Breakdown):
        return None


def _has_id(line: bytes, number: int) -> bool:
    return bool(re.search(rb'"id"\s*:\s*%d\b' % number, line))


def _is_echo(line: bytes) -> bool:
    """Whether the line is a log's, about a request or a reply that is still to come."""
    return not line.startswith((b"{", b'"')) and (b'"op"' in line or not _REPLY_KEY.search(line))


def _object_in(line: bytes) -> codec.Json:
    _check_encoding(line)
    if _nests_too_deep(line):
        message = f"the port wrote JSON with nesting over {codec.MAX_DEPTH} levels deep"
        raise Breakdown("protocol.lines", message)
    record = codec.decode(line) if line.startswith(b"{") else None
    if not isinstance(record, dict):
        raise ValueError("it is not an object")
    return record


def _is_balanced(data: bytes) -> bool:
    """Whether a whole object is there. Part of one is only what a full buffer let out."""
    return codec.nesting(data.decode(errors="replace"))[0] == 0


def _nests_too_deep(line: bytes) -> bool:
    opens = line.startswith((b"{", b"["))
    return opens and codec.nesting(line.decode(errors="replace"))[0] > codec.MAX_DEPTH


def _check_encoding(data: bytes) -> None:
    if b'{\0"\0' in data[:20] or data.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise Breakdown(
            "protocol.lines", "the port writes UTF-16; it must write UTF-8", general=True
        )
