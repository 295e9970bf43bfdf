"""What guessing comes to, and the thresholds that all its parts share."""

from collections.abc import Iterable
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from spoons.cards import HAND_SIZE
from spoons_verify.audit.reading import Reading

ENOUGH = 3
"""How many times show a habit rather than a slip."""
EARLY = 6
"""How many states the pack and an index are learnt from. Later ones cannot outvote a fault."""
HAND_SIZES = range(HAND_SIZE - 1, HAND_SIZE + 2)
"""A player may have drawn and not passed, or passed and not drawn."""
LARGEST_HAND = 2 * HAND_SIZE
"""A longer list is a stock or a heap of discards."""
JOKERS = 2
"""How many come with one pack."""

Flags = dict[str, str]


def mostly(truths: Iterable[object]) -> bool:
    """A fault is an exception, so what holds more often than not is the program's way."""
    return sum(1 if truth else -1 for truth in truths) > 0


Tie = tuple[str, Flags, Flags]
"""What the data leave open, the flags for the other reading, and those for the chosen one."""


def pile_or_copy(path: str, *, is_pile: bool) -> Tie:
    pile, copy = {"--pile": path}, {"--ignore": path}
    return f"`{path}` may be a pile or a copy", copy if is_pile else pile, pile if is_pile else copy


class Guess(Struct):
    reading: Reading
    ties: list[Tie] = []
    warnings: list[str] = []
    limits: list[str] = []
    caveats: list[str] = []

    def amend(self, **fields: Any) -> None:
        self.reading = replace(self.reading, **fields)


class NoGuess(Exception):
    """The log has no cards, or lacks what an option names."""
