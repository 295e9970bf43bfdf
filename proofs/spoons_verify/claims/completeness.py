"""The rules leave nothing open: the engine's answer to an action is the only one they allow."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from spoons_verify.claims.experiments import Rivalry, Transition
from spoons_verify.claims.foundations import step_is_pure
from spoons_verify.claims.theorem import CONTRACTS, THEOREMS, Clause, Theorem, theorem
from spoons_verify.claims.whole_game import GROUP
from spoons_verify.logic import Truth, both, same

contracts_decide_the_step = theorem(
    "contracts_decide_the_step",
    "For any state and action the clauses allow just one answer: the engine's refusal, or its "
    "next state and events.",
    GROUP,
    deep=True,
)


def deciding_clauses(theorems: Iterable[Theorem]) -> list[Clause]:
    """The contracts, and that a refusal changes nothing. No invariant is needed."""
    deciding = (t for t in theorems if t.group == CONTRACTS or t.name == step_is_pure.name)
    return [clause for each in deciding for clause in each.clauses if clause.about is Transition]


def is_allowed(step: Transition[Any]) -> bool:
    """For a real answer. As in the proof, a clause that cannot be stated of it says nothing."""
    for clause in deciding_clauses(THEOREMS.values()):
        with suppress(LookupError):
            if clause.is_false_of(step):
                return False
    return True


@contracts_decide_the_step.about(Rivalry, when=lambda rivalry: rivalry.allowed)
def an_allowed_answer_is_the_engines(rivalry: Rivalry) -> Truth:
    step, rival = rivalry.step, rivalry.rival
    return both(
        same(rival.refusal, step.refusal),
        same(rival.after, step.after),
        same(rival.events, step.events),
    )
