"""What the names of a program's keys suggest. Among the cards they only break ties."""

from spoons_verify.audit.columns import Column, column_of
from spoons_verify.recognition.names import vocabulary, words_of

STOCK = vocabulary("deck stock draw shoe talon")
PILE = STOCK | vocabulary(
    "hand hands discard discards discarded trash waste pile piles queue queues inbox waiting "
    "incoming passing"
)
COUNT = PILE | vocabulary("remaining left")
_CONTAINER = vocabulary("cards card items list elements data array contents stack my the main")


def keys_of(column: Column) -> list[frozenset[str]]:
    """The words of each key that has any."""
    return [words for step in column if (words := words_of(str(step)))]


def name_of(path: str) -> frozenset[str]:
    """The words of the last key that says more than `cards`, as `hand` does in `hand.cards`."""
    names = (words - _CONTAINER for words in reversed(keys_of(column_of(path))))
    return next(filter(None, names), frozenset())


def is_plainly(kind: frozenset[str], path: str) -> bool:
    """`drawPile` is plainly a pile, but `discardHistory` is not."""
    return bool(name_of(path) & kind) and name_of(path) <= PILE
