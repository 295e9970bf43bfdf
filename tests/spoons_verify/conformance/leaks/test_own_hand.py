"""The weaker test of views, for ports that shuffle for themselves."""

import time

import pytest

import spoons
from spoons import DECK
from spoons_verify.protocol import wire
from tests.support.viewing_port import StyledViewer, leaks_of, packed

pytestmark = [pytest.mark.rule("view.secrets"), pytest.mark.slow]
SUITS = {"C": "clubs", "D": "diamonds", "H": "hearts", "S": "spades"}


def shuffling(more=lambda state, player: None, deals="unasked", **style):
    def show(state, player):
        return {"mine": spoons.view(state, player), "more": more(state, player)}

    return leaks_of(lambda: StyledViewer(show, deals=deals, **style), steps=0)


@pytest.mark.parametrize(
    "style",
    [
        {"deals": "asked", "reshuffles": "asked"},
        {"reshuffles": "any", "features": ["leave"]},
        {"reshuffles": "in_draw", "avoid": wire.AVOIDABLE},
    ],
)
def test_a_correct_port_passes_and_is_told_that_the_test_is_weaker(style):
    found = shuffling(lambda state, player: time.time(), **style)
    assert (found.failures, found.tested) == ([], True)
    assert "weaker test" in found.limits[0]


@pytest.mark.parametrize(
    ("more", "where"),
    [
        (lambda state, _: [seat.hand for seat in state.seats], "hand"),
        (lambda state, _: [{"rank": c[0], "suit": SUITS[c[1]]} for c in state.stock[:1]], "stock"),
        (
            lambda state, _: [f"Next up: {card[0]} of {SUITS[card[1]]}" for card in state.stock],
            "stock",
        ),
        (lambda state, player: player in state.out and state.seats[0].hand, "hand"),
        (lambda state, _: any(seat.spoon for seat in state.seats) and state.seats[0].hand, "hand"),
        (lambda state, _: not state.stock and state.seats[0].drawn, "drawn"),
    ],
)
def test_a_card_that_the_player_has_not_held_is_a_leak(more, where):
    (failure,) = shuffling(more).failures
    assert (failure.rule, failure.path[:9]) == ("view.secrets", "view.more")
    assert where in failure.message


def own_cards(state, player):
    return [card for seat in state.seats if seat.player == player for card in seat.hand]


@pytest.mark.parametrize(
    ("more", "where"),
    [
        (lambda state, _: DECK.index(state.stock[0]) if state.stock else -1, "stock"),
        (lambda state, _: "".join(state.stock[:1]).encode().hex(), "stock"),
        (lambda state, _: ord(state.stock[0][0]) if state.stock else None, "stock"),
    ],
)
def test_a_lone_card_in_a_code_is_a_leak(more, where):
    (failure,) = shuffling(more).failures
    assert (failure.rule, failure.path) == ("view.secrets", "view.more")
    assert where in failure.message


@pytest.mark.parametrize("seed", [lambda: 0, lambda: 7], ids=["new_deals", "one_deal"])
def test_own_cards_and_counts_as_numbers_are_no_leak(seed):
    def numbers(state, player):
        return [len(state.stock), *map(DECK.index, own_cards(state, player))]

    found = shuffling(numbers, seed=seed)
    assert (found.failures, found.tested) == ([], True)
    assert "a number that is shown only now and then" in found.limits[0]


def test_cards_as_bare_numbers_are_learnt_from_the_player_s_own_hand():
    def numbers(state, player):
        return {"own": [*map(DECK.index, own_cards(state, player))], "left": len(state.stock)}

    def rare_leak(state, player):
        shown = own_cards(state, state.seats[0].player) if player in state.out else []
        return numbers(state, player) | {"watching": [*map(DECK.index, shown)]}

    found = leaks_of(lambda: StyledViewer(numbers, deals="asked"), steps=0)
    assert (found.failures, found.warnings, found.tested) == ([], [], True)
    (failure,) = leaks_of(lambda: StyledViewer(rare_leak, deals="asked"), steps=0).failures
    assert (failure.path, len(failure.cards)) == ("view.watching[0]", 4)


def test_views_that_cannot_be_read_leave_the_rule_untested_with_a_warning():
    def sealed(state, player):
        return packed(own_cards(state, player))

    found = leaks_of(lambda: StyledViewer(sealed, deals="asked"), steps=0)
    assert (found.failures, found.tested) == ([], False)
    assert "view.secrets was not tested" in found.warnings[0].message


def test_a_known_leak_hides_no_other():
    def show(state, player):
        return {"own": own_cards(state, player), "a": state.stock[:1], "b": state.discard[-1:]}

    found = leaks_of(lambda: StyledViewer(show, deals="asked"), steps=0, every_field=True)
    assert [failure.path for failure in found.failures] == ["view.a[0]", "view.b[0]"]
