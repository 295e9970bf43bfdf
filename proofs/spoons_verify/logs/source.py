"""A file as people save it, read as text through a window of bounded size."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from spoons_verify.files import CannotRun
from spoons_verify.protocol import codec
from spoons_verify.text import place


class BadFile(CannotRun):
    """A file cannot be read for what it should be."""

    def __init__(self, name: str, line: int | None, cause: str) -> None:
        super().__init__(f"{place(name, line)}: {cause}")
        self.name, self.line, self.cause = name, line, cause


_GZIP, _ZIP = b"\x1f\x8b", b"PK\x03\x04"
_MARKS = {
    (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE): "utf-32",
    (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE): "utf-16",
}
SHORT = 20_000
"""Nearly every line is shorter, and the quick ways look no further."""
_STRIDE = 1 << 18
_COLOUR = re.compile(r"\x1b\[[\d;]*+[mK]")

UNDECODABLE = "\udfff"
"""Stands for bytes that are not text, so that they can be reported with their line."""
codecs.register_error("spoons.mark", lambda error: (UNDECODABLE, getattr(error, "end", 0)))


class Window:
    """The part of a file, or of a `text`, that is being read. All before `at` is done with."""

    def __init__(self, name: str, text: str | None = None) -> None:
        self.name, self.text, self.at, self.line = name, _COLOUR.sub("", text or ""), 0, 1
        self.encoding, self.damage = "utf-8", ""
        self._pieces = self._read(name) if text is None else None

    def fill(self, ahead: int = codec.MAX_LINE) -> bool:
        """Hold more than so many characters, if so much is left. False at the end."""
        while self._pieces and len(self.text) - self.at <= ahead:
            self.text, self.at = self.text[self.at :], 0
            parts, size = [self.text], len(self.text)
            while size < ahead + _STRIDE and (piece := next(self._pieces, "")):
                parts.append(piece)
                size += len(piece)
            self.text = "".join(parts)
            self.text = _COLOUR.sub("", self.text) if "\x1b" in self.text else self.text
            self._pieces = self._pieces if parts[1:] else None
        if self.damage and self.at == len(self.text):
            raise self.error(self.damage)
        return self.at < len(self.text)

    def starts_a_line(self) -> bool:
        return self.text[self.at - 1] == "\n" and self.fill(SHORT)

    def short_line(self) -> str:
        """The rest of the line with its end, or nothing if it is too long for any quick way."""
        return self.text[self.at : self.text.find("\n", self.at, self.at + SHORT) + 1]

    def advance(self, to: int) -> None:
        self.line += self.text.count("\n", self.at, to)
        self.at = to

    def error(self, cause: str, line: int | None = None) -> BadFile:
        return BadFile(self.name, line or self.line, cause)

    def not_text(self, line: int | None = None) -> BadFile:
        cause = f"this is not {self.encoding.upper()} text, or it is cut off"
        return self.error(f"{cause}; save the file as UTF-8", line)

    def _read(self, name: str) -> Iterator[str]:
        """`-` is standard input. Damage is told only after the text before it."""
        try:
            with Path(name).open("rb") if name != "-" else open(0, "rb", closefd=False) as raw:
                if raw.peek(4).startswith(_ZIP):
                    raise BadFile(name, None, "this is a zip file: unpack it first")
                unpacked: Any = gzip.GzipFile(fileobj=raw) if raw.peek(2).startswith(_GZIP) else raw
                self.encoding = _encoding_of(unpacked.peek(4)[:4])
                stream = io.TextIOWrapper(unpacked, self.encoding, errors="spoons.mark")
                # A read that meets damage gives nothing, so packed text comes line by line.
                read = stream.read if unpacked is raw else stream.readline
                yield from iter(partial(read, SHORT), "")
        except (EOFError, gzip.BadGzipFile, zlib.error):
            self.damage = "the gzip data is cut off or damaged"
        except OSError as error:
            raise BadFile(name, None, f"cannot be read: {error.strerror}") from None


def _encoding_of(start: bytes) -> str:
    if start[:2].count(0) == 1:  # A log starts with an ASCII character.
        return "utf-16-be" if start[0] == 0 else "utf-16-le"
    return next((name for marks, name in _MARKS.items() if start.startswith(marks)), "utf-8")
