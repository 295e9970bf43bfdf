"""Learns which of a program's keys count the spoons or say who holds one, and what they mean."""

from collections import Counter, defaultdict

from msgspec import Struct

from spoons_verify.traces.audit.rounds import Moment
from spoons_verify.traces.finder.keys import EACH, Column, column_text, prefixes
from spoons_verify.traces.finder.layout import Layout
from spoons_verify.traces.names import vocabulary, words_of

_ON_THE_TABLE = vocabulary("table middle center centre available free untaken pool")
_A_SETTING = vocabulary("total initial start starting max original config settings options")
_SURELY_HELD = vocabulary(
    "has got holds holding holder holders grabbed grabbers taken took claimed"
)
_MOST_COLUMNS = 20


class SpoonKeys(Struct, frozen=True):
    count: Column | None = None
    on_table: bool = False
    """Whether the count leaves out the spoons that are held."""
    holders: tuple[Column, ...] = ()

    def read(self, now: Moment) -> tuple[int | None, int]:
        marks = now.seen.marks
        held = sum(
            marks.holders.get(c, 0) or marks.spoons.get(c, 0) * (c != self.count)
            for c in self.holders
        )
        return marks.spoons.get(self.count or ()), held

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
    """Learns from all the states of a log which keys are about spoons, and what they mean."""

    def __init__(self, layout: Layout) -> None:
        self._copies = layout.copied_objects()
        self._states: Counter[tuple[tuple[tuple[Column, int], ...], ...]] = Counter()
        self._owners = prefixes(layout.hands)

    def see(self, now: Moment) -> None:
        marks = now.seen.marks
        if now.in_play and (marks.spoons or marks.holders) and len(self._states) < 5000:
            due = ((), max(spoons_due(now), default=0))
            self._states[(*marks.spoons.items(),), (*marks.holders.items(),), (due,)] += 1

    def keys(self) -> SpoonKeys:
        counts: dict[Column, Counter[int]] = defaultdict(Counter)
        groups: dict[str, set[Column]] = defaultdict(set)
        for (spoons, holders, _), times in self._states.items():
            for column, number in spoons:
                counts[column][number] += times
            for column, _ in holders:
                flag = len(column) == 1 or column[:-1] in self._owners or EACH in column
                if column[:-1] not in self._copies and (flag or len(column) == 2):
                    groups[column[-1]].add(column)
        for column in [c for c in counts if self._starts_at_zero(c)]:
            groups[column[-1]].add(column)
            del counts[column]
        live = [c for c in counts if len(counts[c]) > 1]
        live = live or [c for c in counts if not _words(c) & _A_SETTING]
        choices = [tuple(sorted(group)) for group in groups.values()][:_MOST_COLUMNS]
        options = [
            SpoonKeys(count, on_table, group)
            for count in live[:_MOST_COLUMNS] or [None]  # type: ignore[list-item]
            for group in [*choices, ()]
            for on_table in ((True,) if _words(count) & _ON_THE_TABLE else (False, True))
        ]
        return max(options, key=self._merit)

    def _starts_at_zero(self, column: Column) -> bool:
        """Such a number counts the spoons that were taken, or is not kept up at all."""
        return not next(dict(s[0])[column] for s in self._states if column in dict(s[0]))

    def _merit(self, keys: SpoonKeys) -> tuple[bool, bool, int, bool, bool]:
        agrees = raced = moves = 0
        first = None
        for spoons, holders, ((_, due),) in self._states:
            numbers = dict(spoons)
            count = numbers.pop(keys.count or (), None)
            held = sum((numbers | dict(holders)).get(column, 0) for column in keys.holders)
            first = count if first is None else first
            if held and count is not None:
                raced += 1
                agrees += count + held * keys.on_table == (due or first)
            moves += count is not None and count < (due or first or 0)
        named = any(_words(column) & _SURELY_HELD or EACH in column for column in keys.holders)
        several = any(EACH in c or "#" in "".join(c) for c in keys.holders) or len(keys.holders) > 1
        bare_flag = not several and not any(
            _words(c) & {"has", "holders", "spoons"} for c in keys.holders
        )
        sure = named and not bare_flag and not self._keeps_score(keys.holders)
        trusted = bool(keys.holders) and (sure or agrees * 5 >= raced * 4 > 0)
        return trusted or not keys.holders, trusted, agrees, keys.on_table == bool(moves), several

    def _keeps_score(self, holders: tuple[Column, ...]) -> bool:
        """A number of spoons for each player may be those won or lost in all rounds so far."""
        if any(_words(column) & _SURELY_HELD for column in holders):
            return False
        return any("spoons" in _words(column) for column in holders)


def _words(column: Column | None) -> frozenset[str]:
    return frozenset().union(*map(words_of, column or ()))
