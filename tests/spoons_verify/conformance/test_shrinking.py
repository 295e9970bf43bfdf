"""The shrinker alone, on ports in this process. Each smallest game is written from the rules."""

import math
from random import Random

import pytest

from spoons import Deal, Draw, Grab, Leave, Pass, Rules
from spoons_verify.conformance.marking import Marker
from spoons_verify.conformance.port.conversation import Launcher, Port
from spoons_verify.play.capabilities import EVERYTHING
from spoons_verify.play.plan import Plan
from spoons_verify.play.script import Script
from spoons_verify.play.shrinking.shrinker import Shrinker, size
from spoons_verify.play.wander import wander
from spoons_verify.protocol.exchange import answer
from spoons_verify.protocol.options import OPTIONS
from tests.support.styled_port import RELEASED, StyledPort

HOUSE_RULES = {name: option.values for name, option in OPTIONS.items() if option.added}
ODD = Rules(6, "MISS", false_grab="any_hand", next_dealer="same")


def shrunk(*faults, rules=ODD, deadline=math.inf, **style):
    """The first long game that the port gets wrong, the shrinker after its work, and its answer."""
    launcher = Launcher(lambda: StyledPort(*faults, **style))
    plan = Plan.for_port(Port(launcher).greeting, seed=0)

    def trial(script):
        played = Marker(Port(launcher), plan.capabilities).play(plan.capabilities.fitted(script))
        assert played.astray or not played.breakdown, "the port was sent what it does not allow"
        return min(played.mistakes, default=None)

    for seed in range(100):
        script = Script(rules, Random(seed), plan.capabilities)
        wander(script, steps=600)
        if (index := trial(script.exchanges)) and index > 20:
            shrinker = Shrinker(script.exchanges[: index + 1], trial, plan, deadline)
            return shrinker.script, shrinker, shrinker.shrink()
    raise AssertionError("no long game shows the fault")


def shape(script):
    return [type(exchange.request) for exchange in script[1:]]


@pytest.mark.parametrize(
    ("fault", "rules", "moves"),
    [
        ("spoon_not_removed", Rules(2, "S"), [Deal, Grab]),
        ("swap_loses_card", Rules(2, "S"), [Deal, Draw, Pass]),
        ("queue_jumping", Rules(2, "S"), [Deal, Draw, Pass, Draw, Pass]),
        ("any_hand_ignored", Rules(2, "S", false_grab="any_hand"), [Deal, Grab]),
        ("out_in_wrong_order", Rules(3, "S"), [Deal, Grab, Deal, Grab]),
        ("always_the_first_letter", Rules(2, "SP"), [Deal, Grab, Deal, Grab]),
    ],
)
def test_only_what_the_fault_needs_is_left(fault, rules, moves):
    start, shrinker, finished = shrunk(fault, rules=Rules(6, "MISS", rules.false_grab))
    assert finished
    assert shrinker.script[0].request == rules
    assert shape(shrinker.script) == moves
    assert size(shrinker.script) < size(start)


def test_a_house_rule_that_the_fault_does_not_need_goes_back_to_its_default():
    rules = Rules(5, "NO", early_grab="refused", discards="stock", reshuffle="when_no_four")
    _, shrinker, _ = shrunk("spoon_not_removed", rules=rules, supports=HOUSE_RULES)
    assert shrinker.script[0].request == Rules(2, "S")


def test_a_leave_is_kept_where_it_is_the_shortest_way():
    style = {"features": (*RELEASED, "leave"), "rules": Rules(6, "MISSISSIPPI")}
    _, shrinker, _ = shrunk("spoon_not_removed", **style)
    assert shape(shrinker.script) == [Leave]


def test_no_trial_leaves_what_the_port_supports_or_enters_what_it_avoids():
    supports = {"players": [4, 6], "word": ["MISS", "NO"], "next_dealer": ["same"]}
    avoid = ["refusals", "false_grabs", "queues", "stealth", "slow_grabs"]
    _, shrinker, _ = shrunk("letter_to_wrong_player", supports=supports, avoid=avoid)
    assert shrinker.script[0].request == Rules(4, "NO", next_dealer="same")
    assert shape(shrinker.script) == [Deal, Grab, Grab, Grab]


def test_without_time_the_game_stays_whole_and_is_not_called_minimal():
    start, shrinker, finished = shrunk("spoon_not_removed", deadline=0)
    assert (finished, shrinker.script) == (False, start)


def test_a_fault_that_needs_no_earlier_step_is_shrunk_by_the_first_trial():
    """Where the fault is a hang, every trial that shows it takes a timeout."""
    script, failing = Script(ODD, Random(0)), []
    wander(script, steps=50)
    game = [*script.exchanges, answer(script.state, Draw(-1))]

    def trial(shorter):
        if shorter[-1].request != Draw(-1):
            return None
        failing.append(shorter)
        return len(shorter) - 1

    assert Shrinker(game, trial, Plan(EVERYTHING), math.inf).shrink()
    assert [[step.request for step in each] for each in failing] == [[Rules(2, "S"), Draw(-1)]]
