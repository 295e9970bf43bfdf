"""The cards that one value holds, in any container that programs keep them in."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from spoons_verify.audit.columns import opened
from spoons_verify.recognition.notation import Card, Notation, is_blank, is_elided, is_face_down
from spoons_verify.recognition.paths import Path
from spoons_verify.text import show

_MOST_REMEMBERED = 4096
"""How many ways to write a card are remembered, so that memory stays level."""


class Stranger(str):
    """An item of a pile that is no card in the program's notation, as it is written."""


class Place(Struct, gc=False):
    """A pile, a card that stands alone, or a number of cards that are not shown."""

    cards: tuple[Card, ...] = ()
    unseen: int = 0
    """How many of its cards lie face down, or are only counted."""
    blanks: tuple[int, ...] = ()
    """The index of each item of a list that stands for no card."""
    column: str = ""
    """The reading's path, whereas `path` is where it stands in its record."""
    path: Path = ()
    is_hand: bool = False
    loose: bool = False
    misfit: str = ""
    """How it does not fit the reading, in words."""


class PileReader:
    def __init__(self, notation: Notation) -> None:
        self._notation = notation
        self._known: dict[Any, Card] = {}
        """The cards that have been met: by their text, or else by their `repr` in a tuple."""

    def read(self, value: Any, *, by_rank: bool = False) -> Place | None:
        """None if the value is no pile at all."""
        notation = self._notation
        if type(value) is list:  # The usual pile has only cards that have been met before.
            keys = value if value and type(value[0]) is str else zip(map(repr, value))
            try:
                return Place(tuple(map(self._known.__getitem__, keys)))
            except (KeyError, TypeError):
                pass
        if by_rank and type(value) is dict:
            ranked = [card for key in value for card in notation.of_rank(key, value[key])]
            return None if None in ranked else Place(tuple(filter(None, ranked)))
        if (items := self._items_in(value)) is None:
            return None
        cards, blanks, face_down = [], [], 0
        for index, item in enumerate(items):
            if (card := notation.item(item)) and card != notation.blank:
                cards.append(card)
                if len(self._known) < _MOST_REMEMBERED:
                    self._known[item if type(item) is str else (repr(item),)] = card
            elif is_face_down(item):
                face_down += 1
            elif not (card or is_blank(item)):
                cards.append(Stranger(show(item, 40)))
            elif type(value) is list and not card:
                blanks.append(index)
        return Place(tuple(cards), face_down, tuple(blanks))

    def _items_in(self, value: Any) -> list[Any] | None:
        notation = self._notation
        is_text = type(value) is str and (notation.bare or not notation.card(value))
        if is_text and type(value := opened(value)) is str:
            return None if is_elided(value) else self._in_text(value)
        if type(value) is dict and "next" in value:
            return list(_nodes(value))
        if notation.card(value) or _is_empty_slot(value):
            return [value]
        if type(value) is dict:
            return self._in_map(value)
        return value if type(value) is list else None

    def _in_text(self, text: str) -> list[Any] | None:
        if is_blank(text) or is_face_down(text):
            return [text]
        items = self._notation.listed(text)
        if self._notation.bare == "numbers":
            return [int(item[:9]) for item in items] if all(map(str.isdecimal, items)) else None
        return items or None

    def _in_map(self, value: dict[str, Any]) -> list[Any] | None:
        """A set of cards, slots for cards, or an object round one."""
        notation = self._notation
        if not notation.bare and all(map(notation.card, value)):
            return [key for key, there in value.items() if there]
        if all(notation.item(each) or _is_empty_slot(each) for each in value.values()):
            return list(value.values())
        return [value] if notation.item(value) else None


def _is_empty_slot(value: Any) -> bool:
    return type(value) is not list and is_blank(value)


def _nodes(node: Any) -> Iterator[Any]:
    """The items of a linked list."""
    while isinstance(node, dict):
        rest = {key: value for key, value in node.items() if key != "next"}
        yield next(iter(rest.values())) if len(rest) == 1 else rest
        node = node.get("next")
