"""The shrinker alone, on ports in this process. Each smallest game is written from the rules."""

from random import Random

import pytest

from spoons import Deal, Draw, Grab, Leave, Pass, Rules
from spoons_verify.conformance.port.conversation import Launcher, Port
from spoons_verify.conformance.tables import play_recorded
from spoons_verify.play.capabilities import EVERYTHING
from spoons_verify.play.plan import Plan
from spoons_verify.play.script import Script
from spoons_verify.play.shrinking.budget import STEPS, Budget
from spoons_verify.play.shrinking.order import size
from spoons_verify.play.shrinking.shrinker import Shrinker
from spoons_verify.play.wander import wander
from spoons_verify.protocol.exchange import answer
from spoons_verify.protocol.options import OPTIONS
from tests.support.styled_port import RELEASED, StyledPort

HOUSE_RULES = {name: option.values for name, option in OPTIONS.items() if option.added}
ODD = Rules(6, "MISS", false_grab="any_hand", next_dealer="same")


def shrunk(*faults, rules=ODD, steps=STEPS, **style):
    """The first long game that the port gets wrong, the shrinker after its work, and its answer."""
    launcher = Launcher(lambda: StyledPort(*faults, **style))
    plan = Plan.for_port(Port(launcher).greeting, seed=0)

    def trial(games):
        (script,) = games
        played = play_recorded(Port(launcher), plan.capabilities, plan.capabilities.fitted(script))
        assert played.strayed_by or not played.breakdown, "it was sent what it does not allow"
        return (script[: min(played.mistakes) + 1],) if played.mistakes else None

    for seed in range(100):
        script = Script(rules, Random(seed), plan.capabilities)
        wander(script, steps=600)
        if (start := trial((script.exchanges,))) and len(start[0]) > 21:
            shrinker = Shrinker(start, trial, plan, Budget(steps))
            return start, shrinker, shrinker.shrink()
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
    assert shrinker.games[0][0].request == rules
    assert shape(shrinker.games[0]) == moves
    assert size(shrinker.games) < size(start)


def test_a_house_rule_that_the_fault_does_not_need_goes_back_to_its_default():
    rules = Rules(5, "NO", early_grab="refused", discards="stock", reshuffle="when_no_four")
    _, shrinker, _ = shrunk("spoon_not_removed", rules=rules, supports=HOUSE_RULES)
    assert shrinker.games[0][0].request == Rules(2, "S")


def test_a_leave_is_kept_where_it_is_the_shortest_way():
    style = {"features": (*RELEASED, "leave"), "rules": Rules(6, "MISSISSIPPI")}
    _, shrinker, _ = shrunk("spoon_not_removed", **style)
    assert shape(shrinker.games[0]) == [Leave]


def test_no_trial_leaves_what_the_port_supports_or_enters_what_it_avoids():
    supports = {"players": [4, 6], "word": ["MISS", "NO"], "next_dealer": ["same"]}
    avoid = ["refusals", "false_grabs", "queues", "stealth", "slow_grabs"]
    _, shrinker, _ = shrunk("letter_to_wrong_player", supports=supports, avoid=avoid)
    assert shrinker.games[0][0].request == Rules(4, "NO", next_dealer="same")
    assert shape(shrinker.games[0]) == [Deal, Grab, Grab, Grab]


def test_without_a_budget_the_game_stays_whole_and_is_not_called_minimal():
    start, shrinker, finished = shrunk("spoon_not_removed", steps=0)
    assert (finished, shrinker.games) == (False, start)


def test_a_fault_that_needs_no_earlier_step_is_shrunk_by_the_first_trial():
    """Where the fault is a hang, every trial that shows it takes a timeout."""
    script, failing = Script(ODD, Random(0)), []
    wander(script, steps=50)
    game = [*script.exchanges, answer(script.state, Draw(-1))]

    def trial(games):
        (shorter,) = games
        if shorter[-1].request != Draw(-1):
            return None
        failing.append(shorter)
        return games

    assert Shrinker((game,), trial, Plan(EVERYTHING), Budget()).shrink()
    assert [[step.request for step in each] for each in failing] == [[Rules(2, "S"), Draw(-1)]]
