"""A program that shuffles for itself is played against the referee, with and without faults."""

from random import Random

import msgspec
import pytest
from msgspec.structs import replace

from spoons import (
    DECK,
    Deal,
    Draw,
    Grab,
    Leave,
    Pass,
    Reshuffle,
    Rules,
    new_game,
    step,
)
from spoons_verify.protocol import codec, wire
from spoons_verify.protocol.exchange import answer_all
from spoons_verify.protocol.own_shuffles import OwnDeal, OwnReshuffle
from spoons_verify.referee.compare import Scope
from spoons_verify.referee.judge import judge
from spoons_verify.referee.unasked import settle
from tests.support.tables import seat, table

WITH_EVENTS = Scope(unasked=frozenset({"shuffles"}))
WITHOUT = replace(WITH_EVENTS, codes=False, events=False)
both_scopes = pytest.mark.parametrize("scope", [WITH_EVENTS, WITHOUT], ids=["events", "bare"])

FOUR = "AC AD AH AS"
LOOKING_LAST = seat(0), seat(1), seat(2, drawn="7H")


def reply_to(state, *actions):
    """What a right program answers after these steps. "deal" and "reshuffle" are its own."""
    random, events = Random(1), []
    for action in actions:
        if action == "deal":
            action = Deal(random.sample(DECK, len(DECK)))
        elif action == "reshuffle":
            action = Reshuffle(random.sample(state.discard, len(state.discard)))
        result = step(state, action)
        state, events = result.state, [*events, *result.events]
    return codec.as_json({"state": wire.table_of(state), "events": events})


def judge_shuffled(state, request, reply, scope):
    judgement = judge(state, request, reply, scope)
    return judgement.steps, next(iter(judgement.findings), None)


def verdict(state, request, reply, scope):
    """The finding, once the quick and the careful way have agreed."""
    steps, finding = judge_shuffled(state, request, reply, scope)
    quick = settle(state, request, msgspec.convert(reply, wire.Outcome), scope)
    assert quick == (None if finding else steps)
    return finding


def spent(*seats, **rules):
    return table(*seats, stock="", **rules)


RIGHT = {
    "an asked deal": (new_game(Rules(12)), OwnDeal(), ["deal"]),
    "an asked reshuffle": (spent(), OwnReshuffle(), ["reshuffle"]),
    "a reshuffle inside the draw": (spent(), Draw(0), ["reshuffle", Draw(0)]),
    "a reshuffle after the last card": (table(stock="7H"), Draw(0), [Draw(0), "reshuffle"]),
    "a reshuffle before a discard": (
        spent(*LOOKING_LAST),
        Pass(2, "7H"),
        ["reshuffle", Pass(2, "7H")],
    ),
    "a reshuffle after a discard": (
        spent(*LOOKING_LAST),
        Pass(2, "7H"),
        [Pass(2, "7H"), "reshuffle"],
    ),
    "a reshuffle after a good grab": (
        spent(seat(0, FOUR), seat(1), seat(2)),
        Grab(0),
        [Grab(0), "reshuffle"],
    ),
    "a deal after a false grab": (table(), Grab(1), [Grab(1), "deal"]),
    "a deal after a leave": (table(), Leave(0), [Leave(0), "deal"]),
    "both shuffles round one grab": (spent(), Grab(1), ["reshuffle", Grab(1), "deal"]),
}


@both_scopes
@pytest.mark.parametrize("case", RIGHT)
def test_a_reply_that_some_shuffle_explains_is_right(case, scope):
    state, request, actions = RIGHT[case]
    reply = reply_to(state, *actions)
    assert verdict(state, request, reply, scope) is None
    steps, _ = judge_shuffled(state, request, reply, scope)
    assert codec.as_json(wire.table_of(steps[-1].after)) == reply["state"]


@pytest.mark.parametrize("events", [None, [{"type": "dealt", "dealer": 0}]])
def test_a_reply_to_new_may_deal_and_needs_no_event(events):
    reply = reply_to(new_game(Rules(4)), "deal") | {"events": events}
    assert verdict(table(), Rules(4), reply, WITH_EVENTS) is None
    steps, _ = judge_shuffled(None, Rules(4), reply, WITH_EVENTS)
    assert list(answer_all(each.request for each in steps)) == [
        replace(s, unasked=False) for s in steps
    ]


def test_the_dealer_may_be_refused_a_draw_that_a_reshuffle_would_allow():
    reply = reply_to(spent()) | {"error": "stock_empty"}
    assert verdict(spent(), Draw(0), reply, WITH_EVENTS) is None


def keeps_the_discards(state, before):
    state["discard"] += before.discard


def loses_a_card(state, before):
    state["stock"].pop()


def takes_new_cards(state, before):
    state["stock"] = [*DECK]


def takes_a_card_from_a_hand(state, before):
    state["stock"][-1] = "TC"


def invents_a_card(state, before):
    state["stock"][-1] = "joker"


RESHUFFLES = [name for name in RIGHT if "reshuffle" in name]
WRONG_STOCKS = {
    keeps_the_discards: " is both in the stock and in the discard pile",
    loses_a_card: " is nowhere",
    takes_new_cards: " is both in the stock and ",
    takes_a_card_from_a_hand: "after the reshuffle, TC is both in the stock and in player 2's hand",
    invents_a_card: 'after the reshuffle, "joker" is not a card',
}


@both_scopes
@pytest.mark.parametrize("fault", WRONG_STOCKS)
def test_a_wrong_reshuffle_is_told_in_plain_words_whenever_it_comes(fault, scope):
    for case in RESHUFFLES:
        state, request, actions = RIGHT[case]
        reply = reply_to(state, *actions)
        fault(reply["state"], state)
        finding = verdict(state, request, reply, scope)
        assert (case, finding.rule, finding.in_step) == (case, "reshuffle.order", False)
        assert WRONG_STOCKS[fault] in finding.message
        assert finding.path in ("state.stock", "state.discard", "state.seats[0].drawn")


@both_scopes
@pytest.mark.parametrize("order", [slice(None), slice(None, None, -1)])
def test_a_swap_that_loses_a_card_is_not_blamed_on_the_reshuffle_beside_it(order, scope):
    state = spent(*LOOKING_LAST)
    reply = reply_to(state, *[Pass(2, "TC"), "reshuffle"][order])
    reply["state"]["seats"][2]["hand"].remove("7H")
    finding = verdict(state, Pass(2, "TC"), reply, scope)
    assert (finding.rule, finding.path) == ("pass.choice", "state.seats[2].hand")


def last_spoon(letters=0):
    seats = seat(0, FOUR, spoon=True), seat(1, waiting="7H"), seat(2, letters=letters)
    return table(*seats, discard="8C", word="NO")


def seat_of(state, player):
    return next(each for each in state["seats"] if each["player"] == player)


SCORING_FAULTS = {
    "a spoon is not put back": (0, "round.end", lambda s: seat_of(s, 0).update(spoon=True)),
    "a queue is not cleared": (0, "round.end", lambda s: seat_of(s, 1).update(waiting=["7H"])),
    "the pile is not cleared": (0, "round.end", lambda s: s.update(discard=["8C"])),
    "a spoon is never removed": (1, "spoons.removal", lambda s: s.update(spoons=2)),
    "no letter is given": (0, "letter.next", lambda s: seat_of(s, 2).update(letters=0)),
    "the dealer stays": (0, "dealer.left", lambda s: s["seats"].insert(0, s["seats"].pop())),
    "the deal lacks a card": (0, "cards.conserved", lambda s: s["stock"].pop()),
    "a hand is short": (0, "cards.hand", lambda s: s["stock"].append(s["seats"][0]["hand"].pop())),
}


@both_scopes
@pytest.mark.parametrize("fault", SCORING_FAULTS)
def test_a_fault_keeps_its_own_rule_when_a_deal_follows(fault, scope):
    letters, rule, spoil = SCORING_FAULTS[fault]
    reply = reply_to(last_spoon(letters), Grab(1), "deal")
    spoil(reply["state"])
    finding = verdict(last_spoon(letters), Grab(1), reply, scope)
    assert (finding.rule, finding.state.phase) == (rule, "play")
    assert judge(last_spoon(letters), Grab(1), reply, scope).broken == [rule]


def test_a_card_dealt_twice_is_named_with_both_places():
    reply = reply_to(new_game(Rules(3)), "deal")
    twice, lost = reply["state"]["seats"][1]["hand"][0], reply["state"]["stock"][5]
    reply["state"]["stock"][5] = twice
    for state, request in (new_game(Rules(3)), OwnDeal()), (None, Rules(3)):
        assert verdict(state, request, reply, WITHOUT).message == (
            f"after the deal, {twice} is both in the stock and in player 1's hand; "
            f"{lost} is nowhere"
        )


@both_scopes
def test_a_false_grab_that_is_ignored_is_not_taken_for_a_deal(scope):
    assert verdict(table(), Grab(1), reply_to(table()), scope).rule in ("grab.false", "round.end")


@both_scopes
def test_a_reshuffle_while_the_stock_lasts_is_too_early(scope):
    state = table(stock="7H 8C")
    drawn = step(state, Draw(0)).state
    reply = reply_to(replace(drawn, stock=(), discard=(*drawn.discard, "8C")), "reshuffle")
    reply["events"].insert(0, {"type": "drew", "player": 0, "card": "7H"})
    finding = verdict(state, Draw(0), reply, scope)
    assert (finding.rule, finding.message) == (
        "reshuffle.when",
        "it reshuffled, but the stock has not run out",
    )


@both_scopes
def test_a_reshuffle_is_held_to_the_hands_of_its_own_moment(scope):
    seats = seat(0), seat(1), seat(2, "AC AD AH KS", drawn="AS")
    strict, making_four = spent(*seats, reshuffle="when_no_four"), Pass(2, "KS")
    early = reply_to(spent(*seats), "reshuffle", making_four)
    late = reply_to(spent(*seats), making_four, "reshuffle")
    assert verdict(strict, making_four, early, scope) is None
    assert verdict(strict, making_four, late, scope).rule == "reshuffle.no_four"
    seat_of(early["state"], 0)["letters"] = 1
    assert verdict(strict, making_four, early, scope).rule == "letter.next"
    holding = seat(0), seat(1, FOUR)
    drawing = reply_to(spent(*holding), "reshuffle", Draw(0))
    finding = verdict(spent(*holding, reshuffle="when_no_four"), Draw(0), drawing, scope)
    assert finding.rule == "reshuffle.no_four"


def test_a_refusal_may_not_reshuffle():
    reply = reply_to(spent(), "reshuffle") | {"error": "nothing_waiting", "events": None}
    assert verdict(spent(), Draw(1), reply, WITH_EVENTS).rule == "refusal.unchanged"


@pytest.mark.parametrize(
    ("case", "spoil", "rule", "path"),
    [
        ("a reshuffle inside the draw", lambda e: e.pop(0), "reshuffle.order", "events"),
        ("a reshuffle inside the draw", list.reverse, "reshuffle.order", "events"),
        (
            "a reshuffle inside the draw",
            lambda e: e[0].update(count=1),
            "reshuffle.order",
            "events[0].count",
        ),
        (
            "a reshuffle inside the draw",
            lambda e: e[1].update(player=1),
            "draw.stock",
            "events[1].player",
        ),
        ("a deal after a false grab", list.pop, "deal.order", "events"),
        (
            "a deal after a false grab",
            lambda e: e[1].update(letter="P"),
            "letter.next",
            "events[1].letter",
        ),
    ],
)
def test_the_events_must_hold_each_shuffle_where_it_happened(case, spoil, rule, path):
    state, request, actions = RIGHT[case]
    reply = reply_to(state, *actions)
    spoil(reply["events"])
    finding = verdict(state, request, reply, WITH_EVENTS)
    assert (finding.rule, finding.path, finding.in_step) == (rule, path, True)


def damaged(value, random):
    """A JSON value with one part of it lost, doubled or replaced."""
    if isinstance(value, dict | list) and value and random.random() < 0.85:
        key = random.choice([*value] if isinstance(value, dict) else range(len(value)))
        copy = value.copy()
        copy[key] = damaged(value[key], random)
        return copy
    if isinstance(value, list) and value:
        return random.choice([value[1:], value * 2, value[::-1], []])
    return random.choice([None, 0, -1, 99, True, "", "AS", "deal", "over", [], {}, [[]]])


def test_a_damaged_reply_passes_only_if_it_is_what_the_engine_gives_for_the_filled_in_steps():
    random, found = Random(0), 0
    for state, request, actions in [*RIGHT.values()] * 60:
        reply = damaged(reply_to(state, *actions), random)
        if not isinstance(reply, dict):
            continue
        steps, finding = judge_shuffled(state, request, reply, WITH_EVENTS)
        found += finding is not None
        if finding is None:
            again = reply_to(state, *(each.request for each in steps))
            for each in (again, reply):
                each["state"]["discard"].sort()
                for place in each["state"]["seats"]:
                    place["hand"].sort()
            assert reply == again
    assert found > 400
