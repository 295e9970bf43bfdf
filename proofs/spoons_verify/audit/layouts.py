"""Where the cards of one record lie, by a reading. All that does not fit it is noted."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, filterfalse
from typing import Any

from msgspec import UNSET, Struct
from msgspec.structs import replace

from spoons_verify.audit import columns
from spoons_verify.audit.columns import EACH, Column, column_of, matches, opened, parts_of
from spoons_verify.audit.piles import PileReader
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


class Place(Struct, frozen=True, gc=False):
    """`column` is the reading's path, if it has one, and `path` where it stands in its record."""

    column: str
    path: Path = ()
    cards: tuple[Card, ...] = ()
    is_hand: bool = False
    loose: bool = False
    unseen: int = 0
    """How many of its cards lie face down, or are only counted."""
    slots: int = 0
    """Its length, if it is a list with an empty slot."""
    misfit: str = ""
    """How it does not fit the reading, in words."""


class Layout:
    """One state. Those of its places that have cards are `shown`, as `piles` or `loose_piles`."""

    def __init__(self, line: int, record: Any, table: str | None, places: list[Place]) -> None:
        self.line, self.record, self.table, self.places = line, record, table, places
        self.shown = [each for each in places if each.cards]
        self.piles = [each for each in self.shown if not each.loose]
        self.loose_piles = [each for each in self.shown if each.loose]
        self.unseen = sum([each.unseen for each in places])
        self.met = {each.column for each in places if each.column}
        """The reading's paths that the record has, with or without cards."""

    @property
    def listed(self) -> int:
        """How many hands there are, the empty ones too."""
        return sum([each.is_hand for each in self.places])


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

    pile: str | None
    below: list[str]
    """The reading's paths that lead through it."""
    ignored: bool
    value: Any = UNSET
    places: list[Place] = []


class LayoutReader:
    def __init__(self, reading: Reading, game_key: str | None = None) -> None:
        self._reading, self._key, self._piles = reading, game_key, PileReader(reading.cards)
        self._hands, self._loose = {*reading.hand_piles}, {*reading.loose} - {*reading.piles}
        self._slots = {path for path in reading.piles if "#" in str(column_of(path)[-1])}
        self._spot = lru_cache(_MOST_SPOTS)(self._new_spot)
        self.unused = set(reading.ignored)
        """What was to be ignored, but has not been met."""

    def tables(self, line: int, printed: Any) -> list[Layout]:
        """One for each table of a record."""
        record, rooms = unwrapped(printed), self._reading.tables
        if rooms and (found := list(_rooms_in(record, column_of(rooms), ()))):
            return [self.read(line, room, path_text(path)) for path, room in found]
        return [self.read(line, record, table_of(printed, self._key) if self._key else None)]

    def read(self, line: int, record: Any, table: str | None = None) -> Layout:
        reading, places = self._reading, self._places_at((), record)
        if self._slots:
            places = _with_slots_joined(places)
        if reading.cursor:
            places = list(_cut(places, reading.cursor, record))
        if reading.shared:
            places = _with_shared_once(places, reading.shared)
        for path in reading.counts:
            count = Meter(path).read(record)
            misfit = (
                f"`{path}` is missing" if count is None and path not in reading.optional else ""
            )
            places = [*places, Place("", unseen=count or 0, misfit=misfit)]
        return Layout(line, record, table, places)

    def _new_spot(self, path: Path) -> _Spot:
        """A bare key is ignored wherever it stands, but not in a path that the reading names."""
        reading = self._reading
        below = [
            p for p in (*reading.piles, *reading.loose) if matches(column_of(p)[: len(path)], path)
        ]
        names = columns.naming(path, reading.ignored)
        self.unused -= names
        ignored = any(not below or matches(column_of(name), path) for name in names)
        return _Spot(
            next((p for p in below if len(column_of(p)) == len(path)), None), below, ignored
        )

    def _places_at(self, path: Path, value: Any) -> list[Place]:
        spot = self._spot(path)
        if not spot.ignored and value != spot.value:
            spot.value = value
            if spot.pile:
                spot.places = self._take(spot.pile, path, value)
            else:
                spot.places = self._look_into(spot, path, opened(value) if spot.below else value)
        return spot.places

    def _look_into(self, spot: _Spot, path: Path, value: Any) -> list[Place]:
        """A list of cards that the reading does not know of may hold a double. One of
        names stays ignored, even when the only player left is called JD."""
        if not value:
            return [Place(column) for column in spot.below]
        card = self._reading.cards.card
        if not spot.below and type(value) is list and all(map(card, value)) and not card(value):
            text = columns.column_text(tuple(EACH if type(s) is int else s for s in path))
            words = f"`{text}` holds cards that were not read; name it with --pile or --ignore"
            return [Place("", misfit=words)]
        if not spot.below and type(value) is list:
            spot.ignored = any(type(x) is str and not (card(x) or is_blank(x)) for x in value)
        places = []
        for key, each in parts_of(value):
            if spot.below or type(each) in (list, dict):
                places += self._places_at((*path, key), each)
        return places

    def _take(self, column: str, path: Path, value: Any) -> list[Place]:
        mark = self._reading.dealt_mark
        if not (mark and column == mark.pile and type(value) is list):
            return [self._place(column, path, value)]
        left = self._place(column, path, list(filter(mark.keeps, value)))
        spent = self._place(column, (*path, "dealt"), list(filterfalse(mark.keeps, value)))
        return (
            [left, Place(column, spent.path, spent.cards, loose=True)]
            if mark.hides_discards
            else [left]
        )

    def _place(self, column: str, path: Path, value: Any) -> Place:
        contents = self._piles.read(value, by_rank=column in self._reading.by_rank)
        if column in self._loose:
            return Place(column, path, contents.cards if contents else (), loose=True)
        is_hand, misfit = column in self._hands, ""
        if contents is None:
            misfit = f"`{path_text(path)}` is {show(value, 40)}, and no pile"
            return Place(column, path, (), is_hand, misfit=misfit)
        for index in contents.blanks:
            if value[index] == _UNDEFINED or column not in self._reading.slotted:
                item = f"`{path_text((*path, index))}` is {show(value[index], 40)}"
                misfit = f"{item}, which is no card, and was taken for an empty slot"
        if column in self._slots and type(value) is not list:
            path = (*path[:-1], column_of(column)[-1]) if contents.cards else path
            is_hand = is_hand and bool(contents.cards)
        slots = len(value) if contents.blanks else 0
        return Place(
            column, path, contents.cards, is_hand, False, contents.face_down, slots, misfit
        )


def _rooms_in(value: Any, column: Column, path: Path) -> Iterator[tuple[Path, Any]]:
    """The path of each table that a record shows, and the record with that table alone."""
    if not column:
        yield path, value
        return
    for key, each in parts_of(opened(value)):
        if columns.takes(column[0], key):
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
            if cursor.hides_discards:
                yield Place(place.column, (*place.path, "dealt"), spent, loose=True)


def _with_shared_once(places: list[Place], shared: tuple[str, ...]) -> list[Place]:
    """A second sight of a list is loose, since without suits two may be alike by chance."""
    kept = [place for place in places if place.column not in shared]
    for place in (place for place in places if place.column in shared):
        again = is_among(place, [other for other in kept if not other.loose])
        kept.append(replace(place, loose=again))
    return kept
