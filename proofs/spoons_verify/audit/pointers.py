"""Finds the lone fields, such as `lastCard`, that only point to a card which lies elsewhere.

Any other lone field may be a place, so its card explains a loss.
"""

from collections import Counter
from collections.abc import Iterator

from msgspec import Struct

from spoons_verify.audit.guessing import keys
from spoons_verify.audit.guessing.keys import Column
from spoons_verify.audit.guessing.notation import Card
from spoons_verify.audit.moments import Moment
from spoons_verify.logs.tables import PerTable

_FEW = 3
_MANY = 20


class _Table(Struct):
    cards: dict[Column, tuple[Card, ...]] = {}
    """What each field last held."""
    needed: set[Column] = set()
    """The fields without which the state before had too few cards."""


class Pointers:
    """With `counted`, some piles are only counted, so the total alone says what is needed."""

    def __init__(self, *, counted: bool) -> None:
        self._counted = counted
        self._tables = PerTable(_Table)
        self._shown: Counter[Column] = Counter()
        """How many cards each field has held."""
        self._needed: Counter[Column] = Counter()
        """How many of those were nowhere else."""
        self._spells: Counter[Column] = Counter()
        """How many runs of states had too few cards without it."""
        self._ever_spare: set[Column] = set()

    def see(self, now: Moment) -> None:
        if not now.in_play:
            return
        table = self._tables[now.seen.table]
        placed, pack = now.placing.placed, now.pack.cards
        for pile in now.placing.loose_piles:
            if table.cards.get(pile.column) != pile.cards:
                table.cards[pile.column] = pile.cards
                self._shown[pile.column] += 1
                if not self._counted:
                    self._needed[pile.column] += any(placed[c] < pack[c] for c in pile.cards)
                elif self._shown[pile.column] <= _FEW:  # Later, a loss would need it too.
                    self._needed[pile.column] += now.spare <= 0
        if self._counted:
            self._follow_the_total(now, table)

    def _follow_the_total(self, now: Moment, table: _Table) -> None:
        filled = {pile.column for pile in now.placing.loose_piles}
        needed = filled if now.spare <= 0 else set()
        self._ever_spare |= filled - needed
        self._spells.update(needed - table.needed)
        table.needed = needed

    def columns(self, places: list[Column]) -> Iterator[Column]:
        """A field that seemed to be needed just once is a pointer, and a card was lost then."""
        wrappers = keys.prefixes(places)  # A `snapshot` round the piles is no sign of a copy.
        for column, shown in self._shown.items():
            own = (key for depth, key in enumerate(column, 1) if column[:depth] not in wrappers)
            named, needed = any(map(keys.is_of_a_copy, own)), self._needed[column]
            if not self._counted:
                found = shown > (_FEW if named else _MANY) and needed <= 1
            else:
                one_spell = column in self._ever_spare and self._spells[column] <= 1
                found = named and (one_spell or needed <= (shown > _FEW))
            if found:
                yield column
