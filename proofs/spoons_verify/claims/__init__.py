"""Everything that is claimed about the engine, in a form that runs on symbolic and real states."""

# Importing a module registers its theorems, in the order in which they are reported.
# isort: off
from spoons_verify.claims.theorem import THEOREMS, Theorem
from spoons_verify.claims import induction, refusals, card_contracts, grab_contracts
from spoons_verify.claims import whole_game, secrecy

__all__ = [
    "THEOREMS",
    "Theorem",
    "card_contracts",
    "grab_contracts",
    "induction",
    "refusals",
    "secrecy",
    "whole_game",
]
