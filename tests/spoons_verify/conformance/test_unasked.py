"""Ports that draw and grab by themselves, and that have their own way with leftovers."""

import json
import re

import pytest
from hypothesis import Phase, settings
from hypothesis.stateful import run_state_machine_as_test

from spoons_verify.protocol.options import OPTIONS
from spoons_verify.stateful import port_machine
from spoons_verify.stateful.machine import QUICK
from tests.support import eager_port
from tests.support.commands import in_process
from tests.support.eager_port import EagerPort
from tests.support.kit import rules_of, run_kit
from tests.support.styled_port import RELEASED

pytestmark = pytest.mark.slow

HOUSE_RULES = {name: option.values for name, option in OPTIONS.items() if option.added}
DECKS, BY_ITSELF = {}, {"deals": "unasked", "reshuffles": "in_draw"}
ON_REQUEST = {"deals": "asked", "reshuffles": "any"}
BARE = {"features": ()}
EVERYTHING = {"features": (*RELEASED, "leave"), "supports": HOUSE_RULES}

DRAWS = {"habits": "draws", "unasked": ["draws"]}
FIRST = {"habits": "first", "unasked": ["grabs"]}
BOTS = {"habits": "first bots", "unasked": ["grabs"]}
ALL = {"habits": "draws first bots", "unasked": ["draws", "grabs"]}
SOMETIMES = ALL | {"chance": 0.5}
CAREFUL = ["refusals", "false_grabs", "queues", "stealth", "slow_grabs", "leftovers"]
UNTIDY = {"habits": "first bots keeps_table drops_card", "unasked": ["grabs"], "avoid": CAREFUL}

RIGHT = {
    "draws": DRAWS | DECKS | EVERYTHING,
    "draws and shuffles": DRAWS | BY_ITSELF | EVERYTHING,
    "draws one card at a time": DRAWS | ON_REQUEST | BARE | {"avoid": ["queues", "refusals"]},
    "the first spoon": FIRST | DECKS | EVERYTHING,
    "bots": BOTS | DECKS | BARE,
    "bots and shuffles": BOTS | BY_ITSELF | EVERYTHING,
    "everything, with no events": ALL | BY_ITSELF | BARE,
    "everything, sometimes": SOMETIMES | ON_REQUEST | EVERYTHING,
    "everything, sometimes, with no events": SOMETIMES | ON_REQUEST | BARE,
    "everything, sometimes, with decks": SOMETIMES | DECKS | EVERYTHING,
    "leftovers": UNTIDY | BY_ITSELF,
    "leftovers after the first spoon": UNTIDY | {"habits": "first keeps_table drops_card"},
    "leftovers alone": {"habits": "keeps_table drops_card", "avoid": CAREFUL} | BY_ITSELF,
    "the last table": {"habits": "keeps_table", "avoid": ["leftovers"]},
    "nothing, though it may": {"unasked": ["draws", "grabs"]},
}


def run(*faults, port=EagerPort, steps=4000, **style):
    return run_kit(*faults, port=port, steps=steps, **{"shrink_steps": 0} | style)


@pytest.mark.parametrize("name", RIGHT)
def test_a_right_port_passes_with_any_mix_of_habits(name):
    report = run(**RIGHT[name])
    assert (report["failures"], report["warnings"], report["passed"]) == ([], [], True)
    assert {"grab.first", "game.win", "reshuffle.order"} <= {*report["covered"]}
    assert "round.loser" in report["covered"] or not RIGHT[name].get("features", True)


def test_who_loses_to_bots_is_tested_only_with_events():
    style = BOTS | BY_ITSELF | {"steps": 1500, "supports": {"players": [4]}}
    bare = run(**style | BARE)
    assert ("round.loser" in bare["untested"], "who lost" in bare["text"]) == (True, True)
    told = run(**style)
    assert ("round.loser" in told["covered"], "who lost" in told["text"]) == (True, False)


def test_the_report_says_what_the_habits_keep_from_being_tested():
    limits = " ".join(run(steps=2000, **UNTIDY)["limits"])
    assert "kept the kit from choosing who loses" in limits
    assert "cards that can no longer move were not compared" in limits


@pytest.mark.parametrize("style", [DECKS, BY_ITSELF | BARE], ids=["decks", "own"])
@pytest.mark.parametrize(
    ("port", "habits", "rules"),
    [
        (eager_port.ThreeWillDo, FIRST, {"grab.false", "grab.hand"}),
        (eager_port.DrawsFromTheBack, DRAWS, {"queue.order"}),
        (eager_port.DrawsWhileLooking, DRAWS, {"draw.single"}),
        (eager_port.DealerKeepsACopy, DRAWS | {"chance": 0.5}, {"draw.stock", "cards.conserved"}),
        (eager_port.BotsCostTwoLetters, BOTS, {"letter.next", "grab.first"}),
    ],
)
def test_a_fault_in_an_unasked_step_breaks_its_rule(port, habits, rules, style):
    found = {*rules_of(run(port=port, steps=1500, **habits | style)["failures"])}
    assert found & rules


def test_an_unasked_grab_must_leave_a_queue_alone():
    assert not run(port=eager_port.GrabTurnsTheQueue, steps=2000, **FIRST)["passed"]


def test_a_draw_that_goes_with_a_refusal_is_not_taken_for_leftovers():
    class DrawsOnRefusing(EagerPort):
        def act(self, request):
            reply = super().act(request)
            if "error" in reply and self.state.phase == "play":
                self.draw_for(self.state.seats[0].player)
            return reply | {"state": self.shown()}

    report = run(port=DrawsOnRefusing, unasked=["draws"], steps=2000)
    assert "refusal.unchanged" in rules_of(report["failures"])
    assert '"leftovers"' not in report["text"]


def test_the_events_must_tell_every_unasked_step():
    assert not run(port=eager_port.BotsGrabInSilence, steps=2000, **BOTS)["passed"]
    assert run(port=eager_port.BotsGrabInSilence, steps=2000, **BOTS | BARE)["passed"]


@pytest.mark.parametrize(
    ("fault", "rule"),
    [
        ("reshuffle_copies", "reshuffle.order"),
        ("reshuffle_loses", "reshuffle.order"),
        ("swap_loses_card", "pass.left"),
        ("spoons_not_put_back", "round.end"),
        ("spoon_not_removed", "spoons.removal"),
        ("deal_moves_right", "dealer.left"),
        ("letter_to_wrong_player", "round.loser"),
    ],
)
@pytest.mark.parametrize("features", [{}, BARE], ids=["events", "bare"])
def test_a_fault_beside_unasked_steps_keeps_its_rule(fault, rule, features):
    # With three players and no events, any loser but the holder of the four could be right.
    head_to_head = {"players": [2], "false_grab": ["own_hand"]}
    supports = head_to_head if rule == "round.loser" else {"players": [3]}
    style = ALL | BY_ITSELF | features | {"supports": supports}
    found = rules_of(run(fault, steps=1500, **style)["failures"])
    # Without events, a letter for the holder of the four looks like a spoon for the other player.
    assert rule in found or (features, rule, found) == (BARE, "round.loser", ["grab.own_hand"])


def test_leftovers_excuse_nothing_but_what_can_no_longer_move():
    style = UNTIDY | {"habits": "first keeps_table drops_card", "steps": 2000}
    assert rules_of(run("spoon_not_removed", **style)["failures"]) == ["spoons.removal"]
    assert not run("swap_loses_card", **style)["passed"]
    assert not run(**style | {"avoid": ["leftovers"]})["passed"]


def test_rounds_that_go_by_unseen_are_not_put_down_to_luck():
    report = run(port=eager_port.PlaysRoundsUnseen, steps=1500, **BOTS | BY_ITSELF | BARE)
    (failure,) = report["failures"]
    assert (failure["rule"], "whole round went by" in failure["message"]) == ("grab.first", True)


def test_a_saved_failure_has_a_line_for_each_step_and_fails_again(tmp_path):
    style = DRAWS | {"port": eager_port.DrawsFromTheBack, "shrink_steps": 20_000}
    run(save=tmp_path, steps=0, **style)
    saved = tmp_path / "queue.order.jsonl"
    assert in_process("replay", saved).returncode == 0
    assert rules_of(run(replay=saved, **style)["failures"]) == ["queue.order"]
    assert run(replay=saved, **DRAWS)["passed"]


def test_any_other_value_makes_the_hello_wrong():
    (failure,) = run(unasked=["passes"])["failures"]
    assert failure["rule"] == "protocol.hello"
    assert "the known values are draws, grabs" in failure["message"]


class Tolerant(EagerPort):
    """Like a real adapter, it does not mind being sent a deck, and ignores it."""

    def check(self, action):
        if self.deals and action["type"] in ("deal", "reshuffle"):
            return False
        return super().check(action)


@pytest.mark.parametrize(
    ("style", "words"),
    [
        ({"habits": "draws", "features": ("events",)}, "draws"),
        ({"habits": "first bots keeps_table", **BY_ITSELF}, "shuffles grabs leftovers"),
        (
            {"habits": "draws first", "house": {"next_dealer": "same"}, **ON_REQUEST},
            "shuffles draws grabs same",
        ),
        ({"habits": "first drops_card", **BY_ITSELF}, "shuffles grabs leftovers stealth"),
    ],
)
def test_the_first_run_gives_the_whole_hello_to_paste(style, words):
    def answering(hello):
        return lambda request, reply: {"id": 1, **hello} if request["op"] == "hello" else reply

    style = {"port": Tolerant, "features": (), "steps": 2000} | style
    first = run(tamper=answering({"protocol": 1, "features": style["features"]}), **style)
    hello = json.loads(re.search("answer hello with (.*)", first["text"])[1])
    assert all(f'"{word}"' in json.dumps(hello) for word in words.split())
    assert {*hello.get("avoid", ())} <= {*words.split()}
    assert "word" not in hello.get("supports", {})
    entries = {key: hello[key] for key in ("supports", "avoid", "unasked") if key in hello}
    assert run(tamper=answering(hello), **style | entries)["passed"]


def test_a_hello_is_tried_out_with_no_addition_sent_to_the_port():
    sent = []

    def listening(request, reply):
        sent.append(request.get("action") or request.get("rules") or {})
        return {"id": 1, "protocol": 1} if request["op"] == "hello" else reply

    style = {"habits": "first", "house": {"discards": "stock"}, "deals": "asked"}
    report = run(port=Tolerant, tamper=listening, steps=1000, **style)
    hello = json.loads(re.search("answer hello with (.*)", report["text"])[1])
    assert (hello["unasked"], hello["supports"]) == (["grabs"], {"discards": ["stock"]})
    assert not [each for each in sent if "discards" in each or [*each] == ["type"]]


def in_the_machine(port, **style):
    few = settings(QUICK, max_examples=12, phases=[Phase.generate])
    run_state_machine_as_test(port_machine(lambda: port(**style)), settings=few)


@pytest.mark.parametrize(
    "name", ["everything, sometimes, with decks", "bots and shuffles", "leftovers"]
)
def test_the_machine_follows_unasked_steps(name):
    in_the_machine(EagerPort, **RIGHT[name])


def test_the_machine_finds_a_fault_in_an_unasked_step():
    with pytest.raises(AssertionError, match=r"queue\.order"):
        in_the_machine(eager_port.DrawsFromTheBack, **DRAWS)
