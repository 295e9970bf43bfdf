"""States written out in full, so that tests of the rules owe nothing to the engine."""

import pytest

from spoons import DECK, IllegalAction, Rules, Seat, State, step

HANDS = ("2C 3D 4H 5S", "6C 7D 8H 9S", "TC JD QH KS", "2D 3H 4S 5C")


def cards(text):
    return tuple(text.split())


def seat(player, hand=None, *, drawn=None, waiting="", letters=0, spoon=False):
    hand = HANDS[player] if hand is None else hand
    return Seat(player, letters, cards(hand), drawn, cards(waiting), spoon)


def idle(player, letters=0):
    return Seat(player, letters, (), None, (), False)


def table(*seats, top="", discard="", stock=None, out=(), **rules):
    """A round in play. Cards that are not named fill the stock, or the discards if it is given."""
    seats = seats or (seat(0), seat(1), seat(2))
    named = {card for each in seats for card in (*each.hand, each.drawn, *each.waiting)}
    named |= {*cards(top), *cards(discard), *cards(stock or "")}
    rest = tuple(card for card in DECK if card not in named)
    if stock is None:
        piles = cards(top) + rest, cards(discard)
    else:
        piles = cards(stock), cards(discard) + rest
    return State("play", len(seats) - 1, out, seats, *piles, Rules(len(seats) + len(out), **rules))


def refusal(state, action):
    with pytest.raises(IllegalAction) as caught:
        step(state, action)
    return caught.value.code


def players(state):
    return [each.player for each in state.seats]
