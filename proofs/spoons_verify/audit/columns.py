"""Paths that stand for many values at once, as `players[].cards` and `player#.hand` do."""

import json
import re
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from typing import Any

from spoons_verify.logs.parser import value_in
from spoons_verify.recognition.notation import is_elided
from spoons_verify.recognition.paths import Path
from spoons_verify.text import printable, shorten, some

Column = tuple[str | int, ...]
"""Its steps are keys, indexes, `EACH`, and keys with `#` in the place of a number."""

EACH = "[]"
"""Every item of a list, or every value of a map."""

_NUMBER = re.compile(
    r"\d+|^(?:first|second|third|fourth|fifth)(?=_?card$)|(?<=^card)_?(?:one|two|three|four|five)$",
    re.IGNORECASE,
)
_PLAIN_KEY = re.compile(r"[^.\[\]]+")
_STEP = re.compile(r'\[(?P<index>\d{0,9})\]|\[(?P<quoted>"(?:[^"\\]|\\.)*")\]|\.?([^.\[\]]+)')
_PRINTED = re.compile(r"[\w.]*+[\[{(]")


@lru_cache(maxsize=4096)
def numbered(key: str) -> str:
    """`player1` and `player2` are one column, and so are `firstCard` and `secondCard`."""
    return _NUMBER.sub("#", key)


def column_text(column: Column) -> str:
    return "".join(map(_step_text, column)).removeprefix(".")


def _step_text(step: str | int) -> str:
    if isinstance(step, int) or step == EACH:
        return EACH if step == EACH else f"[{step}]"
    plain = _PLAIN_KEY.fullmatch(step) and step.isprintable()
    return f".{step}" if plain else f"[{json.dumps(step)}]"


@lru_cache(maxsize=4096)
def column_of(text: str) -> Column:
    """The opposite of `column_text`."""
    steps = list(_STEP.finditer(text))
    if not text or "".join(step[0] for step in steps) != text:
        raise ValueError(f"{quoted(text)} is no path, such as `players[].cards`")
    return tuple(map(_step_of, steps))


def _step_of(found: re.Match[str]) -> str | int:
    if found["index"] is not None:
        return int(found["index"]) if found["index"] else EACH
    return str(json.loads(found["quoted"])) if found["quoted"] else found[3]


def quoted(path: str) -> str:
    return f"`{printable(shorten(path))}`"


def in_words(paths: Iterable[str], most: int = 12) -> str:
    return some(map(quoted, paths), most)


def takes(step: str | int, key: str | int) -> bool:
    return step in (EACH, key) or (type(key) is str and step == numbered(key))


def overlaps(column: Column, keys: tuple[str, ...]) -> bool:
    """Whether one starts with the other. The keys have no step for an item of a list."""
    if not column or not keys:
        return True
    if (column[0] == EACH or isinstance(column[0], int)) and overlaps(column[1:], keys):
        return True
    if column[0] == EACH and not keys[1:]:
        return False  # A field of a list's item, and no key of a map.
    return takes(column[0], keys[0]) and overlaps(column[1:], keys[1:])


def matches(column: Column, path: Path) -> bool:
    return len(column) == len(path) and all(map(takes, column, path))


def naming(path: Path, names: Collection[str]) -> set[str]:
    """Those of the names that mean this path: by all of it, its key, or its last few keys."""
    keys = [step for step in path if isinstance(step, str) and step != EACH]
    ends = {".".join(keys[start:]) for start in range(len(keys))} if path[-1:] != (EACH,) else ()
    return {name for name in names if name in ends or matches(column_of(name), path)}


def opened(value: Any) -> Any:
    """A string may hold a printed list or object, as `str` and loggers make them."""
    if type(value) is not str or not _PRINTED.match(value) or is_elided(value):
        return value
    return value if (inner := value_in(value)) is None else inner


def parts_of(value: Any) -> Iterable[tuple[Any, Any]]:
    if type(value) is dict:
        return value.items()
    return enumerate(value) if type(value) is list else ()


def walk(value: Any, column: Column = ()) -> Iterator[tuple[Column, Any]]:
    """The value and all that is in it, each with its column."""
    yield column, (value := opened(value))
    for key, each in parts_of(value):
        yield from walk(each, (*column, key if type(key) is str else EACH))


def values_at(record: Any, path: str) -> list[Any]:
    values = [record]
    for step in column_of(path):
        found = []
        for value in values:
            if type(value) is dict and step in value:
                found.append(value[step])
            else:
                found += [each for key, each in parts_of(opened(value)) if takes(step, key)]
        values = found
    return values


def paths_in(records: list[Any]) -> str:
    """In words, the shortest first."""
    found = (pair for record in records for pair in walk(record) if pair[0])
    columns = {column: None for column, value in found if column[-1] != EACH or type(value) is list}
    return in_words(map(column_text, sorted(columns, key=len)), 40)
