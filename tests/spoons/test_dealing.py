import pytest

from spoons import DECK, Deal, Dealt, Draw, Grab, Pass, Reshuffle, Rules, State, new_game, step
from tests.support.tables import cards, idle, refusal, table

rule = pytest.mark.rule


@rule("game.start", "table.seating", "spoons.count")
def test_a_game_starts_with_everyone_seated_and_a_spoon_too_few():
    rules = Rules(players=3)
    assert new_game(rules) == State("deal", 2, (), (idle(0), idle(1), idle(2)), (), (), rules)


@rule("deal.order", "cards.hand")
def test_cards_are_dealt_singly_from_the_dealers_left():
    result = step(new_game(Rules(3)), Deal(DECK))
    assert [seat.hand for seat in result.state.seats] == [
        cards("AH 2D 3C 3S"),
        cards("AC AS 2H 3D"),
        cards("AD 2C 2S 3H"),
    ]
    assert result.state.stock[:2] == cards("4C 4D")
    assert (result.state.phase, result.events) == ("play", (Dealt(0),))


@rule("deal.order")
def test_the_deal_starts_at_the_left_of_whoever_deals():
    state = State("deal", 1, (1,), (idle(2), idle(0)), (), (), Rules(3))
    result = step(state, Deal(DECK))
    assert result.state.seats[1].hand == cards("AC AH 2C 2H")
    assert result.events == (Dealt(2),)


@rule("cards.conserved", "table.players")
def test_twelve_players_leave_a_stock_of_four():
    state = step(new_game(Rules(12)), Deal(DECK)).state
    assert state.stock == cards("KC KD KH KS")
    assert {card for seat in state.seats for card in seat.hand} == set(DECK[:48])


@rule("deal.deck")
@pytest.mark.parametrize("deck", [(), DECK[1:], (*DECK, "AS"), ("AD", *DECK[1:])])
def test_a_deck_must_be_the_52_cards_once_each(deck):
    assert refusal(new_game(Rules(2)), Deal(deck)) == "bad_deck"


@rule("round.phases")
def test_there_is_no_new_deal_in_mid_round():
    assert refusal(table(), Deal(DECK)) == "round_in_progress"


@rule("round.phases")
@pytest.mark.parametrize("action", [Draw(0), Pass(0, "AS"), Grab(0), Reshuffle(())])
def test_nothing_else_comes_before_the_deal(action):
    assert refusal(new_game(Rules(2)), action) == "not_dealt"
