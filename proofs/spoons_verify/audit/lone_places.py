"""Finds a lone field, such as `passing`, that is a place for a card and hides a double.

Many programs leave a card in such a field after it has moved on, by habit or when a round ends. So
the field must repeat a card just once, in the middle of a round, and hold many that it does not.
"""

from collections import Counter, defaultdict

from msgspec import Struct

from spoons_verify.audit.guessing.keys import Column
from spoons_verify.audit.guessing.notation import Card
from spoons_verify.audit.moments import Moment
from spoons_verify.logs.tables import PerTable

_MANY = 20


class _Table(Struct):
    cards: dict[Column, list[Card]] = {}
    """What each field held in the state before."""
    repeating: set[Column] = set()
    suspects: set[Column] = set()
    """The fields that have repeated a card in this round."""


class LonePlaces:
    def __init__(self) -> None:
        self._tables = PerTable(_Table)
        self._needed: Counter[Column] = Counter()
        """How often each field took a card that was nowhere else."""
        self._spells: Counter[Column] = Counter()
        """In how many runs of states it repeated one."""
        self._played_on: set[Column] = set()

    def see(self, now: Moment) -> None:
        table, placed, pack = self._tables[now.seen.table], now.placing.placed, now.pack.cards
        held: dict[Column, list[Card]] = defaultdict(list)
        for pile in now.placing.loose_piles:
            held[pile.column] += pile.cards
        repeating = {
            column
            for column, cards in held.items()
            if any(placed[c] + cards.count(c) > pack[c] + now.extra[c] for c in cards)
        }
        self._spells.update(repeating - table.repeating)
        if now.dealt_anew or not now.in_play:
            self._spells.update(repeating)
            table.suspects.clear()
        else:
            needed = {c for c in held.keys() - repeating if held[c] != table.cards.get(c)}
            self._needed.update(needed)
            self._played_on |= needed & table.suspects
            table.suspects |= repeating
        table.cards, table.repeating = held, repeating

    def columns(self) -> list[Column]:
        """At most one, since two fields may name the same card."""
        found = (c for c, n in self._needed.most_common() if n >= _MANY and self._spells[c] == 1)
        return [column for column in found if column in self._played_on][:1]
