"""Which parts of a JSON value depend on the game, given its values in several plays of two games.

Values are JSON text, so that comparing them is quick and exact, and no shape is assumed. A *part*
is a field or an item at any depth, a list's length, its items in any order, or a word or a
character of a string. So a clock hides no more than itself, even inside a line of text.
"""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import msgspec
from msgspec import Struct

from spoons_verify.protocol import codec
from spoons_verify.traces.mentions import Path, path_text

ABSENT = b""

_OBJECT = msgspec.json.Decoder(dict[str, msgspec.Raw])
_LIST = msgspec.json.Decoder(list[msgspec.Raw])
_WORD = re.compile(rb"(?:\\u[0-9a-fA-F]{4}|[\w\x80-\xff])+|\\.|\S")


class Part(Struct, frozen=True):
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
) -> Iterator[Part]:
    """The parts that are the same in all of `ours`, and never that in `theirs`."""
    if any(value in ours for value in theirs):
        return
    found = False
    for key, values in _inside([*ours, *theirs], len(ours), len(path)):
        for part in telling_parts(values[: len(ours)], values[len(ours) :], (*path, key)):
            found = True
            yield part
    if not found and (_steady(ours) or _tells_as_a_whole(ours, theirs, path)):
        yield Part(path, ours[0], theirs[0])


def unsteady_parts(values: Sequence[bytes], path: Path = ()) -> Iterator[Path]:
    """The parts that differ between plays of one game."""
    if not _steady(values):
        inner = _inside(values, len(values), len(path))
        paths = [each for key, parts in inner for each in unsteady_parts(parts, (*path, key))]
        yield from paths or [path]


def _steady(values: Sequence[object]) -> bool:
    return values.count(values[0]) == len(values)


def _opened(
    values: Sequence[bytes], decoder: "msgspec.json.Decoder[Any]", start: bytes
) -> list[Any]:
    """Each value's fields or items, if all are of that kind."""
    try:
        return [decoder.decode(v) for v in values] if all(v[:1] == start for v in values) else []
    except (ValueError, RecursionError):  # Such as a lone surrogate in a key.
        return []


def _inside(
    values: Sequence[bytes], ours: int, depth: int
) -> Iterator[tuple[str | int, list[bytes]]]:
    """Each field or item that is not the same throughout, with its text in every value."""
    if depth >= codec.MAX_DEPTH:
        return
    columns: Iterable[tuple[str | int, Sequence[Any]]] = ()
    if objects := _opened(values, _OBJECT, b"{"):
        # A key that is itself a token is left alone.
        keys = [key for key in objects[0] if all(key in each for each in objects[1:ours])]
        keys += [key for key in objects[-1] if key not in objects[0]] * (
            len(keys) == len(objects[0])
        )
        columns = ((key, [each.get(key, ABSENT) for each in objects]) for key in keys)
    elif lists := _opened(values, _LIST, b"["):
        columns = enumerate(zip(*lists, strict=False))
    for key, column in columns:
        if not _steady(column):
            yield key, list(map(bytes, column))


def _tells_as_a_whole(ours: Sequence[bytes], theirs: Sequence[bytes], path: Path) -> bool:
    """Whether a value tells the games apart by something else than what stands at one place."""
    values, count = [*ours, *theirs], len(ours)

    def tells(aspects: Sequence[object]) -> bool:
        return _steady(aspects[:count]) and aspects[0] not in aspects[count:]

    def items_tell(items: list[list[bytes]]) -> bool:
        columns = (column for column in zip(*items, strict=False) if not _steady(column))
        return any(any(telling_parts(c[:count], c[count:], (*path, 0))) for c in columns)

    if len(path) >= codec.MAX_DEPTH or tells(
        [value[:1] in b'{["' and value[:1] for value in values]
    ):
        return len(path) < codec.MAX_DEPTH
    if objects := _opened(values, _OBJECT, b"{"):
        keys = [list(each) for each in objects]
        if _steady(keys[:count]):
            return tells(keys)
        lists = [list(each.values()) for each in objects]
    else:
        lists = _opened(values, _LIST, b"[")
    if lists:
        items = [list(map(bytes, each)) for each in lists]
        in_order = [sorted(each) for each in items]
        if tells(list(map(len, items))) or (in_order != items and items_tell(in_order)):
            return True
        return any(map(tells, _counts([_WORD.findall(value) for value in values])))
    if not all(value[:1] == b'"' for value in values):
        return False
    words = [_WORD.findall(value) for value in values]
    aspects = (*_columns(words), *_counts(words), *_columns(values))
    return any(map(tells, aspects))


def _columns(rows: Sequence[Sequence[object]]) -> list[Sequence[object]]:
    """The length, and what stands at each distance from the start and from the end."""
    lengths = [len(row) for row in rows]
    backwards = [] if _steady(lengths) else zip(*(row[::-1] for row in rows), strict=False)
    return [lengths, *zip(*rows, strict=False), *backwards]


def _counts(rows: Sequence[list[bytes]]) -> list[Sequence[object]]:
    """How often each word of the first row occurs in each."""
    counts = [Counter(row) for row in rows]
    changed = counts[0].items() - counts[-1].items()
    return [[each[word] for each in counts] for word, _ in changed]
