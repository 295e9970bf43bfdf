"""Picks a port's replies out of its output, and says why when the next one does not come."""

import re
import signal
import time
from collections.abc import Callable
from typing import Protocol, TypeVar

import msgspec

from spoons_verify.conformance.port.process import LineTooLong, PortProcess
from spoons_verify.protocol import codec
from spoons_verify.text import counted, printable, show

_BYTE_ORDER_MARK = b"\xef\xbb\xbf"
_ENDLESS = 200_000
"""After this many lines with no reply among them, none is waited for."""

_GRACE = 0.5
"""Seconds to wait for a port to prove a suspicion wrong, or to finish dying."""


class Identified(Protocol):
    id: int


R = TypeVar("R", bound=Identified)


class Breakdown(Exception):
    """The conversation cannot go on. `slow` says that it took a timeout to find out."""

    def __init__(
        self, rule: str, message: str, *, slow: bool = False, general: bool = False
    ) -> None:
        super().__init__(message)
        self.rule, self.slow = rule, slow
        self.general = general  # It has nothing to do with the game that was being played.
        self.stderr: list[str] = []
        self.hint: str | None = None


class Replies:
    def __init__(self, process: PortProcess, warn: Callable[[str], None]) -> None:
        self._process, self._warn = process, warn

    def next(
        self, number: int, decoder: "msgspec.json.Decoder[R]", timeout: float
    ) -> tuple[bytes, R | None]:
        """The reply with that id, as its line and, if it has the decoder's type, decoded."""
        deadline = time.monotonic() + timeout
        chatter, sample, garbled = 0, b"", None
        try:
            while (line := self._process.next_line(deadline)) is not None:
                try:
                    reply = decoder.decode(line)
                    if reply.id == number:
                        return line, reply
                except (ValueError, RecursionError):
                    pass
                line = line.removeprefix(_BYTE_ORDER_MARK).strip()
                try:
                    record = _object_in(line)
                except ValueError as error:
                    if re.search(rb'"id"\s*:\s*%d\b' % number, line):
                        garbled = _garbled(line, error)
                        deadline = min(deadline, time.monotonic() + _GRACE)
                    elif line and not sample:
                        self._warn(_text(line))
                    chatter, sample = chatter + 1, sample or line
                    if chatter == _ENDLESS:
                        raise garbled or _chatter(chatter, sample) from None
                    continue
                if type(record.get("id")) is int and record["id"] == number:
                    return line, None
                raise garbled or _wrong_id(number, record, line)
            raise garbled or self._silence(timeout, chatter, sample)
        except LineTooLong:
            raise self.with_stderr(self._too_long()) from None
        except Breakdown as breakdown:
            raise self.with_stderr(breakdown) from None

    def _too_long(self) -> Breakdown:
        what = " of endless nesting" if _nests_too_deep(self._process.partial_line) else ""
        return Breakdown("protocol.lines", f"the port wrote a line{what} longer than 1 MB")

    def _silence(self, timeout: float, chatter: int, sample: bytes) -> Breakdown:
        process = self._process
        unfinished = process.partial_line
        _check_encoding(unfinished)
        if unfinished.lstrip().startswith(b"{") and not (
            process.ended and process.exit_status(_GRACE)
        ):
            message = f"the port wrote {_text(unfinished)} and no line feed, or did not flush it"
            return Breakdown("protocol.lines", message, general=True)
        wrote = f"; it wrote {_other_text(chatter, sample)}" if chatter else ""
        status = process.exit_status(_GRACE if process.ended else 0)
        if status is not None or process.ended:
            message = f"the port {_ending(status)} before it answered{wrote}"
            return Breakdown("protocol.replies", message)
        if self._answers_when_closed(min(_GRACE, timeout / 2)):
            message = (
                "the port answered only once its input was closed: it never flushes its output, "
                "or reads all of its input first; flush after each reply"
            )
            return Breakdown("protocol.replies", message, general=True)
        cause = "the port hangs, never flushes, or needs a longer --timeout"
        message = f"timed out with no answer in {timeout:g} s: {cause}{wrote}"
        return Breakdown("protocol.replies", message, slow=True)

    def _answers_when_closed(self, seconds: float) -> bool:
        self._process.close_input()
        deadline = time.monotonic() + seconds
        while (line := self._process.next_line(deadline)) is not None:
            if b'"id"' in line:
                return True
        return False

    def with_stderr(self, breakdown: Breakdown) -> Breakdown:
        self._process.exit_status(0)
        lines = self._process.stderr_tail.decode(errors="replace").splitlines()
        breakdown.stderr = [printable(line.expandtabs(4))[-300:] for line in lines[-20:]]
        return breakdown


def _object_in(line: bytes) -> codec.Json:
    _check_encoding(line)
    if _nests_too_deep(line):
        message = f"the port wrote JSON with nesting over {codec.MAX_DEPTH} levels deep"
        raise Breakdown("protocol.lines", message)
    record = codec.decode(line) if line.startswith(b"{") else None
    if not isinstance(record, dict):
        raise ValueError("it is not an object")
    return record


def _nests_too_deep(line: bytes) -> bool:
    opens = line.startswith((b"{", b"["))
    return opens and codec.nesting(line.decode(errors="replace"))[0] > codec.MAX_DEPTH


def _check_encoding(data: bytes) -> None:
    if b'{\0"\0' in data[:20] or data.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise Breakdown(
            "protocol.lines", "the port writes UTF-16; it must write UTF-8", general=True
        )


def _garbled(line: bytes, error: ValueError) -> Breakdown:
    if isinstance(error, UnicodeDecodeError):
        return Breakdown("protocol.lines", f"the port's reply is not UTF-8: {_text(line)}")
    if line.startswith(b'"') or line.endswith(b","):
        message = "the port writes pretty-printed JSON; each reply must be on one line"
        return Breakdown("protocol.lines", message, general=True)
    return Breakdown(
        "protocol.lines", f"the port's reply is not a JSON object ({error}): {_text(line)}"
    )


def _wrong_id(number: int, record: codec.Json, line: bytes) -> Breakdown:
    if "id" not in record:
        return Breakdown(
            "protocol.replies", f"the port wrote a JSON object with no id: {_text(line)}"
        )
    kind = "wrong id" if type(record["id"]) is int else "wrong type of id"
    message = f"the port echoed the {kind}, {show(record['id'], 40)} for {number}, in {_text(line)}"
    if record["id"] == number - 1:
        message += "; is it printing other JSON, such as the requests?"
    # If it skipped a reply, then asking one request at a time will look like a hang.
    return Breakdown("protocol.replies", message, slow=record["id"] == number + 1)


def _chatter(lines: int, sample: bytes) -> Breakdown:
    message = f"the port chatters endlessly: no answer among {_other_text(lines, sample)}"
    return Breakdown("protocol.replies", message)


def _other_text(lines: int, sample: bytes) -> str:
    return f"{counted(lines, 'line')} of output other than JSON objects, such as {_text(sample)}"


def _ending(status: int | None) -> str:
    if status is None:
        return "closed its output"
    if status < 0:
        return f"crashed, killed by signal {-status} ({signal.strsignal(-status)}),"
    return f"crashed with exit status {status}" if status else "exited early, with status 0,"


def _text(line: bytes) -> str:
    return f"`{printable(line[:100].decode(errors='replace'))}{'…' * (len(line) > 100)}`"
