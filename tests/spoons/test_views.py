import pytest

from spoons import (
    Discarded,
    Drew,
    FalseGrab,
    HiddenDiscard,
    HiddenDraw,
    HiddenGrab,
    HiddenPass,
    Passed,
    Rules,
    SeatView,
    SpoonTaken,
    View,
    view,
    view_events,
)
from tests.support.tables import cards, seat, table

rule = pytest.mark.rule
STATE = table(
    seat(0, drawn="AS"), seat(1, waiting="AH AD", letters=2), seat(2, spoon=True), out=(3,)
)


@rule("view.secrets")
def test_a_player_sees_their_own_cards_and_only_the_sizes_of_the_rest():
    assert view(STATE, 0) == View(
        player=0,
        hand=cards("2C 3D 4H 5S"),
        drawn="AS",
        spoon=False,
        rules=Rules(4),
        phase="play",
        seats=(
            SeatView(0, 0, 4, True, 0),
            SeatView(1, 2, 4, False, 2),
            SeatView(2, 0, 4, False, 0),
        ),
        out=(3,),
        stock_size=37,
        discard_size=0,
        spoons_on_table=1,
    )


@rule("view.secrets")
def test_a_player_who_is_out_sees_no_cards():
    assert (view(STATE, 3).hand, view(STATE, 3).drawn) == ((), None)


@rule("view.secrets")
def test_other_players_cards_and_spoons_are_hidden_in_events():
    events = (Drew(0, "AS"), Passed(0, 1, "AS"), Discarded(0, "AS"), SpoonTaken(0), FalseGrab(0))
    hidden = (HiddenDraw(0), HiddenPass(0, 1), HiddenDiscard(0), HiddenGrab(), FalseGrab(0))
    assert view_events(events, 0) == events
    assert view_events(events, 1) == hidden


def test_what_is_no_event_is_not_handed_back_with_its_secret():
    with pytest.raises(TypeError, match="not a dict") as caught:
        view_events([{"type": "drew", "player": 0, "card": "AS"}], 1)
    assert "AS" not in str(caught.value)
