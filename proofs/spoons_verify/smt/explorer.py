"""Runs a function on symbolic values once for each way that its branches can go."""

from collections.abc import Callable, Iterator
from typing import TypeVar

from spoons_verify.logic.terms import DECIDE
from spoons_verify.smt.solver import Solver, Undecided

T = TypeVar("T")

MAX_PATHS = 20_000

Choices = dict[str, bool]
"""Each condition met on a path, in order, and which way it went."""


def explore(solver: Solver, run: Callable[[], T]) -> Iterator[tuple[Choices, T]]:
    """Each feasible path's choices, and what `run` returned on it.

    The choices include those that the solver said were forced. So if the paths can be shown to
    cover every input, the solver need not be trusted on any of them.
    """
    pending: list[tuple[Choices, list[str]]] = [({}, [])]
    for _ in range(MAX_PATHS):
        if not pending:
            return
        choices, forks = pending.pop()

        def decide(condition: str, choices: Choices = choices, forks: list[str] = forks) -> bool:
            if condition not in choices:
                denial = f"(not {condition})"
                choices[condition] = solver.possible(conjunction([*forks, condition]))
                if choices[condition] and solver.possible(conjunction([*forks, denial])):
                    pending.append((choices | {condition: False}, [*forks, denial]))
                    forks.append(condition)
            return choices[condition]

        token = DECIDE.set(decide)
        try:
            result = run()
        finally:
            DECIDE.reset(token)
        yield choices, result
    raise Undecided(f"there are more than {MAX_PATHS:,} paths")


def conjunction(formulas: list[str]) -> str:
    return f"(and true {' '.join(formulas)})" if formulas else "true"


def disjunction(formulas: list[str]) -> str:
    return "(or false\n  " + "\n  ".join(formulas) + ")" if formulas else "false"
