"""Calls of the engine whose results the theorems speak of. Making one runs the engine."""

from copy import copy
from typing import Generic, TypeVar

from msgspec.structs import replace

import spoons
from spoons import Action, IllegalAction, Leave, Move, Rules, State, Step
from spoons_verify.logic import Every

A = TypeVar("A", bound=Action | Leave)


def attempt(state: State, action: Action) -> Step | None:
    try:
        return spoons.step(state, action)
    except IllegalAction:
        return None


def position_of(state: State, player: int) -> int | None:
    return next((place for place, seat in enumerate(state.seats) if seat.player == player), None)


class Start:
    """A new game."""

    def __init__(self, every: Every, rules: Rules) -> None:
        self.every, self.rules = every, rules
        self.state = spoons.new_game(rules)


class Snapshot:
    """Any state that satisfies the invariants."""

    def __init__(self, every: Every, state: State) -> None:
        self.every, self.state = every, state


class Transition(Generic[A]):
    """One call of `step`. After a refusal, `after` is the state that was handed in."""

    def __init__(self, every: Every, state: State, action: A) -> None:
        self.every, self.before, self.action = every, state, action
        self.handed_in = replace(state, seats=tuple(map(copy, state.seats)))
        self.refusal: str | None = None
        try:
            result = spoons.step(self.handed_in, action)
        except IllegalAction as error:
            self.refusal, result = error.code, Step(self.handed_in, ())
        self.after, self.events = result.state, result.events


class Listing:
    """One player's legal moves, and any move at all to look for among them."""

    def __init__(self, every: Every, state: State, move: Move) -> None:
        self.state, self.move = state, move
        self.moves = spoons.legal_moves(state, move.player)


class Race:
    """Two moves, made in either order. `ends` is empty unless each is possible now."""

    def __init__(self, every: Every, state: State, one: Move, other: Move) -> None:
        self.ends: list[Step | None] = []
        first = one.player != other.player and attempt(state, one)
        if first and (second := attempt(state, other)):
            self.ends = [attempt(first.state, other), attempt(second.state, one)]


class Glance:
    """One player's view of a state."""

    def __init__(self, every: Every, state: State, player: int) -> None:
        self.state, self.player = state, player
        self.view = spoons.view(state, player)


class Twins:
    """One player's view of two states, and their legal moves in each."""

    def __init__(self, every: Every, state: State, twin: State, player: int) -> None:
        self.states, self.player = (state, twin), player
        self.seen = [(spoons.view(s, player), spoons.legal_moves(s, player)) for s in self.states]


class Sighting:
    """One player's view of two events of one type."""

    def __init__(self, every: Every, event: spoons.Event, twin: spoons.Event, player: int) -> None:
        self.events, self.player = (event, twin), player
        self.seen = spoons.view_events(self.events, player)
