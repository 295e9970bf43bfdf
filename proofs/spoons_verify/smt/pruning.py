"""Guesses which ways a branch can go. It is not trusted: `paths_cover_all` checks the result."""

import re
from functools import cache, cached_property, lru_cache

from spoons_verify.smt.explorer import Choices, conjunction, literals
from spoons_verify.smt.solver import Solver

_NAME = re.compile(r"\b(?:state|twin|first|second|viewer|any|given|rules)\b[\w.]*")


@lru_cache(maxsize=100_000)
def _unknowns_in(condition: str) -> frozenset[str]:
    return frozenset(_NAME.findall(condition))


@cache
def _answers(facts: str) -> dict[object, tuple[bool, ...]]:
    """Cases at one table ask much the same."""
    return {}


_FREE: dict[object, tuple[bool, ...]] = {}
"""The questions that could go both ways at some table."""


class Pruner:
    """Asks only about the forks that share an unknown with the condition, so that answers recur."""

    def __init__(self, declarations: str, facts: str, more_facts: str) -> None:
        self._preamble = declarations + facts + more_facts
        self._answers = _answers(facts)

    @cached_property
    def _solver(self) -> Solver:
        return Solver(self._preamble)

    def ways(self, forks: Choices, condition: str) -> tuple[bool, ...]:
        related = _related(forks, condition)
        key = condition, *related.items()
        if key not in self._answers:
            # Only the spoons tie a question to the size of the table. "Both" prunes nothing.
            general = not any(".spoon" in each for each in (condition, *related))
            ways = _FREE.get(key) or self._ask(related, condition)
            self._answers[key] = ways
            if general and len(ways) > 1:
                _FREE[key] = ways
        return self._answers[key]

    def _ask(self, forks: Choices, condition: str) -> tuple[bool, ...]:
        solver, taken = self._solver, literals(forks)
        if not solver.possible(conjunction([*taken, condition])):
            return (False,)
        free = solver.possible(conjunction([*taken, f"(not {condition})"]))
        return (True, False) if free else (True,)


def _related(forks: Choices, condition: str) -> Choices:
    """The forks that share an unknown with the condition, or with one that does."""
    names = _unknowns_in(condition)
    near = [each for each in forks if not names.isdisjoint(_unknowns_in(each))]
    names = names.union(*map(_unknowns_in, near))
    return {each: way for each, way in forks.items() if not names.isdisjoint(_unknowns_in(each))}
