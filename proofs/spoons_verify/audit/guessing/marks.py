"""What the keys of a record say about spoons, and about players who are out."""

from functools import lru_cache
from typing import Any

from msgspec import Struct

from spoons_verify.audit.guessing.keys import EACH, PLAYERS, ROOMS, Column
from spoons_verify.recognition.names import vocabulary, words_of

EACH_TAKEN = "[].taken"
"""Ends the column that is made up for spoons which say themselves whether they are taken."""

_SPOON = vocabulary("spoon spoons")
_HELD = vocabulary(
    "has have got holds holding held holder holders taken took grabbed grabber grabbers grabs "
    "claimed with owner owners by picked"
)
_FIELDS = _HELD | vocabulary("total count remaining left available table middle center centre")
_A_PLAYER = vocabulary("holder owner grabber by")
"""A number under such a key names one player, and counts nothing."""
_STORE = vocabulary("pile pool manager table rack")
_NOT_TAKEN = vocabulary("available table visible free")
_NOBODY = vocabulary("none nobody") | {""}
_WORD = "SPOONS"
_BESIDE_THE_POINT = vocabulary(
    "time times timer timestamp delay first last index idx id port window can may want wants lost "
    "won wins score scores word letter letters x y position positions image img sprite phase round "
    "ms at speed chance message text missed no without label size"
)
_OUT = vocabulary("out eliminated dead spectator spectating removed quit lost")
_IN = vocabulary("active alive playing in seated lives")
_STATUS = vocabulary("status state")
_LETTERS = vocabulary("letters letter word strikes")
_OF_PLAYERS = PLAYERS | vocabulary("has have got bot cpu computer ai opponent")
_PICTURE = "🥄"
_MOST = 50

Slot = str | int | None


class Marks(Struct):
    """Each is a number for a column. A flag that is set counts as one."""

    spoons: dict[Column, int] = {}
    holders: dict[Column, int] = {}
    flags: dict[Column, int] = {}
    """These say who holds a spoon only if they belong to players."""
    out: dict[Column, int] = {}
    slots: dict[Column, tuple[Slot, ...]] = {}
    """Lists that may have a slot for each spoon, as they stand."""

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
            _add(self.out, column, value == 0)
        elif subject == "status" and isinstance(value, str):
            _add(self.out, column, value.lower() in _OUT)
        elif subject == "letters" and EACH in column:
            spelt = "".join(map(str, value)) if isinstance(value, list) else str(value)
            _add(self.out, column, spelt.upper() in ("SPOONS", "SPOON", "PIG", "DONKEY", "6"))

    def _note_spoons(self, column: Column, value: Any) -> None:
        words = words_of(column[-1])
        of_a_player = _of_a_player(column) and not _of_a_room(column)
        if isinstance(value, dict) and of_a_player and "spoons" not in words:
            _add(self.holders, column, 1)  # The player's own spoon, whatever its fields.
        elif _is_drawn(value) and "spoons" in words and not (of_a_player or words & _HELD):
            _add(self.spoons, column, value.count(_PICTURE))
        elif value in ({}, "") or _is_the_word(value):
            return  # JSON.stringify prints a Set as {}, whatever is in it.
        elif isinstance(value, dict) and _has_fields(value, words):
            for key, each in value.items():
                if not words_of(key) & _BESIDE_THE_POINT:
                    self._note_spoons((*column[:-1], f"{column[-1]}.{key}"), each)
        elif isinstance(value, bool):
            _add(self.flags, column, value)
        elif of_a_player and not words & _FIELDS - _HELD:
            _add(self.holders, column, _how_many(value))
        elif type(value) is int and not words & _A_PLAYER:
            _add(self.holders if words & _HELD else self.spoons, column, value)
        elif isinstance(value, dict | list):
            self._note_several(column, value)

    def _note_several(self, column: Column, value: dict[str, Any] | list[Any]) -> None:
        """A list or a map, either of spoons or of those who hold one."""
        words = words_of(column[-1])
        parts = list(value.values()) if isinstance(value, dict) else value
        numbers = isinstance(value, dict) and all(type(each) is int for each in parts)
        unspelt = isinstance(value, dict) and all(each == "" for each in parts)
        if _are_letters(parts) or unspelt or (numbers and words == {"spoon"}):
            return  # What each player has spelt, or where a spoon is drawn.
        plain = isinstance(value, list) and all(isinstance(each, Slot) for each in parts)
        if plain and not words & _OF_PLAYERS and max(len(parts), len(self.slots)) < _MOST:
            self.slots[column] = tuple(parts)
        if words & _HELD or numbers or (isinstance(value, dict) and "spoons" not in words):
            _add(self.holders, column, _how_many(value))
        elif any(isinstance(each, dict) and _flags(each) for each in parts):
            taken = sum(isinstance(each, dict) and any(_flags(each)) for each in parts)
            _add(self.spoons, column, len(parts) - taken)
            _add(self.holders, (*column[:-1], column[-1] + EACH_TAKEN), taken)
        else:
            _add(self.spoons, column, sum(each is not None and each is not False for each in parts))


def _has_fields(value: dict[str, Any], words: frozenset[str]) -> bool:
    """Whether it is like `{"total": 3, "takenBy": ["ann"]}`, and no map of spoons or players."""
    if "spoons" not in words and not words & _STORE:
        return False
    one_number = [type(each) for each in value.values()] == [int] and not words & _HELD
    return any(words_of(key) & _FIELDS or (one_number and key.isalpha()) for key in value)


def _is_drawn(value: Any) -> bool:
    """Whether it is a row of pictures of spoons, which may have none left."""
    return isinstance(value, str) and not any(map(str.isalnum, value))


def _are_letters(parts: list[Any]) -> bool:
    """Whether each is the start of the word. A list of `"SPOON"` alone is one of spoons."""
    starts = all(isinstance(each, str) and _WORD.startswith(each) for each in parts)
    return starts and any(each not in ("SPOON", "") for each in parts)


def _is_the_word(value: Any) -> bool:
    """Whether these are the letters that a loser collects, or the first of them."""
    if isinstance(value, list) and len(value) > 1:
        return value == list(_WORD[: len(value)])
    return isinstance(value, str) and _WORD.startswith(value)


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


def is_blank(slot: Slot) -> bool:
    return slot in (None, 0, -1) or str(slot).strip(" -_").lower() in _NOBODY


def _is_set(value: Any) -> bool:
    return value is not None and value is not False and value not in ("", -1)


def _flags(spoon: dict[str, Any]) -> list[bool]:
    """Whether a spoon's own fields say that it is taken. A flag is trusted before a holder."""
    fields = [value for key, value in spoon.items() if words_of(key) & _HELD]
    flags = [value for value in fields if isinstance(value, bool)]
    opposites = (value for key, value in spoon.items() if words_of(key) & _NOT_TAKEN)
    flags += [not value for value in opposites if value in (True, False)]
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
