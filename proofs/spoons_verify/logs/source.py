"""A file as people save it, read as text through a window of bounded size."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO, TypeVar

from spoons_verify.files import CannotRun
from spoons_verify.protocol import codec
from spoons_verify.text import place

T = TypeVar("T")


class BadFile(CannotRun):
    """A file cannot be read for what it should be."""

    def __init__(self, name: str, line: int | None, cause: str) -> None:
        super().__init__(f"{place(name, line)}: {cause}")
        self.name, self.line, self.cause = name, line, cause


_GZIP, _ZIP = b"\x1f\x8b", b"PK\x03\x04"
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}

UNDECODABLE = "\udfff"
"""Stands for bytes that are not text, so that they can be reported with their line."""
codecs.register_error("spoons.mark", lambda error: (UNDECODABLE, getattr(error, "end", 0)))


def _as_text(raw: io.BufferedReader | gzip.GzipFile) -> TextIO:
    start = raw.peek(4)[:4]
    encoding = next((name for mark, name in _MARKS.items() if start.startswith(mark)), "utf-8")
    if encoding == "utf-8" and start[:2].count(0) == 1:  # A log starts with an ASCII character.
        encoding = "utf-16-be" if start[0] == 0 else "utf-16-le"
    stream: Any = raw
    return io.TextIOWrapper(stream, encoding, errors="spoons.mark")


_SPACE = re.compile(r"[\s\ufeff\0]*")
"""A log that is truncated while it is open starts with as many NULs as it had bytes."""
_COLOUR = re.compile(r"\x1b\[[\d;]*+[mK]")


class Window:
    """The part of a file that is being read: `text`, of which all before `at` is done with."""

    def __init__(self, name: str, stream: TextIO) -> None:
        self.name, self.stream, self.text, self.at, self.line = name, stream, "", 0, 1

    def more(self, size: int = 0) -> bool:
        """Take in another line, and further ones up to `size`. False at the end of the file."""
        new = last = self.stream.readline(codec.MAX_LINE)
        while len(new) < size and last:
            new += (last := self.stream.readline(codec.MAX_LINE))
        self.text, self.at = self.text[self.at :] + new, 0
        if "\x1b" in self.text:
            self.text = _COLOUR.sub("", self.text)
        return bool(new)

    def whole_lines(self, take: Callable[[int, str], T | None]) -> Iterator[T]:
        """Where a line has just ended, offer the next ones to `take` until it declines one."""
        if self.at < len(self.text) or not self.text.endswith("\n"):
            return
        while (text := self.stream.readline(codec.MAX_LINE)).endswith("\n"):
            if (taken := take(self.line, text)) is None:
                break
            self.line += 1
            yield taken
        self.text, self.at = _COLOUR.sub("", text) if "\x1b" in text else text, 0

    def advance(self, to: int) -> None:
        self.line += self.text.count("\n", self.at, to)
        self.at = to

    def peek(self) -> str:
        """Skip to the next character that is not a space. There is none at the end of the file."""
        while self.at < len(self.text) or self.more():
            if self.text[self.at] == "{":
                return "{"
            self.advance(_SPACE.match(self.text, self.at).end())  # type: ignore[union-attr]
            if self.at < len(self.text):
                return self.text[self.at]
        return ""

    @property
    def full(self) -> bool:
        return len(self.text) - self.at > codec.MAX_LINE

    def error(self, cause: str, line: int | None = None) -> BadFile:
        return BadFile(self.name, line or self.line, cause)

    def not_text(self, line: int | None = None) -> BadFile:
        cause = f"this is not {(self.stream.encoding or 'utf-8').upper()} text, or it is cut off"
        return self.error(f"{cause}; save the file as UTF-8", line)


@contextmanager
def opened(name: str) -> Iterator[Window]:
    """The file, unpacked if it is gzip. `-` is standard input."""
    window = Window(name, io.StringIO())
    try:
        with Path(name).open("rb") if name != "-" else open(0, "rb", closefd=False) as raw:
            if raw.peek(4).startswith(_ZIP):
                raise BadFile(name, None, "this is a zip file: unpack it, and give the log in it")
            packed = raw.peek(2).startswith(_GZIP)
            window.stream = _as_text(gzip.GzipFile(fileobj=raw) if packed else raw)
            yield window
    except (EOFError, gzip.BadGzipFile, zlib.error):
        raise window.error("the gzip data is cut off or damaged") from None
    except UnicodeError:
        raise window.not_text() from None
    except OSError as error:
        raise BadFile(name, None, f"cannot be read: {error.strerror}") from None
