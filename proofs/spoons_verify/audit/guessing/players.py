"""Finds the keys that say who is out. Only a name can tell that from having lost a round."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from spoons_verify.audit.columns import Column, column_text
from spoons_verify.audit.reading import Meter, items_of
from spoons_verify.recognition.names import vocabulary, words_of

_OUT = vocabulary("out eliminated dead spectator spectating removed quit lost")
_SUBJECTS = {
    "out": _OUT,
    "in": vocabulary("active alive playing in seated lives"),
    "status": vocabulary("status state"),
    "letters": vocabulary("letters letter word strikes"),
}
_WHOLE_WORDS = ("SPOONS", "SPOON", "PIG", "DONKEY", "6")


@lru_cache(maxsize=4096)
def _subject(key: str | int) -> str | None:
    words = words_of(str(key)) - {"is", "has", "players", "player", "game", "still", "of", "ids"}
    return next((name for name, known in _SUBJECTS.items() if words and words <= known), None)


def says_out(key: str | int, value: Any) -> bool:
    match _subject(key):
        case "out":
            return any(value) if isinstance(value, list) else bool(value)
        case "in":
            return 0 in items_of([value])
        case "status":
            return isinstance(value, str) and value.lower() in _OUT
        case "letters":
            return isinstance(value, str | int) and str(value).upper() in _WHOLE_WORDS
    return False


def out_meters(values: dict[Column, list[Any]]) -> Iterator[Meter]:
    """Also for a flag that is not set yet, since a saved reading must serve longer games."""
    for column, found in values.items():
        path, subject = column_text(column), _subject(column[-1]) if column else None
        if subject == "out":
            flags = type(found[0]) is list and len(found[0]) > 1 and not any(found[0])
            yield Meter(path, "other", (0,)) if flags else Meter(path)
        elif subject == "in" and _are_flags_or_lives(found[0]):
            yield Meter(path, "equal", (0,))
        elif subject in ("status", "letters"):
            words = sorted({each for each in found if says_out(column[-1], each)}, key=str)
            if words:
                yield Meter(path, "equal", tuple(words))


def _are_flags_or_lives(value: Any) -> bool:
    """A list of numbers names those who are still in, and 0 may be one of them."""
    return type(value) is int or all(type(item) is bool for item in items_of([value]))
