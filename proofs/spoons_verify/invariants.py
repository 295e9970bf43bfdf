"""The name under which programs written for release 1 import the invariants."""

from spoons_verify.claims.invariants import (
    INVARIANTS,
    Invariant,
    broken_invariants,
    everything_in,
    invariant,
    looked_at,
)

__all__ = [
    "INVARIANTS",
    "Invariant",
    "broken_invariants",
    "everything_in",
    "invariant",
    "looked_at",
]
