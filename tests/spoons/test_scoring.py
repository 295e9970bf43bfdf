import pytest

from spoons import (
    DECK,
    Deal,
    Draw,
    Eliminated,
    FalseGrab,
    GameWon,
    Grab,
    LetterGiven,
    Pass,
    Reshuffle,
    Rules,
    SpoonRemoved,
    State,
    step,
)
from tests.support.tables import idle, players, refusal, seat, table

rule = pytest.mark.rule


@rule("round.end", "cards.conserved")
def test_the_last_spoon_clears_the_table_in_the_same_step():
    before = table(seat(0, spoon=True, drawn="AS"), seat(1, waiting="AH"), seat(2), discard="AD")
    seats = (idle(1), idle(2, letters=1), idle(0))
    assert step(before, Grab(1)).state == State("deal", 2, (), seats, (), (), Rules(3))


@rule("letter.next", "table.word")
@pytest.mark.parametrize(
    ("word", "letter"), [("SPOONS", "O"), ("🥄ȚĂ!", "Ă"), ("xx\u0301x", "\u0301")]
)
def test_the_loser_gets_the_next_code_point(word, letter):
    result = step(table(seat(0, letters=1), seat(1, letters=2), word=word), Grab(1))
    assert result.events == (FalseGrab(1), LetterGiven(1, letter))
    assert result.state.seats == (idle(1, letters=3), idle(0, letters=1))


@rule("player.out", "spoons.removal", "spoons.count")
def test_a_player_who_spells_the_word_leaves_with_a_spoon():
    result = step(table(seat(0), seat(1, letters=5), seat(2), out=(3,)), Grab(1))
    assert result.events == (FalseGrab(1), LetterGiven(1, "S"), Eliminated(1), SpoonRemoved(1))
    assert (players(result.state), result.state.out, result.state.spoons) == ([2, 0], (3, 1), 1)


@rule("dealer.left", "dealer.same", "table.seating")
@pytest.mark.parametrize(
    ("option", "word", "loser", "seating"),
    [
        ("left", "NO", 0, [3, 0, 1, 2]),
        ("left", "X", 2, [3, 0, 1]),
        ("left", "X", 3, [0, 1, 2]),
        ("left", "X", 1, [3, 0, 2]),
        ("same", "NO", 2, [2, 3, 0, 1]),
        ("same", "X", 3, [2, 0, 1]),
        ("same", "X", 2, [3, 0, 1]),
    ],
)
def test_who_deals_after_player_two(option, word, loser, seating):
    state = table(seat(2), seat(3), seat(0), seat(1), word=word, next_dealer=option)
    assert players(step(state, Grab(loser)).state) == seating


def finish():
    return step(table(seat(0, letters=5), seat(2, letters=4), out=(1,)), Grab(0))


@rule("game.win")
def test_the_last_player_left_wins_and_no_spoon_remains():
    assert finish().state == State("over", 0, (1, 0), (idle(2, letters=4),), (), (), Rules(3))
    assert finish().events[-3:] == (Eliminated(0), SpoonRemoved(0), GameWon(2))


@rule("game.over")
@pytest.mark.parametrize("action", [Deal(DECK), Draw(2), Pass(0, "AS"), Reshuffle(()), Grab(9)])
def test_nothing_follows_the_win(action):
    assert refusal(finish().state, action) == "game_over"
