"""How one program writes a card, where a name alone does not say: as a number, or in parts."""

import re
from functools import lru_cache
from typing import Any, Literal

from msgspec import Struct

from spoons_verify.recognition import names
from spoons_verify.recognition.names import JOKER, LONGEST, PACK, card_named, card_of, rank_named
from spoons_verify.text import show

Card = str
"""The wire's name where that is known, and else as in `7 of suit 2`, or the bare value."""

_SUIT_WORDS = {"C": "clubs", "D": "diamonds", "H": "hearts", "S": "spades"}
_BLANK = re.compile(r"\W*+(?:empty|none|null|nil|blank|nocard|no card|undefined)?\W*+", re.I)
_FACE_DOWN = re.compile(r"\W*?(?:[?*#🂠]++|x++|hidden|back|face.?down|unknown)\W*+", re.I)
_ELIDED = re.compile(
    r"<.* at 0x\w+>|\[?(?:Object|Array)\]?|\.\.\. \d+ more items?|[\w.$]+@[\da-f]+"
)
_SEPARATOR = re.compile(r"\s*+[,;|\n]\s*+")
_PLAIN = (int, str, type(None))


class Notation(Struct, frozen=True, forbid_unknown_fields=True):
    """Cards by name are read in every notation. `bare` says which other plain values are cards."""

    bare: Literal["numbers", "words"] | None = None
    rank: str | None = None
    """The key or index of a card's rank, or else of whatever tells it from other cards."""
    suit: str | None = None
    keys: tuple[str, ...] = ()
    """All the keys or indexes that such a card has, if that is known."""
    named_suits: bool = True
    from_zero: bool = False
    """With ranks from 0, nothing says which is the ace, so they keep their numbers."""
    omits_zero: bool = False
    bracketed: bool = False
    """Whether a card is printed as `[7H]`, which reads as a list of one."""
    blank: Card | None = None
    """The card of zeros with which the program fills its empty slots."""

    @property
    def is_doubtful(self) -> bool:
        """Whether a score, a name or a position could be taken for a card."""
        return bool(self.bare or (self.rank and self.rank.isdecimal() and not self.named_suits))

    def card(self, value: Any) -> Card | None:
        kind = type(value := whole(value))
        if kind is str and len(value) <= LONGEST:
            return _word(value) if self.bare == "words" else _named(value, self.from_zero)
        if kind is int:
            return str(value) if self.bare and value >= 0 else None
        if self.bracketed and kind is list and [*map(type, value)] == [str]:
            return self.card(value[0])
        if self.rank is None or not self._has_the_keys(value):
            return None
        omitted = 0 if self.omits_zero else None
        rank = part(value, self.rank, omitted)
        if self.suit is None:
            return str(rank)[:LONGEST] if type(rank) in (int, str) else None
        return self._paired(rank, part(value, self.suit, omitted))

    def _has_the_keys(self, value: Any) -> bool:
        if type(value) is list:
            return str(self.rank).isdecimal() and len(value) == (len(self.keys) or len(value))
        sure = self.suit and not self.omits_zero  # Nothing else has both a rank and a suit.
        return type(value) is dict and bool(sure or not self.keys or value.keys() <= {*self.keys})

    def _paired(self, rank: Any, suit: Any) -> Card | None:
        if type(rank) in _PLAIN and type(suit) in _PLAIN:
            return _paired(rank, suit, self.named_suits, self.from_zero)
        return None

    def item(self, value: Any) -> Card | None:
        """The card that an item of a pile is or wraps, as `{"card": "7H", "up": true}` does."""
        if card := self.card(value):
            return card
        if type(value) is not dict:
            return None if self.rank else card_of(value)
        cards = set()
        for key, each in value.items():
            if card := self.card(each):
                cards.add(card if key == "card" or not self.bare else None)
            elif type(each) is list or (type(each) is dict and self._holds_more(each)):
                return None
        cards.discard(None)
        return cards.pop() if len(cards) == 1 else None if self.rank else card_of(value)

    def _holds_more(self, value: dict[str, Any]) -> bool:
        return any(type(each) in (list, dict) or self.card(each) for each in value.values())

    def of_rank(self, key: str, held: Any) -> list[Card | None]:
        """What a pile that is keyed by rank has under one key: a count, suits, or cards."""
        if type(held := whole(held)) is int:
            suitless = self.bare or (self.rank and not self.suit)
            return [key if suitless else None] * min(held, len(PACK))
        if type(held) is not list:
            return [None]
        cards = (self.card(each) or self._paired(key, whole(each)) for each in held)
        ranks = (key, rank_named(key))
        return [card if card and rank_and_suit(card)[0] in ranks else None for card in cards]

    def listed(self, text: str) -> list[str]:
        """The items of a pile that is printed as one string."""
        if len(pieces := _SEPARATOR.split(text.strip(" ,;|\n"))) == 1:
            pieces = text.split()
            if self.bare == "words" and not all(map(rank_named, pieces)):
                return [text]
        return pieces if self.bare or all(map(self.card, pieces)) else names.names_in(text)

    def describe(self) -> str:
        if self.rank is None:
            return self.bare or "names"
        sort = "tuples" if self.rank.isdecimal() else "objects"
        return f"{sort}, by " + " and ".join(show(key, 30) for key in (self.rank, self.suit) if key)


def rank_and_suit(card: Card) -> tuple[str, str]:
    """A bare value has no suit."""
    if card in PACK:
        return card[0], card[1]
    rank, _, suit = card.partition(" of ")
    return rank, suit


def whole(value: Any) -> Any:
    """Some languages print every number as a float."""
    return int(value) if type(value) is float and value.is_integer() else value


def part(value: Any, field: str, default: Any = None) -> Any:
    """What a card has under a key, an index, or several with dots between them."""
    for step in field.split("."):
        if type(value) is dict and step in value:
            value = value[step]
        elif type(value) is list and step.isdecimal() and int(step) < len(value):
            value = value[int(step)]
        else:
            return default
    return plain(value)


def plain(value: Any) -> Any:
    """An object round one value stands for it, as `{"Number": 7}` does beside `"Jack"`."""
    return whole(next(iter(value.values())) if type(value) is dict and len(value) == 1 else value)


@lru_cache(maxsize=4096)
def _named(text: str, from_zero: bool) -> Card | None:
    name = card_named(text)
    if name and name != JOKER and from_zero and (parts := names.parts_named(text)):
        return f"{parts[0]} of {_SUIT_WORDS[name[1]]}"
    return name


@lru_cache(maxsize=1024)
def _paired(rank: Any, suit: Any, named_suits: bool, from_zero: bool) -> Card | None:
    if JOKER in f"{rank}{suit}".lower():
        return JOKER
    if rank is None or rank == "" or str(rank).startswith("-"):
        return None
    if not named_suits:
        return None if suit is None or suit == "" else f"{rank} of suit {suit}"
    if not (letter := names.suit_named(suit)):
        return None
    name = None if from_zero else rank_named(rank)
    return name + letter if name else f"{rank} of {_SUIT_WORDS[letter]}"


@lru_cache(maxsize=4096)
def _word(text: str) -> Card | None:
    no_card = is_blank(text) or is_face_down(text) or is_elided(text) or text[0] in "[{"
    return None if no_card else text


def is_elided(text: str) -> bool:
    """Whether this is what a language prints for an object whose contents it does not show."""
    return bool(_ELIDED.fullmatch(text))


def is_blank(value: Any) -> bool:
    """Whether an item of a pile stands for no card, as `null` does in an array of fixed size."""
    if isinstance(value, dict | list):
        parts = value.values() if isinstance(value, dict) else value
        return all(not each or (type(each) in _PLAIN and is_blank(each)) for each in parts)
    if isinstance(value, str):
        return bool(_BLANK.fullmatch(value)) and not (is_face_down(value) or card_named(value))
    return not value or value == -1


def is_face_down(value: Any) -> bool:
    if isinstance(value, dict):
        return any(is_face_down(each) for each in value.values() if isinstance(each, str))
    return isinstance(value, str) and bool(_FACE_DOWN.fullmatch(value))
