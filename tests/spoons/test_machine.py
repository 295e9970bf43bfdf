import pytest

from spoons import DECK, Deal, Draw, Grab, Pass, Reshuffle, Rules, legal_moves, new_game
from tests.support.tables import refusal, seat, table

rule = pytest.mark.rule


@rule("refusal.player")
@pytest.mark.parametrize(
    ("player", "code"), [(-1, "unknown_player"), (3, "unknown_player"), (2, "player_out")]
)
def test_only_a_seated_player_can_act(player, code):
    state = table(seat(0), seat(1), out=(2,))
    assert {refusal(state, a) for a in (Draw(player), Pass(player, "AS"), Grab(player))} == {code}


@rule("refusal.order")
@pytest.mark.parametrize(
    ("state", "action", "code"),
    [
        (new_game(Rules(2)), Draw(7), "not_dealt"),
        (table(), Deal(DECK[1:]), "round_in_progress"),
        (table(seat(0, drawn="AS"), seat(1), stock=""), Draw(0), "already_looking"),
        (table(seat(0), seat(1, drawn="AS")), Draw(1), "already_looking"),
        (table(), Pass(0, "AS"), "nothing_drawn"),
        (table(), Reshuffle(["AS"]), "stock_not_empty"),
    ],
)
def test_the_first_refusal_that_applies_is_given(state, action, code):
    assert refusal(state, action) == code


@rule("refusal.unchanged")
def test_a_refused_action_changes_nothing():
    state = table(seat(0, drawn="AS"), seat(1))
    refusal(state, Pass(0, "KD"))
    assert state == table(seat(0, drawn="AS"), seat(1))


@rule("moves.legal")
def test_legal_moves_are_those_that_would_be_accepted():
    state = table(seat(0), seat(1, drawn="AS", spoon=True), seat(2), out=(3,))
    passes = tuple(Pass(1, card) for card in ("AS", "6C", "7D", "8H", "9S"))
    assert [legal_moves(state, player) for player in range(-1, 4)] == [
        (),
        (Draw(0), Grab(0)),
        passes,
        (Grab(2),),
        (),
    ]
    assert legal_moves(new_game(Rules(2)), 0) == ()
