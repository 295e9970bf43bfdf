"""Finds the records among a log's text.

A record starts at a brace with a quoted key after it, and from there on it must be whole. A list,
or an object in another notation such as `Game(deck=[…])`, could as well be text, so it is a record
only if it is one that the reader wants. All else is text, unless it is what is left of a record.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import msgspec

from spoons_verify.logs.parser import JSON_OBJECT, CutOff, Parsed, TooLarge, parse
from spoons_verify.logs.source import UNDECODABLE, BadFile, Window
from spoons_verify.protocol import codec
from spoons_verify.text import show

Found = tuple[int, Parsed | str]
"""A line's number, with a record that starts on it, or with its text if none does."""

_KEY = (
    r"""(?:"(?:[^"\\\n]|\\.)*+(?:"\s*+(?::|\Z)|\\?$)|'(?:[^'\\\n]|\\.)*+(?:'\s*+(?::|\Z)|\\?$))"""
)
_OPENING = rf"""\{{\s*+(?:{_KEY}|\d+: [\[{{'])"""
_RECORD = re.compile(_OPENING, re.MULTILINE)
_ARRAY = re.compile(rf"\[\s*+(?:{_OPENING}|\{{\s*+(?:\}}|\Z)|\Z)|\[\]\s*+\Z", re.MULTILINE)
_OPEN_END = re.compile(r"[\[{][\s{]*+\Z")
_OPEN_KEY = re.compile(r"""\{(?:["']\w*+["']?)?\Z""")
_LONE_BRACE = re.compile(r"\{\s*+(?:\Z|\{)")
_NEXT = re.compile(r"""\{|\n|(?<![\w.])[A-Za-z][\w.]*+[(\[](?=\w+=)|\[(?=\s*+[\[{'"])""")
_FIRST_KEY = re.compile(r"[\w.]*+[\[{(]\s*+\w++ ?[:=]")
_REMAINS = re.compile(r"""(?:"\w+" ?: ?[-\d"\[{tfn]|'\w+': [\[{])[^}]*+\}""")
_TAIL = re.compile(r"""["'\]]\}|^,?\s*+[\]}]""")
_MEMBER = re.compile(r'"\w+": (?:[\[{]|.*,)$')
_LOOK_AHEAD = 4096
_TRIES_ON_A_LINE = 5
_SHORT_LINE = 20_000
_TOO_LONG = "a record is longer than 1 MB"


class Scanner:
    """Holds at most a few records' worth of text, however the file is laid out."""

    def __init__(self, window: Window, is_wanted: Callable[[Any], bool], habit: str = "") -> None:
        self._window, self._is_wanted = window, is_wanted
        self.habit = habit
        """How the last record in another notation began. What begins so again must be whole."""
        self._tries = self._pause = 0

    def __iter__(self) -> Iterator[Found]:
        window = self._window
        while window.peek():
            line = window.line
            if parsed := self._rest_of_line():
                window.advance(len(window.text))
                yield line, parsed
            else:
                yield from self._line()

    def _rest_of_line(self) -> Parsed | None:
        """The quick way, for plain JSON up to the line's end. All else is left to the parser."""
        window = self._window
        if len(window.text) - window.at > _SHORT_LINE or window.text[window.at] != "{":
            return None
        text = window.text[window.at :]
        if text.count("[") + text.count("{") > codec.MAX_DEPTH:
            return None
        try:
            record = msgspec.json.decode(text)
        except ValueError:
            return None
        # A repeated key would have been dropped silently, and its colon with it.
        if msgspec.json.encode(record).count(b":") != text.count(":"):
            return None
        return Parsed(record, window.at + len(text.rstrip()), [])

    def _line(self) -> Iterator[Found]:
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
        cut = text.endswith(UNDECODABLE) and window.at == len(window.text)
        if cut or "{\0" in text or ("\0" in text and UNDECODABLE in text):
            raise window.not_text()
        if _is_remains(text := text.strip(), found):
            cause = f"this is part of a record whose start is broken or cut off: {show(text, 40)}"
            raise window.error(cause, line)
        if not found:
            yield line, text

    def _text_before_opening(self) -> str:
        """Move on to where a record may start, or to the end of the line."""
        window, text = self._window, ""
        if not window.text.startswith("[", window.at):
            while not (opening := _NEXT.search(window.text, window.at)):
                if window.full or not window.more():
                    break
            text = window.text[window.at : opening.start() if opening else None]
            window.advance(window.at + len(text))
        while len(window.text) - window.at < _LOOK_AHEAD and (
            not window.text.endswith("\n") or _OPEN_END.match(window.text, window.at)
        ):
            if not window.more():
                break
        return text

    def _records_here(self, alone: bool, before: str) -> Iterable[Found] | None:
        window = self._window
        text, at = window.text, window.at
        if _RECORD.match(text, at) or (alone and JSON_OBJECT.match(text, at)):
            if _OPEN_KEY.search(before):
                raise window.error(str(CutOff()))
            return [self._record()]
        if alone and _LONE_BRACE.match(text, at):
            raise window.error(str(CutOff()))
        array = bool(alone and _ARRAY.match(text, at))
        if record := self._other_notation(array):
            return [record]
        return self._array() if array else None

    def _array(self) -> Iterator[Found]:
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

    def _record(self) -> Found:
        try:
            parsed = self._rest_of_line() or self._parsed()
        except ValueError as error:
            raise self._window.error(str(error).partition("; use sys")[0]) from None
        if not isinstance(parsed.value, dict):
            raise self._window.error("the record is broken: it has no keys")
        return self._taken(parsed)

    def _other_notation(self, array: bool) -> Found | None:
        window = self._window
        start = _FIRST_KEY.match(window.text, window.at)
        usual = bool(self.habit) and window.text.startswith(self.habit, window.at)
        if not (start or window.text[window.at] == "[") or not self._tries:
            return None
        if window.line < self._pause and not usual:
            return None
        self._tries -= 1
        beginning = start[0] if start else window.text[window.at : window.at + 2]
        try:
            parsed = self._parsed() if start else parse(window.text, window.at)
        except ValueError as error:
            if usual and not array:
                raise window.error(str(error)) from None
            if isinstance(error, TooLarge):  # Or each of its lines would be read again.
                self._pause = window.line + codec.MAX_DEPTH
            return None
        if not self._is_wanted(parsed.value):
            return None
        self.habit = beginning
        return self._taken(parsed)

    def _parsed(self) -> Parsed:
        """The value at which the window stands, with as much of the file as it needs."""
        window = self._window
        while True:
            try:
                return parse(window.text, window.at, window.line)
            except CutOff:
                if window.full:
                    raise TooLarge(_TOO_LONG) from None
                if not window.more(len(window.text) - window.at):  # Doubling keeps the time linear.
                    raise

    def _taken(self, parsed: Parsed) -> Found:
        window, line = self._window, self._window.line
        text = window.text[window.at : parsed.end]
        if UNDECODABLE in text:
            raise window.not_text(line + text.count("\n", 0, text.index(UNDECODABLE)))
        if len(text.encode(errors="replace")) > codec.MAX_LINE:
            raise window.error(_TOO_LONG)
        window.advance(parsed.end)
        return line, parsed


def _is_remains(text: str, beside_record: bool) -> bool:
    if text.count("}") > text.count("{") and (beside_record or _TAIL.search(text, 1)):
        return True
    return bool(("}" in text and _REMAINS.search(text[-_LOOK_AHEAD:])) or _MEMBER.match(text))
