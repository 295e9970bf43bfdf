"""What the names of a program's keys suggest. The cards themselves have the last word."""

import re
from collections.abc import Iterable
from functools import lru_cache

from spoons_verify.recognition.names import vocabulary, words_of
from spoons_verify.text import printable, shorten

Column = tuple[str, ...]
"""A path with `EACH` for every index or player's name, as in `players[].hand`."""

EACH = "[]"

STOCK = vocabulary("deck stock draw shoe talon")
DISCARD = vocabulary("discard discards discarded trash waste")
HAND = vocabulary("hand hands")
PILE = STOCK | DISCARD | HAND | vocabulary("cards pile piles queue queues inbox waiting incoming")
PLAYERS = vocabulary("players player seats users clients bots opponents members participants")

ROOMS = vocabulary("rooms games tables lobbies matches")

COPY = vocabulary(
    "history log logs last prev previous recent before old seen memory known remembered original "
    "initial starting all full master template display visible sorted winning selected highlighted "
    "event events move moves action actions options choices legal valid playable view snapshot "
    "current active winner loser turn top copy cache undo message messages sent target wanted best "
    "preview ordered eliminated losers spectators"
)
"""Marks what probably repeats cards that lie elsewhere."""

NO_CARDS = vocabulary(
    "score scores letter letters order out eliminated id ids wins losses points count counts size "
    "sizes spoon spoons name names winners losers ranks suits values seed rng position positions "
    "pos time times index indices idx lives strikes color colour grabbed alive standings"
)
"""Marks a list of numbers or words that is probably about something else."""

ONE_CARD = vocabulary(
    "card drawn passed passing pass flight transit held holding incoming pending discard "
    "discarded picked pickup received travelling traveling looking"
)
DEALT = vocabulary("dealt used drawn taken played removed")
UNDEALT = vocabulary("undealt unused available deck")
"""These two mark a card's flag, in a deck that keeps the cards which it has dealt."""
NAMES = vocabulary("name nick nickname username initials room code token")
AMOUNT = vocabulary("count size len length num number n left remaining total per index idx pos")

_NEUTRAL = PLAYERS | vocabulary("my the game main in of card list remaining p cpu computer human")
_CONTAINER = vocabulary("cards items list elements data array contents queue stack values")
_NUMBER = re.compile(
    r"\d+|^(?:first|second|third|fourth|fifth)(?=_?card$)|(?<=^card)_?(?:one|two|three|four|five)$",
    re.IGNORECASE,
)


@lru_cache(maxsize=4096)
def general(key: str) -> str:
    """`player1` and `player2` are one column, and so are `firstCard` and `secondCard`."""
    return _NUMBER.sub("#", key[:100])


@lru_cache(maxsize=4096)
def name_of(column: Column) -> frozenset[str]:
    """The words that name a column: those of `hand` too, in `hand.cards`."""
    words: frozenset[str] = frozenset()
    for key in reversed(column):
        own = words_of(key)
        if words and not own & PILE and own:
            break
        words |= own
        if own - _CONTAINER:
            break
    return words


def is_plainly_a_pile(column: Column) -> bool:
    """`drawPile` is, but `matchingCards` could be anything."""
    words = name_of(column)
    return bool(words & PILE) and words <= PILE | _NEUTRAL | _CONTAINER


def is_of_a_copy(key: str) -> bool:
    """`currentPlayer` is, but `currentCard` and `activePile` may be all that there is of them."""
    words = words_of(key)
    return bool(words & (COPY - {"current", "active"} if words & (PILE | {"card"}) else COPY))


def prefixes(columns: Iterable[Column]) -> set[Column]:
    return {column[:depth] for column in columns for depth in range(len(column))}


def column_text(column: Column) -> str:
    steps = (key if key == EACH else f".{shorten(key, 40)}" for key in column if key)
    return printable("".join(steps).removeprefix(".")) or EACH
