import pytest

from spoons import (
    DECK,
    Discarded,
    Draw,
    Drew,
    Pass,
    Passed,
    Reshuffle,
    Reshuffled,
    Rules,
    Step,
    StockExhausted,
    can_reshuffle,
    new_game,
    step,
)
from tests.support.tables import cards, refusal, seat, table

rule = pytest.mark.rule


@rule("draw.stock")
def test_the_dealer_draws_the_top_of_the_stock():
    after = table(seat(0, drawn="AS"), seat(1), seat(2), top="AH")
    assert step(table(top="AS AH"), Draw(0)) == Step(after, (Drew(0, "AS"),))


@rule("draw.stock")
def test_the_dealer_cannot_draw_from_an_empty_stock():
    assert refusal(table(stock=""), Draw(0)) == "stock_empty"


@rule("stock.exhausted")
def test_the_last_card_exhausts_the_stock_and_nothing_is_reshuffled():
    after = table(seat(0, drawn="AS"), seat(1), seat(2), stock="")
    assert step(table(stock="AS"), Draw(0)) == Step(after, (Drew(0, "AS"), StockExhausted()))


@rule("draw.queue", "queue.order")
def test_the_others_draw_the_card_that_has_waited_longest():
    before = table(seat(0), seat(1, waiting="AS AH AD"))
    after = table(seat(0), seat(1, drawn="AS", waiting="AH AD"))
    assert step(before, Draw(1)) == Step(after, (Drew(1, "AS"),))


@rule("draw.queue")
def test_only_the_dealer_may_use_the_stock():
    assert refusal(table(), Draw(1)) == "nothing_waiting"


@rule("draw.single")
def test_a_player_looks_at_one_card_at_a_time():
    assert refusal(table(seat(0, drawn="AS"), seat(1)), Draw(0)) == "already_looking"


@rule("pass.left", "queue.order")
def test_a_passed_card_joins_the_back_of_the_queue_on_the_left():
    before = table(seat(2, drawn="AS"), seat(0, waiting="AH"), seat(1))
    after = table(seat(2), seat(0, waiting="AH AS"), seat(1))
    assert step(before, Pass(2, "AS")) == Step(after, (Passed(2, 0, "AS"),))


@rule("pass.choice")
def test_the_drawn_card_takes_the_place_of_one_passed_from_hand():
    before = table(seat(0, "2C 3D 4H 5S", drawn="AS"), seat(1))
    assert step(before, Pass(0, "4H")).state == table(seat(0, "2C 3D AS 5S"), seat(1, waiting="4H"))


@rule("pass.choice")
def test_a_pass_needs_a_draw_first():
    assert refusal(table(), Pass(0, "2C")) == "nothing_drawn"


@rule("pass.choice")
@pytest.mark.parametrize("card", ["AH", "2C", "AD"], ids=["waiting", "another's", "in the stock"])
def test_only_a_held_card_can_be_passed(card):
    state = table(seat(0), seat(1, drawn="AS", waiting="AH"))
    assert refusal(state, Pass(1, card)) == "card_not_held"


@rule("pass.discard")
def test_the_last_seat_discards():
    before = table(seat(1), seat(0, drawn="AS"), discard="AH")
    after = table(seat(1), seat(0), discard="AH AS")
    assert step(before, Pass(0, "AS")) == Step(after, (Discarded(0, "AS"),))


@rule("play.no_turns")
def test_the_whole_stock_can_queue_before_a_slow_player():
    start = state = table()
    for card in start.stock:
        state = step(step(state, Draw(0)).state, Pass(0, card)).state
    assert state.seats[1].waiting == start.stock
    assert len(start.stock) == 40


@rule("reshuffle.order", "reshuffle.when")
def test_a_reshuffle_moves_only_the_discards_whatever_anyone_holds():
    before = table(seat(0, "AC AD AH AS", drawn="KC"), seat(1, waiting="KD"), stock="")
    order = before.discard[::-1]
    result = step(before, Reshuffle(order))
    assert can_reshuffle(before)
    assert (result.state.stock, result.state.discard) == (order, ())
    assert (result.state.seats, result.events) == (before.seats, (Reshuffled(42),))


@rule("reshuffle.when")
def test_a_reshuffle_needs_an_empty_stock_and_some_discards():
    early = table(discard="AS")
    queued = " ".join(card for card in DECK if card not in seat(0).hand + seat(1).hand)
    bare = table(seat(0), seat(1, waiting=queued))
    assert refusal(early, Reshuffle(cards("AS"))) == "stock_not_empty"
    assert refusal(bare, Reshuffle(())) == "discard_empty"
    assert not any(map(can_reshuffle, (early, bare, new_game(Rules(2)))))


@rule("reshuffle.order")
def test_a_reshuffle_must_name_each_discard_once():
    state = table(stock="")
    pile = state.discard
    for order in pile[1:], (*pile, pile[0]), ("2C", *pile[1:]), (pile[1], *pile[1:]):
        assert refusal(state, Reshuffle(order)) == "bad_order"
