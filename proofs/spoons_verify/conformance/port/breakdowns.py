"""Why a conversation cannot go on, in words that name the cause."""

import signal

from spoons_verify.protocol import codec
from spoons_verify.text import printable, show

WHERE_LOGS_GO = "logs belong on standard error, since standard output is for replies"
REPLY_KEYS = ("protocol", "state", "error", "moves", "view")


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
        self.error: Exception | None = None  # What a port in this process raised.

    @property
    def stray_line(self) -> bool:
        """Whether the cause seems to be a line that was never meant as a reply."""
        return WHERE_LOGS_GO in str(self)


def quoted(line: bytes) -> str:
    start = printable(line[:100].decode(errors="replace"))
    return f"`{start}…`" if len(line) > 100 else f"`{start}`"


def depth(line: bytes) -> int:
    return codec.nesting(line.decode(errors="replace"))[0]


def nests_too_deep(line: bytes) -> bool:
    return line.startswith((b"{", b"[")) and depth(line) > codec.MAX_DEPTH


def check_readable(line: bytes) -> None:
    """Raise a breakdown for what no line of output may be, reply or not."""
    if b'{\0"\0' in line[:20] or line.startswith((b"\xff\xfe", b"\xfe\xff")):
        message = "the port writes UTF-16; it must write UTF-8"
        raise Breakdown("protocol.lines", message, general=True)
    if nests_too_deep(line):
        message = f"the port wrote JSON with nesting over {codec.MAX_DEPTH} levels deep"
        raise Breakdown("protocol.lines", message)


def garbled(line: bytes, error: ValueError) -> Breakdown:
    """For a line that has the awaited id, but cannot be read."""
    if isinstance(error, UnicodeDecodeError):
        return Breakdown("protocol.lines", f"the port's reply is not UTF-8: {quoted(line)}")
    if line.startswith(b'"') or line.endswith(b","):
        message = "the port writes pretty-printed JSON; each reply must be on one line"
        return Breakdown("protocol.lines", message, general=True)
    message = f"the port's reply is not a JSON object ({error}): {quoted(line)}"
    return Breakdown("protocol.lines", message)


def wrong_id(number: int, record: codec.Json, line: bytes) -> Breakdown:
    if "id" not in record:
        message = f"the port wrote a JSON object with no id: {quoted(line)}"
        return Breakdown("protocol.replies", f"{message}; {WHERE_LOGS_GO}")
    kind = "wrong id" if type(record["id"]) is int else "wrong type of id"
    message = f"the port echoed the {kind}, {show(record['id'], 40)} for {number}"
    message += f", in {quoted(line)}"
    if record["id"] == number - 1 or not is_reply(record):
        message += f"; is it printing other JSON, such as the requests? If so, {WHERE_LOGS_GO}"
    # If it skipped a reply, then asking one request at a time will look like a hang.
    return Breakdown("protocol.replies", message, slow=record["id"] == number + 1)


def is_reply(record: codec.Json) -> bool:
    """Whether the object has any of what a reply is for."""
    return not record.keys().isdisjoint(REPLY_KEYS)


def no_reply(line: bytes) -> str:
    """What to add to a complaint about an object that may not have been meant as a reply."""
    return f"; the port wrote {quoted(line)}, and if that is no reply: {WHERE_LOGS_GO}"


def bad_ending(status: int) -> str:
    if status < 0:
        return f"crashed, killed by signal {-status} ({signal.strsignal(-status)}),"
    # Windows gives its own faults as large numbers, which are looked up in hexadecimal.
    return f"crashed with exit status {status if status < 1 << 16 else f'0x{status:X}'}"
