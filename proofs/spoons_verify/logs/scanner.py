"""Finds the records among a log's text.

A record starts at a brace with a quoted key after it, and from there on it must be whole. A list,
or an object in another notation such as `Game(deck=[…])`, could as well be text, so it is a record
only if it is one that the reader wants. All else is text, unless it is what is left of a record.
"""

import re
from collections.abc import Callable, Iterator
from typing import Any

from spoons_verify.logs.parser import CUT_OFF, JSON_OBJECT, Parsed, parse, plain_json
from spoons_verify.logs.source import SHORT, UNDECODABLE, Window
from spoons_verify.protocol import codec
from spoons_verify.text import show

_KEY = r"""(["'])(?:(?!\1)[^\\\n]|\\.)*+(?:\1\s*+:|(?:\1|\\)? *+$)|\d+: [\[{']"""
_RECORD = re.compile(rf"\{{\s*+(?:{_KEY})", re.MULTILINE)
_ARRAY = re.compile(rf"\[\s*+(?:\{{\s*+(?:{_KEY}|\}}|\Z)|\Z)|\[\]\s*+\Z", re.MULTILINE)
_LONE_BRACE = re.compile(r"\{\s*+(?:\Z|\{)")
_OPEN_KEY = re.compile(r"""\{(?:["']\w*+["']?)?\Z""")
_NEXT = re.compile(r"""\{|\n|\Z|(?<![\w.])[A-Za-z][\w.]*+[(\[](?=\w+=)|\[(?=\s*+[\[{'"])""")
_OTHER_NOTATION = re.compile(r"[\w.]*+[\[{(]\s*+\w++ ?[:=]|\[.?")
_REMAINS = re.compile(r"""(?:"\w+" ?: ?[-\d"\[{tfn]|'\w+': [\[{])[^}]*+\}|^"\w+": (?:[\[{]|.*,)$""")
_TAIL = re.compile(r"""["'\]]\}""")
_SPACE = re.compile(r"[\s\ufeff\0]+")
"""A log that is truncated while it is open starts with as many NULs as it had bytes."""
_TRIES_ON_A_LINE = 5
_TOO_LONG = "a record is longer than 1 MB"


class Scanner:
    def __init__(self, is_wanted: Callable[[Any], bool]) -> None:
        self._is_wanted = is_wanted
        self._habit = ""
        """How the last record in another notation began. What begins so again must be whole."""

    def scan(self, window: Window) -> Iterator[tuple[int, Parsed | str]]:
        """Each line's number, with the records that start on it, or with its text if none does."""
        while sign := _peek(window):
            if sign == "{" and (record := plain_json(text := window.short_line())) is not None:
                window.at, window.line = window.at + len(text), window.line + 1
                yield window.line - 1, Parsed(record, window.at, [])
            else:
                yield from self._line(window)

    def _line(self, window: Window) -> Iterator[tuple[int, Parsed | str]]:
        """The text around the records must not be part of one."""
        line, text, found, tries = window.line, "", False, _TRIES_ON_A_LINE
        while window.fill() and window.text[window.at] != "\n":
            if len(text) > codec.MAX_LINE:
                raise window.error("a line of text is longer than 1 MB")
            at, alone, start = window.at, not text or text.isspace(), window.line
            array = alone and _ARRAY.match(window.text, at)
            if _RECORD.match(window.text, at) or (alone and JSON_OBJECT.match(window.text, at)):
                if _OPEN_KEY.search(text[-100:]):
                    raise window.error(CUT_OFF)
                yield start, _record(window)
            elif alone and _LONE_BRACE.match(window.text, at):
                raise window.error(CUT_OFF)
            elif tries > 0 and (parsed := self._other_notation(window, may_break=bool(array))):
                yield start, parsed
            elif array:
                yield from _array(window)
            else:
                tries -= bool(_OTHER_NOTATION.match(window.text, at))
                window.at = _NEXT.search(window.text, at + 1).start()  # type: ignore[union-attr]
                text += window.text[at : window.at]
                continue
            found = True
        cut = text.endswith(UNDECODABLE) and window.at == len(window.text)
        if cut or "{\0" in text or ("\0" in text and UNDECODABLE in text):
            raise window.not_text()
        if _is_remains(text := text.strip(), found):
            cause = f"this is part of a record whose start is broken or cut off: {show(text, 40)}"
            raise window.error(cause, line)
        if not found:
            yield line, text

    def _other_notation(self, window: Window, *, may_break: bool) -> Parsed | None:
        if not (start := _OTHER_NOTATION.match(window.text, window.at)):
            return None
        try:
            parsed = parse(window.text, window.at)
        except ValueError as error:
            if start[0] == self._habit and not may_break:
                raise window.error(str(error)) from None
            return None
        if not self._is_wanted(parsed.value):
            return None
        self._habit = start[0]
        return _taken(window, parsed)


def _peek(window: Window) -> str:
    """Skip to the next character that is not a space. There is none at the end of the file."""
    while window.fill(SHORT):
        if not (space := _SPACE.match(window.text, window.at)):
            return window.text[window.at]
        window.advance(space.end())
    return ""


def _array(window: Window) -> Iterator[tuple[int, Parsed]]:
    window.at += 1
    while (sign := _peek(window)) != "]":
        if not sign:
            raise window.error("the file is cut off before a JSON object or the array's closing ]")
        if sign != "{":
            rest = window.text[window.at : window.at + 40].strip()
            raise window.error(f"expected a JSON object, but found {show(rest)}")
        yield window.line, _record(window)
        if _peek(window) == ",":
            window.at += 1
    window.at += 1


def _record(window: Window) -> Parsed:
    if (record := plain_json(text := window.short_line().rstrip())) is not None:
        window.at += len(text)
        return Parsed(record, window.at, [])
    window.fill()
    try:
        parsed = parse(window.text, window.at, window.line)
    except ValueError as error:
        if str(error) != CUT_OFF:
            raise window.error(str(error).partition("; use sys")[0]) from None
        too_long = len(window.text) - window.at > codec.MAX_LINE
        raise window.error(_TOO_LONG if too_long else window.damage or CUT_OFF) from None
    if not isinstance(parsed.value, dict):
        raise window.error("the record is broken: it has no keys")
    return _taken(window, parsed)


def _taken(window: Window, parsed: Parsed) -> Parsed:
    text = window.text[window.at : parsed.end]
    if UNDECODABLE in text:
        raise window.not_text(window.line + text.count("\n", 0, text.index(UNDECODABLE)))
    if len(text.encode(errors="replace")) > codec.MAX_LINE:
        raise window.error(_TOO_LONG)
    window.advance(parsed.end)
    return parsed


def _is_remains(text: str, beside_record: bool) -> bool:
    if text.count("}") > text.count("{") and (beside_record or _TAIL.search(text, 1)):
        return True
    return bool(_REMAINS.search(text[-4096:]))
