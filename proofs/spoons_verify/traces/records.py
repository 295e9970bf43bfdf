"""A file as people save it, turned into a stream of JSON objects with their line numbers."""

import codecs
import io
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TextIO

import msgspec

from spoons_verify.files import CannotRun
from spoons_verify.protocol import codec
from spoons_verify.text import show


class BadFile(CannotRun):
    """A file cannot be read for what it should be."""

    def __init__(self, name: str, line: int | None, cause: str) -> None:
        super().__init__(f"{place(name, line)}: {cause}")


def place(name: str, line: int | None = None) -> str:
    return ("standard input" if name == "-" else name) + (f", line {line}" if line else "")


def read_records(name: str) -> Iterator[tuple[int, codec.Json]]:
    """Each record of a file of JSON Lines, of pretty-printed objects, or of an array."""
    try:
        with Path(name).open("rb") if name != "-" else open(0, "rb", closefd=False) as raw:
            yield from _Scanner(name, as_text(raw)).records()
    except OSError as error:
        raise BadFile(name, None, f"cannot be read: {error.strerror}") from None


_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}

_UNDECODABLE = "\udfff"
"""Stands for bytes that are not text, so that they can be reported with their line."""
codecs.register_error("spoons.mark", lambda error: (_UNDECODABLE, getattr(error, "end", 0)))


def as_text(raw: io.BufferedReader) -> TextIO:
    start = raw.peek(4)[:4]
    encoding = next((name for mark, name in _MARKS.items() if start.startswith(mark)), "utf-8")
    if encoding == "utf-8" and 0 in start[:2]:  # JSON starts with an ASCII character.
        encoding = "utf-16-be" if start[0] == 0 else "utf-16-le"
    return io.TextIOWrapper(raw, encoding, errors="spoons.mark")


_SPACE = re.compile(r"[\s\ufeff]*")
_TOO_LONG = "a record is longer than 1 MB"


class _Scanner:
    """Holds at most about two records' worth of text, however the file is laid out."""

    def __init__(self, name: str, stream: TextIO) -> None:
        self._name, self._stream = name, stream
        self._text, self._at, self._line = "", 0, 1

    def records(self) -> Iterator[tuple[int, codec.Json]]:
        found = False
        while sign := self._peek():
            for record in self._array() if sign == "[" else (self._record(),):
                found = True
                yield record
        if not found:
            raise BadFile(self._name, 1, "the file is empty: it holds no record")

    def _array(self) -> Iterator[tuple[int, codec.Json]]:
        self._at += 1
        while self._peek() != "]":
            yield self._record()
            if (sign := self._peek()) == ",":
                self._at += 1
            elif sign != "]":
                raise self._unexpected("a comma or the array's closing ]")
        self._at += 1

    def _read(self) -> str:
        piece = self._stream.readline(codec.MAX_LINE)
        if _UNDECODABLE in piece:
            line = self._line + self._text.count("\n", self._at)
            cause = f"this is not {self._stream.encoding.upper()} text, or it is cut off"
            raise BadFile(self._name, line, f"{cause}; save the file as UTF-8")
        return piece

    def _peek(self) -> str:
        """Skip to the next character that is not a space. There is none at the end of the file."""
        while True:
            if self._at == len(self._text):
                self._text, self._at = "", 0
                self._text = self._read()
                if not self._text:
                    return ""
            if self._text[self._at] == "{":
                return "{"
            self._advance(_SPACE.match(self._text, self._at).end())  # type: ignore[union-attr]
            if self._at < len(self._text):
                return self._text[self._at]

    def _advance(self, to: int) -> None:
        self._line += self._text.count("\n", self._at, to)
        self._at = to

    def _unexpected(self, wanted: str) -> BadFile:
        rest = self._text[self._at : self._at + 40].strip()
        cause = (
            f"expected {wanted}, but found {show(rest)}"
            if rest
            else f"the file is cut off before {wanted}"
        )
        return BadFile(self._name, self._line, cause)

    def _record(self) -> tuple[int, codec.Json]:
        if self._peek() != "{":
            raise self._unexpected("a JSON object")
        line = self._line
        if self._at == 0 and (record := _whole_line(self._text)) is not None:
            self._advance(len(self._text))
            return line, record
        text, complete = self._gather()
        try:
            record = json.loads(
                text, object_pairs_hook=_object, parse_constant=codec.reject_constant
            )
        except json.JSONDecodeError as error:
            if not complete and (error.pos >= len(text.rstrip()) or "Unterminated" in error.msg):
                too_long = len(text) > codec.MAX_LINE
                raise BadFile(
                    self._name, line, _TOO_LONG if too_long else "the record is cut off"
                ) from None
            where = f" at line {line + error.lineno - 1}," if error.lineno > 1 else " at"
            cause = f"{error.msg.removesuffix(' at').lower()}{where} column {error.colno}"
            raise BadFile(
                self._name, line, f"the record is cut off or is not JSON: {cause}"
            ) from None
        except ValueError as error:
            raise BadFile(self._name, line, str(error).partition(";")[0]) from None
        if len(text.encode()) > codec.MAX_LINE:
            raise BadFile(self._name, line, _TOO_LONG)
        return line, record

    def _gather(self) -> tuple[str, bool]:
        """The text up to the bracket that closes this record, and whether there was one."""
        pieces, length, depth = [], 0, 0
        while True:
            depth, end = codec.nesting(self._text, depth, self._at)
            if depth > codec.MAX_DEPTH:
                raise BadFile(
                    self._name, self._line, f"nesting is deeper than {codec.MAX_DEPTH} levels"
                )
            if depth and self._text.endswith("\n"):
                end = len(self._text)
            pieces.append(self._text[self._at : end])
            length += end - self._at
            self._advance(end)
            if not depth:
                return "".join(pieces), True
            rest = self._text[end:]  # It may end within a string, so it is scanned again.
            more = self._read() if length + len(rest) <= codec.MAX_LINE else ""
            if not more:
                return "".join(pieces) + rest, False
            self._text, self._at = rest + more, 0


def _whole_line(text: str) -> codec.Json | None:
    """The quick way, for a line that is plainly one record. All else is left to the careful one."""
    if len(text) > 20_000 or text.count("[") + text.count("{") > codec.MAX_DEPTH:
        return None
    try:
        record: codec.Json = msgspec.json.decode(text)
    except ValueError:
        return None
    # A repeated key would have been dropped silently, and its colon with it.
    return record if msgspec.json.encode(record).count(b":") == text.count(":") else None


def _object(pairs: list[tuple[str, Any]]) -> codec.Json:
    record: codec.Json = {}
    for key, value in pairs:
        if record.setdefault(key, value) != value:
            raise ValueError(f"the key {show(key, 40)} is given twice, with different values")
    return record
