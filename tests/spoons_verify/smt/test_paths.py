"""The explored paths, against real steps."""

from functools import cache
from random import Random

import pytest
from msgspec.structs import replace

from spoons import DECK, Deal, Leave, Reshuffle, Rules
from spoons_verify.claims import THEOREMS, trials
from spoons_verify.claims.values import OPTIONS
from spoons_verify.logic import is_shuffle
from spoons_verify.logic.terms import truth_text
from spoons_verify.play.script import Script
from spoons_verify.play.wander import wander
from spoons_verify.protocol.exchange import Ask, answer
from spoons_verify.smt.cases import Case
from spoons_verify.smt.inputs import Inputs, asserted
from spoons_verify.smt.obligations import Exploration, Task
from spoons_verify.smt.pack import open_the_pack
from spoons_verify.smt.setting import Setting
from spoons_verify.smt.solver import Solver
from tests.support.models import pin, value_of

pytestmark = pytest.mark.slow

setting = cache(lambda: Setting([*THEOREMS.values()]))
explored = cache(lambda case: Exploration(setting(), case, Task()))
CHANGED = {name: values[-1] for name, values in OPTIONS.items()}


def is_a_shuffle(state, action):
    piles = (action.deck, DECK) if isinstance(action, Deal) else (action.order, state.discard)
    return is_shuffle(*piles)


def one_step_of_each_kind(rules):
    script = Script(rules, Random(rules.players))
    wander(script, steps=400)
    steps = [each for each in script.exchanges[1:] if not isinstance(each.request, Ask)]
    states = {(len(each.before.seats), each.before.phase): each.before for each in steps}
    steps += [answer(state, Leave(player)) for state in states.values() for player in (0, 1, 12)]
    return {each.kind: each for each in reversed(steps)}.values()


@pytest.mark.parametrize(
    "rules",
    [
        Rules(2, "N🥄", **CHANGED),
        Rules(3, "X"),
        Rules(3, "XY", **CHANGED | {"discards": "pile", "false_grab": "own_hand"}),
        Rules(12, "XY", false_grab="any_hand"),
    ],
    ids=repr,
)
def test_a_real_step_falls_on_exactly_one_path_with_the_same_result(rules):
    steps = one_step_of_each_kind(rules)
    if rules.players == 12:
        steps = [each for each in steps if len(each.before.seats) == 12 and not each.error]
    assert {Deal, Leave} < {type(each.request) for each in steps}
    for real in steps:
        state, action = real.before, real.request
        case = Case(trials.transition, len(state.seats), state.phase, (type(action),))
        exploration = explored(case)
        solver = exploration.solver
        with solver.scope():
            pin(solver, exploration.arguments, (state, action))
            if isinstance(action, Deal | Reshuffle):
                said = is_a_shuffle(*exploration.arguments)
                solver.assume(truth_text(said == is_a_shuffle(state, action)))
            assert solver.check(), "the assumptions rule out a real state"
            (path,) = (path for path in exploration.paths if solver.value(path.condition))
            step = path.experiment
            symbolic = value_of(solver, (step.refusal, step.after, step.events))
            assert symbolic == value_of(solver, (real.error, real.after, real.events or ()))
            assert not solver.possible(f"(not {path.condition})")


def meets_the_facts_of_the_pack(state, action):
    inputs = Inputs()
    case = Case(trials.transition, len(state.seats), state.phase, (type(action),))
    arguments = case.arguments(inputs)
    inputs.spell_out({"AS", "7D", *state.stock[:1], *state.discard[:1]})
    for pile in inputs.piles:
        for index in -1, 0, 1, pile.size - 1, pile.size:
            pile.at(index)
    solver = Solver(inputs.declarations())
    solver.run(asserted("", open_the_pack(inputs, arguments, True)))
    pin(solver, (arguments, inputs.every.cards), ((state, action), ("9C",)))
    if isinstance(action, Deal | Reshuffle):
        solver.assume(truth_text(is_a_shuffle(*arguments) == is_a_shuffle(state, action)))
    return solver.check()


def test_real_steps_meet_the_facts_of_the_pack_and_five_aces_do_not():
    steps = one_step_of_each_kind(Rules(3, "X"))
    kinds = {(type(s.request), not s.error): s for s in steps}
    assert {(Deal, True), (Deal, False)} < kinds.keys()
    assert any(each.before.out for each in kinds.values())
    for real in kinds.values():
        assert meets_the_facts_of_the_pack(real.before, real.request)
    state = next(each.before for each in steps if each.before.phase == "play")
    state = replace(state, stock=(), discard=state.stock + state.discard)
    for order in state.discard[::-1], state.discard[1:] + state.discard[-1:]:
        assert meets_the_facts_of_the_pack(state, Reshuffle(order))
    cheat = replace(state.seats[0], hand=DECK[:4], drawn=DECK[0])
    assert not meets_the_facts_of_the_pack(
        replace(state, seats=(cheat, *state.seats[1:])), Leave(0)
    )
