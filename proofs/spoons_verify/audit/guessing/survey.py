"""Goes through a log to learn its notation, which of its records are states, and their layout."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from statistics import median

from msgspec.structs import replace

from spoons import DECK
from spoons.cards import HAND_SIZE, RANKS
from spoons_verify.audit.guessing import keys
from spoons_verify.audit.guessing.hidden import Hidden, hidden_piles
from spoons_verify.audit.guessing.keys import Column, name_of
from spoons_verify.audit.guessing.layout import Layout, Placing, Role
from spoons_verify.audit.guessing.learning import learn_notation
from spoons_verify.audit.guessing.packs import NEAR, Pack, closest_pack
from spoons_verify.audit.guessing.roles import learn_layout
from spoons_verify.audit.guessing.rooms import rooms_in
from spoons_verify.audit.guessing.sighting import Finder, Sighting
from spoons_verify.audit.guessing.tape import Spread, Tape
from spoons_verify.logs.records import Record
from spoons_verify.logs.tables import table_of

_MOST_COLUMNS = 300
_FIRST_CONTENTS = 4
_MOST_CARDS_STUDIED = 200_000


class Survey:
    """It has the notation from the start, and the layout and the pack after `study`."""

    def __init__(self, records: Tape[Record], ignored: Collection[str], key: str | None) -> None:
        self.notation = learn_notation(_longest_and_spread(records))
        self.finder = Finder(self.notation, ignored)
        self.sightings: Tape[Sighting] = Tape()
        self.elided = ""
        reach: dict[Column, int] = {}
        weight: Counter[Column] = Counter()
        for seen in self._sighted(records, key):
            self.sightings.append(seen)
            self.elided = self.elided or seen.elided
            size = self._extent(seen)
            for pile in seen.piles:
                room = pile.column in reach or len(reach) < _MOST_COLUMNS
                if room and not pile.alone and pile.strangers < len(pile.cards):
                    reach[pile.column] = max(reach.get(pile.column, 0), size)
                    weight[pile.column] += len(pile.cards)
        self._full = 0.75 * max(reach.values(), default=0)

        self._main = {column for column, size in reach.items() if size >= self._full}
        self._anchor = max(self._main, key=lambda c: (not _is_aside(c), weight[c], c), default=())
        self._prefixes = {c[:depth] for c in self._main for depth in range(1, len(c) + 1)}
        self.layout, self.pack = Layout({}), Pack(Counter())
        self.hidden: Hidden | None = None
        self.lacks_hands = self.lacks_deck = False

    def _sighted(self, records: Tape[Record], key: str | None) -> Iterator[Sighting]:
        for position, (line, whole) in records.items():
            for room, record in rooms_in(whole) or [(None, whole)]:
                seen = self.finder.sight(line, record)
                seen.source, seen.table = position, room or (key and table_of(record, key))
                yield seen

    @staticmethod
    def _extent(seen: Sighting) -> int:
        """A record with several piles is more of a state than any with one, such as a shuffle."""
        several = sum(not pile.alone and pile.strangers == 0 for pile in seen.piles) > 1
        return min(seen.size, len(DECK)) * (100 if several else 1)

    def is_state(self, seen: Sighting) -> bool:
        if seen.size and self._extent(seen) >= self._full:
            return True
        present = self._prefixes.intersection(seen.lists)
        anchor = {c for c in present if c == self._anchor[: len(c)]}
        if not seen.size:
            return bool(present)
        several = seen.lists.get(self._anchor, 0) > 1 or len(self._main) == 1
        return self._anchor in present and bool(present - anchor or several)

    def study(self, all_piles: bool) -> bool:
        """Whether there are cards to check."""
        if not (states := self._sample()):
            return False
        self.layout = learn_layout(states, self.notation)
        placings = [(state, self.layout.placing(state)) for state in states]
        if not (placings := [(state, each) for state, each in placings if each.placed]):
            return False
        packs = [closest_pack(each.placed, each.loose) for _, each in placings]
        off = [
            pack.distance(x.placed, x.loose) for pack, (_, x) in zip(packs, placings, strict=True)
        ]
        near = [pack for pack, n in zip(packs, off, strict=True) if n <= max(NEAR, min(off))]
        self.pack = near[0]
        for pack in near:  # A first state that lacks a whole rank is no short pack.
            if pack.ranks == len(RANKS) == self.pack.ranks + 1 or self.pack.unnamed > pack.unnamed:
                self.pack = pack
        self.lacks_hands = self.shows_no_hands() and all(
            n > NEAR or pack.ranks < len(RANKS) for pack, n in zip(packs, off, strict=True)
        )
        if self.lacks_hands or median(off) > NEAR:
            # Without its deck, a state is whole whenever the deck has run out.
            self.lacks_deck = off[0] > NEAR and not any(_has_deck(each) for _, each in placings)
            partial = min(off) > NEAR and _seems_partial(*placings[0])
            lacking = self.lacks_hands or self.lacks_deck or partial
            self.hidden = hidden_piles(placings, lacking=lacking)
        if self.hidden and all_piles and not self.hidden.size:
            self.hidden = None
        places = self.layout.columns(Role.PLACE, Role.MIRROR)
        named = any(name_of(column) & keys.PILE for column in places)
        suited = not self.notation.is_doubtful and any(suit for _, suit in placings[0][1].placed)
        several = any(len(each.piles) > 1 for _, each in placings)
        fits = self.hidden.size if self.hidden else min(off) <= len(DECK) // 3
        return named or suited or bool(several and fits)

    def shows_no_hands(self) -> bool:
        """A deck and discards alone must not pass for a short pack."""
        places = self.layout.columns(Role.PLACE, Role.MIRROR)
        return all(name_of(column) & (keys.STOCK | keys.DISCARD) for column in places) and not any(
            keys.EACH in column for column in places
        )

    def _sample(self) -> list[Sighting]:
        """States from all over the log, with the first few contents of every column."""
        spread, rare = Spread(12, 40), set()
        contents: dict[Column, set[int]] = defaultdict(set)
        for position, seen in self.sightings.items():
            if seen.size and self.is_state(seen):
                spread.add(position)
                for pile in seen.piles:
                    room = pile.column in contents or len(contents) < _MOST_COLUMNS
                    if room and len(known := contents[pile.column]) < _FIRST_CONTENTS:
                        rare.update([position] * (hash(pile.cards) not in known))
                        known.add(hash(pile.cards))
        states, cards = [], 0
        for position in sorted({*spread, *rare}):
            states.append(state := self.sightings.at(position))
            if (cards := cards + state.size + len(state.piles)) > _MOST_CARDS_STUDIED:
                break
        return states

    def copies(self) -> list[Column]:
        """The keys that were passed over although they hold cards, or lists that could be."""
        columns = self.layout.columns(Role.COPY)
        return [c for c in columns if c not in self.layout.alone or not self.notation.is_doubtful]

    def give_role(self, columns: Collection[Column], role: Role) -> None:
        """To those of the columns that are still in doubt."""
        doubtful = (column for column in self.layout.columns(Role.LOOSE) if column in columns)
        roles = self.layout.roles | dict.fromkeys(doubtful, role)
        self.layout = replace(self.layout, roles=roles)


def _has_deck(placing: Placing) -> bool:
    large = (pile for pile in placing.piles if len(pile.cards) > 2 * HAND_SIZE)
    return any(not name_of(pile.column) & keys.DISCARD for pile in large)


def _seems_partial(state: Sighting, placing: Placing) -> bool:
    """Whether it has no stock, or an object that was printed without its contents."""
    return bool(state.elided) or all(len(pile.cards) <= 2 * HAND_SIZE for pile in placing.piles)


def _is_aside(column: Column) -> bool:
    return bool(name_of(column) & (keys.COPY | keys.NO_CARDS))


def _longest_and_spread(records: Tape[Record]) -> Iterator[object]:
    """States may be few among other records, but are then among the longest."""
    spread, start = Spread(4, 8), 0
    longest: list[tuple[int, int]] = []
    for position, _ in records.items():
        spread.add(position)
        longest = sorted([*longest, (position - start, start)])[-4:]
        start = position
    for position in sorted({*spread, *(each for _, each in longest), start}):
        yield records.at(position)[1]
