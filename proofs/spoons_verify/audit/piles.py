"""The cards that one value holds, in any container that programs keep them in."""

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


class ShownPile(Struct, gc=False):
    """`column` is the reading's path, and `path` where the pile stands in its record."""

    column: str
    path: Path
    cards: tuple[Card, ...]


class Contents(Struct, gc=False):
    cards: tuple[Card, ...]
    blanks: tuple[tuple[int, Any], ...] = ()
    """Each item that stands for no card, with its index."""
    face_down: int = 0


class PileReader:
    def __init__(self, notation: Notation) -> None:
        self.notation = notation
        self._known: dict[Any, Card] = {}
        """The cards that have been met, by their value or by their rank and suit."""

    def quickly(self, value: Any) -> tuple[Card, ...] | None:
        """The usual pile: a list of nothing but cards that have been met before."""
        if type(value) is not list or (value and type(value[0]) is bool):  # True equals 1.
            return None
        try:
            if value and type(value[0]) is dict:
                rank, suit = self.notation.rank, self.notation.suit or self.notation.rank
                value = [(item[rank], item[suit]) for item in value]
            return tuple(map(self._known.__getitem__, value))
        except (KeyError, TypeError):
            return None

    def read(self, value: Any, *, by_rank: bool = False) -> Contents | None:
        """None if the value is no pile at all."""
        if known := self.quickly(value):
            return Contents(known)
        if by_rank and type(value) is dict:
            cards = [card for key in value for card in self.notation.of_rank(key, value[key])]
            return None if None in cards else Contents(tuple(filter(None, cards)))
        if (items := self.items_in(value)) is None:
            return None
        cards, blanks, face_down = [], [], 0
        for index, item in enumerate(items):
            card = self._card(item)
            if card and card != self.notation.blank:
                cards.append(card)
            elif is_face_down(item):
                face_down += 1
            elif not (card or is_blank(item)):
                cards.append(Stranger(show(item, 40)))
            elif type(value) is list and not card:
                blanks.append((index, item))
        return Contents(tuple(filter(None, cards)), tuple(blanks), face_down)

    def items_in(self, value: Any) -> list[Any] | None:
        notation = self.notation
        is_text = type(value) is str and (notation.bare or not notation.card(value))
        if is_text and type(value := opened(value)) is str:
            return None if is_elided(value) else self._in_text(value)
        if type(value) is dict and "next" in value:
            return list(_nodes(value))
        if notation.card(value) or (type(value) is not list and is_blank(value)):
            return [value]
        if type(value) is dict:
            return self._in_map(value)
        return value if type(value) is list else [value] if is_face_down(value) else None

    def _in_text(self, text: str) -> list[Any] | None:
        if is_blank(text) or is_face_down(text):
            return [text]
        items = self.notation.listed(text)
        if self.notation.bare == "numbers":
            return [int(item[:9]) for item in items] if all(map(str.isdecimal, items)) else None
        return items or None

    def _in_map(self, value: dict[str, Any]) -> list[Any] | None:
        """A set of cards, slots for cards, or an object round one."""
        notation = self.notation
        if not notation.bare and all(map(notation.card, value)):
            return [key for key, there in value.items() if there]
        if all(notation.item(each) or _is_empty_slot(each) for each in value.values()):
            return list(value.values())
        return [value] if notation.item(value) else None

    def _card(self, item: Any) -> Card | None:
        notation = self.notation
        card = notation.item(item)
        if card and card != notation.blank and len(self._known) < _MOST_REMEMBERED:
            if type(item) in (str, int, float):
                self._known[item] = card
            elif type(item) is dict and notation.rank in item and notation.card(item):
                self._known[item[notation.rank], item.get(notation.suit or notation.rank)] = card
        return card


def _is_empty_slot(value: Any) -> bool:
    return type(value) is not list and is_blank(value)


def _nodes(node: Any) -> Any:
    """The items of a linked list."""
    while isinstance(node, dict):
        rest = {key: value for key, value in node.items() if key != "next"}
        yield next(iter(rest.values())) if len(rest) == 1 else rest
        node = node.get("next")
