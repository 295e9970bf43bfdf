"""What the keys of a record say about spoons, and about players who are out."""

from functools import lru_cache
from typing import Any

from msgspec import Struct

from spoons_verify.traces.finder.keys import EACH, ROOMS, Column
from spoons_verify.traces.names import vocabulary, words_of

_SPOON = vocabulary("spoon spoons")
_HELD = vocabulary(
    "has have got holds holding held holder holders taken took grabbed grabber grabbers grabs "
    "claimed with owner owners by picked"
)
_BESIDE_THE_POINT = vocabulary(
    "time times timer timestamp delay first last index idx id port window can may want wants lost "
    "won wins score scores word letter letters x y position positions image img sprite phase round "
    "ms at speed chance message text missed no without label size"
)
_OUT = vocabulary("out eliminated dead spectator spectating removed quit lost")
_IN = vocabulary("active alive playing in seated")
_STATUS = vocabulary("status state")
_LETTERS = vocabulary("letters letter word strikes")
_MOST = 50


class Marks(Struct):
    """Each is a number for a column. A flag that is set counts as one."""

    spoons: dict[Column, int] = {}
    holders: dict[Column, int] = {}
    flags: dict[Column, int] = {}
    """These say who holds a spoon only if they belong to players."""
    out: dict[Column, int] = {}

    @property
    def of_spoons(self) -> bool:
        return bool(self.spoons or self.holders or self.flags)

    def note(self, column: Column, value: Any) -> None:
        if not (subject := _subject(column[-1])):
            return
        if subject == "spoons":
            self._note_spoons(column, value)
        elif subject == "out":
            _add(self.out, column, _how_many(value))
        elif subject == "in":
            _add(self.out, column, value is False)
        elif subject == "status" and isinstance(value, str):
            _add(self.out, column, value.lower() in _OUT)
        elif subject == "letters" and EACH in column:
            spelt = "".join(map(str, value)) if isinstance(value, list) else str(value)
            _add(self.out, column, spelt.upper() in ("SPOONS", "SPOON", "PIG", "DONKEY", "6"))

    def _note_spoons(self, column: Column, value: Any) -> None:
        words = words_of(column[-1])
        parts = list(value.values()) if isinstance(value, dict) else value
        if isinstance(value, dict) and any(words_of(key) & _FIELDS for key in value):
            for key, each in value.items():  # As in {"total": 3, "takenBy": ["ann"]}.
                if "spoons" in words and not words_of(key) & _BESIDE_THE_POINT:
                    self._note_spoons((*column[:-1], f"{column[-1]}.{key}"), each)
            if "spoons" not in words and _of_a_player(column):
                _add(self.holders, column, 1)
        elif isinstance(value, bool):
            _add(self.flags, column, value)
        elif _of_a_player(column) and not words & _FIELDS - _HELD and not _of_a_room(column):
            _add(self.holders, column, _how_many(value))
        elif not isinstance(parts, list):
            if type(value) is int:
                _add(self.holders if words & _HELD else self.spoons, column, value)
        elif words & _HELD or (isinstance(value, dict) and "spoons" not in words):
            _add(self.holders, column, _how_many(value))
        elif any(isinstance(each, dict) and _flags(each) for each in parts):
            taken = sum(isinstance(each, dict) and any(_flags(each)) for each in parts)
            _add(self.spoons, column, len(parts) - taken)
            _add(self.holders, (*column[:-1], f"{column[-1]}[].taken"), taken)
        else:
            _add(self.spoons, column, sum(each is not None and each is not False for each in parts))


_FIELDS = _HELD | vocabulary("total count remaining left available table middle center centre")


@lru_cache(maxsize=4096)
def _subject(key: str) -> str | None:
    words = words_of(key)
    if words & _SPOON or words - {"has", "players", "player"} == {"grabbed"}:
        return None if words & _BESIDE_THE_POINT else "spoons"
    words -= {"is", "has", "players", "player", "game", "still", "of", "ids"}
    subjects = {"out": _OUT, "in": _IN, "status": _STATUS, "letters": _LETTERS}
    return next((name for name, known in subjects.items() if words and words <= known), None)


def _of_a_player(column: Column) -> bool:
    return len(column) > 1 and (column[-2] == EACH or "#" in column[-2])


def _of_a_room(column: Column) -> bool:
    return len(column) > 2 and bool(words_of(column[-3]) & ROOMS)


def _add(counts: dict[Column, int], column: Column, number: int) -> None:
    if len(counts) < _MOST:
        counts[column] = counts.get(column, 0) + number


def _is_set(value: Any) -> bool:
    return value is not None and value is not False and value not in ("", -1)


def _flags(spoon: dict[str, Any]) -> list[bool]:
    """Whether a spoon's own fields say that it is taken. A flag is trusted before a holder."""
    fields = [value for key, value in spoon.items() if words_of(key) & _HELD]
    flags = [value for value in fields if isinstance(value, bool)]
    flags += [not spoon[key] for key in ("available", "onTable", "on_table") if key in spoon]
    return flags or list(map(_is_set, fields))


def _how_many(value: Any) -> int:
    """How many players a flag, a list of flags, a list of players or a map of them marks."""
    if isinstance(value, dict):
        return sum(map(bool, value.values()))
    if not isinstance(value, list):
        return value if type(value) is int else bool(value)
    if len(value) > 2 and all(each in (0, 1) for each in value):
        return sum(map(int, value))
    marked = [each for each in value if _is_set(each)]
    return len(marked) if True in (each is True for each in marked) else len({*map(repr, marked)})
