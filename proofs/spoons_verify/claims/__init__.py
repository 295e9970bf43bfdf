"""Everything that is claimed about the engine, in a form that runs on symbolic and real states."""

# Importing a module registers its clauses, in the order in which they are blamed.
# isort: off
# ruff: noqa: F401
from spoons_verify.claims.theorem import CLAUSES, THEOREMS, Clause, Theorem
from spoons_verify.claims import table_invariants, card_invariants
from spoons_verify.claims import refusals, dealing, passing, grabbing, scoring, leaving
from spoons_verify.claims import foundations, whole_game, completeness, secrecy

__all__ = ["CLAUSES", "THEOREMS", "Clause", "Theorem"]
