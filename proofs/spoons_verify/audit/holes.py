"""Items of a pile that are no card, and do not look like the empty slots of an array."""

from collections import Counter
from collections.abc import Iterator

from spoons_verify.audit.guessing.keys import Column
from spoons_verify.audit.guessing.layout import Layout, Role
from spoons_verify.audit.guessing.sighting import UNDEFINED, Hole, Sighting
from spoons_verify.recognition.mentions import path_text
from spoons_verify.text import show

_UNDEFINED = show(UNDEFINED, 40)


class Holes:
    """Warns of a hole that is rare and makes its pile longer than cards ever do."""

    def __init__(self, layout: Layout) -> None:
        self._places = set(layout.columns(Role.PLACE, Role.MIRROR))
        self._worst: dict[Column, tuple[Hole, int]] = {}
        self._longest: dict[Column, int] = {}
        """The most cards that each kind of pile has had."""
        self._piles: Counter[Column] = Counter()
        self._holed: Counter[Column] = Counter()

    def see(self, seen: Sighting) -> None:
        for pile in seen.piles:
            if (column := pile.column) in self._places:
                self._piles[column] += 1
                self._longest[column] = max(self._longest.get(column, 0), len(pile.cards))
        for hole in (hole for hole in seen.holes if hole.column in self._places):
            self._holed[hole.column] += 1
            worst = self._worst.get(hole.column)
            if not worst or _oddness(hole) > _oddness(worst[0]):
                self._worst[hole.column] = hole, seen.line

    def warnings(self) -> Iterator[str]:
        for column, (hole, line) in self._worst.items():
            rare = self._holed[column] * 4 < self._piles[column]
            if hole.shown == _UNDEFINED or (rare and hole.length > self._longest[column]):
                where = f"`{path_text(hole.path)}` on line {line}"
                yield f"{where} is {hole.shown}, which is no card; it was taken for an empty slot"


def _oddness(hole: Hole) -> tuple[bool, int]:
    return hole.shown == _UNDEFINED, hole.length
