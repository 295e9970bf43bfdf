"""Properties written against release 2. They must keep their answers: never edit this file."""

from spoons import Action, Event, Leave, State
from spoons_verify.properties import invariant, step_claim


@invariant
def stock_is_never_too_big(state: State) -> bool:
    """The stock has at most 44 cards."""
    return len(state.stock) <= 44


@invariant
def nobody_has_a_letter(state: State) -> bool:
    """Nobody has a letter."""
    return all(seat.letters == 0 for seat in state.seats)


@step_claim
def nobody_comes_back(
    before: State, action: Action | Leave, after: State, events: tuple[Event, ...]
) -> bool:
    """No step adds a seat."""
    return len(after.seats) <= len(before.seats)
