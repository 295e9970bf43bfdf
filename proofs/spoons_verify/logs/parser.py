"""Values as a language prints them, read as data. Nothing is ever evaluated.

It is made for Python's `print`, whose dicts hold more than `ast.literal_eval` takes: enums,
dataclasses, deques, and whatever a `__repr__` returns. JavaScript and Java print much the same.
"""

import codecs
import re
from typing import Any

from spoons_verify.protocol import codec
from spoons_verify.text import show


class CutOff(ValueError):
    """The text ended before the value did."""


TOO_DEEP = f"nesting is deeper than {codec.MAX_DEPTH} levels"

_CLOSERS = {"[": "]", "{": "}", "(": ")"}
_CONSTANTS = {"True": True, "False": False, "None": None} | {
    "true": True,
    "false": False,
    "null": None,
    "undefined": None,
}
_STRING = r"""b?(?P<string>'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+")"""
_ANGLE_DEPTH = 8  # An asyncio stream prints four levels.
_OBJECT = (
    "(?P<object>" + r"<(?:[^<>\n]|" * _ANGLE_DEPTH + r"<[^<>\n]*+>" + ")*+>" * _ANGLE_DEPTH + ")"
)
_LABEL = r"[A-Za-z_][\w.]*+(?:(?:'s)?(?: \w++(?:'s)?){0,4} (?=[\[{]))?"
_GROUP = rf"(?:{_LABEL})?(?P<group>[\[{{(])"
_COLOUR = r"\x1b\[[\d;]*+m"
_BARE = (
    rf"""(?P<bare>(?:{_COLOUR}|[^\s,'"\[\]{{}}()KEY])"""
    rf"""(?:{_COLOUR}|[^\n,'"\[\]{{}}()KEY]|(?<=\w)'s |\([^\n()]*+\))*+)"""
)
_ITEM, _VALUE = (
    re.compile(rf"\s*+(?:{_STRING}|{_OBJECT}|{_GROUP}|{_BARE.replace('KEY', ends)})")
    for ends in (":=", "")
)
_SIGN = re.compile(r"\s*+(=>|.?)")
_UNFINISHED = re.compile(r"""\s*+(?:'[^'\n]*+|"[^"\n]*+|<.*+)?\s*+""")
_ENUM = re.compile(r"<\w+\.(\w+): .*>")
_NUMBER = re.compile(r"-?\d{1,100}(\.\d+)?(e[-+]?\d+)?", re.ASCII)
_ESCAPE = re.compile(r"""\\(?:x[\da-f]{2}|u[\da-f]{4}|U00(?:0[\da-f]|10)[\da-f]{4}|[\\'"nrt])""")


def read_literal(text: str, at: int = 0) -> tuple[Any, int]:
    """The value that starts at this offset, as JSON would have it, and the offset of its end."""
    return _value(text, at, _VALUE, 0)


def _value(text: str, at: int, token: re.Pattern[str], depth: int) -> tuple[Any, int]:
    found = token.match(text, at)
    if found is None:
        raise _unexpected(text, at, "a value")
    kind = found.lastgroup or ""
    typed = found[kind]
    if kind == "group":
        return _group(text, found, depth + 1)
    value: Any
    if kind == "string":
        value = _ESCAPE.sub(_unescaped, typed[1:-1]) if "\\" in typed else typed[1:-1]
    elif kind == "object":
        value = member[1] if (member := _ENUM.fullmatch(typed)) else typed
    elif number := _NUMBER.fullmatch(typed := typed.rstrip()):
        value = float(typed) if number.lastindex else int(typed)
    else:
        value = _CONSTANTS.get(typed, typed)
    return value, found.end()


def _unescaped(escape: re.Match[str]) -> str:
    return codecs.decode(escape[0], "unicode_escape")


def _sign(text: str, at: int) -> tuple[str, int]:
    found = _SIGN.match(text, at)
    return (found[1], found.end()) if found else ("", at)


def _group(text: str, opening: re.Match[str], depth: int) -> tuple[Any, int]:
    if depth > codec.MAX_DEPTH:
        raise ValueError(TOO_DEEP)
    closer, at = _CLOSERS[opening["group"]], opening.end()
    items: list[Any] = []
    fields: list[tuple[str, Any]] = []
    sign, end = _sign(text, at)
    while sign != closer:
        item, at = _value(text, at, _ITEM, depth)
        sign, end = _sign(text, at)
        if sign in (":", "=", "=>"):
            value, at = _value(text, end, _VALUE, depth)
            fields.append((item if isinstance(item, str) else str(item), value))
            sign, end = _sign(text, at)
        else:
            items.append(item)
        if sign == ",":
            at = end
            sign, end = _sign(text, at)
        elif sign != closer:
            raise _unexpected(text, at, f"a comma or {closer}")
    if closer == "}" and items and fields:
        raise ValueError(f"{show(items[0], 40)} has no key, or no value")
    name = opening[0].strip()[:-1]
    wraps = len(items) == 1 or (items and name == "defaultdict")
    if name and wraps and isinstance(items[-1], list | dict):
        return items[-1], end  # As in `deque([…], maxlen=4)`.
    if name and closer == ")" and len(items) == 1 and not fields:
        return items[0], end  # As in `Card(7H)`.
    if closer == "]" and not name and len(dict(fields)) < len(fields):
        return [*items, *({key: value} for key, value in fields)], end  # `[Hand: […], Hand: […]]`
    if fields or (closer == "}" and not items):
        return unique_keys([*((str(n), item) for n, item in enumerate(items)), *fields]), end
    return items, end


def _unexpected(text: str, at: int, wanted: str) -> ValueError:
    if _UNFINISHED.fullmatch(text, at):
        return CutOff("the record is cut off")
    found = show(text[at : at + 40].strip().partition("\n")[0])
    return ValueError(f"the record is cut off or broken: expected {wanted}, but found {found}")


def unique_keys(pairs: list[tuple[str, Any]]) -> codec.Json:
    record: codec.Json = {}
    for key, value in pairs:
        if record.setdefault(key, value) != value:
            raise ValueError(f"the key {show(key, 40)} is given twice, with different values")
    return record
