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
from itertools import chain
from typing import Any

import msgspec
from msgspec import Struct

from spoons_verify.protocol import codec
from spoons_verify.recognition.paths import Path, path_text

ABSENT = b""

_KINDS = {b"{": dict, b"[": list, b'"': str}
_DECODERS: dict[type | None, "msgspec.json.Decoder[Any]"] = {
    dict: msgspec.json.Decoder(dict[str, msgspec.Raw]),
    list: msgspec.json.Decoder(list[msgspec.Raw]),
}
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


def in_general(path: Path) -> str:
    """As in `view.seats[].name`."""
    return re.sub(r"\[\d+\]", "[]", path_text(path, "view"))


def overlap(one: Path, other: Path) -> bool:
    """Whether one part lies within the other, whichever items of their lists they are."""
    return all(a == b or type(a) is type(b) is int for a, b in zip(one, other, strict=False))


def telling_parts(
    ours: Sequence[bytes], theirs: Sequence[bytes], path: Path = ()
) -> Iterator[ViewPart]:
    """The parts that are the same in all of `ours`, and never that in `theirs`."""
    if any(map(ours.__contains__, theirs)):
        return
    plays, found = _Plays([*ours, *theirs], len(ours), path), False
    for key, values in plays.changing_parts():
        for part in telling_parts(values[: len(ours)], values[len(ours) :], (*path, key)):
            found = True
            yield part
    if not found and (_steady(ours) or plays.tell_in_another_way()):
        yield ViewPart(path, ours[0], theirs[0])


def unsteady_parts(values: Sequence[bytes], path: Path = ()) -> Iterator[Path]:
    """The parts that differ between plays of one game."""
    if not _steady(values):
        inner = _Plays(values, len(values), path).changing_parts()
        paths = [each for key, parts in inner for each in unsteady_parts(parts, (*path, key))]
        yield from paths or [path]


def _steady(values: Sequence[object]) -> bool:
    return values.count(values[0]) == len(values)


class _Plays:
    """What stands at one path in several plays. The first `ours` are plays of one game."""

    def __init__(self, values: Sequence[bytes], ours: int, path: Path) -> None:
        self._values, self._ours, self._path = values, ours, path
        self._kinds = [_KINDS.get(value[:1]) for value in values]
        self._kind = self._kinds[0] if _steady(self._kinds) else None
        self._opened: list[Any] = []
        if self._kind in _DECODERS and len(path) < codec.MAX_DEPTH:
            with suppress(ValueError, RecursionError):  # Such as a lone surrogate in a key.
                self._opened = list(map(_DECODERS[self._kind].decode, values))

    def changing_parts(self) -> Iterator[tuple[str | int, list[bytes]]]:
        """Each field or item that is not the same throughout, with its text in every play."""
        opened = self._opened
        columns: Iterable[tuple[str | int, Sequence[Any]]]
        if opened and self._kind is dict:
            # A key that is itself a token comes and goes, and is left alone.
            first, others = opened[0], opened[1 : self._ours]
            keys = list(first | opened[-1])
            if any(each.keys() != first.keys() for each in others):
                keys = [key for key in first if all(key in each for each in others)]
            columns = ((key, [each.get(key, ABSENT) for each in opened]) for key in keys)
        else:
            columns = enumerate(zip(*opened, strict=False))
        return ((key, list(map(bytes, each))) for key, each in columns if not _steady(each))

    def tell_in_another_way(self) -> bool:
        """Whether the games can be told apart by something other than a field or an item."""
        if self._kind is None:
            return self._any_tells([self._kinds])
        if self._kind is str:
            words = list(map(_WORD.findall, self._values))
            return self._any_tells(chain(_columns(self._values), _columns(words), _counts(words)))
        if not self._opened:
            return False
        items = self._opened
        if self._kind is dict:
            keys = list(map(list, items))
            if _steady(keys[: self._ours]):
                return self._any_tells([keys])
            items = [each.values() for each in items]
        return self._tell_in_any_order([list(map(bytes, each)) for each in items])

    def _tell_in_any_order(self, items: list[list[bytes]]) -> bool:
        in_order, ours = list(map(sorted, items)), self._ours
        for column in zip(*in_order, strict=False) if in_order != items else ():
            if any(telling_parts(column[:ours], column[ours:], (*self._path, 0))):
                return True
        words = list(map(_WORD.findall, self._values))
        return self._any_tells(chain([list(map(len, items))], _counts(words)))

    def _any_tells(self, aspects: Iterable[Sequence[object]]) -> bool:
        ours = self._ours
        likely = (each for each in aspects if each[0] == each[ours - 1] != each[-1])
        return any(_steady(each[:ours]) and each[0] not in each[ours:] for each in likely)


def _columns(rows: Sequence[Sequence[object]]) -> Iterator[Sequence[object]]:
    """The length, and what stands at each distance from the start and from the end."""
    lengths = list(map(len, rows))
    backwards = () if _steady(lengths) else zip(*(row[::-1] for row in rows), strict=False)
    return chain([lengths], zip(*rows, strict=False), backwards)


def _counts(rows: Sequence[list[bytes]]) -> Iterator[Sequence[object]]:
    """How often each word occurs in each row, of the words that the first two rows share."""
    first, last = Counter(rows[0]), Counter(rows[-1])
    changed = {word for word, _ in first.items() - last.items()}.intersection(rows[1])
    return ([row.count(word) for row in rows] for word in changed)
