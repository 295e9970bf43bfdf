import pytest

from spoons import Draw, FalseGrab, Grab, LetterGiven, Pass, SpoonTaken, Step, step
from tests.support.tables import refusal, seat, table

rule = pytest.mark.rule
ACES = "AC AD AH AS"


@rule("grab.first")
def test_four_of_a_kind_takes_the_first_spoon():
    before = table(seat(0), seat(1, ACES), seat(2))
    after = table(seat(0), seat(1, ACES, spoon=True), seat(2))
    assert step(before, Grab(1)) == Step(after, (SpoonTaken(1),))


@rule("grab.false")
@pytest.mark.parametrize("hand", ["AC AD AH KC", "KC AC AD AH", "AC AD KC KD", "AD KD 9D 6D"])
def test_anything_less_is_a_false_grab_and_earns_a_letter(hand):
    result = step(table(seat(0), seat(1, hand), seat(2)), Grab(1))
    assert result.events == (FalseGrab(1), LetterGiven(1, "S"))


@rule("grab.hand")
@pytest.mark.parametrize("option", ["own_hand", "any_hand"])
def test_the_card_being_looked_at_does_not_complete_four_of_a_kind(option):
    state = table(seat(0, "AC AD AH KC", drawn="AS"), seat(1), false_grab=option)
    assert step(state, Grab(0)).events[0] == FalseGrab(0)


@rule("grab.hand")
def test_a_player_may_grab_while_looking_at_a_card():
    state = step(table(seat(0, ACES, drawn="KC"), seat(1), seat(2)), Grab(0)).state
    assert state.seats[0] == seat(0, ACES, drawn="KC", spoon=True)


@rule("grab.own_hand", "grab.any_hand")
@pytest.mark.parametrize(("option", "event"), [("own_hand", FalseGrab), ("any_hand", SpoonTaken)])
def test_another_players_four_counts_only_under_any_hand(option, event):
    state = table(seat(0), seat(1), seat(2, ACES), false_grab=option)
    assert step(state, Grab(0)).events[0] == event(0)


@rule("grab.follow")
def test_once_a_spoon_is_gone_any_hand_may_follow():
    state = table(seat(0, spoon=True), seat(1), seat(2), seat(3))
    assert step(state, Grab(2)).events == (SpoonTaken(2),)


@rule("grab.once")
def test_nobody_takes_two_spoons():
    assert (
        refusal(table(seat(0, ACES, spoon=True), seat(1), seat(2)), Grab(0)) == "already_has_spoon"
    )


@rule("grab.stealth")
def test_cards_move_through_a_hand_that_holds_a_spoon():
    state = table(seat(0, ACES, spoon=True), seat(1), seat(2), top="KC")
    state = step(step(state, Draw(0)).state, Pass(0, "AS")).state
    assert state == table(seat(0, "AC AD AH KC", spoon=True), seat(1, waiting="AS"), seat(2))


@rule("round.loser", "play.sequence")
@pytest.mark.parametrize(("quick", "slow"), [(1, 2), (2, 1)])
def test_whoever_is_later_to_the_last_spoon_loses(quick, slow):
    state = table(seat(0, ACES, spoon=True), seat(1), seat(2))
    assert step(state, Grab(quick)).events == (SpoonTaken(quick), LetterGiven(slow, "S"))
