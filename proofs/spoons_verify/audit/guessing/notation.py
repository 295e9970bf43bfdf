"""How a program writes a card."""

import re
from functools import lru_cache
from typing import Any, Literal

from msgspec import Struct

from spoons_verify.logs.parser import value_in
from spoons_verify.recognition.names import JOKER as JOKER_NAME
from spoons_verify.recognition.names import card_named, parts_named, rank_named, suit_named
from spoons_verify.text import printable, shorten, show

Card = tuple[str, str]
"""A rank and a suit, in the wire's spelling where that is known. A bare value has no suit."""

Field = tuple[str | int, ...]

JOKER: Card = (JOKER_NAME, "")
ZEROS: tuple[Card, ...] = (("0", ""), ("0", "suit 0"))
SUIT_WORDS = {"C": "clubs", "D": "diamonds", "H": "hearts", "S": "spades"}

_HOLE = re.compile(r"\W*+(?:empty|none|null|nil|blank|nocard|no card|undefined)?\W*+", re.I)
_FACE_DOWN = re.compile(r"\W*?(?:[?*#🂠]++|x++|hidden|back|face.?down|unknown)\W*+", re.I)


_ELIDED = re.compile(
    r"<.* at 0x\w+>|\[?(?:Object|Array)\]?|\.\.\. \d+ more items?|[\w.$]+@[\da-f]+"
)


def card_text(card: Card) -> str:
    rank, suit = card
    return printable(shorten(rank + suit if len(suit) <= 1 else f"{rank} of {suit}", 40))


def whole(value: Any) -> Any:
    """Some languages print every number as a float."""
    return int(value) if type(value) is float and value.is_integer() else value


class Notation(Struct, frozen=True):
    """Cards by name are read in every notation. `bare` says which other plain values are cards."""

    bare: Literal["numbers", "words"] | None = None
    rank: Field | None = None
    """Where an object or a tuple has its rank, or else whatever tells it from other cards."""
    suit: Field | None = None
    keys: frozenset[str | int] = frozenset()
    """All the keys or indexes that such a card has."""
    named_suits: bool = False
    from_zero: bool = False
    """With ranks from 0, nothing says which is the ace, so they keep their numbers."""
    omits_zero: bool = False
    numeric: bool = False
    """Whether rank and suit are both numbers."""
    bracketed: bool = False
    """Whether a card is printed as `[7H]`, which reads as a list of one."""

    @property
    def is_doubtful(self) -> bool:
        """Whether a score, a name or a position could be taken for a card."""
        return bool(self.bare or (self.rank and type(self.rank[0]) is int and not self.named_suits))

    def card(self, value: Any) -> Card | None:
        kind = type(value)
        if kind is str:
            if self.bare == "words":
                return (value, "") if len(value) <= 100 and _is_word(value) else None
            return _named(value, self.from_zero)
        if kind is int:
            return (str(value), "") if self.bare == "numbers" and value >= 0 else None
        if kind is float:
            return self.card(int(value)) if value.is_integer() else None
        if self.bracketed and is_bracketed(value):
            return _named(value[0], self.from_zero)
        if self.rank is None or kind is not (list if type(self.rank[0]) is int else dict):
            return None
        if kind is list and len(value) != len(self.keys):
            return None
        return self._of_parts(value, self.rank)

    def _of_parts(self, value: Any, where: Field) -> Card | None:
        omitted = 0 if self.omits_zero and value.keys() <= self.keys else None
        rank = part(value, where, omitted)
        if self.suit is None:
            alike = type(value) is list or value.keys() <= self.keys
            return (str(rank), "") if alike and type(rank) in (int, str) else None
        suit = part(value, self.suit, omitted)
        kinds = (int,) if self.numeric and self.is_doubtful else _PLAIN
        if type(rank) in kinds and type(suit) in kinds:
            return _paired(rank, suit, self.named_suits, self.from_zero)
        return None

    def of_rank(self, key: str, held: Any) -> list[Card | None]:
        """What a hand that is keyed by rank has under one key: a count, suits, or cards."""
        rank = int(key) if key.isdecimal() else key
        if type(held := whole(held)) is int:
            suitless = self.rank is not None and self.suit is None
            card = (key, "") if suitless else self.card(rank) or self.card(key)
            return [card] * min(held, _MOST_OF_A_RANK)
        if type(held) is not list:
            return [None]
        ranks = (str(rank), rank_named(rank))
        cards = (self.card(each) or self._of_suit(rank, whole(each)) for each in held)
        return [card if card and card[0] in ranks else None for card in cards]

    def _of_suit(self, rank: str | int, suit: Any) -> Card | None:
        if self.suit is None:
            return None if self.bare or not suit_named(suit) else self.card(f"{rank} of {suit}")
        plain = type(suit) in _PLAIN
        return _paired(rank, suit, self.named_suits, self.from_zero) if plain else None

    def describe(self) -> str:
        if self.rank is None:
            return self.bare or "names"
        fields = [field for field in (self.rank, self.suit) if field]
        if type(self.rank[0]) is int:
            return "tuples"
        return "objects, by " + " and ".join(show(".".join(map(str, f)), 30) for f in fields)


_PLAIN = (int, str, type(None))
_MOST_OF_A_RANK = 20


def part(value: Any, field: Field, default: Any = None) -> Any:
    for step in field:
        try:
            value = value[step] if type(value) is not str else None
        except (LookupError, TypeError):
            return default
    return whole(value) if type(value) is float else value


@lru_cache(maxsize=4096)
def _by_name(text: str, from_zero: bool) -> Card | None:
    name = card_named(text)
    if name is None or name == JOKER_NAME:
        return JOKER if name else None
    if from_zero and (parts := parts_named(text)):
        return parts[0], SUIT_WORDS[name[1]]
    return name[0], name[1]


def _named(text: str, from_zero: bool) -> Card | None:
    return _by_name(text, from_zero) if len(text) <= 100 else None


@lru_cache(maxsize=1024)
def _paired(rank: Any, suit: Any, named_suits: bool, from_zero: bool) -> Card | None:
    if JOKER_NAME in f"{rank}{suit}".lower():
        return JOKER
    if rank is None or rank == "" or str(rank).startswith("-"):
        return None
    if not named_suits:
        return None if suit is None or suit == "" else (str(rank), f"suit {suit}")
    if not (letter := suit_named(suit)):
        return None
    if from_zero:
        return str(rank), SUIT_WORDS[letter]
    return (name, letter) if (name := rank_named(rank)) else (str(rank), SUIT_WORDS[letter])


@lru_cache(maxsize=4096)
def _is_word(text: str) -> bool:
    return not (is_hole(text) or is_face_down(text) or is_elided(text) or unwrapped(text))


def is_bracketed(value: Any) -> bool:
    return type(value) is list and len(value) == 1 and type(value[0]) is str


def is_elided(text: str) -> bool:
    """Whether this is what a language prints for an object whose contents it does not show."""
    return bool(_ELIDED.fullmatch(text))


def is_hole(value: Any) -> bool:
    """Whether an item of a pile stands for no card, as `null` does in an array of fixed size."""
    if isinstance(value, dict | list):
        parts = value.values() if isinstance(value, dict) else value
        return all(not each or (type(each) in _PLAIN and is_hole(each)) for each in parts)
    if isinstance(value, str):
        return bool(_HOLE.fullmatch(value)) and not is_face_down(value)
    return not value or value == -1


def is_face_down(value: Any) -> bool:
    if isinstance(value, dict):
        return any(is_face_down(each) for each in value.values() if isinstance(each, str))
    return isinstance(value, str) and bool(_FACE_DOWN.fullmatch(value))


_PRINTED = re.compile(r"[\w.]*+[\[{(]")


def unwrapped(text: str) -> Any:
    """The value in a string that holds JSON or a printed object, as loggers and `str` make them."""
    if not (_PRINTED.match(text) and text.rstrip().endswith(("]", "}", ")"))):
        return None
    return value_in(text)
