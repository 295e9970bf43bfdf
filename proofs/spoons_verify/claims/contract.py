"""The short way to add a theorem about one kind of action, and to say what it leaves alone."""

from collections.abc import Callable, Collection, Mapping
from typing import Any, TypeVar, get_args

from spoons_verify.claims.experiments import Transition
from spoons_verify.claims.theorem import Clause, always, statement_of, theorem
from spoons_verify.logic import Truth, all_of, both, same_except

C = TypeVar("C", bound=Callable[[Any], Truth | None])


def contract(kind: type, *rules: str) -> Callable[[C], C]:
    """Make a function a theorem about each accepted action of a kind, stated by its docstring."""

    def register(claim: C) -> C:
        actions = get_args(kind) or (kind,)
        theorem(claim.__name__, statement_of(claim)).clauses += [
            Clause(rule, Transition, always, claim, actions, "accepted") for rule in rules or ("",)
        ]
        return claim

    return register


def changes_only(
    step: Transition[Any], *fields: str, seats: Mapping[int, Collection[str]] | None = None
) -> Truth:
    """Nothing changes but these fields of the state, and these fields of the seats so placed."""
    old, new, changing = step.before.seats, step.after.seats, seats or {}
    return len(old) == len(new) and both(
        same_except(step.before, step.after, (*fields, "seats")),
        all_of(same_except(old[at], new[at], changing.get(at, ())) for at in range(len(old))),
    )
