"""Where the cards of one record lie, by a reading. All that does not fit it is noted."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, filterfalse
from operator import attrgetter
from typing import Any

from msgspec import UNSET, Struct
from msgspec.structs import replace

from spoons_verify.audit import columns
from spoons_verify.audit.columns import EACH, Column, column_of, opened, parts_of, takes
from spoons_verify.audit.piles import PileReader, Place
from spoons_verify.audit.reading import Cards, Cursor, Meter, Reading
from spoons_verify.logs.records import LIST
from spoons_verify.logs.tables import table_of
from spoons_verify.recognition.notation import Card, is_blank, whole
from spoons_verify.recognition.paths import Path, path_text
from spoons_verify.text import show

_UNDEFINED = "undefined"
"""What JavaScript gives for a card from an empty pile. No program means it as a blank."""

_MOST_SPOTS = 10_000
"""How many paths are remembered. A server may have a new key for each table."""


_CARDS, _COLUMN, _LOOSE = map(attrgetter, ("cards", "column", "loose"))


class Layout:
    """One state. Those of its places that have cards are `shown`, as `piles` or `loose_piles`."""

    def __init__(self, line: int, record: Any, table: str | None, places: list[Place]) -> None:
        self.line, self.record, self.table, self.places = line, record, table, places
        self.shown = list(filter(_CARDS, places))
        self.loose_piles = list(filter(_LOOSE, self.shown))
        self.piles = list(filterfalse(_LOOSE, self.shown)) if self.loose_piles else self.shown
        self.met = set(filter(None, map(_COLUMN, places)))
        """The reading's paths that the record has, with or without cards."""

    @property
    def unseen(self) -> int:
        return sum(each.unseen for each in self.places)

    @property
    def listed(self) -> int:
        """How many hands there are, the empty ones too."""
        return sum(each.is_hand for each in self.places)


def cards_in(piles: Iterable[Place]) -> Cards:
    return Counter(chain.from_iterable([pile.cards for pile in piles]))


def is_among(pile: Place, others: list[Place]) -> bool:
    alike = (other for other in others if len(other.cards) == len(pile.cards))
    return any(sorted(other.cards) == sorted(pile.cards) for other in alike)


def unwrapped(record: Any) -> Any:
    """A record may have been printed as a bare list."""
    return record[LIST] if len(record) == 1 and LIST in record else record


class _Spot(Struct):
    """A path in the records, with the last value there and its places. Few change in a move."""

    path: Path
    below: list[str]
    """The reading's paths that lead through it, or end there."""
    pile: str = ""
    ignored: bool = False
    inner: "dict[str | int, _Spot]" = {}
    value: Any = UNSET
    places: list[Place] = []


class LayoutReader:
    def __init__(self, reading: Reading, game_key: str | None = None) -> None:
        self._reading, self._key, self._piles = reading, game_key, PileReader(reading.cards)
        self._hands, self._loose = {*reading.hand_piles}, {*reading.loose} - {*reading.piles}
        self._slots = {path for path in reading.piles if "#" in str(column_of(path)[-1])}
        self._root, self._spots = _Spot((), [*reading.piles, *reading.loose]), 0
        self.unused = set(reading.ignored)
        """What was to be ignored, but has not been met."""

    def tables(self, line: int, printed: Any) -> list[Layout]:
        """One for each table of a record."""
        record, rooms = unwrapped(printed), self._reading.tables
        if rooms and (found := list(_rooms_in(record, column_of(rooms), ()))):
            return [self.read(line, room, path_text(path)) for path, room in found]
        return [self.read(line, record, table_of(printed, self._key) if self._key else None)]

    def read(self, line: int, record: Any, table: str | None = None) -> Layout:
        if self._spots > _MOST_SPOTS:
            self._root.inner, self._spots = {}, 0
        reading, places = self._reading, self._places_in(self._root, record)
        if self._slots:
            places = _with_slots_joined(places)
        if reading.cursor:
            places = list(_cut(places, reading.cursor, record))
        if reading.shared:
            places = _with_shared_once(places, reading.shared)
        for path in reading.counts:
            if (count := Meter(path).read(record)) is not None:
                places.append(Place(unseen=count))
            elif path not in reading.optional:
                places.append(Place(misfit=f"`{path}` is missing"))
        return Layout(line, record, table, places)

    def _places_in(self, spot: _Spot, value: Any) -> list[Place]:
        if not spot.below and type(value) is list and (unread := self._unread(spot, value)):
            return [unread]
        value = opened(value) if spot.below and type(value) is str else value
        places = [] if value else [Place(column=column) for column in spot.below]
        for key, each in parts_of(value):
            inner = spot.inner.get(key) or self._new_spot(spot, key)
            if not inner.ignored and each != inner.value:
                read = self._pile_at if inner.pile else self._places_in
                inner.value, inner.places = each, read(inner, each)
            places += inner.places
        return places

    def _new_spot(self, outer: _Spot, key: str | int) -> _Spot:
        """A bare key is ignored wherever it stands, but not in a path that the reading names."""
        path, self._spots = (*outer.path, key), self._spots + 1
        below = [each for each in outer.below if takes(column_of(each)[len(outer.path)], key)]
        pile = next((each for each in below if len(column_of(each)) == len(path)), "")
        self.unused -= (names := columns.naming(path, self._reading.ignored))
        others = () if below else self._reading.paths()  # Such as who holds a spoon.
        exact = any(columns.matches(column_of(each), path) for each in (*names, *others))
        ignored = exact or bool(names and not below)
        return outer.inner.setdefault(key, _Spot(path, below, pile, ignored))

    def _unread(self, spot: _Spot, items: list[Any]) -> Place | None:
        """A list of cards that the reading does not know of may hold a double."""
        card = self._reading.cards.card
        # A list of names stays one, even when the only player left is called JD.
        spot.ignored = any(type(x) is str and not (card(x) or is_blank(x)) for x in items)
        if not (items and all(map(card, items))) or card(items):
            return None
        text = columns.column_text(tuple(EACH if type(x) is int else x for x in spot.path))
        words = f"`{text}` holds cards that were not read; name it with --pile or --ignore"
        return Place(misfit=words)

    def _pile_at(self, spot: _Spot, value: Any) -> list[Place]:
        mark = self._reading.dealt_mark
        if not (mark and spot.pile == mark.pile and type(value) is list):
            return [self._place(spot, value)]
        left = self._place(spot, list(filter(mark.keeps, value)))
        spent = self._place(spot, list(filterfalse(mark.keeps, value))).cards
        return [left, _dealt_from(left, spent if mark.hides_discards else ())]

    def _place(self, spot: _Spot, value: Any) -> Place:
        column, path = spot.pile, spot.path
        place = self._piles.read(value, by_rank=column in self._reading.by_rank)
        if column in self._loose:
            return Place(place.cards if place else (), column=column, path=path, loose=True)
        place = place or Place(misfit=f"`{path_text(path)}` is {show(value, 40)}, and no pile")
        place.column, place.path, place.is_hand = column, path, column in self._hands
        for index in place.blanks:
            if value[index] == _UNDEFINED or column not in self._reading.slotted:
                item = f"`{path_text((*path, index))}` is {show(value[index], 40)}"
                place.misfit = f"{item}, which is no card, and was taken for an empty slot"
        if column in self._slots and type(value) is not list:
            place.path = (*path[:-1], column_of(column)[-1])
            place.is_hand &= bool(place.cards)
        return place


def _dealt_from(array: Place, cards: tuple[Card, ...]) -> Place:
    return Place(cards, column=array.column, path=(*array.path, "dealt"), loose=True)


def _rooms_in(value: Any, column: Column, path: Path) -> Iterator[tuple[Path, Any]]:
    """The path of each table that a record shows, and the record with that table alone."""
    if not column:
        yield path, value
        return
    for key, each in parts_of(opened(value)):
        if takes(column[0], key):
            yield from ((at, {key: room}) for at, room in _rooms_in(each, column[1:], (*path, key)))


def _with_slots_joined(places: list[Place]) -> list[Place]:
    """`card1` to `card4` have one path, and make one pile."""
    joined: dict[Path, Place] = {}
    for pile in filter(lambda place: place.cards, places):
        first = joined.get(pile.path)
        joined[pile.path] = replace(first, cards=first.cards + pile.cards) if first else pile
    return [*joined.values(), *(place for place in places if not place.cards)]


def _cut(places: list[Place], cursor: Cursor, record: Any) -> Iterator[Place]:
    numbers = [*map(whole, columns.values_at(record, cursor.number))]
    for place in places:
        if place.column != cursor.pile or not place.cards:
            yield place
        elif [*map(type, numbers)] != [int]:
            yield replace(place, misfit=f"`{cursor.number}` is no index")
        else:
            left, spent = cursor.split(place.cards, numbers[0])
            yield replace(place, cards=left)
            yield _dealt_from(place, spent if cursor.hides_discards else ())


def _with_shared_once(places: list[Place], shared: tuple[str, ...]) -> list[Place]:
    """A second sight of a list is loose, since without suits two may be alike by chance."""
    kept = [place for place in places if place.column not in shared]
    for place in (place for place in places if place.column in shared):
        again = is_among(place, [other for other in kept if not other.loose])
        kept.append(replace(place, loose=again))
    return kept
