"""What guessing comes to, and the thresholds that all its parts share."""

from collections.abc import Iterable
from typing import Any

from msgspec import Struct

from spoons.cards import HAND_SIZE
from spoons_verify.audit.options import flags_for
from spoons_verify.audit.reading import Reading

ENOUGH = 3
"""How many times show a habit rather than a slip."""

EARLY = 6
"""How many states the pack and an index are learnt from. Later ones cannot outvote a fault."""

LARGEST_HAND = 2 * HAND_SIZE
"""A longer list is a stock or a heap of discards."""


def mostly(truths: Iterable[object]) -> bool:
    """A fault is an exception, so what holds more often than not is the program's way."""
    return sum(1 if truth else -1 for truth in truths) > 0


class Tie(Struct, frozen=True):
    """The data allow another reading too. Each side is given by the options that choose it."""

    question: str
    other: dict[str, Any]
    chosen: dict[str, Any] = {}

    def warning(self, line: int | None) -> str:
        """`line` is that of the other reading's first fault."""
        outcome = f"fails at line {line}" if line else "has no fault"
        keep = f"add {flags_for(self.chosen)}" if self.chosen else "keep it with --save-reading"
        return (
            f"{self.question}, and the verdict hangs on it: with {flags_for(self.other)} the log "
            f"{outcome}; if the reading shown is the right one, {keep}"
        )


class Guess(Struct):
    reading: Reading
    ties: list[Tie] = []
    warnings: list[str] = []
    limits: list[str] = []


def pile_or_copy(path: str, *, is_pile: bool) -> Tie:
    sides = {"piles": (path,)}, {"ignored": (path,)}
    chosen, other = sides if is_pile else sides[::-1]
    return Tie(f"`{path}` may be a pile or a copy", other, chosen)


class NoGuess(Exception):
    """The log has no cards, or lacks what an option names."""
