"""Each invariant holds in a new game, and no step breaks it: so it holds in games of any length."""

from spoons import Action, State
from spoons_verify.claims.experiments import Start, Transition
from spoons_verify.claims.theorem import THEOREMS, Theorem, statement_of, theorem
from spoons_verify.invariants import INVARIANTS, Invariant
from spoons_verify.logic import Truth, same


def inductive(invariant: Invariant) -> Theorem:
    def base_case(start: Start) -> Truth:
        return invariant.holds(start.state, start.every)

    def induction_step(step: Transition[Action]) -> Truth | None:
        return None if step.refusal else invariant.holds(step.after, step.every)

    return Theorem(
        invariant.name,
        "Helper invariants" if invariant.helper else "Invariants",
        statement_of(invariant.holds),
        (invariant.rule,),
        {Start: base_case, Transition: induction_step},
    )


THEOREMS.update((invariant.name, inductive(invariant)) for invariant in INVARIANTS)


@theorem("Contracts", Transition, "play.sequence")
def step_is_total(step: Transition[Action]) -> Truth:
    """`step` ends only in a new state or an `IllegalAction`, never in another exception.

    An exception on any path of any experiment counts against this theorem.
    """
    return isinstance(step.after, State)


@theorem("Contracts", Transition, "refusal.unchanged")
def step_is_pure(step: Transition[Action]) -> Truth:
    """`step` leaves the state that it is given as it was, whether it accepts or refuses."""
    return same(step.handed_in, step.before)
