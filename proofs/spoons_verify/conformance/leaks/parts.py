"""Which parts of a JSON value depend on the game, given its values in several plays of two games.

Values are JSON text, so that comparing them is quick and exact, and no shape is assumed. A *part*
is a field or an item at any depth, a list's length, its items in any order, or a word or a
character of a string. So a clock hides no more than itself, even inside a line of text.
"""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from msgspec import Raw, Struct
from msgspec.json import Decoder

from spoons_verify.protocol import codec
from spoons_verify.recognition.paths import Path

ABSENT = b""

_KINDS = {b"{": dict, b"[": list, b'"': str}
_OPENER: "Decoder[Any]" = Decoder(dict[str, Raw] | list[Raw])
_WORD = re.compile(rb"(?:\\u[0-9a-fA-F]{4}|[\w\x80-\xff])+|\\.|\S")


class ViewPart(Struct, frozen=True):
    """Where two values differ, and the text of each there."""

    path: Path
    first: bytes
    second: bytes


def value_of(text: bytes) -> Any:
    """What a report could not hold as JSON, such as 1e999, is kept as text."""
    readable = text.decode(errors="replace")
    try:
        value = codec.decode(readable.encode() or b"null")
        json.dumps(value, allow_nan=False)
    except ValueError:
        return readable
    return value


def telling_parts(ours: list[bytes], theirs: list[bytes], path: Path = ()) -> Iterator[ViewPart]:
    """The parts that are the same in all of `ours`, and never that in `theirs`."""
    if any(map(ours.__contains__, theirs)):
        return
    plays, split, found = _Plays(ours + theirs, len(ours), path), len(ours), False
    for key, values in plays.changing_parts():
        for part in telling_parts(values[:split], values[split:], (*path, key)):
            found = True
            yield part
    if not found and (_steady(ours) or plays.tell_in_another_way()):
        yield ViewPart(path, ours[0], theirs[0])


def unsteady_parts(values: list[bytes], path: Path = ()) -> Iterator[Path]:
    """The parts that differ between plays of one game."""
    if not _steady(values):
        inner = _Plays(values, len(values), path).changing_parts()
        paths = [each for key, parts in inner for each in unsteady_parts(parts, (*path, key))]
        yield from paths or [path]


def _steady(values: Sequence[object]) -> bool:
    return values.count(values[0]) == len(values)


class _Plays:
    """What stands at one path in several plays. The first `ours` are plays of one game."""

    def __init__(self, values: list[bytes], ours: int, path: Path) -> None:
        self._values, self._ours, self._path = values, ours, path
        self._kinds = [_KINDS.get(value[:1]) for value in values]
        self._kind = self._kinds[0] if _steady(self._kinds) else None
        self._opened: list[Any] = []
        if self._kind in (dict, list) and len(path) < codec.MAX_DEPTH:
            with suppress(ValueError, RecursionError):  # Such as a lone surrogate in a key.
                self._opened = list(map(_OPENER.decode, values))

    def changing_parts(self) -> Iterator[tuple[str | int, list[bytes]]]:
        """Each field or item that is not the same throughout, with its text in every play."""
        opened, ours = self._opened, self._opened[: self._ours]
        columns: Iterable[tuple[str | int, Sequence[Any]]] = enumerate(zip(*opened, strict=False))
        if opened and self._kind is dict:
            keys = list(ours[0] | opened[-1])
            if not _steady([each.keys() for each in ours]):  # A key may itself be a token.
                keys = [key for key in keys if all(key in each for each in ours)]
            columns = ((key, [each.get(key, ABSENT) for each in opened]) for key in keys)
        return ((key, list(map(bytes, each))) for key, each in columns if not _steady(each))

    def tell_in_another_way(self) -> bool:
        """Whether the games can be told apart by something other than a field or an item."""
        if self._kind is str:
            words = list(map(_WORD.findall, self._values))
            return any(map(self._tell, (_columns(self._values), _columns(words), _counts(words))))
        if not self._opened:
            return self._tell([self._kinds])
        if self._kind is list:
            return self._tell_in_any_order(self._opened)
        keys = list(map(list, self._opened))
        if _steady(keys[: self._ours]):
            return self._tell([keys])
        return self._tell_in_any_order([each.values() for each in self._opened])

    def _tell_in_any_order(self, rows: list[Iterable[Raw]]) -> bool:
        items = [list(map(bytes, row)) for row in rows]
        in_order, ours = list(map(sorted, items)), self._ours
        for column in map(list, zip(*in_order, strict=False)) if in_order != items else ():
            if any(telling_parts(column[:ours], column[ours:], (*self._path, 0))):
                return True
        return self._tell([[*map(len, items)], *_counts([*map(_WORD.findall, self._values)])])

    def _tell(self, aspects: Iterable[Sequence[object]]) -> bool:
        """Whether any aspect, which has a value for each play, tells the games apart."""
        ours = self._ours
        likely = (each for each in aspects if each[0] == each[ours - 1] != each[-1])
        return any(_steady(each[:ours]) and each[0] not in each[ours:] for each in likely)


def _columns(rows: Sequence[Sequence[object]]) -> Iterator[Sequence[object]]:
    """The length, and what stands at each distance from the start and from the end."""
    yield (lengths := list(map(len, rows)))
    yield from zip(*rows, strict=False)
    if not _steady(lengths):
        yield from zip(*(row[::-1] for row in rows), strict=False)


def _counts(rows: Sequence[list[bytes]]) -> Iterator[Sequence[object]]:
    """How often each word occurs in each row, of the words that the first two rows share."""
    first, last = Counter(rows[0]), Counter(rows[-1])
    changed = {word for word, _ in first.items() - last.items()}.intersection(rows[1])
    return ([row.count(word) for row in rows] for word in changed)
