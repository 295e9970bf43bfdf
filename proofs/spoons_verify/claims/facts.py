"""What the rules make of a state, in the claims' own words and not by asking the engine."""

from itertools import pairwise, starmap
from operator import eq

import spoons
from spoons import Action, IllegalAction, Leave, Seat, State, Step
from spoons_verify.logic import (
    Number,
    Truth,
    all_of,
    any_of,
    both,
    either,
    no,
    rank,
    size,
    total,
    truth,
)


def position_of(state: State, player: int) -> int:
    """Where the player sits, or -1 for one who has no seat."""
    for place, seat in enumerate(state.seats):
        if seat.player == player:
            return place
    return -1


def has_four(seat: Seat) -> Truth:
    return len(seat.hand) > 0 and all_of(starmap(eq, pairwise(map(rank, seat.hand))))


def someone_has_four(state: State) -> Truth:
    return any_of(map(has_four, state.seats))


def spoon_is_gone(state: State) -> Truth:
    return any_of(seat.spoon for seat in state.seats)


def on_table(state: State) -> Number:
    return state.spoons - total(seat.spoon for seat in state.seats)


def entitled(state: State, seat: Seat) -> Truth:
    """Whether the rules let this seat take a spoon."""
    by_any_hand = both(state.rules.false_grab == "any_hand", someone_has_four(state))
    return either(spoon_is_gone(state), has_four(seat), by_any_hand)


def is_busy(seat: Seat) -> Truth:
    """Whether a card is drawn or waiting here."""
    return either(truth(seat.drawn), size(seat.waiting) > 0)


def is_cleared(state: State) -> Truth:
    """Whether no card is anywhere, and nobody holds a spoon."""
    seats = (both(size(seat.hand) == 0, no(is_busy(seat)), no(seat.spoon)) for seat in state.seats)
    return both(size(state.stock) == 0, size(state.discard) == 0, all_of(seats))


def players(seats: tuple[Seat, ...]) -> tuple[int, ...]:
    return tuple([seat.player for seat in seats])


def attempt(state: State, action: Action | Leave) -> Step | None:
    """The engine's step, or None if it refuses: for the claims that are about what is possible."""
    try:
        return spoons.step(state, action)
    except IllegalAction:
        return None
