"""The few words in which invariants and clauses are written.

Each takes plain values or the solver's terms alike, so one statement serves z3, Hypothesis, audits
and the kit. None of them branches, where Python's `and`, `not` and `if` would.
"""

from spoons_verify.logic.connectives import (
    Number,
    Truth,
    all_of,
    any_of,
    both,
    choose,
    either,
    implies,
    no,
    total,
)
from spoons_verify.logic.words import (
    Every,
    all_equal,
    count,
    counts,
    is_a,
    is_shuffle,
    of_kind,
    rank,
    refilled,
    same,
    same_except,
    size,
    sizes,
    top,
    truth,
)

__all__ = [
    "Every",
    "Number",
    "Truth",
    "all_equal",
    "all_of",
    "any_of",
    "both",
    "choose",
    "count",
    "counts",
    "either",
    "implies",
    "is_a",
    "is_shuffle",
    "no",
    "of_kind",
    "rank",
    "refilled",
    "same",
    "same_except",
    "size",
    "sizes",
    "top",
    "total",
    "truth",
]
