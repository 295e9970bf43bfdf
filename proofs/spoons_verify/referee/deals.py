"""The one sign of a bad shuffle that is looked for: a deal that comes again."""

from spoons import Deal
from spoons_verify.text import counted

_REMEMBERED = 100_000
"""Keeps memory level. A shuffle that repeats itself shows that long before."""


class RepeatedDeals:
    def __init__(self) -> None:
        self._seen: set[int] = set()
        self._deals = self._repeats = 0

    def add(self, deal: Deal) -> None:
        self._deals += 1
        if (mark := hash(deal)) in self._seen:
            self._repeats += 1
        elif len(self._seen) < _REMEMBERED:
            self._seen.add(mark)

    def warning(self, whose: str) -> str | None:
        if not self._repeats:
            return None
        repeats = f"{self._repeats:,} of the {whose}'s {counted(self._deals, 'deal')}"
        return f"{repeats} repeat an earlier one; is it seeded anew, or never shuffled?"
