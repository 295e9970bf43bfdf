"""All that one record shows which may be a pile, a count of cards, or a word about spoons."""

import re
from collections import Counter
from collections.abc import Collection
from typing import Any

from msgspec import Struct

from spoons.cards import RANKS
from spoons_verify.audit.guessing import keys
from spoons_verify.audit.guessing.keys import EACH, Column, name_of
from spoons_verify.audit.guessing.marks import Marks
from spoons_verify.audit.guessing.notation import (
    Card,
    Notation,
    is_elided,
    is_face_down,
    is_hole,
    unwrapped,
    whole,
)
from spoons_verify.recognition.mentions import Path, named_cards, path_text
from spoons_verify.recognition.names import rank_named, words_of
from spoons_verify.text import show

UNDEFINED = "undefined"
"""What JavaScript gives for a card from an empty pile. No program means it as a blank."""

_OF_SEVERAL = keys.PLAYERS - {"player"} | keys.ROOMS | {"hands"}
_BY_SEAT = keys.AMOUNT | keys.NO_CARDS | {"hands", "queues", "piles", "by"}
_SMALLEST_DECK = 8
_MOST_STRANGERS = 8
_MOST_COLUMNS = 300
_DEEPEST = 150
_SEPARATORS = (re.compile(r"\s*+[,;|\n]\s*+"), re.compile(r"\s++"))


class Pile(Struct, gc=False):
    """`strangers` counts those of its cards that are no card in the program's notation."""

    column: Column
    path: Path
    cards: tuple[Card, ...]
    alone: bool = False
    strangers: int = 0
    undealt: tuple[Card, ...] | None = None
    """What is left without the cards that say of themselves that they were dealt."""


class Hole(Struct, gc=False):
    """An item of a list of cards that stands for no card. `length` is that of the list."""

    column: Column
    path: Path
    shown: str
    length: int


class Sighting(Struct):
    line: int
    table: str | None = None
    source: int = 0
    """Where the record itself is kept."""
    piles: list[Pile] = []
    holes: list[Hole] = []
    lists: dict[Column, int] = {}
    """How many lists, or nulls, each column has, with or without cards."""
    numbers: dict[Column, int] = {}
    face_down: int = 0
    elided: str = ""
    """Something that was printed without its contents."""
    marks: Marks = None  # type: ignore[assignment]

    @property
    def size(self) -> int:
        return sum([len(pile.cards) - pile.strangers for pile in self.piles if not pile.alone])


class Finder:
    def __init__(self, notation: Notation, ignored: Collection[str]) -> None:
        self._notation, self._ignored = notation, ignored
        self._maps: set[Column] = set()
        """The columns that have been found to have a key for each player."""
        self._ranked: dict[Column, bool] = {}
        """Whether a column's first map had ranks for keys. Later ones may look like slots."""
        self._lists = 0
        """How many lists have been met, which tells a player with an empty hand from a stranger."""
        self.unused = set(ignored)
        """The keys that were to be ignored, but have not been met."""

    def sight(self, line: int, record: Any) -> Sighting:
        self._seen = Sighting(line, marks=Marks())
        self._value(record, (), ())
        return self._seen

    def _value(self, value: Any, column: Column, path: Path) -> None:
        seen, kind = self._seen, type(value)
        if len(path) > _DEEPEST:
            return
        if kind is int and len(seen.numbers) < _MOST_COLUMNS:
            seen.numbers[column] = seen.numbers.get(column, 0) + value
        if kind is dict and (chain := self._chain(value)):
            self._count(column)
            seen.piles.append(Pile(column, path, chain))
        elif card := self._notation.card(value):
            seen.piles.append(Pile(column, path, (card,), alone=True))
        elif kind is dict:
            self._object(value, column, path)
        elif kind is list:
            self._list(value, column, path)
        elif kind is str:
            self._text(value, column, path)
        elif value is None:
            self._count(column)

    def _count(self, column: Column) -> None:
        lists = self._seen.lists
        if len(lists) < _MOST_COLUMNS:
            lists[column] = lists.get(column, 0) + 1

    def _object(self, value: dict[str, Any], column: Column, path: Path) -> None:
        words = name_of(column)
        pile = words & keys.HAND or (words & keys.PILE and column[-1] != EACH)
        if pile and (cards := self._by_rank(value, column)) is not None:
            self._seen.piles += [Pile(column, path, cards)] * bool(cards)
            return self._count(column)
        if pile and (slots := self._slots(value)) is not None:
            return self._list(slots, column, path)
        by_player = self._is_by_player(value, column)
        if by_player or not value:
            self._count(column)
        for key, each in value.items():
            inner = (*column, EACH if by_player else keys.general(key))
            if self._ignored and (names := self._names(inner, (*path, key)) & {*self._ignored}):
                self.unused -= names
                continue
            if type(each) is float:
                each = whole(each)
            if not by_player:
                self._seen.marks.note(inner, each)
            self._value(each, inner, (*path, key))
        return None

    def _names(self, column: Column, path: Path) -> set[str]:
        """The ways in which `--ignore` may name a key."""
        texts = {keys.column_text(column), path_text(path), str(path[-1])}
        dotted = [str(step) for step in path if not isinstance(step, int)]
        return texts | {".".join(dotted[start:]) for start in range(len(dotted))}

    def _slots(self, value: dict[str, Any]) -> list[Any] | None:
        """The cards of a pile that is kept as a set of them, or as numbered slots."""
        card = self._notation.card
        if not value or any(key in self._ignored for key in value):
            return None
        if self._notation.bare is None and all(map(card, value)):
            return [key for key, each in value.items() if each]
        if any(isinstance(each, list) and not card(each) for each in value.values()):
            return None
        numbered = all(map(card, value.values())) and self._notation.bare is None
        if numbered and len({card(each) for each in value.values()}) > 1 and len(value) > 2:
            return list(value.values())
        slots = len({keys.general(key) for key in value}) == 1 and "#" in keys.general(min(value))
        if slots and all(card(each) or each is None for each in value.values()):
            return list(value.values())
        return None

    def _by_rank(self, value: dict[str, Any], column: Column) -> tuple[Card, ...] | None:
        """The cards of a pile that is keyed by rank. Seats and slots have numbers too."""
        words = words_of(column[-1])
        if not value or (words & _BY_SEAT and "rank" not in words):
            return None
        if not all(len(key) < 10 and (rank_named(key) or key == "0") for key in value):
            return None
        if column not in self._ranked and len(self._ranked) < _MOST_COLUMNS:
            runs = ({*map(str, range(start, start + len(value)))} for start in (0, 1))
            self._ranked[column] = len(value) >= len(RANKS) or {*value} not in runs
        cards = [card for key, held in value.items() for card in self._notation.of_rank(key, held)]
        if None in cards or not (self._ranked.get(column) or self._slots(value) is None):
            return None
        return tuple(filter(None, cards))

    def _is_by_player(self, value: dict[str, Any], column: Column) -> bool:
        """Whether the keys are names or numbers of players, rather than of fields."""
        if not column or any(words_of(key) & (keys.PILE | {"spoon", "spoons"}) for key in value):
            return False
        if column in self._maps:
            return True
        parts = list(value.values())
        if not parts or not all(type(each) is type(parts[0]) for each in parts):
            return False
        if isinstance(parts[0], dict):
            plural = bool(words_of(column[-1]) & _OF_SEVERAL)
            found = plural or (len(parts) > 1 and all(x.keys() == parts[0].keys() for x in parts))
        else:
            named = words_of(column[-1]) & (keys.PLAYERS - {"player"} | {"hands", "queues"})
            found = isinstance(parts[0], list) and bool(named)
        if found and len(self._maps) < _MOST_COLUMNS:
            self._maps.add(column)
        return found

    def _chain(self, node: Any) -> tuple[Card, ...]:
        """The cards of a linked list."""
        cards = []
        while isinstance(node, dict) and "next" in node and (card := self._node_card(node)):
            cards.append(card)
            node = node["next"]
        if cards and isinstance(node, dict) and (card := self._node_card(node)):
            return (*cards, card)
        return tuple(cards) if node is None else ()

    def _node_card(self, node: dict[str, Any]) -> Card | None:
        rest = {key: each for key, each in node.items() if key != "next"}
        return self._notation.card(node) or (self._wrapped(rest) if len(rest) == 1 else None)

    def _wrapped(self, item: Any) -> Card | None:
        """The one card in an object such as `{"card": "7H", "faceUp": true}`."""
        if type(item) is not dict:
            return None
        cards = set()
        for key, each in item.items():
            if self._notation.bare is None or words_of(key) == {"card"}:
                cards.add(card := self._notation.card(each))
            else:
                card = None
            if not card and type(each) in (list, dict) and words_of(key) & keys.PILE:
                return None
            if not card and type(each) is list and any(map(self._notation.card, each)):
                return None
        cards.discard(None)
        return cards.pop() if len(cards) == 1 else None

    def _list(self, items: list[Any], column: Column, path: Path) -> None:
        self._count(column)
        self._lists += not (self._notation.rank and 1 < len(items) < 4 and None not in items)
        found: list[Any] = list(map(self._notation.card, items))
        if None not in found:
            if found:
                self._seen.piles.append(
                    Pile(column, path, tuple(found), undealt=_undealt(items, found))
                )
            return
        of_players = name_of(column) & keys.PLAYERS and not name_of(column) & keys.PILE
        cards: list[Card] = []
        strangers: list[Card] = []
        holes: list[int] = []
        for index, (item, card) in enumerate(zip(items, found, strict=True)):
            if card := card or (None if of_players else self._wrapped(item)):
                cards.append(card)
            elif is_face_down(item):
                self._seen.face_down += bool(name_of(column) & keys.PILE)
            else:
                before = len(self._seen.piles), self._lists
                self._value(item, (*column, EACH), (*path, index))
                if (len(self._seen.piles), self._lists) != before:
                    continue
                if is_hole(item):
                    holes.append(index)
                else:
                    strangers.append((show(item, 40), ""))
        if holes:
            at = next((at for at in holes if items[at] == UNDEFINED), holes[0])
            self._seen.holes.append(Hole(column, (*path, at), show(items[at], 40), len(items)))
        if cards or 0 < len(strangers) <= _MOST_STRANGERS:
            pile = Pile(column, path, (*cards, *strangers), False, len(strangers))
            pile.undealt = _undealt(items, cards)
            self._seen.piles.append(pile)

    def _text(self, text: str, column: Column, path: Path) -> None:
        if is_elided(text):
            if name_of(column) & (keys.PILE | keys.PLAYERS):
                self._seen.elided = f"{path_text(path)} is printed as {show(text, 50)}"
        elif (value := unwrapped(text)) is not None:
            self._value(value, column, path)
        elif not text:
            self._count(column)
        elif len(text) < 5000 and (cards := self._listed(text, column)):
            self._count(column)
            self._seen.piles.append(Pile(column, path, cards))

    def _listed(self, text: str, column: Column) -> tuple[Card, ...]:
        """The cards of a pile that is printed as one string."""
        for separator in _SEPARATORS:
            cards = list(map(self._notation.card, separator.split(text.strip(" ,;|\n"))))
            if len(cards) > 1 and None not in cards:
                return tuple(filter(None, cards))
        if name_of(column) & (keys.PILE | keys.PLAYERS) and not name_of(column) & keys.NAMES:
            found = Counter(mention.card for mention in named_cards({"cards": text}))
            return tuple((name[0], name[1]) for name in found.elements())
        return ()


def _undealt(items: list[Any], cards: list[Card]) -> tuple[Card, ...] | None:
    if len(items) != len(cards) or len(items) < _SMALLEST_DECK or {*map(type, items)} != {dict}:
        return None
    for key in sorted(set().union(*items)):  # A flag that is not set may be left out.
        if words := words_of(key) & (keys.DEALT | keys.UNDEALT):
            flags = [item.get(key) for item in items]
            if all(flag in (None, True, False) for flag in flags):
                stays = not words & keys.DEALT
                return tuple(c for c, flag in zip(cards, flags, strict=True) if bool(flag) == stays)
    return None
