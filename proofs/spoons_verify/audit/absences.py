"""Learns whether a program keeps passed cards where they are not printed, and for how long."""

from spoons_verify.audit.guessing.notation import Card
from spoons_verify.audit.moments import Moment
from spoons_verify.logs.tables import PerTable

Away = dict[tuple[Card, int], int]
"""For how many states each copy of a card has been out of sight."""

_HABIT = 3
_MOST_COPIES = 200


class Absences:
    def __init__(self) -> None:
        self._tables = PerTable[Away](dict)
        self._moves = self._departures = self._returns = self._longest = 0

    def see(self, now: Moment) -> None:
        away = self._tables[now.seen.table]
        if now.dealt_anew or not now.in_play:
            away.clear()
        if not now.in_play:
            return
        self._moves += now.moved
        if now.lost or away:
            self._follow(now, away)

    def _follow(self, now: Moment, away: Away) -> None:
        lost = [
            (card, n) for card, many in now.lost.items() for n in range(min(many, _MOST_COPIES))
        ]
        # Cards that left together have been away equally long. They are one occasion, which is
        # over only when all are back: a few may turn up from a pile that was lost.
        returned = set(away.values()) - {away.get(key) for key in lost}
        self._departures += any(key not in away for key in lost)
        self._returns += bool(returned)
        self._longest = max(self._longest, *returned, 0)
        still = {key: away.get(key, 0) + 1 for key in lost}
        away.clear()
        away.update(still)

    @property
    def patience(self) -> int:
        """For how many states a card may be out of sight, if cards often are and come back."""
        often = self._returns >= max(_HABIT, self._moves // 50, self._departures // 10)
        return 2 * self._longest + _HABIT if often else 0
