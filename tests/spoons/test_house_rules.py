import pytest

from spoons import (
    Discarded,
    Draw,
    Grab,
    Pass,
    Reshuffle,
    SpoonTaken,
    Step,
    can_reshuffle,
    legal_moves,
    step,
)
from tests.support.tables import refusal, seat, table

rule = pytest.mark.rule
SEVENS = "7C 7D 7H 7S"


@rule("grab.too_early")
def test_a_grab_that_would_be_false_is_refused_and_is_no_legal_move():
    state = table(seat(0), seat(2, SEVENS), out=(1,), early_grab="refused")
    assert refusal(state, Grab(0)) == "too_early"
    assert (legal_moves(state, 0), legal_moves(state, 2)) == ((Draw(0),), (Grab(2),))


@pytest.mark.parametrize(
    "state",
    [
        table(seat(0), seat(1, SEVENS), seat(2), early_grab="refused", false_grab="any_hand"),
        table(seat(0), seat(1, spoon=True), seat(2), early_grab="refused"),
    ],
)
def test_a_good_grab_is_never_too_early(state):
    assert step(state, Grab(0)).events[0] == SpoonTaken(0)


@rule("pass.under_stock")
def test_the_last_seats_card_may_go_under_the_stock():
    before = table(seat(1), seat(0, drawn="AS"), discards="stock")
    after = step(before, Pass(0, "AS"))
    assert after == Step(after.state, (Discarded(0, "AS"),))
    assert (after.state.stock, after.state.discard) == ((*before.stock, "AS"), ())


@rule("reshuffle.no_four")
def test_four_of_a_kind_in_any_hand_may_hold_up_the_reshuffle():
    state = table(seat(0), seat(1, SEVENS), stock="", reshuffle="when_no_four")
    assert (refusal(state, Reshuffle(state.discard)), can_reshuffle(state)) == (
        "four_in_hand",
        False,
    )
    assert refusal(state, Reshuffle(())) == "four_in_hand"


def test_a_fourth_card_that_is_only_drawn_holds_up_nothing():
    nearly = seat(1, "7C 7D 7H KS", drawn="7S")
    state = table(seat(0), nearly, stock="", reshuffle="when_no_four")
    assert step(state, Reshuffle(state.discard)).state.stock == state.discard
