"""What a log holds: a sample of its records, their columns, and which of those hold cards."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from typing import Any

from spoons.cards import RANKS
from spoons.rules import PLAYER_COUNTS
from spoons_verify.audit import columns
from spoons_verify.audit.columns import EACH, Column, column_text, numbered, parts_of
from spoons_verify.audit.guessing.guess import EARLY, HAND_SIZES, LARGEST_HAND, mostly
from spoons_verify.audit.guessing.words import says_out
from spoons_verify.audit.piles import PileReader, Stranger
from spoons_verify.logs.records import Record
from spoons_verify.recognition.names import rank_named
from spoons_verify.recognition.notation import Card, Notation, is_blank

_FOLLOWING = 12
"""How many records after a novelty are kept: enough for a card to go round a table."""
_MOST_TEXT = 2_000_000
"""How many characters the sample may have, so that memory stays level."""
_MOST_COLUMNS = 500
"""A log with a new key on each line must not take quadratic time."""


def sample_of(records: Iterable[Record]) -> list[Record]:
    """The first records, and those round anything new."""
    sample: list[Record] = []
    known: set[Hashable] = set()
    last, wanted, room = None, 0, _MOST_TEXT
    for record in records:
        if last and last[1] == record[1]:
            continue
        if new := set(_traits(record[1], ())) - known:
            if last and last is not sample[-1]:
                sample.append(last)
            known, wanted = known | new, _FOLLOWING
        if wanted:
            sample.append(record)
            wanted, room = wanted - 1, room - len(repr(record))
        if room < 0:
            break
        last = record
    return sample


def _traits(value: Any, column: Column) -> Iterator[tuple[Column, int, bool]]:
    """Which keys hold something, roughly how much, and whether it says that a player is out."""
    size = len(value) if isinstance(value, list | dict | str) else 0
    yield column, size.bit_length(), bool(column) and says_out(column[-1], value)
    if type(value) is dict:
        for key, each in value.items():
            yield from _traits(each, (*column, key))
    elif type(value) is list and len(value) <= PLAYER_COUNTS[-1]:
        for each in value:
            if type(each) in (list, dict):
                yield from _traits(each, (*column, EACH))


class Survey:
    def __init__(self, records: list[Any], notation: Notation, ignored: tuple[str, ...] = ()):
        self._reader, self._notation, self._ignored = PileReader(notation), notation, ignored
        self._names: set[str] = set()
        """The keys of the maps of players or tables."""
        self._start(records)
        if self._names:  # Other maps with the same keys are now known for what they are.
            self._start(records)

    def _start(self, records: list[Any]) -> None:
        self.values: dict[Column, list[Any]] = {}
        self.lists: dict[str, list[tuple[Card, ...]]] = {}
        """The columns that may be piles, with the cards of each value."""
        self.lone: list[str] = []
        """The columns that hold one card at most."""
        self.by_rank: dict[str, bool] = {}
        self._explore(records, ())

    def _explore(self, values: list[Any], column: Column) -> None:
        if len(self.values) >= _MOST_COLUMNS or columns.naming(column, self._ignored):
            return
        values = self.values[column] = [*map(columns.opened, values)]
        if column and self._holds_cards(values, column):
            return
        inner: dict[str | int, list[Any]] = defaultdict(list)
        objects = [each for each in values if type(each) is dict]
        is_map, steps = bool(column) and self._is_map(objects), _steps_for(objects)
        for value in values:
            for key, each in parts_of(value):
                inner[EACH if is_map or type(value) is list else steps[key]].append(each)
        for step, found in inner.items():
            self._explore(found, (*column, step))

    def _holds_cards(self, values: list[Any], column: Column) -> bool:
        path, card = column_text(column), self._notation.card
        values = [value for value in values if card(value) or not is_blank(value)]
        by_rank = self._is_by_rank(values)
        contents = [self._reader.read(value, by_rank=by_rank) for value in values]
        piles = [each.cards for each in contents if each]
        strangers = sum(isinstance(item, Stranger) for pile in piles for item in pile)
        if sum(map(len, piles)) <= 2 * strangers + contents.count(None):
            return False
        pairs = ((value, each.cards) for value, each in zip(values, contents, strict=True) if each)
        if by_rank or any(self._is_pile(value, cards) for value, cards in pairs):
            if any(type(value) is dict for value in values) and None in contents:
                return False
            self.lists[path], self.by_rank[path] = piles, by_rank
        elif not mostly(map(card, values)):
            return False
        elif "#" in str(column[-1]):
            self.lists[path] = piles
        else:
            self.lone.append(path)
        return True

    def _is_pile(self, value: Any, cards: tuple[Card, ...]) -> bool:
        """A sentence or an object may name a card or two in passing."""
        if type(value) is list:
            return not self._notation.card(value)
        if type(value) is str:
            return len(cards) >= HAND_SIZES[0] or len(cards) == len(value.split()) > 1
        if type(value) is not dict or self._notation.card(value):
            return False
        if "next" in value or {*map(numbered, value)} == {"#"}:
            return True
        return len(cards) >= HAND_SIZES[0] and not self._notation.is_doubtful

    def _is_by_rank(self, values: list[Any]) -> bool:
        """Seats and slots have numbers too, but those run from 0 or 1 and are not all thirteen."""
        if not values or not all(type(value) is dict for value in values):
            return False
        if not all(rank_named(key) or key == "0" for value in values for key in value):
            return False
        keys = {*values[0]}
        runs = [{*map(str, range(start, start + len(keys)))} for start in (0, 1)]
        ranked = len(keys) >= len(RANKS) or keys not in runs or not self._notation.bare
        return ranked and self._reader.read(values[0], by_rank=True) is not None

    def _is_map(self, objects: list[dict[str, Any]]) -> bool:
        """Whether the keys are names of players or tables, rather than of fields."""
        keys = {key for each in objects for key in each}
        if keys and keys <= self._names:
            return True
        entries = [entry for each in objects for entry in each.values() if entry is not None]
        if len(keys) < 2 or len({*map(type, entries)}) > 1:
            return False
        alike = all(type(x) is dict and x and x.keys() == entries[0].keys() for x in entries)
        come_and_go = alike and len({frozenset(each) for each in objects if each}) > 1
        if found := come_and_go or self._of_hands(objects):
            self._names |= keys
        return found

    def _of_hands(self, objects: list[dict[str, Any]]) -> bool:
        """Whether most have several entries with a hand in each, and none that is a stock."""
        objects = list(filter(self._hand_in, objects[:: len(objects) // EARLY + 1]))
        if any(len(self._cards(x)) > LARGEST_HAND for each in objects for x in each.values()):
            return False
        return mostly(len({*map(self._hand_in, each.values())} - {()}) > 1 for each in objects)

    def _cards(self, value: Any) -> tuple[Card, ...]:
        pile = self._reader.read(value, by_rank=self._is_by_rank([value]))
        return pile.cards if pile else ()

    def _hand_in(self, value: Any) -> tuple[Card, ...]:
        cards = [card for card in self._cards(value) if not isinstance(card, Stranger)]
        if len(cards) > 1:
            return tuple(sorted(cards)) if len(cards) in HAND_SIZES else ()
        return next(filter(None, (self._hand_in(each) for _, each in parts_of(value))), ())


def _steps_for(objects: list[dict[str, Any]]) -> dict[str, str]:
    """Keys that differ only in a number share a step. A lone one, such as an ID, keeps its own."""
    steps = {key: numbered(key) for each in objects for key in each}
    alike = Counter(steps.values())
    return {key: step if alike[step] > 1 else key for key, step in steps.items()}
