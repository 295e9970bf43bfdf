"""A user's own properties, as theorems."""

from collections.abc import Callable
from functools import wraps
from types import FunctionType
from typing import Any, NoReturn

from spoons import Action, Event, Leave, State
from spoons_verify.claims.experiments import Snapshot, Transition
from spoons_verify.claims.invariants import by_induction
from spoons_verify.claims.theorem import Clause, Theorem, always, statement_of
from spoons_verify.logic import Every, Truth

GROUP = "Your properties"

StateClaim = Callable[[State], bool]
StepClaim = Callable[[State, Action | Leave, State, tuple[Event, ...]], bool]

DECLARED: list[Theorem] = []
"""These stay out of `THEOREMS`, since no built-in theorem may lean on them."""


def as_invariant(claim: StateClaim) -> Theorem:
    @wraps(claim)
    def holds(state: State, every: Every) -> Truth:
        return _truth(claim, claim(state))

    @wraps(claim)
    def follows(snapshot: Snapshot) -> Truth:
        """The other way to prove it: from the built-in invariants, with no induction."""
        return holds(snapshot.state, snapshot.every)

    return _theorem(claim, [*by_induction(holds, ""), Clause("", Snapshot, always, follows)], holds)


def as_step_claim(claim: StepClaim) -> Theorem:
    @wraps(claim)
    def holds(step: Transition[Any]) -> Truth:
        return _truth(claim, claim(step.before, step.action, step.after, step.events))

    return _theorem(claim, [Clause("", Transition, always, holds, outcome="accepted")], None)


def _theorem(claim: Any, clauses: list[Clause], invariant: Any) -> Theorem:
    statement = statement_of(claim) or "(no docstring)"
    return Theorem(claim.__name__, GROUP, statement, clauses, invariant=invariant)


def claim_of(theorem: Theorem) -> FunctionType:
    """The user's own function."""
    claim: FunctionType = vars(theorem.clauses[-1].claim)["__wrapped__"]
    return claim


class _Reached(Exception):
    pass


def reach() -> NoReturn:
    raise _Reached


def never_reached(function: Callable[..., object]) -> Callable[..., bool]:
    """The claim that the function does not come to a call of `reach`."""

    def claim(*arguments: object) -> bool:
        try:
            function(*arguments)
        except _Reached:
            return False
        return True

    return claim


class NoTruth(TypeError):
    """Its arguments are the message and the property."""


def _truth(claim: object, answer: object) -> Truth:
    # A forgotten `return` would otherwise be refuted, and a forgotten `all` be proved.
    if not isinstance(answer, bool):
        kind = type(answer).__name__
        raise NoTruth(f"returns a {kind}, but a property must return True or False", claim)
    return answer
