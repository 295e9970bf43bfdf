"""Learns which of a program's keys count the spoons or say who holds one, and what they mean."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise, product
from typing import Any

from msgspec import Struct

from spoons.rules import PLAYER_COUNTS
from spoons_verify.audit.columns import EACH, Column, column_of, column_text, in_words, values_at
from spoons_verify.audit.guessing.guess import ENOUGH, Guess
from spoons_verify.audit.guessing.words import keys_of
from spoons_verify.audit.options import NONE
from spoons_verify.audit.reading import Meter, Plain, items_of
from spoons_verify.audit.rounds import Stage
from spoons_verify.recognition.names import vocabulary, words_of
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
_ANOTHER_THING = vocabulary(
    "player players seats bots round turn hand size card cards deck pack dealer current index id "
    "seed score level phase direction winner loser lives letters table room game version delay "
    "speed"
)
"""A number that stands still under any other name may be a wrong count of spoons."""
_NOBODY = (None, "", -1)

_MOST_SIGHTS = 2000
"""How many changes are kept, so that memory stays level."""
_MOST_CHANGES = 2 * PLAYER_COUNTS[-1]
"""A key that changes more often in one round does more than count a race and its reset."""


class _Sight(Struct):
    """What a state of play says. `due` is 0 if the number of players is not known."""

    found: dict[str, list[Any]]
    due: int
    round: int
    moves: int


class _Series:
    """A meter's number in each sight. It is None where the path is missing."""

    def __init__(self, meter: Meter, sights: list[_Sight]) -> None:
        self.meter, self.path = meter, meter.path
        self.numbers = [meter.of(x) if (x := s.found.get(self.path)) else None for s in sights]
        known = [(s, n) for s, n in zip(sights, self.numbers, strict=True) if n is not None]
        steps = [(b, n - m) for (a, m), (b, n) in pairwise(known) if a.round == b.round and n != m]
        opening = [(s, n) for s, n in known if s.round == sights[0].round and s.moves <= 1]
        self.starts_full = any(sight.due and n == sight.due for sight, n in opening)
        self.changes, self.falls = len({n for _, n in known}) > 1, any(by < 0 for _, by in steps)
        self.holds_still = not steps or steps[0][0].moves >= ENOUGH
        """Whether it stands while the first cards move."""
        falls = Counter(sight.round for sight, by in steps if by == -1)
        self.races = self.holds_still and max([0, *falls.values()]) > 1
        """Whether it moves as a count of spoons does, even if its value is wrong."""
        self.never_rises = all(n <= m for (_, m), (_, n) in pairwise(known))
        self.of_everyone = 0 < sights[0].due < len(sights[0].found.get(self.path, ()))
        """Whether it has an entry for each player. Another like it is the players once more."""


class SpoonSurvey:
    """Follows, at one table, the keys that name spoons and whatever else is small and quiet."""

    def __init__(self, guess: Guess, values: dict[Column, list[Any]], given: str | None) -> None:
        self._guess, self._reading, self._given = guess, (reading := guess.reading), given
        cards = [*map(column_of, (*reading.piles, *reading.loose, *reading.counts))]
        self._wrappers = {column[:n] for column in cards for n in range(len(column) + 1)}
        copies = {column_of(path)[:-1] for path in reading.ignored} - self._wrappers
        others = (column for column in values if column not in self._wrappers)
        columns = [column for column in others if column[:-1] not in copies and column[-1] != EACH]
        self._named = {column_text(column) for column in columns if self._names_spoons(column)}
        small = (column for column in columns if all(map(_is_small, values[column])))
        self._watched = sorted({*self._named, *map(column_text, small), given or NONE} - {NONE})
        self._sights: list[_Sight] = []
        self._changes: Counter[tuple[int, str]] = Counter()
        self._table: str | None = None
        self._slots: set[str] = set()

    def _names_spoons(self, column: Column) -> bool:
        keys = (key for n, key in enumerate(column, 1) if column[:n] not in self._wrappers)
        return any(words_of(str(key)) & _SPOON for key in keys)

    def see(self, now: Stage) -> None:
        elsewhere = self._sights and now.layout.table != self._table
        if not now.in_play or elsewhere or len(self._sights) == _MOST_SIGHTS:
            return
        self._table = now.layout.table
        found = {path: values_at(now.layout.record, path) for path in self._watched}
        sight = _Sight(found, max(now.spoons_due(), default=0), now.round, now.moves)
        last = self._sights[-1] if self._sights else sight
        changed = [path for path in found if found[path] != last.found[path]]
        if changed or now.moves <= now.moved or last is sight or last.due != sight.due:
            self._sights.append(sight)
        for path in {*changed} - self._named - {self._given}:
            self._changes[now.round, path] += 1
            if self._changes[now.round, path] > _MOST_CHANGES:
                self._watched.remove(path)

    def amend(self) -> None:
        if self._given == NONE or not self._sights:
            self._guess.amend(spoons=None if self._given == NONE else self._given)
            return
        counts, groups = list[_Series](), defaultdict[str | int, list[_Series]](list)
        for is_count, meter in (each for path in self._watched for each in self._meters(path)):
            kind = counts if is_count else groups[column_of(meter.path)[-1]]
            series = _Series(meter, self._sights)
            if is_count or not any(x.of_everyone and x.numbers == series.numbers for x in kind):
                kind.append(series)
        ways = product(self._likeliest(counts), [[], *groups.values()], (False, True))
        count, holders, on_table = max(ways, key=lambda way: self._merit(*way))
        used = [count, *holders] if count else holders
        missed = {each.path for each in used if None in each.numbers}
        self._guess.amend(
            spoons=count and count.path,
            spoons_counts=count.meter.counts if count else "amount",
            spoons_values=count.meter.values if count else (),
            spoons_on_table=on_table,
            holders=tuple(each.meter for each in holders),
            optional=(*self._guess.reading.optional, *sorted(missed)),
        )
        others = {x.path for each in (counts, *groups.values()) for x in each if x.changes}
        if unused := in_words(sorted((others & self._named) - {each.path for each in used})):
            self._guess.limits.append(f"other keys about spoons were not checked: {unused}")

    def _meters(self, path: str) -> Iterator[tuple[bool, Meter]]:
        """The ways to read a path, each with whether it gives a count, or else the holders."""
        rows = [(sight.found[path], sight) for sight in self._sights if sight.found[path]]
        if not rows:
            return
        first = self._sights[0]  # The spoons may be laid out only with the first move.
        rows.sort(key=lambda row: (row[1].round, row[1].moves) != (first.round, 1))
        opening, value = Meter(path).of(first.found[path]), whole(rows[0][0][0])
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

    def _likeliest(self, counts: list[_Series]) -> list[_Series] | list[None]:
        """One that falls in a race goes first: a total beside it would hide its faults."""
        if self._given:
            given = [each for each in counts if each.path == self._given]
            return given or [_Series(Meter(self._given), self._sights)]
        counts = [each for each in counts if each.changes or not _is_a_setting(each.path)]
        fitting = [each for each in counts if each.starts_full]
        named = [x for x in counts if x.path in self._named and _words(x.path) <= _A_COUNT]
        named += [each for each in fitting if each.path in self._named and each not in named]
        found = named or [each for each in fitting if each.falls and each.holds_still]
        if found:
            changing = [x for x in found if x.falls] or [x for x in found if x.changes] or found
            return [each for each in changing if each.starts_full] or changing
        doubtful = [each for each in fitting if each.falls or not each.changes]
        doubtful += [each for each in counts if each.path in self._named and each.holds_still]
        doubtful += [each for each in counts if each.races]
        doubtful += [each for each in counts if self._may_be_a_wrong_count(each)]
        for each in doubtful[:1]:
            question = f"`{each.path}` may count the spoons"
            self._guess.ties.append((question, {"--spoons": each.path}, {"--spoons": NONE}))
        return [None]

    def _may_be_a_wrong_count(self, each: _Series) -> bool:
        is_number = [*map(type, self._sights[0].found[each.path])] == [int]
        return is_number and each.never_rises and not _words(each.path) & _ANOTHER_THING

    def _merit(self, count: _Series | None, holders: list[_Series], on_table: bool) -> list[int]:
        """Holders count if their name leaves no doubt, or if they make up for the table's loss."""
        agreements, drops = self._agreements(count, on_table, holders) if count else ([], False)
        paths = {each.path for each in holders}
        own_slots = paths <= self._slots and (not count or count.path in paths)
        quiet = all(each.holds_still or each.path in self._named for each in holders)
        explains = on_table and quiet and agreements[:1] == [True]
        trusted = own_slots or explains or all(map(self._surely_holds, paths))
        return [
            on_table or not (count and _words(count.path) & _ON_THE_TABLE),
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
    return next(iter(keys_of(path)), frozenset())


def _is_a_setting(path: str) -> bool:
    return any(words & _A_SETTING for words in keys_of(path))


def _is_small(value: Any) -> bool:
    """Whether it could be a number of spoons, a flag, or a list with an item for each."""
    if type(value) is list:
        return len(value) <= PLAYER_COUNTS[-1] and all(isinstance(each, Plain) for each in value)
    return isinstance(value, int) and 0 <= value <= PLAYER_COUNTS[-1]
