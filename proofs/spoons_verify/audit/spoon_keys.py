"""Learns which of a program's keys count the spoons or say who holds one, and what they mean."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from spoons_verify.audit.guessing.keys import EACH, Column, column_text, prefixes
from spoons_verify.audit.guessing.layout import Layout, Role
from spoons_verify.audit.guessing.marks import EACH_TAKEN, Marks
from spoons_verify.audit.moments import Moment
from spoons_verify.audit.spoon_slots import Slots, learn_slots, with_slots
from spoons_verify.recognition.names import vocabulary, words_of

_ON_THE_TABLE = vocabulary("table middle center centre free untaken pool")
_A_SETTING = vocabulary("total initial start starting max original config settings options")
_SURELY_HELD = vocabulary(
    "has got holds holding holder holders grabbed grabbers taken took claimed"
)
_MOST_COLUMNS = 8
_MOST_STATES = 2000


class SpoonKeys(Struct, frozen=True):
    count: Column | None = None
    on_table: bool = False
    """Whether the count leaves out the spoons that are held."""
    holders: tuple[Column, ...] = ()
    slots: dict[Column, Slots] = {}

    def read(self, marks: Marks) -> tuple[int | None, int]:
        """The count, and how many players hold a spoon."""
        marks = with_slots(marks, self.slots)
        numbers = marks.spoons | marks.holders | marks.flags
        return marks.spoons.get(self.count or ()), sum(numbers.get(c, 0) for c in self.holders)

    def describe(self) -> str:
        where = "on the table" if self.on_table else "in the game"
        count = [f"`{column_text(self.count or ())}` counts those {where}"] * bool(self.count)
        holders = " and ".join(f"`{column_text(column)}`" for column in self.holders)
        return "; ".join(count + [f"{holders} says who holds one"] * bool(holders))


def spoons_due(now: Moment) -> set[int]:
    """How many spoons the game may have, by each way of telling who is still in."""
    hands = len(now.hands)
    players = {hands, *(now.listed - out for out in now.out)}
    return {n - 1 for n in players if n > 0} if hands > 1 else set()


class SpoonSurvey:
    """Goes by all the different things that the states of play say about spoons."""

    def __init__(self, layout: Layout) -> None:
        self._copies = layout.copied_objects()
        self._first_move: tuple[Marks, int] | None = None
        owners = prefixes(layout.hands)
        self._shared = prefixes(layout.columns(Role.PLACE)) - owners if owners else {()}
        self._shared |= {()} | {c for c in owners if all(h[: len(c)] == c for h in layout.hands)}
        self._said: dict[str, tuple[Marks, int]] = {}
        """With each, how many spoons were due, or 0 if that is not known."""
        self.one_hand = self.two_ways = 0
        """How many states of play do not show who is still in, and how many leave it in doubt."""

    def see(self, now: Moment) -> None:
        marks = now.seen.marks
        if not (now.in_play and marks.of_spoons):
            return
        due = spoons_due(now)
        self.one_hand += not due
        self.two_ways += len(due) > 1
        if len(self._said) < _MOST_STATES:
            said = marks, max(due, default=0)
            self._said.setdefault(repr(said), said)
            if now.moved and self._first_move is None:
                self._first_move = said

    @cached_property
    def _slots(self) -> dict[Column, Slots]:
        """The first move goes first, since the spoons may be laid out after the deal."""
        return learn_slots([*filter(None, [self._first_move]), *self._said.values()])

    @cached_property
    def _states(self) -> list[tuple[Marks, int]]:
        return [(with_slots(marks, self._slots), due) for marks, due in self._said.values()]

    def shows_a_race(self, keys: SpoonKeys) -> bool:
        """Whether these keys ever say that a spoon was taken."""
        readings = {(due, *keys.read(marks)) for marks, due in self._said.values()}
        return any(held for *_, held in readings) or len(readings) > len({r[0] for r in readings})

    def unused(self, keys: SpoonKeys) -> list[Column]:
        """The other counts and holders that change. A fault may show in those alone."""
        values: dict[Column, set[int]] = defaultdict(set)
        for marks, _ in self._states:
            for column, number in (marks.spoons | marks.holders | marks.flags).items():
                values[_source(column)].add(number)
        used = {_source(column) for column in (keys.count, *keys.holders) if column}
        return sorted(column for column in values.keys() - used if len(values[column]) > 1)

    def zeros(self) -> list[Column]:
        """A number that starts at zero counts the spoons that were taken, or is not kept up."""
        first: dict[Column, int] = {}
        for marks, _ in self._states:
            first = marks.spoons | first
        moved = with_slots(self._first_move[0], self._slots).spoons if self._first_move else {}
        return [c for c in sorted(first) if not (first[c] or moved.get(c))]

    def keys(self) -> SpoonKeys:
        counts: dict[Column, set[tuple[int, int]]] = defaultdict(set)
        holders: set[Column] = set()
        for marks, due in self._states:
            for column, number in marks.spoons.items():
                counts[column].add((due, number))
            holders.update(marks.holders, filter(self._is_a_players, marks.flags))
        for column in self.zeros():
            holders.add(column)
            del counts[column]
        live = _likeliest_counts(counts)
        groups: dict[str, tuple[Column, ...]] = defaultdict(tuple)
        for column in sorted(c for c in holders if c[:-1] not in self._copies):
            groups[column[-1]] += (column,)
        options = [
            SpoonKeys(count, on_table, group)
            for count in live[:_MOST_COLUMNS]
            for group in [(), *list(groups.values())[:_MOST_COLUMNS]]
            for on_table in ((True,) if _words(count) & _ON_THE_TABLE else (False, True))
        ]
        return replace(max(options, key=self._merit), slots=self._slots)

    def _is_a_players(self, flag: Column) -> bool:
        """The table's own `spoonTaken` says only that the race is on."""
        return _is_repeated(flag[-2:-1]) or flag[:-1] not in self._shared

    def _merit(self, keys: SpoonKeys) -> tuple[int, bool, int, bool, bool]:
        """Holders count if their name leaves no doubt, or if they make up for the table's loss."""
        agrees = raced = drops = first = 0
        for marks, due in self._states:
            count, held = keys.read(marks)
            if count is not None:
                first = first or count
                raced += bool(held)
                agrees += bool(held) and count + held * keys.on_table == (due or first)
                drops += count < (due or first)
        words = frozenset().union(*(words_of(column[-1]) for column in keys.holders))
        by_player = any(map(_is_repeated, keys.holders))
        may_be_a_score = by_player and "spoons" in words and not words & {"has", "taken"}
        named = (words & _SURELY_HELD and not may_be_a_score) or words == {"spoon"}
        trusted = named or (keys.on_table and agrees * 5 >= raced * 4 > 0)
        trust = 0 if not keys.holders else 1 if trusted else -1
        # The spoons' own flags give the count too, so they can never disagree with it.
        independent = all(_source(column) != keys.count for column in keys.holders)
        return trust, independent, agrees, keys.on_table == bool(drops), by_player


def _likeliest_counts(counts: dict[Column, set[tuple[int, int]]]) -> Sequence[Column | None]:
    """Each column comes with its pairs of the number due and the number shown.

    One that changes while the players stay goes first. A total beside it would always agree with
    the rules, and so hide its faults.
    """
    in_a_round = [c for c, pairs in counts.items() if len(pairs) > len({due for due, _ in pairs})]
    changing = [c for c, pairs in counts.items() if len({shown for _, shown in pairs}) > 1]
    no_settings = [c for c in counts if not any(words_of(key) & _A_SETTING for key in c)]
    return in_a_round or changing or no_settings or (None,)


def _source(column: Column) -> Column:
    return (*column[:-1], column[-1].removesuffix(EACH_TAKEN))


def _is_repeated(column: Column) -> bool:
    return any(key == EACH or "#" in key for key in column)


def _words(column: Column | None) -> frozenset[str]:
    return words_of(column[-1]) if column else frozenset()
