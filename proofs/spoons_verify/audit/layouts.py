"""Where the cards of one record lie, by a reading. All that does not fit it is noted."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, filterfalse
from typing import Any

from msgspec import Struct

from spoons_verify.audit.columns import (
    EACH,
    Column,
    column_of,
    column_text,
    matches,
    naming,
    opened,
    parts_of,
    select,
    takes,
    values_at,
)
from spoons_verify.audit.piles import PileReader, ShownPile
from spoons_verify.audit.reading import Cards, Meter, Reading
from spoons_verify.logs.records import LIST, Record
from spoons_verify.logs.tables import table_of
from spoons_verify.recognition.notation import is_blank, whole
from spoons_verify.recognition.paths import Path, path_text
from spoons_verify.text import show

UNDEFINED = "undefined"
"""What JavaScript gives for a card from an empty pile. No program means it as a blank."""

_MOST_BRANCHES = 10_000
"""How many paths are remembered. A server may have a new key for each table."""


class Layout(Struct, gc=False):
    """One state. `piles` and `loose_piles` have only those with cards."""

    line: int
    record: Any
    table: str | None = None
    piles: list[ShownPile] = []
    loose_piles: list[ShownPile] = []
    listed: int = 0
    """How many hands there are, the empty ones too."""
    counted: int = 0
    """How many cards lie face down, or in piles that are only counted."""
    met: set[str] = set()
    """The paths of the piles that the record has, with or without cards."""
    misfits: dict[str, str] = {}
    """What does not fit the reading, in words, by its path."""
    slots: list[tuple[str, int]] = []
    """The path and the length of each list with an empty slot."""

    def number(self, meter: Meter) -> int | None:
        found = values_at(self.record, column_of(meter.path))
        return meter.of(found) if found else None


def cards_in(piles: list[ShownPile]) -> Cards:
    return Counter(chain.from_iterable([pile.cards for pile in piles]))


def unwrapped(record: Any) -> Any:
    """A record may have been printed as a bare list."""
    return record[LIST] if len(record) == 1 and LIST in record else record


def _tables_in(record: Any, rooms: str | None, key: str | None) -> Iterator[tuple[Any, Any]]:
    """The name of each table that a record shows, and the record with that table alone."""
    found = list(select(record, column_of(rooms))) if rooms else []
    for path, room in found:
        for step in reversed(path):
            room = {step: room}
        yield path_text(path), room
    if not found:
        yield table_of(record, key) if key and type(record) is dict else None, record


class _Branch:
    """A place in the records, with the rest of each path that leads through it."""

    def __init__(self, path: Path, routes: list[tuple[Column, str]], ignored: bool = False) -> None:
        self.path, self.routes, self.ignored = path, routes, ignored
        self.pile = next((text for rest, text in routes if not rest), None)
        self.below = {text for _, text in routes}
        self.branches: dict[str | int, _Branch] = {}
        self.value: Any = None
        self.shown: list[ShownPile] | None = None
        """As what that value of a plain pile was read. Few piles change in a move."""


class LayoutReader:
    def __init__(self, reading: Reading) -> None:
        self._reading, self._piles = reading, PileReader(reading.cards)
        self._hands, self._loose = {*reading.hand_piles}, {*reading.loose} - {*reading.piles}
        self.unused = set(reading.ignored)
        """What was to be ignored, but has not been met."""
        self._slots = {path for path in reading.piles if "#" in str(column_of(path)[-1])}
        self._plain = {*reading.piles} - {x.pile for x in (reading.cursor, reading.dealt_mark) if x}
        self._start_afresh()

    def _start_afresh(self) -> None:
        paths = (*self._reading.piles, *self._reading.loose)
        self._root, self._branches = _Branch((), [(column_of(p), p) for p in paths]), 0

    def each(self, records: Iterable[Record], game_key: str | None) -> Iterator[Layout]:
        """One for each table of each record."""
        for line, printed in records:
            for table, record in _tables_in(unwrapped(printed), self._reading.tables, game_key):
                yield self.read(line, record, table)

    def read(self, line: int, record: Any, table: str | None = None) -> Layout:
        if self._branches > _MOST_BRANCHES:
            self._start_afresh()
        reading, layout = self._reading, Layout(line, record, table)
        self._walk(self._root, record, layout)
        if reading.cursor:
            self._cut(layout)
        if reading.shared:
            _count_shared_once(layout, reading.shared)
        for path in reading.counts:
            if (count := layout.number(Meter(path))) is not None:
                layout.counted += count
            elif path not in reading.optional:
                layout.misfits[path] = f"`{path}` is missing"
        return layout

    def _walk(self, here: _Branch, value: Any, layout: Layout) -> None:
        if type(value) is str:
            value = opened(value)
        if not value:
            layout.met |= here.below
        branches = here.branches
        for key, each in parts_of(value):
            branch = branches.get(key) or self._branch(here, key)
            if branch.pile and branch.shown is not None and each == branch.value:
                layout.met.add(branch.pile)
                layout.piles += branch.shown
                layout.listed += branch.pile in self._hands
            elif branch.pile:
                self._take(branch.pile, branch, each, layout)
            elif branch.routes:
                self._walk(branch, each, layout)
            elif each and type(each) in (list, dict) and not branch.ignored:
                self._look_for_cards(branch, each, layout)

    def _branch(self, parent: _Branch, key: str | int) -> _Branch:
        path, self._branches = (*parent.path, key), self._branches + 1
        routes = [(rest[1:], text) for rest, text in parent.routes if takes(rest[0], key)]
        ignored = self._ignores(path, known=bool(routes))
        parent.branches[key] = _Branch(path, [] if ignored else routes, ignored)
        return parent.branches[key]

    def _ignores(self, path: Path, *, known: bool) -> bool:
        """A bare key is ignored wherever it stands, but not in a path that the reading names."""
        names = naming(path, self._reading.ignored)
        self.unused -= names
        return any(matches(column_of(name), path) for name in names) or (bool(names) and not known)

    def _take(self, column: str, branch: _Branch, value: Any, layout: Layout) -> None:
        path = branch.path
        layout.met.add(column)
        if (mark := self._reading.dealt_mark) and column == mark.pile and type(value) is list:
            if mark.hides_discards:
                spent = self._carefully(column, path, [*filterfalse(mark.keeps, value)], layout)
                layout.loose_piles.append(ShownPile(column, (*path, "dealt"), spent))
            value = list(filter(mark.keeps, value))
        if (cards := self._piles.quickly(value)) is None:
            cards = self._carefully(column, path, value, layout)
        elif column in self._plain:
            branch.value, branch.shown = value, [ShownPile(column, path, cards)] if cards else []
        if column in self._slots and type(value) is not list:
            path = (*path[:-1], column_of(column)[-1])  # `card1` to `card4` make one pile.
            if same := next((pile for pile in layout.piles if pile.path == path), None):
                same.cards += cards
                return
            layout.listed -= column in self._hands and not cards
        layout.listed += column in self._hands
        if cards:
            piles = layout.loose_piles if column in self._loose else layout.piles
            piles.append(ShownPile(column, path, cards))

    def _carefully(self, column: str, path: Path, value: Any, layout: Layout) -> tuple[str, ...]:
        contents = self._piles.read(value, by_rank=column in self._reading.by_rank)
        if contents is None:
            if column not in self._loose:
                layout.misfits[column] = f"`{path_text(path)}` is {show(value, 40)}, and no pile"
            return ()
        if column in self._loose:
            return contents.cards
        layout.counted += contents.face_down
        for index, item in contents.blanks:
            layout.slots.append((column, len(value)))
            if item == UNDEFINED or column not in self._reading.slotted:
                layout.misfits[column] = (
                    f"`{path_text((*path, index))}` is {show(item, 40)}, which is no card, and "
                    "was taken for an empty slot"
                )
        return contents.cards

    def _look_for_cards(self, here: _Branch, value: Any, layout: Layout) -> None:
        """A list of cards that the reading does not know of may hold a double."""
        card = self._reading.cards.card
        if type(value) is list and all(map(card, value)) and not card(value):
            path = column_text(tuple(EACH if type(step) is int else step for step in here.path))
            words = f"`{path}` holds cards that were not read; name it with --pile or --ignore"
            layout.misfits[path] = words
            return
        if type(value) is list and any(type(x) is str and not is_blank(x) for x in value):
            here.ignored = not all(map(card, filterfalse(is_blank, value)))  # As of players' names.
        for key, each in parts_of(value):
            if each and type(each) in (list, dict):
                branch = here.branches.get(key) or self._branch(here, key)
                if not branch.ignored:
                    self._look_for_cards(branch, each, layout)

    def _cut(self, layout: Layout) -> None:
        cursor = self._reading.cursor
        assert cursor
        numbers = [*map(whole, values_at(layout.record, column_of(cursor.number)))]
        for pile in [pile for pile in layout.piles if pile.column == cursor.pile]:
            if [*map(type, numbers)] != [int]:
                layout.misfits[cursor.number] = f"`{cursor.number}` is no index"
                return
            pile.cards, spent = cursor.split(pile.cards, numbers[0])
            if cursor.hides_discards:
                layout.loose_piles.append(ShownPile(pile.column, (*pile.path, "dealt"), spent))
            if not pile.cards:
                layout.piles.remove(pile)


def _count_shared_once(layout: Layout, shared: tuple[str, ...]) -> None:
    """A second sight of a list is loose, since without suits two may be alike by chance."""
    piles = [pile for pile in layout.piles if pile.column not in shared]
    for pile in (pile for pile in layout.piles if pile.column in shared):
        (layout.loose_piles if is_among(pile, piles) else piles).append(pile)
    layout.piles = piles


def is_among(pile: ShownPile, others: list[ShownPile]) -> bool:
    alike = (other for other in others if len(other.cards) == len(pile.cards))
    return any(sorted(other.cards) == sorted(pile.cards) for other in alike)
