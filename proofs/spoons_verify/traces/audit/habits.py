"""What only the whole of a log shows about a program: a first run through its states."""

from collections import Counter
from collections.abc import Iterable

from spoons_verify.traces.audit.ledger import Tables
from spoons_verify.traces.audit.rounds import Moment
from spoons_verify.traces.finder import keys
from spoons_verify.traces.finder.keys import Column
from spoons_verify.traces.finder.notation import Card

_HABIT = 3
_LONG_HABIT = 20


class _Table:
    def __init__(self) -> None:
        self.away: dict[tuple[Card, int], int] = {}
        """For how many states each card has been out of sight."""
        self.loose: dict[Column, tuple[Card, ...]] = {}


class Habits:
    def __init__(self, *, counted: bool) -> None:
        self._counted = counted
        self._tables = Tables(_Table)
        self._moves = self._departures = self._returns = self._longest = 0
        self._shown: Counter[Column] = Counter()
        self._needed: Counter[Column] = Counter()

    def see(self, now: Moment) -> None:
        table = self._tables[now.seen.table]
        if now.dealt_anew or not now.in_play:
            table.away.clear()
        if not now.in_play:
            return
        self._moves += now.moved
        if now.lost or table.away:
            self._follow_absences(now, table)
        placed, pack = now.placing.placed, now.pack.cards
        for pile in now.placing.loose_piles:
            if table.loose.get(pile.column) != pile.cards:
                table.loose[pile.column] = pile.cards
                self._shown[pile.column] += 1
                if not self._counted:
                    self._needed[pile.column] += any(placed[c] < pack[c] for c in pile.cards)
                elif self._shown[pile.column] <= _HABIT:  # Later, a loss would need it too.
                    self._needed[pile.column] += now.spare <= 0 or not _is_named(pile.column)

    def _follow_absences(self, now: Moment, table: _Table) -> None:
        away = {(card, n): 0 for card, many in now.lost.items() for n in range(min(many, 200))}
        for key in away:
            away[key] = table.away.get(key, 0) + 1
        # Cards that left together have been away equally long. They are one occasion, which is
        # over only when all are back: a few may turn up from a pile that was lost.
        open_occasions = {table.away.get(key) for key in away}
        returned = set(table.away.values()) - open_occasions
        self._departures += any(key not in table.away for key in away)
        self._returns += bool(returned)
        self._longest = max(self._longest, *returned, 0)
        table.away = away

    @property
    def patience(self) -> int:
        """For how many states a card may be out of sight, if cards often are and come back."""
        often = self._returns >= max(_HABIT, self._moves // 50, self._departures // 10)
        return 2 * self._longest + _HABIT if often else 0

    def pointers(self) -> Iterable[Column]:
        """Fields that repeat a card so regularly that one more card in them is no excuse."""
        for column, shown in self._shown.items():
            regular = shown > (_HABIT if _is_named(column) else _LONG_HABIT)
            if self._needed[column] <= regular and (regular or self._counted):
                yield column


def _is_named(column: Column) -> bool:
    return any(map(keys.is_of_a_copy, column))
