"""The one parser of what programs print. Nothing is ever evaluated.

What starts as JSON must be JSON. All else is read as Python's `print` writes it, which is more than
`ast.literal_eval` takes: enums, dataclasses, deques, and whatever a `__repr__` returns. JavaScript
and Java print much the same.
"""

import codecs
import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec

from spoons_verify.protocol import codec
from spoons_verify.text import show

Keys = tuple[str, ...]
"""The way to a value, without the positions in any lists."""

JSON_OBJECT = re.compile(r'\{\s*+["}]')
CUT_OFF = "the record is cut off"


class Parsed(NamedTuple):
    value: Any
    end: int
    repeated: list[Keys]
    """The keys that were given twice with different values. The fuller value was kept."""


def plain_json(text: str) -> Any:
    """The quick way for nearly every record. None leaves the text to `parse`."""
    if text.count("[") + text.count("{") > codec.MAX_DEPTH:
        return None
    try:
        value = msgspec.json.decode(text)
    except ValueError:
        return None
    # A repeated key would have been dropped silently, and its colon with it.
    return value if msgspec.json.encode(value).count(b":") == text.count(":") else None


def parse(text: str, at: int = 0, line: int = 1) -> Parsed:
    """The value that starts at this offset, as JSON would have it. `line` is for messages."""
    parser = _Parser(text)
    is_json = _JSON.match(text, at)
    value, end = parser.json(at, line) if is_json else parser.printed(at, _VALUE, 0)
    return Parsed(value, end, [*parser.repeats_in(value, ())] if parser.repeats else [])


def value_in(text: str) -> Any:
    """The list or object that is the whole of this text, if it is one."""
    try:
        value, end, repeated = parse(text)
    except ValueError:
        return None
    whole = isinstance(value, list | dict) and not (repeated or text[end:].strip())
    return value if whole else None


def given_twice(keys: Keys) -> str:
    return f"the key {show(keys[-1], 40)} is given twice, with different values"


_JSON = re.compile(rf"(?:\[\s*+)?{JSON_OBJECT.pattern}")
_Fields = list[tuple[str, Any]]
_TOO_DEEP = f"nesting is deeper than {codec.MAX_DEPTH} levels"
_CLOSERS = {"[": "]", "{": "}", "(": ")"}
_CONSTANTS = {"True": True, "true": True, "False": False, "false": False}
_NOTHING = ("None", "null", "undefined")
_STRING = r"""b?(?P<string>'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+")"""
_ANGLES = 8  # An asyncio stream prints four levels.
_OBJECT = "(?P<object>" + r"<(?:[^<>\n]|" * _ANGLES + r"<[^<>\n]*+>" + ")*+>" * _ANGLES + ")"
_LABEL = r"[A-Za-z_][\w.]*+(?:(?:'s)?(?: \w++(?:'s)?){0,4} (?=[\[{]))?"
_GROUP = rf"(?:{_LABEL})?(?P<group>[\[{{(])"
_BARE = r"""(?P<bare>[^\s,'"\[\]{}()KEY](?:[^\n,'"\[\]{}()KEY]|(?<=\w)'s |\([^\n()]*+\))*+)"""
_ITEM, _VALUE = (
    re.compile(rf"\s*+(?:{_STRING}|{_OBJECT}|{_GROUP}|{_BARE.replace('KEY', ends)})")
    for ends in (":=", "")
)
_SIGN = re.compile(r"\s*+(=>|.?)")
_UNFINISHED = re.compile(r"""\s*+(?:'[^'\n]*+|"[^"\n]*+|<.*+)?\s*+""")
_ENUM = re.compile(r"<\w+\.(\w+): .*>")
_NUMBER = re.compile(r"-?\d{1,100}(\.\d+)?(e[-+]?\d+)?", re.ASCII)
_ESCAPE = re.compile(r"""\\(?:x[\da-f]{2}|u[\da-f]{4}|U00(?:0[\da-f]|10)[\da-f]{4}|[\\'"nrt])""")


class _Parser:
    def __init__(self, text: str) -> None:
        self._text = text
        self.repeats: dict[int, tuple[codec.Json, list[str]]] = {}
        """By `id`, each object that repeats keys, and those keys."""

    def json(self, at: int, line: int) -> tuple[Any, int]:
        depth, end = codec.nesting(self._text, 0, at)
        if depth > codec.MAX_DEPTH:
            raise ValueError(_TOO_DEEP)
        text = self._text[at : None if depth else end]
        try:
            # NaN and Infinity stay words, so that neither passes for a number of the game's.
            return json.loads(text, object_pairs_hook=self._object, parse_constant=str), end
        except json.JSONDecodeError as error:
            if depth and (not text[error.pos :].strip() or "\n" not in text[error.pos :]):
                raise ValueError(CUT_OFF) from None
            where = f" at line {line + error.lineno - 1}," if error.lineno > 1 else " at"
            cause = f"{error.msg.removesuffix(' at').lower()}{where} column {error.colno}"
            raise ValueError(f"the record is cut off or is not JSON: {cause}") from None

    def printed(self, at: int, token: re.Pattern[str], depth: int) -> tuple[Any, int]:
        if not (found := token.match(self._text, at)):
            raise self._unexpected(at, "a value")
        if found.lastgroup == "group":
            return self._group(found, depth + 1)
        return _single(found), found.end()

    def _group(self, opening: re.Match[str], depth: int) -> tuple[Any, int]:
        if depth > codec.MAX_DEPTH:
            raise ValueError(_TOO_DEEP)
        closer, at = _CLOSERS[opening["group"]], opening.end()
        items, fields = [], _Fields()
        sign, end = self._sign(at)
        while sign != closer:
            item, at = self.printed(at, _ITEM, depth)
            sign, end = self._sign(at)
            if sign in (":", "=", "=>"):
                value, at = self.printed(end, _VALUE, depth)
                fields.append((str(item), value))
                sign, end = self._sign(at)
            else:
                items.append(item)
            if sign == ",":
                at = end
                sign, end = self._sign(at)
            elif sign != closer:
                raise self._unexpected(at, f"a comma or {closer}")
        return self._meaning(opening[0].strip()[:-1], closer, items, fields), end

    def _meaning(self, name: str, closer: str, items: list[Any], fields: _Fields) -> Any:
        if closer == "}" and items and fields:
            raise ValueError(f"{show(items[0], 40)} has no key, or no value")
        wraps = len(items) == 1 or (items and name == "defaultdict")
        if name and wraps and isinstance(items[-1], list | dict):
            return items[-1]  # As in `deque([…], maxlen=4)`.
        if name and closer == ")" and len(items) == 1 and not fields:
            return items[0]  # As in `Card(7H)`.
        if closer == "]" and not name and len(dict(fields)) < len(fields):
            return [*items, *({key: value} for key, value in fields)]  # `[Hand: […], Hand: […]]`
        if fields or (closer == "}" and not items):
            return self._object([*((str(n), item) for n, item in enumerate(items)), *fields])
        return items

    def _object(self, pairs: _Fields) -> codec.Json:
        record = dict(pairs)
        for key, value in pairs if len(record) < len(pairs) else ():
            if record[key] != value:
                record[key] = max(record[key], value, key=lambda each: len(str(each)))
                self.repeats.setdefault(id(record), (record, []))[1].append(key)
        return record

    def repeats_in(self, value: Any, keys: Keys) -> Iterator[Keys]:
        for key in self.repeats.get(id(value), (None, ()))[1]:
            yield (*keys, key)
        for key, part in value.items() if isinstance(value, dict) else ():
            yield from self.repeats_in(part, (*keys, key))
        for part in value if isinstance(value, list) else ():
            yield from self.repeats_in(part, keys)

    def _sign(self, at: int) -> tuple[str, int]:
        found = _SIGN.match(self._text, at)
        return (found[1], found.end()) if found else ("", at)

    def _unexpected(self, at: int, wanted: str) -> ValueError:
        if _UNFINISHED.fullmatch(self._text, at):
            return ValueError(CUT_OFF)
        found = show(self._text[at : at + 40].strip().partition("\n")[0])
        return ValueError(f"the record is cut off or broken: expected {wanted}, but found {found}")


def _single(token: re.Match[str]) -> Any:
    if typed := token["string"]:
        return _ESCAPE.sub(lambda escape: codecs.decode(escape[0], "unicode_escape"), typed[1:-1])
    if typed := token["object"]:
        return member[1] if (member := _ENUM.fullmatch(typed)) else typed
    if number := _NUMBER.fullmatch(typed := token["bare"].rstrip()):
        return float(typed) if number.lastindex else int(typed)
    return None if typed in _NOTHING else _CONSTANTS.get(typed, typed)
