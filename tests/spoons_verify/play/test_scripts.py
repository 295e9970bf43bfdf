"""Scripts reach their goals under any options and capabilities, and say so when they cannot."""

from itertools import combinations, cycle, islice, product
from random import Random

import pytest
from msgspec.structs import replace

from spoons import DECK, Deal, Rules, new_game, step
from spoons_verify.play import planner
from spoons_verify.play.builder import GoalMissed
from spoons_verify.play.capabilities import SITUATIONS, Capabilities
from spoons_verify.play.decks import four, stacked
from spoons_verify.play.players import play_game
from spoons_verify.play.scenarios import SCENARIOS
from spoons_verify.play.scenarios.rounds import longest_game
from spoons_verify.play.script import Script
from spoons_verify.protocol.options import OPTIONS

EVERY_CHOICE = [
    dict(zip(OPTIONS, values, strict=True))
    for values in product(*(option.values for option in OPTIONS.values()))
]
EVERY_AVOID = [each for size in range(6) for each in combinations(SITUATIONS, size)]


def has_four(seat):
    return len(seat.hand) == 4 and len({card[0] for card in seat.hand}) == 1


@pytest.mark.parametrize("seats", [2, 5, 12])
def test_a_stacked_deck_deals_the_hands_and_the_top_that_were_asked_for(seats):
    deck = stacked(seats, {0: four("A"), seats - 1: ("2C", "9D", "KH", "5S")}, top=("7C", "7D"))
    state = step(new_game(Rules(seats)), Deal(deck)).state
    assert (state.seats[0].hand, state.seats[-1].hand) == (four("A"), ("2C", "9D", "KH", "5S"))
    assert state.stock[:2] == ("7C", "7D")
    assert not any(map(has_four, state.seats[1:]))


@pytest.mark.slow
@pytest.mark.parametrize("scenario", SCENARIOS, ids=lambda scenario: scenario.name)
def test_a_scenario_reaches_its_goals_under_every_choice_of_options_and_of_avoid(scenario):
    avoids = Random(scenario.name).sample(EVERY_AVOID, len(EVERY_AVOID))
    for options, avoid, players in zip(EVERY_CHOICE, cycle(avoids), cycle((2, 3, 12, 4, 3))):
        if scenario.suits(capabilities := Capabilities(avoid=avoid)):
            rules = replace(Rules(players, "NO", **options), **scenario.under)
            script = Script(rules, Random(0), capabilities)
            script.brief = players == 12
            scenario.write(script)
            assert len(script.exchanges) > 1


def test_the_longest_game_is_played_out_where_no_grab_can_be_false():
    script = Script(Rules(3, "NO", early_grab="refused"), Random(0))
    longest_game(script)
    assert sum(isinstance(each.request, Deal) for each in script.exchanges) == 3 * 2 - 1
    assert script.state.phase == "over"


def test_a_goal_that_the_rules_rule_out_is_not_passed_over_in_silence():
    script = Script(Rules(2, reshuffle="when_no_four"), Random(0))
    script.deal_four(1, "K")
    with pytest.raises(GoalMissed, match="the stock is filled again"):
        script.reshuffle()
    with pytest.raises(GoalMissed, match="a player takes a spoon"):
        script.take_spoon(0)


def test_a_goal_that_the_capabilities_rule_out_is_not_passed_over_in_silence():
    script = Script(Rules(3), Random(0), Capabilities(avoid=["stealth"]))
    script.deal_four(1, "K")
    script.take_spoon(1)
    with pytest.raises(GoalMissed, match="player 0 tries to draw, which the port is spared"):
        script.draw(0)


@pytest.mark.parametrize("players", [2, 3, 12])
@pytest.mark.parametrize("avoid", [(), ("queues", "refusals", "slow_grabs")])
def test_any_seat_can_be_given_any_hand_by_play(players, avoid):
    random = Random(players)
    for options in EVERY_CHOICE[:4]:
        script = Script(Rules(players, **options), random, Capabilities(avoid=avoid))
        script.deal_shuffled()
        position, hand = random.randrange(players), random.sample(DECK, 4)
        planner.hold(script, position, hand)
        assert sorted(script.seats[position].hand) == sorted(hand)
        assert not any(each.error for each in script.exchanges)


@pytest.mark.slow
@pytest.mark.parametrize("players", range(2, 13))
def test_four_of_a_kind_can_still_be_reached_from_any_state_of_a_real_game(players):
    """This is tested, not proved: the states are a sample, under every choice of options."""
    tried = 0
    for number, options in enumerate(EVERY_CHOICE):
        rules, random = Rules(players, "NO", **options), Random(number)
        game = [each.after for each in islice(play_game(rules, random), 400)]
        open_states = [s for s in game if s.phase == "play" and not any(map(has_four, s.seats))]
        for state in random.sample(open_states, min(3, len(open_states))):
            script = Script(rules, random)
            script.state = state
            position = planner.reach_four(script, [random.randrange(len(state.seats))])
            assert has_four(script.seats[position])
            assert not any(each.error for each in script.exchanges)
            tried += 1
    assert tried > 2 * len(EVERY_CHOICE)


def test_a_card_is_sent_to_the_dealer_through_stocks_of_one_card():
    script = Script(Rules(12), Random(0))
    script.deal_shuffled()
    card = script.state.stock[0]
    script.drain(0)
    planner.send(script, 0, card)
    assert script.seats[0].drawn == card
    assert len(script.exchanges) < 200
