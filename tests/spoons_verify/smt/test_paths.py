"""The explored paths, against real steps."""

from functools import cache
from random import Random

from hypothesis import given, settings
from hypothesis import strategies as st

from spoons import DECK, Deal, Reshuffle, Rules
from spoons_verify.claims.experiments import Transition
from spoons_verify.logic import is_shuffle
from spoons_verify.logic.terms import truth_text
from spoons_verify.play.script import Script
from spoons_verify.play.wander import wander
from spoons_verify.protocol.exchange import Ask
from spoons_verify.smt.cases import Case
from spoons_verify.smt.obligations import Exploration
from tests.support.models import pin, value_of

explored = cache(lambda case: Exploration(case, []))
rules = st.builds(
    Rules,
    st.sampled_from([2, 3, 4, 12]),
    st.sampled_from(["X", "N🥄"]),
    st.sampled_from(["own_hand", "any_hand"]),
    st.sampled_from(["left", "same"]),
)


def is_a_shuffle(state, action):
    piles = (action.deck, DECK) if isinstance(action, Deal) else (action.order, state.discard)
    return is_shuffle(*piles)


@settings(max_examples=16)
@given(rules, st.integers(0, 9999))
def test_a_real_step_falls_on_exactly_one_path_with_the_same_result(rules, seed):
    script = Script(rules, Random(seed))
    wander(script, steps=250)
    steps = [each for each in script.exchanges[1:] if not isinstance(each.request, Ask)]
    one_of_each_kind = {e.kind: e for e in steps}
    for real in one_of_each_kind.values():
        state, action = real.before, real.request
        exploration = explored(Case(Transition, len(state.seats), state.phase, (type(action),)))
        solver = exploration.solver
        with solver.scope():
            pin(solver, exploration.inputs, (state, action))
            if isinstance(action, Deal | Reshuffle):
                answer = is_a_shuffle(*exploration.inputs)
                solver.assume(truth_text(answer == is_a_shuffle(state, action)))
            assert solver.check(), "the assumptions rule out a real state"
            (path,) = (path for path in exploration.paths if solver.value(path.name))
            step = path.experiment
            symbolic = value_of(solver, (step.refusal, step.after, step.events))
            assert symbolic == value_of(solver, (real.error, real.after, real.events or ()))
            assert not solver.possible(f"(not {path.name})")
