"""Learns which of a program's keys count the spoons or say who holds one, and what they mean."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from spoons.rules import PLAYER_COUNTS
from spoons_verify.audit.columns import EACH, Column, column_of, column_text, in_words, values_at
from spoons_verify.audit.guessing.guess import ENOUGH, Guess, Tie
from spoons_verify.audit.guessing.words import keys_of
from spoons_verify.audit.options import NONE
from spoons_verify.audit.reading import Meter, Plain, Reading, items_of
from spoons_verify.audit.rounds import Stage
from spoons_verify.audit.spoons import spoons_due
from spoons_verify.recognition.names import vocabulary
from spoons_verify.recognition.notation import is_blank, whole

_SPOON = vocabulary("spoon spoons grabbed")
_ON_THE_TABLE = vocabulary("table middle center centre free untaken pool")
_A_SETTING = vocabulary("total initial start starting max original config settings options")
_A_COUNT = _ON_THE_TABLE | vocabulary(
    "spoon spoons count num number n of left remaining available on in the play game pile list "
    "total current active"
)
_HELD = vocabulary("has got holds holding holder holders grabbed grabbers taken took claimed")
_A_PLAYER = vocabulary("holder owner grabber by")
"""A number under such a key names one player, and counts nothing."""
_NOBODY = (None, "", -1)

_MOST_SIGHTS = 2000
"""How many changes are kept, so that memory stays level."""


class _Sight(Struct):
    """What a state of play says. `due` is 0 if the number of players is not known."""

    found: dict[str, list[Any]]
    due: int
    round: int
    moves: int
    """How often cards have moved in this round."""


class _Series:
    """A meter's number in each sight. It is None where the path is missing."""

    def __init__(self, meter: Meter, sights: list[_Sight]) -> None:
        self.meter, self.path = meter, meter.path
        self.numbers = [meter.of(x) if (x := s.found.get(self.path)) else None for s in sights]
        known = [(s, n) for s, n in zip(sights, self.numbers, strict=True) if n is not None]
        steps = [(b, n - m) for (a, m), (b, n) in pairwise(known) if a.round == b.round and n != m]
        opening = [(sight, n) for sight, n in known if sight.round == 1 and sight.moves <= 1]
        self.starts_full = any(sight.due and n == sight.due for sight, n in opening)
        self.changes, self.falls = len({n for _, n in known}) > 1, any(by < 0 for _, by in steps)
        self.holds_still = not steps or steps[0][0].moves >= ENOUGH
        """Whether it stands while the first cards move."""
        falls = Counter(sight.round for sight, by in steps if by == -1)
        self.races = self.holds_still and max([0, *falls.values()]) > 1
        """Whether it moves as a count of spoons does, even if its value is wrong."""


class SpoonSurvey:
    """Follows the keys that name spoons, and whatever else is small and quiet enough."""

    def __init__(self, reading: Reading, values: dict[Column, list[Any]], given: str | None):
        self._reading, self._given = reading, given
        cards = [*map(column_of, (*reading.piles, *reading.loose, *reading.counts))]
        copies = {column_of(path)[:-1] for path in reading.ignored} - _prefixes(cards)
        self._wrappers = _prefixes(cards)
        columns = [c for c in values if c and c[-1] != EACH and c not in {*cards} | self._wrappers]
        columns = [column for column in columns if column[:-1] not in copies]
        self._named = {column_text(column) for column in columns if self._names_spoons(column)}
        small = (column for column in columns if all(map(_is_small, values[column])))
        paths = {*self._named, *map(column_text, small), *([given] if given else [])} - {NONE}
        self._watched = {path: column_of(path) for path in sorted(paths)}
        self._sights: list[_Sight] = []
        self._changes: Counter[str] = Counter()
        self._round = self._moves = 0
        self._dealt = False
        self._table: str | None = None
        self._slots: set[str] = set()

    def _names_spoons(self, column: Column) -> bool:
        keys = (column[:n] for n in range(1, len(column) + 1) if column[:n] not in self._wrappers)
        return any(words & _SPOON for key in keys for words in keys_of(key[-1:]))

    def see(self, now: Stage) -> None:
        self._dealt = self._dealt or now.dealt_anew
        if not now.in_play or len(self._sights) == _MOST_SIGHTS:
            return
        if self._sights and now.layout.table != self._table:
            return  # One table is enough to learn from.
        if self._dealt or not self._round:
            self._round, self._moves, self._dealt = self._round + 1, 0, False
            self._changes.clear()
        self._moves, self._table = self._moves + now.moved, now.layout.table
        found = {path: values_at(now.layout.record, at) for path, at in self._watched.items()}
        sight = _Sight(found, max(spoons_due(now), default=0), self._round, self._moves)
        last = self._sights[-1] if self._sights else None
        changed = [path for path in found if last and found[path] != last.found[path]]
        if changed or self._moves <= now.moved or not last or last.due != sight.due:
            self._sights.append(sight)
        self._changes.update(changed)
        for path in {*changed} - self._named - {self._given}:
            if self._changes[path] > 2 * PLAYER_COUNTS[-1]:  # More often than any race and reset.
                del self._watched[path]

    def amend(self, guess: Guess) -> None:
        if self._given == NONE or not self._sights:
            if self._given not in (None, NONE):
                guess.reading = replace(guess.reading, spoons=self._given)
            return
        meters = [each for path in self._watched for each in self._meters(path)]
        counts = [_Series(meter, self._sights) for is_count, meter in meters if is_count]
        groups: dict[str | int, list[_Series]] = defaultdict(list)
        for meter in (meter for is_count, meter in meters if not is_count):
            groups[column_of(meter.path)[-1]].append(_Series(meter, self._sights))
        options = [
            (count, on_table, holders)
            for count in self._likeliest(counts, guess)
            for holders in [[], *groups.values()]
            for on_table in (False, True)
            if on_table or not (count and _words(count.path) & _ON_THE_TABLE)
        ]
        count, on_table, holders = max(options, key=lambda option: self._merit(*option))
        used = [count, *holders] if count else holders
        guess.reading = replace(
            guess.reading,
            spoons=count and count.path,
            spoons_counts=count.meter.counts if count else "amount",
            spoons_values=count.meter.values if count else (),
            spoons_on_table=on_table,
            holders=tuple(each.meter for each in holders),
            optional=(*guess.reading.optional, *{x.path: 0 for x in used if None in x.numbers}),
        )
        others = {x.path for each in (counts, *groups.values()) for x in each if x.changes}
        if unused := sorted((others & self._named) - {each.path for each in used}):
            guess.limits.append(f"other keys about spoons were not checked: {in_words(unused)}")

    def _meters(self, path: str) -> Iterator[tuple[bool, Meter]]:
        """The ways to read a path, each with whether it gives a count, or else the holders."""
        rows = [(sight.found[path], sight) for sight in self._sights if sight.found[path]]
        if not rows:
            return
        rows.sort(key=lambda row: (row[1].round, row[1].moves) != (1, 1))  # Laid out by then.
        opening, value = Meter(path).of(self._sights[0].found[path]), whole(rows[0][0][0])
        if self._is_a_players(path):
            plain = all(isinstance(item, int | list) for row, _ in rows for item in row)
            yield False, Meter(path) if plain else Meter(path, "other", (*_NOBODY, False))
        elif type(value) is list or self._reading.is_plural(path):
            yield from self._of_items(path, [(items_of(row), sight.due) for row, sight in rows])
        elif type(value) is int and not _words(path) & _A_PLAYER:
            laid_out = opening > 0 or 0 < value == rows[0][1].due
            yield laid_out and not _words(path) & _HELD, Meter(path)
        elif not any(Meter(path).of(row) for row, _ in rows):
            return  # JSON.stringify prints a Set as {}, whatever is in it.
        elif type(value) is str:
            yield True, Meter(path)
        elif type(value) is dict and (not opening or all(type(x) is dict for x in value.values())):
            yield bool(opening), Meter(path)

    def _is_a_players(self, path: str) -> bool:
        """The table's own `spoonTaken` says only that the race is on."""
        owner, hands = column_of(path)[:-1], [*map(column_of, self._reading.hand_piles)]
        if self._reading.is_plural(path):
            return not self._names_spoons(owner)
        return 0 < sum(hand[: len(owner)] == owner for hand in hands) < len(hands)

    def _of_items(
        self, path: str, rows: list[tuple[list[Any], int]]
    ) -> Iterator[tuple[bool, Meter]]:
        """No one state says which value means a spoon on the table: it fills the list at rest."""
        items = [item for row, _ in rows for item in row]
        lengths, kinds = {len(row) for row, _ in rows}, {*map(repr, items)}
        # A list of ids or of seats is all alike too while it has one item, and that may be 0.
        least = 1 if lengths == {1} and any(map(is_blank, items)) else 2
        alike = (each for each in rows if len(each[0]) >= least and len({*map(repr, each[0])}) == 1)
        row, due = next(alike, ([], 0))
        opening = items_of(self._sights[0].found[path])
        if not opening and len(rows[0][0]) != rows[0][1]:
            yield False, Meter(path, "different", _NOBODY)
        elif not row or not isinstance(row[0], Plain) or (is_blank(row[0]) and 0 in lengths):
            different = len({*map(repr, opening)}) == len(opening) or type(opening[0]) is dict
            if items and all(type(item) is bool for item in items):
                yield False, Meter(path)
            elif different and not self._reading.is_plural(path) and not _words(path) & _HELD:
                yield True, Meter(path)
        elif not (is_blank(row[0]) or (row[0] is True and self._reading.is_plural(path))):
            yield not _words(path) & _HELD, Meter(path, "equal", (row[0],))
        elif len(row) > due:  # A slot for each player.
            yield False, Meter(path, "other", (row[0],))
        else:
            self._slots.add(path)
            yield False, Meter(path, "different" if len(kinds) > 2 else "other", (row[0],))
            if len(lengths) > 1 or not any(0 < due < len(row) for _, due in rows):  # None is spare.
                yield True, Meter(path, "equal", (row[0],))

    def _likeliest(self, counts: list[_Series], guess: Guess) -> list[_Series] | list[None]:
        """One that falls in a race goes first: a total beside it would hide its faults."""
        if self._given:
            given = [each for each in counts if each.path == self._given]
            return given or [_Series(Meter(self._given), self._sights)]
        counts = [each for each in counts if each.changes or not _is_a_setting(each.path)]
        fitting = [each for each in counts if each.starts_full]
        named = [
            each for each in counts if each.path in self._named and _words(each.path) <= _A_COUNT
        ]
        named += [each for each in fitting if each.path in self._named and each not in named]
        found = named or [each for each in fitting if each.falls and each.holds_still]
        if found:
            changing = [x for x in found if x.falls] or [x for x in found if x.changes] or found
            return [each for each in changing if each.starts_full] or changing
        doubtful = [each for each in fitting if each.falls or not each.changes]
        doubtful += [each for each in counts if each.path in self._named and each.holds_still]
        doubtful += [each for each in counts if each.races]
        for each in doubtful[:1]:
            question = f"`{each.path}` may count the spoons"
            guess.ties.append(Tie(question, {"spoons": each.path}, {"spoons": NONE}))
        return [None]

    def _merit(self, count: _Series | None, on_table: bool, holders: list[_Series]) -> list[int]:
        """Holders count if their name leaves no doubt, or if they make up for the table's loss."""
        agreements, drops = self._agreements(count, on_table, holders) if count else ([], False)
        paths = {each.path for each in holders}
        own_slots = paths <= self._slots and (not count or count.path in paths)
        quiet = all(each.holds_still or each.path in self._named for each in holders)
        explains = on_table and quiet and agreements[:1] == [True]
        trusted = own_slots or explains or all(map(self._surely_holds, paths))
        return [
            0 if not holders else 1 if trusted else -1,
            paths <= self._named,
            not count or count.path not in paths,  # A count's own slots never disagree with it.
            sum(agreements[:1]),
            sum(agreements),
            on_table == drops,
            any(map(self._is_a_players, paths)),
        ]

    def _agreements(
        self, count: _Series, on_table: bool, holders: list[_Series]
    ) -> tuple[list[bool], bool]:
        """Whether the spoons add up, each time that some are held, and if the count ever drops."""
        agreements, drops, first = [], False, 0
        for at, (sight, number) in enumerate(zip(self._sights, count.numbers, strict=True)):
            if number is not None:
                first = first or number
                drops = drops or number < (sight.due or first)
                if held := sum(each.numbers[at] or 0 for each in holders):
                    total = number + held if on_table else number
                    agreements.append(total == (sight.due or first))
        return agreements, drops

    def _surely_holds(self, path: str) -> bool:
        words = _words(path)
        if path not in self._named:
            return False
        if self._is_a_players(path) and "spoons" in words and not words & {"has", "taken"}:
            return False  # It may be a score.
        found = items_of([value for sight in self._sights for value in sight.found[path]])
        if words == {"spoon"}:
            return not any(type(value) is str and value.isalpha() for value in found)
        return bool(words & _HELD)


def _words(path: str) -> frozenset[str]:
    return [frozenset[str](), *keys_of(column_of(path) if path else ())][-1]


def _is_a_setting(path: str) -> bool:
    return any(words & _A_SETTING for words in keys_of(column_of(path)))


def _is_small(value: Any) -> bool:
    """Whether it could be a number of spoons, a flag, or a list with an item for each."""
    if type(value) is list:
        return len(value) <= PLAYER_COUNTS[-1] and all(isinstance(each, Plain) for each in value)
    return isinstance(value, int) and 0 <= value <= PLAYER_COUNTS[-1]


def _prefixes(columns: list[Column]) -> set[Column]:
    return {column[:depth] for column in columns for depth in range(len(column))}
