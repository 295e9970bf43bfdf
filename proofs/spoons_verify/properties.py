"""Your own questions for the prover, in plain Python: `spoons verify --properties FILE`.

The function's name and docstring become the theorem's. It stays an ordinary function.
"""

from inspect import signature
from types import FunctionType
from typing import TypeVar

from spoons_verify.claims.own import DECLARED, StateClaim, StepClaim, as_invariant, as_step_claim

__all__ = ["invariant", "step_claim"]

_OfState = TypeVar("_OfState", bound=StateClaim)
_OfStep = TypeVar("_OfStep", bound=StepClaim)


def invariant(claim: _OfState) -> _OfState:
    """Claim that `claim(state)` is true of every state of every game."""
    _check(claim, "invariant", ("state",))
    DECLARED.append(as_invariant(claim))
    return claim


def step_claim(claim: _OfStep) -> _OfStep:
    """Claim that `claim(before, action, after, events)` is true of every accepted action."""
    _check(claim, "step_claim", ("before", "action", "after", "events"))
    DECLARED.append(as_step_claim(claim))
    return claim


def _check(claim: object, decorator: str, arguments: tuple[str, ...]) -> None:
    wanted = f"@{decorator} goes, with no brackets, on a function of ({', '.join(arguments)})"
    if not isinstance(claim, FunctionType):
        raise TypeError(wanted)
    try:
        signature(claim).bind(*arguments)
    except TypeError:
        raise TypeError(wanted) from None
