"""A log as programs write it, turned into a stream of JSON objects with their line numbers."""

import re
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from spoons_verify.logs.entries import LINE_KEYS, is_of_a_trace, is_of_the_wire
from spoons_verify.logs.parser import Keys, Parsed, given_twice
from spoons_verify.logs.scanner import Scanner
from spoons_verify.logs.source import BadFile, Window
from spoons_verify.protocol import codec
from spoons_verify.text import counted, show

__all__ = ["BadFile", "Record", "Skipped", "read_records"]

T = TypeVar("T")
Record = tuple[int, codec.Json]

LIST = ""
"""The one key of a record that was printed as a bare list."""

_BRACKET = re.compile(r"[{}(]")
_SPLIT = ", in a logger's message; if a container has split a long line, use `docker logs`"


class Skipped:
    """What the reader passed over: lines with nothing to check, and values of repeated keys."""

    def __init__(self) -> None:
        self.count = self.first_line = self._last_line = 0
        self._first = ""
        self.repeated: dict[Keys, int] = {}
        """The keys that were given twice with different values, each with its first line."""

    def add(self, line: int, content: object) -> None:
        """Count a line of text, or a record that is about something else."""
        if not self.count or line < self.first_line:
            self.first_line, self._first = line, show(content, 60)
        self.count += line != self._last_line
        self._last_line = line

    def warning(self) -> str | None:
        if not self.count:
            return None
        which = "it" if self.count == 1 else "the first"
        example = f"{which} is line {self.first_line}: {self._first}"
        return f"skipped {counted(self.count, 'line')} with nothing to check; {example}"

    def refuse_repeated(self, name: str, is_read: Callable[[Keys], bool]) -> None:
        """A repeated key is harmless, unless the check reads it."""
        for keys, line in self.repeated.items():
            if is_read(keys):
                raise BadFile(name, line, given_twice(keys))


def read_records(
    name: str,
    skipped: Skipped | None = None,
    *,
    is_state: Callable[[Any], bool] | None = None,
    shortcut: Callable[[int, str], T | None] | None = None,
) -> Iterator[Record | T]:
    """Each object in the file. Lines of a trace, and what passes `is_state`, are also found in
    other notations and inside a logger's message.

    The text of each line of a plain trace is first offered to `shortcut`.
    """
    skipped = skipped or Skipped()
    reader, window, found = _Reader(name, skipped, is_state), Window(name), False
    for record in reader.records(window):
        found = True
        yield record
        while shortcut and reader.bare_trace and window.starts_a_line():
            if (taken := shortcut(window.line, text := window.short_line())) is None:
                break
            window.at, window.line = window.at + len(text), window.line + 1
            yield taken
    if not found and not skipped.count:
        raise BadFile(name, 1, "the file is empty: it holds no record")
    if not found:
        cause = 'the file holds no record, which is a JSON object such as {"deck":["7H","2C"]}'
        advice = "print with a JSON encoder, such as Go's json.Marshal or Ruby's to_json"
        raise BadFile(name, None, f"{cause}: {skipped.warning()}; {advice}")


class _Reader:
    def __init__(self, name: str, skipped: Skipped, is_state: Callable[[Any], bool] | None) -> None:
        self._name, self._skipped, self._is_state = name, skipped, is_state
        self._scanner = Scanner(self._is_wanted)
        self.bare_trace = False
        """Whether a trace's lines stand by themselves. A logger's message then only quotes one."""
        self._logged_trace = False
        self._carriers: set[str] = set()
        """The keys of messages that have held records. Only there is a broken one an error."""
        self._broken: dict[str, BadFile] = {}

    def records(self, window: Window) -> Iterator[Record]:
        for line, found in self._scanner.scan(window):
            if isinstance(found, str):
                self._skipped.add(line, found)
                continue
            record = self._accepted(line, found)
            self.bare_trace = self.bare_trace or is_of_a_trace(record)
            for each in (not self.bare_trace and self._logged_in(line, record)) or [record]:
                yield line, each

    def _is_wanted(self, value: Any) -> bool:
        if isinstance(value, dict) and (is_of_a_trace(value) or "seats" in value):
            return True
        return self._is_state is not None and self._is_state(value)

    def _accepted(self, line: int, parsed: Parsed) -> codec.Json:
        record = parsed.value if isinstance(parsed.value, dict) else {LIST: parsed.value}
        for keys in parsed.repeated:
            if is_of_the_wire(keys) and ("state" in record or self._is_wanted(record)):
                raise BadFile(self._name, line, given_twice(keys))
            self._skipped.repeated.setdefault(keys, line)
        return record

    def _logged_in(self, line: int, envelope: codec.Json) -> list[codec.Json]:
        """The records in a logger's message, each with the logger's own fields beside it."""
        fields = [*self._messages(envelope)]
        if not fields or (not self._logged_trace and self._is_wanted(envelope)):
            return []
        held = [(owner, key, self._carried(line, key, owner[key])) for owner, key in fields]
        held = [(owner, key, records) for owner, key, records in held if records]
        if not held or any(records != held[0][2] for _, _, records in held):
            return []
        for owner, key, _ in held:
            del owner[key]
        labels = {key: value for key, value in envelope.items() if key not in LINE_KEYS}
        return [labels | record for record in held[0][2]]

    def _messages(self, envelope: codec.Json) -> Iterator[tuple[codec.Json, str]]:
        """Each field that may hold a record: as text, or as an object from a trace's header on."""
        for key, value in envelope.items():
            if isinstance(value, str) and _BRACKET.search(value):
                yield envelope, key
            elif isinstance(value, dict):
                header = "format" in value and "rules" in value
                if header or (self._logged_trace and is_of_a_trace(value)):
                    self._logged_trace = True
                    yield envelope, key
                else:
                    yield from self._messages(value)

    def _carried(self, line: int, key: str, message: str | codec.Json) -> list[codec.Json]:
        try:
            records = [message] if isinstance(message, dict) else self._records_in(line, message)
        except BadFile as error:
            cause = error.cause if _SPLIT in error.cause else f"{error.cause}{_SPLIT}"
            records = []
            self._broken.setdefault(key, BadFile(self._name, line, cause))
        if records:
            self._carriers.add(key)
        if key in self._carriers and key in self._broken:
            raise self._broken[key]
        return records

    def _records_in(self, line: int, text: str) -> list[codec.Json]:
        records = []
        for _, found in self._scanner.scan(Window(self._name, text)):
            if isinstance(found, Parsed) and isinstance(found.value, dict):
                record = self._accepted(line, found)
                records += [record] if self._is_wanted(record) else self._logged_in(line, record)
        return records
