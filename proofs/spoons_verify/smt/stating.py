"""Runs claims on symbolic values, and gives what they say as formulas."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from spoons_verify.claims import Clause, Theorem
from spoons_verify.claims.theorem import always
from spoons_verify.logic import both, no
from spoons_verify.logic.terms import truth_text
from spoons_verify.smt.explorer import (
    FEWER_PATHS,
    Choices,
    TooManyPaths,
    Ways,
    conjunction,
    disjunction,
    explore,
    literals,
)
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

        def run() -> tuple[str | None, Obstacle | None]:
            return guarded(lambda: truth_text(theorem.invariant and theorem.invariant(*arguments)))

        paths = self._paths(theorem.name, theorem.invariant, run, {}, {})
        return [f"(=> {taken} {fact})" if taken else fact for taken, fact, _ in paths if fact]

    def claim(
        self, name: str, clause: Clause, experiment: object, given: Choices, forks: Choices
    ) -> Stated:
        """A branch that `given` does not decide must raise `Unsettled`."""
        if name not in self._given_up:
            try:
                stated, error = _stated(clause, experiment)
                return self._with_error(name, stated, error) if error else stated
            except Unsettled:
                run = partial(_stated, clause, experiment)
                if paths := self._paths(name, clause.claim, run, given, forks):
                    return _together(paths)
        return Stated("true", "true", (("true", self._given_up[name]),))

    def _with_error(self, name: str, stated: Stated, error: Obstacle) -> Stated:
        if error.what == ENDLESS:
            self._given_up[name] = error
        return stated._replace(errors=((stated.guard, error),))

    def _paths(
        self, name: str, claim: object, run: Callable[[], Any], given: Choices, forks: Choices
    ) -> list[tuple[str, Any, Obstacle | None]]:
        paths, written = [], 0
        branches = explore(run, self._ways, MOST_PATHS, given, forks)
        try:
            while name not in self._given_up and (branch := next(branches, None)):
                own, _, (result, error) = branch
                paths.append((conjunction(literals(own)) if own else "", result, error))
                if error and error.what == ENDLESS:
                    self._given_up[name] = error
                elif (written := written + sum(map(len, (*own, str(result))))) > MOST_TEXT:
                    raise TooManyPaths("makes too long a formula", FEWER_PATHS)
        except TooManyPaths as error:
            self._given_up[name] = Obstacle(*defined_at(claim), error.what, error.remedy)
        return [] if name in self._given_up else paths


def _stated(clause: Clause, experiment: object) -> tuple[Stated, Obstacle | None]:
    guard, error = (True, None) if clause.guard is always else guarded(_guard, clause, experiment)
    if error:
        return Stated("true", "true"), error
    if guard is False:
        return NOT_AT_STAKE, None
    failure, error = guarded(_failure, clause, experiment, guard)
    if failure is None and not error:
        return NOT_AT_STAKE, None
    return Stated(truth_text(guard), failure or truth_text(guard)), error


def _guard(clause: Clause, experiment: object) -> bool:
    return both(clause.guard(experiment))


def _failure(clause: Clause, experiment: object, guard: bool) -> str | None:
    claim = clause.claim(experiment)
    return None if claim is None else truth_text(both(guard, no(claim)))


def _together(paths: list[tuple[str, Stated, Obstacle | None]]) -> Stated:
    """The clause fails unless one of its paths shows that it holds, so none can be missed."""
    guards = [f"(and {own or 'true'} {stated.guard})" for own, stated, _ in paths]
    holds = [f"(and {own or 'true'} (not {stated.failure}))" for own, stated, _ in paths]
    errors = ((guard, error) for guard, (_, _, error) in zip(guards, paths, strict=True) if error)
    return Stated(disjunction(guards), f"(not {disjunction(holds)})", (*errors,))
