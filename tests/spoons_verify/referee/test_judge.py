"""What the judge says beyond the first rule: all that is broken, and the state to go on from."""

from functools import reduce
from itertools import product
from random import Random

import pytest
from msgspec.structs import replace

from spoons import Deal, Draw, Grab, Pass, Rules, new_game, step
from spoons_verify.play.decks import four, stacked
from spoons_verify.protocol.own_shuffles import OwnDeal
from spoons_verify.referee.compare import Scope
from spoons_verify.referee.judge import judge
from tests.spoons_verify.referee.test_shuffles import damaged, reply_to, seat_of
from tests.support.tables import seat, table

EAGER = Scope(unasked=frozenset({"shuffles", "draws", "grabs"}))
BARE = replace(EAGER, codes=False, events=False)
both_scopes = pytest.mark.parametrize("scope", [EAGER, BARE], ids=["events", "bare"])

WINNING = table(seat(0), seat(1, "AC AD AH KS", drawn="AS"), seat(2, "TC JD QH 9C"), word="NO")
WIN = Pass(1, "KS")
SPENT = table(seat(0), seat(1), seat(2, drawn="7H"), stock="")

RIGHT = {
    "a draw by the next player": (WINNING, WIN, [WIN, Draw(2)]),
    "draws in any order": (WINNING, WIN, [WIN, Draw(0), Draw(2)]),
    "the first spoon": (WINNING, WIN, [WIN, Grab(1)]),
    "a whole scramble": (WINNING, WIN, [WIN, Grab(1), Grab(2)]),
    "a draw that the round's end hides": (WINNING, WIN, [WIN, Draw(2), Grab(1), Grab(0)]),
    "grabs, a deal and a draw": (WINNING, WIN, [WIN, Grab(1), Grab(0), "deal", Draw(1)]),
    "a reshuffle for an unasked draw": (
        SPENT,
        Pass(2, "7H"),
        [Pass(2, "7H"), "reshuffle", Draw(0)],
    ),
    "a draw after an asked deal": (new_game(Rules(3)), OwnDeal(), ["deal", Draw(0)]),
}


@both_scopes
@pytest.mark.parametrize("case", RIGHT)
def test_unasked_steps_are_right_only_for_a_port_that_lists_them(case, scope):
    state, request, actions = RIGHT[case]
    reply = reply_to(state, *actions)
    judgement = judge(state, request, reply, scope)
    assert judgement.broken == []
    assert reply_to(state, *(each.request for each in judgement.steps))["state"] == reply["state"]
    assert judge(state, request, reply, replace(scope, unasked=frozenset({"shuffles"}))).broken


@both_scopes
def test_a_first_spoon_for_another_players_four_is_false(scope):
    lenient = replace(WINNING, rules=replace(WINNING.rules, false_grab="any_hand"))
    reply = reply_to(lenient, WIN, Grab(2))
    assert judge(lenient, WIN, reply, scope).broken == []
    assert judge(WINNING, WIN, reply, scope).broken == ["grab.own_hand"]


@both_scopes
@pytest.mark.parametrize("word", ["X", "NO", "PIG"])
@pytest.mark.parametrize("dealers", ["left", "same"])
def test_a_round_may_go_by_unseen_after_a_deal_of_four_of_a_kind(word, dealers, scope):
    seats = seat(0, letters=len(word) - 1), *WINNING.seats[1:], seat(3, letters=len(word) - 1)
    start = table(*seats, word=word, next_dealer=dealers)
    for first_loser, position in product((0, 2, 3), range(3)):
        actions = [WIN, *(Grab(player) for player in (1, 0, 2, 3) if player != first_loser)]
        between = reduce(lambda state, action: step(state, action).state, actions, start)
        takers = [each.player for each in between.seats]
        del takers[position]
        holder = int(position == 0)
        actions += [Deal(stacked(len(between.seats), {holder: four("9")})), *map(Grab, takers)]
        assert judge(start, WIN, reply_to(start, *actions, "deal"), scope).broken == []


def test_an_unasked_false_grab_is_no_good_one():
    reply = reply_to(WINNING, WIN, Grab(2))
    assert judge(WINNING, WIN, reply, EAGER).broken == ["grab.own_hand"]


def test_a_refused_request_takes_no_unasked_step():
    reply = reply_to(WINNING, Draw(0)) | {"error": "already_looking", "events": []}
    assert judge(WINNING, Draw(1), reply, EAGER).broken == ["refusal.unchanged"]


def test_each_fault_of_a_reply_is_a_breach_of_its_own():
    state = table(seat(0, letters=1), seat(1), seat(2), word="NO")
    reply = reply_to(state, Grab(0))
    reply["state"]["spoons"] = 2
    reply["state"]["seats"].reverse()
    reply["events"][1]["letter"] = "N"
    judgement = judge(state, Grab(0), reply, Scope())
    assert judgement.broken == ["spoons.removal", "dealer.left", "letter.next"]
    assert {"grab.false", "player.out"} <= {*judgement.at_stake}


def test_play_goes_on_from_a_wrong_state_only_if_it_keeps_the_invariants():
    state = table(seat(0), seat(1, waiting="7C 8C"))
    reply = reply_to(state, Draw(1))
    seat_of(reply["state"], 1).update(drawn="8C", waiting=["7C"])
    assert judge(state, Draw(1), reply, BARE).after.seats[1].drawn == "8C"
    seat_of(reply["state"], 1).update(waiting=[])
    assert judge(state, Draw(1), reply, BARE).after is None


@both_scopes
def test_the_rules_of_a_course_that_was_not_taken_are_passed_over(scope):
    state = table(seat(0, letters=1), seat(1), word="NO")
    reply = reply_to(replace(state, rules=replace(state.rules, word="NOT")), Grab(0))
    judgement = judge(state, Grab(0), reply, scope)
    assert judgement.broken == ["player.out"]
    assert judgement.passed_over == {"spoons.removal", "game.win"}


@pytest.mark.parametrize("event", [[], [{"type": "burnt"}], [7]])
def test_under_leftovers_the_winning_pass_may_be_told_in_any_way(event):
    scope = replace(EAGER, avoid=frozenset({"leftovers", "stealth"}))
    reply = reply_to(WINNING, WIN, Grab(1))
    reply["events"][:1] = event
    seat_of(reply["state"], 2)["waiting"] = []
    judgement = judge(WINNING, WIN, reply, scope)
    assert (judgement.broken, judgement.after.seats[2].waiting) == ([], ("KS",))
    seat_of(reply["state"], 2)["hand"].pop()
    assert judge(WINNING, WIN, reply, scope).broken


@both_scopes
def test_a_second_fault_in_the_cards_is_a_breach_of_its_own(scope):
    state = table(seat(0, "AC 2D 3H 4S", drawn="KC"), seat(1, waiting="7C"))
    reply = reply_to(state, Pass(0, "KC"))
    assert judge(state, Pass(0, "AC"), reply, scope).broken == ["pass.choice"]
    reply = reply_to(state, Pass(0, "AC"))
    seat_of(reply["state"], 0)["hand"].remove("4S")
    seat_of(reply["state"], 1)["waiting"].reverse()
    assert judge(state, Pass(0, "AC"), reply, scope).broken == ["pass.choice", "queue.order"]
    seat_of(reply["state"], 1)["waiting"].remove("7C")
    assert judge(state, Pass(0, "AC"), reply, scope).broken == ["pass.choice", "pass.left"]


def test_a_wrong_loser_does_not_hide_a_second_letter():
    state = table(seat(0, "AC AD AH AS", spoon=True), seat(1), seat(2))
    reply = reply_to(state, Grab(2))
    reply["events"][0]["player"] = 1
    assert judge(state, Grab(1), reply, Scope()).broken == ["round.loser"]
    seat_of(reply["state"], 1)["letters"] = 2
    assert judge(state, Grab(1), reply, Scope()).broken == ["round.loser", "letter.next"]


@pytest.mark.parametrize("unasked", [[Draw(2)], [Draw(0), Draw(2)], [Grab(1)]])
def test_events_out_of_order_are_one_fault_whatever_the_steps(unasked):
    reply = reply_to(WINNING, WIN, *unasked)
    reply["events"].reverse()
    judgement = judge(WINNING, WIN, reply, EAGER)
    assert (judgement.broken, judgement.finding.in_step) == (["play.sequence"], True)


@both_scopes
def test_an_unasked_pass_is_told_as_such(scope):
    state = table(stock="7H 8C")
    reply = reply_to(state, Draw(0), Pass(0, "7H"), Draw(1))
    (finding,) = judge(state, Draw(0), reply, scope).findings
    assert finding.rule == "pass.choice"
    assert finding.message.startswith("it passed 7H for player 0, but ")


@both_scopes
def test_a_grab_that_drops_the_drawn_card_is_not_blamed_on_the_draw(scope):
    state = table(seat(0), seat(1, "AC AD AH AS", waiting="7H"), seat(2))
    reply = reply_to(state, Draw(1), Grab(1))
    seat_of(reply["state"], 1)["drawn"] = None
    reply["state"]["discard"].append("7H")
    assert judge(state, Draw(1), reply, scope).broken == ["grab.first"]


def in_any_order(reply):
    state = reply["state"]
    seats = [place | {"hand": sorted(place["hand"])} for place in state["seats"]]
    return state | {"seats": seats, "discard": sorted(state["discard"])}


@both_scopes
def test_a_damaged_reply_passes_only_if_the_engine_gives_it_for_the_steps_found(scope):
    random, found = Random(0), 0
    for state, request, actions in [*RIGHT.values()] * 30:
        reply = damaged(reply_to(state, *actions), random)
        if not isinstance(reply, dict):
            continue
        judgement = judge(state, request, reply, scope)
        found += bool(judgement.findings)
        if not judgement.findings:
            again = reply_to(state, *(each.request for each in judgement.steps))
            assert in_any_order(again) == in_any_order(reply)
            assert not scope.events or again["events"] == reply["events"]
    assert found > 80
