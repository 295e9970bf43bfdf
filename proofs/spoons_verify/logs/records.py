"""A log as programs write it, turned into a stream of JSON objects with their line numbers.

A record starts at a brace with a quoted key after it, and from there on it must be whole. All else
is text, which is skipped and counted, unless it is plainly what is left of a record.
"""

import re
from collections.abc import Callable, Iterator
from typing import Any

from spoons_verify.logs.parser import TOO_DEEP, read_literal
from spoons_verify.logs.parsing import TOO_LONG, Record, json_value, printed_value, whole_line
from spoons_verify.logs.source import UNDECODABLE, BadFile, Window, as_text, opened
from spoons_verify.protocol import codec
from spoons_verify.text import counted, show

__all__ = ["BadFile", "Record", "Skipped", "as_text", "read_records"]


LIST = ""
"""The one key of a record that was printed as a bare list."""


class Skipped:
    """The lines of a file that held nothing to check."""

    def __init__(self) -> None:
        self.count = self.first_line = self._last_line = 0
        self._first = ""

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


def read_records(
    name: str, skipped: Skipped | None = None, *, is_state: Callable[[Any], bool] | None = None
) -> Iterator[Record]:
    """Each JSON object or Python dict in the file, alone or in an array of them.

    With `is_state`, a list or an object in another notation, such as `Game(deck=[…])`, is a record
    too if it passes that test.
    """
    skipped, found = skipped or Skipped(), False
    with opened(name) as window:
        for record in _Scanner(window, skipped, is_state).records():
            found = True
            yield record
    if not found and not skipped.count:
        raise BadFile(name, 1, "the file is empty: it holds no record")
    if not found:
        cause = 'the file holds no record, which is a JSON object such as {"deck":["7H","2C"]}'
        advice = "print with a JSON encoder, such as Go's json.Marshal or Ruby's to_json"
        raise BadFile(name, None, f"{cause}: {skipped.warning()}; {advice}")


_KEY = (
    r"""(?:"(?:[^"\\\n]|\\.)*+(?:"\s*+(?::|\Z)|\\?$)|'(?:[^'\\\n]|\\.)*+(?:'\s*+(?::|\Z)|\\?$))"""
)
_OPENING = rf"""\{{\s*+(?:{_KEY}|\d+: [\[{{'])"""
_RECORD = re.compile(_OPENING, re.MULTILINE)
_JSON = re.compile(r'\{\s*+["}]')
_ARRAY = re.compile(rf"\[\s*+(?:{_OPENING}|\{{\s*+(?:\}}|\Z)|\Z)|\[\]\s*+\Z", re.MULTILINE)
_OPEN_END = re.compile(r"[\[{][\s{]*+\Z")
_OPEN_KEY = re.compile(r"""\{(?:["']\w*+["']?)?\Z""")
_LONE_BRACE = re.compile(r"\{\s*+(?:\Z|\{)")
_BRACE = re.compile(r"\{|\n")
_ANY_OPENING = re.compile(r"""\{|\n|(?<![\w.])[A-Za-z][\w.]*+[(\[](?=\w+=)|\[(?=\s*+[\[{'"])""")
_FIRST_KEY = re.compile(r"[\w.]*+[\[{(]\s*+\w++ ?[:=]")
_REMAINS = re.compile(r"""(?:"\w+" ?: ?[-\d"\[{tfn]|'\w+': [\[{])[^}]*+\}""")
_TAIL = re.compile(r"""["'\]]\}|^,?\s*+[\]}]""")
_MEMBER = re.compile(r'"\w+": (?:[\[{]|.*,)$')
_LOOK_AHEAD = 4096
_TRIES_ON_A_LINE = 5


class _Scanner:
    """Holds at most a few records' worth of text, however the file is laid out."""

    def __init__(
        self, window: Window, skipped: Skipped, is_state: Callable[[Any], bool] | None
    ) -> None:
        self._window, self._skipped, self._is_state = window, skipped, is_state
        self._habit = ""
        """How the last state in another notation began."""
        self._tries = self._pause = 0

    def records(self) -> Iterator[Record]:
        window = self._window
        while window.peek():
            if (record := whole_line(window)) is not None:
                yield record
            else:
                yield from self._line()

    def _line(self) -> Iterator[Record]:
        """The records that start on this line. The text around them must not be part of one."""
        window, line, text, found = self._window, self._window.line, "", False
        self._tries, alone = _TRIES_ON_A_LINE, True
        while True:
            text += (piece := self._text_before_opening())
            alone = alone and not piece.strip()
            if len(text) > codec.MAX_LINE:
                raise window.error("a line of text is longer than 1 MB")
            if window.text[window.at : window.at + 1] in ("\n", ""):
                break
            if (records := self._records_here(alone, text[-100:])) is None:
                text += window.text[window.at]
                alone = False
                window.advance(window.at + 1)
            else:
                yield from records
                found = True
        if text.endswith(UNDECODABLE) and window.at == len(window.text):
            raise window.not_text()
        if "\0" in text and (UNDECODABLE in text or not text.strip("\0")):
            raise window.not_text()
        if _is_remains(text := text.strip(), found):
            cause = f"this is part of a record whose start is broken or cut off: {show(text, 40)}"
            raise window.error(cause, line)
        if not found:
            self._skipped.add(line, text)

    def _text_before_opening(self) -> str:
        """Move on to where a record may start, or to the end of the line."""
        window = self._window
        if window.text.startswith("[", window.at):
            opening = None
        else:
            pattern = _ANY_OPENING if self._is_state else _BRACE
            while not (opening := pattern.search(window.text, window.at)):
                if window.full or not window.more():
                    break
        end = opening.start() if opening else len(window.text)
        text = "" if window.text.startswith("[", window.at) else window.text[window.at : end]
        window.advance(window.at + len(text))
        while len(window.text) - window.at < _LOOK_AHEAD and (
            not window.text.endswith("\n") or _OPEN_END.match(window.text, window.at)
        ):
            if not window.more():
                break
        return text

    def _records_here(self, alone: bool, before: str) -> Iterator[Record] | None:
        window = self._window
        text, at = window.text, window.at
        if _RECORD.match(text, at) or (alone and _JSON.match(text, at)):
            if _OPEN_KEY.search(before):
                raise window.error("the record is cut off")
            return iter([self._record()])
        if text[at] == "{" and alone and _LONE_BRACE.match(text, at):
            raise window.error("the record is cut off")
        array = alone and _ARRAY.match(text, at)
        if self._is_state and (record := self._other_notation(self._is_state, bool(array))):
            return iter([record])
        return self._array() if array else None

    def _array(self) -> Iterator[Record]:
        window = self._window
        window.advance(window.at + 1)
        while (sign := window.peek()) != "]":
            if sign != "{":
                raise self._unexpected("a JSON object")
            self._text_before_opening()
            yield self._record()
            if (sign := window.peek()) == ",":
                window.advance(window.at + 1)
            elif sign != "]":
                raise self._unexpected("a comma or the array's closing ]")
        window.advance(window.at + 1)

    def _unexpected(self, wanted: str) -> BadFile:
        window = self._window
        if rest := window.text[window.at : window.at + 40].strip():
            return window.error(f"expected {wanted}, but found {show(rest)}")
        return window.error(f"the file is cut off before {wanted}")

    def _record(self) -> Record:
        window, line = self._window, self._window.line
        if (record := whole_line(window, keep_end=True)) is not None:
            return record
        try:
            value, end = (json_value if _JSON.match(window.text, window.at) else printed_value)(
                window
            )
        except ValueError as error:
            raise window.error(str(error).partition("; use sys")[0]) from None
        if not isinstance(value, dict):
            raise window.error("the record is broken: it has no keys")
        self._pass_over(end)
        return line, value

    def _pass_over(self, end: int) -> None:
        window = self._window
        text = window.text[window.at : end]
        if UNDECODABLE in text:
            raise window.not_text(window.line + text.count("\n", 0, text.index(UNDECODABLE)))
        if len(text.encode()) > codec.MAX_LINE:
            raise window.error(TOO_LONG)
        window.advance(end)

    def _other_notation(self, is_state: Callable[[Any], bool], array: bool) -> Record | None:
        """Text may look like this too, so it is broken only if it starts as an earlier state."""
        window, line = self._window, self._window.line
        start = _FIRST_KEY.match(window.text, window.at)
        if not (start or window.text[window.at] == "[") or not self._tries:
            return None
        if line < self._pause and not (
            self._habit and window.text.startswith(self._habit, window.at)
        ):
            return None
        self._tries -= 1
        try:
            value, end = printed_value(window) if start else read_literal(window.text, window.at)
        except ValueError as error:
            if self._habit and window.text.startswith(self._habit, window.at) and not array:
                raise window.error(str(error)) from None
            if str(error) in (TOO_DEEP, TOO_LONG):  # Or each of its lines would be read again.
                self._pause = line + codec.MAX_DEPTH
            return None
        if not is_state(value):
            return None
        self._habit = start[0] if start else window.text[window.at : window.at + 2]
        self._pass_over(end)
        return line, value if isinstance(value, dict) else {LIST: value}


def _is_remains(text: str, beside_record: bool) -> bool:
    if text.count("}") > text.count("{") and (beside_record or _TAIL.search(text, 1)):
        return True
    return bool(("}" in text and _REMAINS.search(text[-_LOOK_AHEAD:])) or _MEMBER.match(text))
