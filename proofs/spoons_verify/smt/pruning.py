"""Guesses which ways a branch can go. It is not trusted: `paths_cover_all` checks the result."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache, partial

from spoons import State
from spoons_verify.claims.theorem import Property, Theorem
from spoons_verify.logic.terms import Bool, number_text
from spoons_verify.smt.explorer import Choices, both_ways, condition_of, conjunction, explore
from spoons_verify.smt.inputs import Inputs
from spoons_verify.smt.obstacles import guarded
from spoons_verify.smt.solver import Solver

_NAME = re.compile(r"\b(?:state|twin|first|second|viewer|any|given|rules)\b[\w.]*")
_TOO_COSTLY = ("each_card_once", "seated_or_out", "seats_in_order", "cards_add_up")

_TIED_TO_THE_TABLE = re.compile(r"\.spoon|\.out\b|rules\.players")
"""An answer about anything else is good for any number of seats."""


@lru_cache(maxsize=100_000)
def _unknowns_in(formula: str) -> frozenset[str]:
    return frozenset(_NAME.findall(formula))


@lru_cache(maxsize=50)
def _answers(*facts: str) -> dict[object, tuple[bool, ...]]:
    """Cases that start from the same facts ask much the same."""
    return {}


class Pruner:
    """Asks only about the forks and facts that share an unknown with the condition.

    Such a question is quick to answer, and comes up again and again.
    """

    def __init__(self, inputs: Inputs, invariants: Sequence[Theorem]) -> None:
        cheap = [t.invariant for t in invariants if t.foundation and t.name not in _TOO_COSTLY]
        of_states = [_facts_of(state, inputs, [*filter(None, cheap)]) for state in inputs.states]
        self._facts = [*_texts(inputs.ranges), *(fact for each in of_states for fact in each)]
        of_words = [fact for fact in _texts(inputs.ranges) if ".word." in fact]
        self._answers = _answers(*of_words, *(of_states[0] if of_states else ()))
        self._shared = _answers(*of_words, *(state.phase for state in inputs.states[:1]))
        self._declarations = inputs.declarations()
        self._solver: Solver | None = None

    def ways(self, forks: Choices, condition: str) -> tuple[bool, ...]:
        related = _related(forks, condition)
        key = condition, *related.items()
        if key not in self._answers:
            ways = self._shared.get(key) or self._ask(related, condition)
            self._answers[key] = ways
            if not any(map(_TIED_TO_THE_TABLE.search, (condition, *related))):
                self._shared[key] = ways
        return self._answers[key]

    def _ask(self, forks: Choices, condition: str) -> tuple[bool, ...]:
        solver = self._solver = self._solver or Solver(self._declarations)
        names = _unknowns_in(condition).union(*map(_unknowns_in, forks))
        for _ in range(2):
            facts = [fact for fact in self._facts if not names.isdisjoint(_unknowns_in(fact))]
            names = names.union(*map(_unknowns_in, facts))
        with solver.scope():
            solver.assume(conjunction([*facts, condition_of(forks)]))
            if not solver.possible(condition):
                return (False,)
            solver.assume(f"(not {condition})")
            return (True, False) if solver.check() else (True,)


def _facts_of(state: State, inputs: Inputs, invariants: Iterable[Property]) -> tuple[str, ...]:
    # A number for each player keeps them apart far more cheaply than inequations do.
    apart = [f"(= (differ {number_text(s.player)}) {at})" for at, s in enumerate(state.seats)]
    runs = (explore(partial(each, state, inputs.every), both_ways, 1) for each in invariants)
    unbranched = [paths[0][2] for run in runs if (paths := guarded(list, run)[0])]
    return *apart, *_texts(unbranched)


def _texts(truths: Sequence[object]) -> list[str]:
    return [each.text for each in truths if isinstance(each, Bool)]


def _related(forks: Choices, condition: str) -> Choices:
    """The forks that share an unknown with the condition, or with one that does."""
    names = _unknowns_in(condition)
    near = [each for each in forks if not names.isdisjoint(_unknowns_in(each))]
    names = names.union(*map(_unknowns_in, near))
    return {each: way for each, way in forks.items() if not names.isdisjoint(_unknowns_in(each))}
