"""Runs claims on symbolic values, and gives what they say as formulas."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from spoons_verify.claims.theorem import Clause, Theorem, always
from spoons_verify.logic import both, no
from spoons_verify.logic.terms import truth_text
from spoons_verify.smt import explorer
from spoons_verify.smt.explorer import Choices, TooManyPaths, Ways, disjunction
from spoons_verify.smt.obstacles import ENDLESS, Obstacle, Unsettled, defined_at, guarded

MOST_PATHS = 600
MOST_TEXT = 20_000_000
"""The characters of formula that one claim may make of one step. They measure the work."""


class Stated(NamedTuple):
    """The formulas for a clause's guard and for its being false."""

    guard: str
    failure: str
    errors: tuple[tuple[str, Obstacle], ...] = ()
    """Each condition under which the claim itself goes wrong, and how."""


NOT_AT_STAKE = Stated("false", "false")


class Stater:
    """A claim's own branches are explored apart from the engine's, so that they do not multiply.

    A theorem that takes too long goes into `given_up`. It then fails, and is never assumed.
    """

    def __init__(self, ways: Ways, given_up: dict[str, Obstacle]) -> None:
        self._ways, self._given_up = ways, given_up

    def assumption(self, theorem: Theorem, *arguments: Any) -> list[str]:
        """On a path that is missed or stopped, nothing is assumed."""
        holds: Any = theorem.invariant
        run = partial(guarded, lambda: truth_text(holds(*arguments)))
        paths = self._paths(theorem.name, holds, run, {}, {})
        return [fact if own == "true" else f"(=> {own} {fact})" for own, fact, _ in paths if fact]

    def claim(
        self, name: str, clause: Clause, experiment: object, given: Choices, forks: Choices
    ) -> Stated:
        """A branch that `given` does not decide must raise `Unsettled`."""
        try:  # Most claims take no branch of their own.
            if name not in self._given_up and not (found := _stated(clause, experiment))[1]:
                return found[0]
        except Unsettled:
            pass
        paths = self._paths(name, clause.claim, partial(_stated, clause, experiment), given, forks)
        if not paths:
            return Stated("true", "true", (("true", self._given_up[name]),))
        # The clause fails unless one of its paths shows that it holds, so none can be missed.
        guards = [f"(and {own} {stated.guard})" for own, stated, _ in paths]
        holds = [f"(and {own} (not {stated.failure}))" for own, stated, _ in paths]
        errors = ((f"(and {own} {stated.guard})", error) for own, stated, error in paths if error)
        return Stated(disjunction(guards), f"(not {disjunction(holds)})", (*errors,))

    def _paths(
        self, name: str, claim: object, run: Callable[[], Any], given: Choices, forks: Choices
    ) -> list[tuple[str, Any, Obstacle | None]]:
        paths, written = [], 0
        branches = explorer.explore(run, self._ways, MOST_PATHS, given, forks)
        try:
            while name not in self._given_up and (branch := next(branches, None)):
                own, _, (result, error) = branch
                paths.append((explorer.condition_of(own), result, error))
                if error and error.what == ENDLESS:
                    self._given_up[name] = error
                elif (written := written + sum(map(len, (*own, str(result))))) > MOST_TEXT:
                    raise TooManyPaths("makes too long a formula", explorer.FEWER_PATHS)
        except TooManyPaths as error:
            self._given_up[name] = Obstacle(*defined_at(claim), error.what, error.remedy)
        return [] if name in self._given_up else paths


def _stated(clause: Clause, experiment: object) -> tuple[Stated, Obstacle | None]:
    """A clause that goes wrong counts as false."""
    guard, error = (True, None) if clause.guard is always else guarded(_guard, clause, experiment)
    if error or guard is False:
        return Stated("true", "true") if error else NOT_AT_STAKE, error
    failure, error = guarded(_failure, clause, experiment, guard)
    if failure is None and not error:
        return NOT_AT_STAKE, None
    return Stated(truth_text(guard), failure or truth_text(guard)), error


def _guard(clause: Clause, experiment: object) -> bool:
    return both(clause.guard(experiment))


def _failure(clause: Clause, experiment: object, guard: bool) -> str | None:
    claim = clause.claim(experiment)
    return None if claim is None else truth_text(both(guard, no(claim)))
