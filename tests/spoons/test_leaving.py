import pytest

from spoons import Eliminated, GameWon, Leave, Rules, SpoonRemoved, State, Step, new_game, step
from tests.support.tables import idle, players, refusal, seat, table

rule = pytest.mark.rule


@rule("player.leave")
def test_a_player_who_leaves_voids_the_round_and_nobody_gets_a_letter():
    before = table(seat(1, letters=2, spoon=True), seat(2, drawn="AS"), seat(0, waiting="AH"))
    after = State("deal", 1, (2,), (idle(1, letters=2), idle(0)), (), (), before.rules)
    assert step(before, Leave(2)) == Step(after, (Eliminated(2), SpoonRemoved(1)))


@pytest.mark.parametrize("next_dealer", ["left", "same"])
@pytest.mark.parametrize(("leaver", "seated"), [(0, [1, 2]), (1, [0, 2])])
def test_the_dealer_keeps_the_deal_unless_it_is_the_dealer_who_leaves(next_dealer, leaver, seated):
    state = new_game(Rules(3, next_dealer=next_dealer))
    assert players(step(state, Leave(leaver)).state) == seated


def test_the_last_player_who_stays_wins():
    result = step(new_game(Rules(2)), Leave(0))
    assert result.events == (Eliminated(0), SpoonRemoved(0), GameWon(1))
    assert refusal(result.state, Leave(7)) == "game_over"


def test_only_a_seated_player_can_leave():
    state = step(new_game(Rules(3)), Leave(0)).state
    assert [refusal(state, Leave(p)) for p in (0, 3)] == ["player_out", "unknown_player"]
