"""What the names of a program's keys suggest. Among the cards they only break ties."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from spoons_verify.audit.columns import Column, column_of, column_text
from spoons_verify.audit.reading import Meter, items_of
from spoons_verify.recognition.names import vocabulary, words_of

STOCK = vocabulary("deck stock draw shoe talon")
PILE = STOCK | vocabulary(
    "hand hands discard discards discarded trash waste pile piles queue queues inbox waiting "
    "incoming passing"
)
COUNT = PILE | vocabulary("remaining left")
_CONTAINER = vocabulary("cards card items list elements data array contents stack my the main")
_STANDINGS = {
    "out": vocabulary("out eliminated dead spectator spectating removed quit lost"),
    "in": vocabulary("active alive playing in seated lives"),
    "status": vocabulary("status state"),
    "letters": vocabulary("letters letter word strikes"),
}
_SAYS_OUT = {"status": _STANDINGS["out"], "letters": vocabulary("spoons spoon pig donkey 6")}


def keys_of(path: str) -> list[frozenset[str]]:
    """The words of each key that has any, the last key first."""
    return [words for step in reversed(column_of(path)) if (words := words_of(str(step)))]


def name_of(path: str) -> frozenset[str]:
    """The words of the last key that says more than `cards`, as `hand` does in `hand.cards`."""
    return next(filter(None, (words - _CONTAINER for words in keys_of(path))), frozenset())


def is_plainly(kind: frozenset[str], path: str) -> bool:
    """`drawPile` is plainly a pile, but `discardHistory` is not."""
    return bool(name_of(path) & kind) and name_of(path) <= PILE


@lru_cache(maxsize=4096)
def standing_of(key: str | int) -> str | None:
    """How a key says who is out. Only a name can tell that from having lost a round."""
    words = words_of(str(key)) - {"is", "has", "players", "player", "game", "still", "of", "ids"}
    return next((name for name, known in _STANDINGS.items() if words and words <= known), None)


def says_out(key: str | int, value: Any) -> bool:
    words = _SAYS_OUT.get(standing_of(key) or "", ())
    return isinstance(value, str | int) and str(value).lower() in words


def out_meters(values: dict[Column, list[Any]]) -> Iterator[Meter]:
    """Also for a flag that is not set yet, since a saved reading must serve longer games."""
    for column, found in values.items():
        path, key, first = column_text(column), column[-1] if column else "", found[0]
        # A list of numbers names players, and 0 may be one of them.
        flags_or_lives = type(first) is int or all(type(x) is bool for x in items_of([first]))
        if standing_of(key) == "out":
            flags = type(first) is list and len(first) > 1 and not any(first)
            yield Meter(path, "other", (0,)) if flags else Meter(path)
        elif standing_of(key) == "in" and flags_or_lives:
            yield Meter(path, "equal", (0,))
        elif words := sorted({each for each in found if says_out(key, each)}, key=str):
            yield Meter(path, "equal", tuple(words))
