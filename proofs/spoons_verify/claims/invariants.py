"""What is true of every state of every game: stated once, for z3, Hypothesis and audits alike.

Each holds in a new game, and no step breaks it: so it holds in games of any length.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import wraps
from typing import Any

from msgspec import Struct

from spoons import Seat, State
from spoons_verify.claims.experiments import Start, Transition
from spoons_verify.claims.theorem import Clause, Property, always, statement_of, theorem
from spoons_verify.claims.values import DECK, PLAYER_COUNTS
from spoons_verify.logic import Every, Truth

Causes = Callable[[State], Iterable[str]]


class Invariant(Struct, frozen=True):
    """A helper is there to carry the induction or a later theorem, rather than for its own sake."""

    name: str
    rule: str
    holds: Property
    helper: bool

    def explain(self, state: State) -> str:
        """Why a real state breaks it, in plain words."""
        explanation = EXPLANATIONS.get(self.holds)
        causes = [*explanation(state)] if explanation else [f"not so: {statement_of(self.holds)}"]
        return "; ".join(causes[:3]) + (f"; and {len(causes) - 3} more" if len(causes) > 3 else "")


INVARIANTS: list[Invariant] = []
EXPLANATIONS: dict[Property, Causes] = {}


def invariant(name: str, rule: str, *, helper: bool = False) -> Callable[[Property], Property]:
    """Register the invariant and its theorem at once, so that none is assumed but never proved."""

    def register(holds: Property) -> Property:
        group = "Helper invariants" if helper else "Invariants"
        inductive = theorem(name, statement_of(holds), group, foundation=True)
        inductive.invariant, inductive.clauses = holds, by_induction(holds, rule)
        INVARIANTS.append(Invariant(name, rule, holds, helper))
        return holds

    return register


def by_induction(holds: Property, rule: str) -> list[Clause]:
    @wraps(holds)
    def at_the_start(start: Start) -> Truth:
        return _answered(holds(start.state, start.every))

    @wraps(holds)
    def after_each_step(step: Transition[Any]) -> Truth:
        return _answered(holds(step.after, step.every))

    return [
        Clause(rule, Start, always, at_the_start, role="support"),
        Clause(rule, Transition, always, after_each_step, outcome="accepted", role="support"),
    ]


def _answered(truth: Truth | None) -> Truth:
    # A clause may have nothing to say, but what is assumed of every state must be proved of each.
    if truth is None:
        raise TypeError("an invariant must return a truth, not None")
    return truth


def explains(holds: Property) -> Callable[[Causes], Causes]:
    """The invariant decides; its explanation only puts a breach into words."""
    return lambda causes: EXPLANATIONS.setdefault(holds, causes)


def everything_in(state: State) -> Every:
    """All the cards, and all the numbers that a real state could be right or wrong about."""
    named = (*state.out, *(seat.player for seat in state.seats))
    return Every(DECK, sorted({*range(PLAYER_COUNTS[-1]), *named}))


def broken_invariants(state: State) -> Iterator[Invariant]:
    every = everything_in(state)
    return (each for each in INVARIANTS if not each.holds(state, every))


def looked_at(seat: Seat) -> tuple[str | None, ...]:
    """The drawn card or None. The type allows no more, but a faulty program may have several."""
    drawn: object = seat.drawn
    return drawn if isinstance(drawn, tuple) else (seat.drawn,)
