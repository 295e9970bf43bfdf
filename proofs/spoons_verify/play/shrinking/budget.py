"""How much work shrinking may do. It is counted in steps, so that no machine does more or less."""

import math
import time

STEPS = 100_000
"""Enough for a fault that takes two whole stocks to show."""

_OUT_OF_TIME = "Shrinking ran out of time; a longer --shrink-time may give a shorter game."


class BudgetSpent(Exception):
    pass


class Budget:
    """`seconds` is the user's cap, and the only way in which a clock ends the work."""

    def __init__(self, steps: int = STEPS, seconds: float | None = None) -> None:
        self._left = steps
        self._deadline = math.inf if seconds is None else time.monotonic() + seconds
        self.remark = "This was not cut down in full, so a shorter game may show the same."
        """What to say of a failure that is left longer than it need be."""

    def charge(self, steps: int) -> None:
        """Count work that is as costly as playing that many steps."""
        self._left -= steps

    def check(self) -> None:
        if self._left <= 0:
            raise BudgetSpent
        if time.monotonic() > self._deadline:
            self.remark = _OUT_OF_TIME
            raise BudgetSpent
