"""The one answer to "which card does this value name?", and likewise a rank and a suit."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from spoons_verify.claims.values import DECK, RANKS

PACK = frozenset(DECK)
JOKER = "joker"

_RANK_WORDS = "ace two three four five six seven eight nine ten jack queen king"
_RANK_NAMES = {
    **dict(zip(_RANK_WORDS.split(), RANKS, strict=True)),
    **{rank.lower(): rank for rank in RANKS},
    **{f"{number:{width}}": rank for number, rank in enumerate(RANKS, 1) for width in ("d", "02d")},
} | {"14": "A", "one": "A", "deuce": "2", "knave": "J"}
_SUIT_NAMES = {
    name: word[0].upper()
    for word, signs in (("club", "♣♧"), ("diamond", "♦♢"), ("heart", "♥♡❤"), ("spade", "♠♤"))
    for name in (word, word + "s", word[0], *signs)
} | {"clover": "C", "clovers": "C"}

PICTURES = {
    chr(0x1F0A0 + 16 * row + column): rank + suit
    for row, suit in enumerate("SHDC")
    for column, rank in zip((*range(1, 12), 13, 14), RANKS, strict=True)  # 12 is the knight.
}
"""Unicode's playing cards."""


def _any_of(names: Iterable[str]) -> str:
    return "|".join(sorted(names, key=len, reverse=True))


RANK = _any_of(_RANK_NAMES)
_SUIT = _any_of(_SUIT_NAMES)
_GAP = re.compile(r"""[-\s_.,:=|/'"()\[\]<>]+""")
_BETWEEN = " ?(?:of ?)?"
_RANK_FIRST = re.compile(rf"(?P<rank>{RANK}|0){_BETWEEN}(?P<suit>{_SUIT})")
_SUIT_FIRST = re.compile(rf"(?P<suit>{_SUIT}){_BETWEEN}(?P<rank>{RANK}|0)")
_TRIMMINGS = re.compile(
    r"\x1b\[[\d;]*m|[\ufe0e\ufe0f]|^\S*/(?=\S+\.\w+$)|\.(?:png|svg|jpe?g|gif|webp|bmp)$"
    r"|(?<![a-z])(?:the |card(?!s$)|(?:rank|suit|value|face)(?![a-z]))"
)
_EDGES = " \t\n[]()<>{}|'\"_:=.-"
_JOKER = re.compile(r"(?<![a-z])joker|jokers?$|^(?:jk|jkr|jo)\d?$|[🃏🂿🃟]")
_SHORT = re.compile(r"(?:10|[2-9TJQKA])[CDHS♠-♧]")
_RANK_KEYS = ("rank", "face", "value", "val", "number", "num", "r", "v")
LONGEST = 100
"""A longer text names no card, and is not remembered."""
_LONGEST_JOKER = 19
"""A longer text only mentions a joker."""


def _bare(text: str) -> str:
    return _TRIMMINGS.sub("", text.lower()).strip(_EDGES)


def parts_named(text: str) -> tuple[str, str] | None:
    """The rank and the suit of a card's name, as they are written there but in lower case."""
    name = _GAP.sub(" ", _bare(text)) if len(text) <= LONGEST else ""
    found = _RANK_FIRST.fullmatch(name) or _SUIT_FIRST.fullmatch(name)
    return (found["rank"], found["suit"]) if found else None


@lru_cache(maxsize=4096)
def _card_named(text: str) -> str | None:
    if parts := parts_named(text):
        return _RANK_NAMES.get(parts[0], "T") + _SUIT_NAMES[parts[1]]  # 0H is a ten.
    name = _bare(text)
    is_joker = _JOKER.search(name) and len(name) <= _LONGEST_JOKER
    return JOKER if is_joker else PICTURES.get(name)


def card_named(text: str) -> str | None:
    """The card, or `JOKER`, that the whole text would name if it is known to be about cards."""
    return _card_named(text) if len(text) <= LONGEST else None


@lru_cache(maxsize=4096)
def _last_word(text: str) -> str:
    """`Suit.HEARTS` and `SUIT_HEARTS` are both `hearts`."""
    return _bare(text).rpartition(".")[2]


def rank_named(value: object) -> str | None:
    """A number is taken at face value, with the ace as 1 or 14."""
    if type(value) is int:
        return RANKS[(value - 1) % len(RANKS)] if 1 <= value <= len(RANKS) + 1 else None
    return _RANK_NAMES.get(_last_word(value[:LONGEST])) if type(value) is str else None


def suit_named(value: object) -> str | None:
    return _SUIT_NAMES.get(_last_word(value[:LONGEST])) if type(value) is str else None


def card_of(value: object) -> str | None:
    """The card of the pack that a value names: as text, or as a rank beside a suit with a name."""
    if isinstance(value, str):
        return card if (card := card_named(value)) != JOKER else None
    if isinstance(value, list | tuple) and len(value) == 2:
        return _of_parts(dict(enumerate(value)))
    return _of_parts(value) if isinstance(value, dict) else None


def _of_parts(value: dict[Any, Any]) -> str | None:
    suits = [(key, suit) for key, part in value.items() if (suit := suit_named(part))]
    if len({suit for _, suit in suits}) != 1:
        return None
    ranks = {key: rank for key, part in value.items() if (rank := rank_named(part))}
    labelled = [key for word in _RANK_KEYS for key in ranks if word in words_of(str(key))]
    # A lone letter may be a player's S of SPOONS, and `hearts` an avatar beside a score.
    letter = all(value[key].isascii() and len(value[key]) == 1 for key, _ in suits)
    if any(words_of(str(key)) & {"suit", "suite", "s"} for key, _ in suits):
        keys = labelled or [key for key in ranks if type(value[key]) is str or len(ranks) == 1]
    elif letter:
        keys = list(ranks) if suits[0][0] in (0, 1) else [k for k in labelled if "rank" in k]
    else:
        keys = labelled or (list(ranks) if len(value) == 2 else [])
    return ranks[keys[0]] + suits[0][1] if keys else None


def names_in(text: str) -> list[str]:
    """The names of cards in a text that is known to list some, as in `Ann: 7H, Ace of Spades`."""
    words, names = re.findall(r"""[^\s,;:|'"()\[\]{}]+""", text), []
    at = 0
    while at < len(words):
        length = next((n for n in (1, 2, 3) if card_named(" ".join(words[at : at + n]))), 0)
        if length:
            names.append(" ".join(words[at : at + length]))
        elif not _SHORT.sub("", words[at]):
            names += _SHORT.findall(words[at])  # As in 7H2CKD and 7♥2♣K♦.
        at += length or 1
    return names


def vocabulary(words: str) -> frozenset[str]:
    return frozenset(words.split())


@lru_cache(maxsize=4096)
def words_of(key: str) -> frozenset[str]:
    """The words of a key in any style: `drawPile`, `DRAW_PILE` and `draw-pile2` have the same."""
    return frozenset(map(str.lower, re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", key[:LONGEST])))
