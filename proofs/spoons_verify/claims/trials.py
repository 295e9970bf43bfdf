"""The calls of the engine that give each kind of experiment, on real or symbolic arguments."""

from collections.abc import Callable
from copy import copy
from functools import cache
from typing import Any, get_origin, get_type_hints

from msgspec import Struct
from msgspec.structs import astuple

import spoons
from spoons import Action, BadRules, Event, IllegalAction, Leave, Move, Rules, State
from spoons_verify.claims.completeness import is_allowed
from spoons_verify.claims.experiments import (
    Answer,
    Glance,
    Hand,
    Listing,
    Lookalikes,
    Making,
    Pursuit,
    Race,
    Retelling,
    Rivalry,
    Snapshot,
    Start,
    Transition,
)
from spoons_verify.claims.facts import attempt, position_of
from spoons_verify.claims.strategy import next_move
from spoons_verify.logic import Every, Truth, refilled


@cache
def made_by(trial: Callable[..., Any]) -> type:
    """The kind of experiment that a trial gives."""
    made: type = get_type_hints(trial)["return"]
    return get_origin(made) or made


def making(every: Every, kind: type[Struct], given: dict[str, Any], wrap: Any = None) -> Making:
    arguments = {name: wrap(each) for name, each in given.items()} if wrap else given
    turning_away = BadRules if kind is Rules else ValueError
    try:
        return Making(kind, given, kind(**arguments))
    except turning_away:
        return Making(kind, given, None)


def making_of_cards(
    every: Every, kind: type[Struct], container: Any, cards: tuple[str, ...], length: int
) -> Making:
    """A deal or a reshuffle, made of the first `length` cards or else of all."""
    end = next((end for end in range(len(cards)) if length == end), len(cards))
    return making(every, kind, {kind.__struct_fields__[0]: cards[:end]}, container)


def hand(every: Every, cards: tuple[str, ...]) -> Hand:
    return Hand(cards, spoons.four_of_a_kind(cards))


def start(every: Every, rules: Rules) -> Start:
    return Start(every, rules, spoons.new_game(copy(rules)))


def snapshot(every: Every, state: State) -> Snapshot:
    return Snapshot(every, state, spoons.can_reshuffle(state))


def transition(every: Every, state: State, action: Action | Leave) -> Transition[Any]:
    handed_in = refilled(state, seats=tuple(map(copy, state.seats)))
    try:
        result = spoons.step(handed_in, copy(action))
    except IllegalAction as error:
        return Transition(every, state, action, error.code, handed_in, (), handed_in, error.rule)
    if type(result) is not spoons.Step or type(result.events) is not tuple:
        raise TypeError("step gave something other than a Step with a tuple of events")
    return Transition(every, state, action, None, result.state, result.events, handed_in)


def rivalry(
    every: Every, state: State, action: Action | Leave, rival: Answer, allowed: Truth | None = None
) -> Rivalry:
    """For an unknown answer `allowed` is unknown too, and `smt/rivals.py` says what it implies."""
    if allowed is None:
        allowed = is_allowed(Transition(every, state, action, *astuple(rival)))
    return Rivalry(transition(every, state, action), rival, allowed)


def pursuit(every: Every, state: State, wanted: str) -> Pursuit:
    result = attempt(state, move := next_move(state, wanted))
    return Pursuit(state, wanted, move, result.state if result else None)


def listing(every: Every, state: State, player: int) -> Listing:
    return Listing(every, state, player, spoons.legal_moves(state, player))


def race(every: Every, state: State, one: Move, other: Move) -> Race:
    here, there = (position_of(state, move.player) for move in (one, other))
    # The two moves play the same part, so of two of a kind the first may be taken to sit first.
    if here < 0 or there < 0 or here == there or (type(one) is type(other) and here > there):
        return Race(())
    if not ((first := attempt(state, one)) and (second := attempt(state, other))):
        return Race(())
    ends = attempt(first.state, other), attempt(second.state, one)
    return Race(tuple(end.state if end else None for end in ends))


def glance(every: Every, state: State, player: int) -> Glance:
    return Glance(state, player, spoons.view(state, player))


QUESTIONS: dict[str, Callable[[State, int], object]] = {
    "view": lambda state, player: spoons.view(state, player),
    "moves": lambda state, player: spoons.legal_moves(state, player),
    "reshuffle": lambda state, player: spoons.can_reshuffle(state),
}


def twins(every: Every, question: str, state: State, twin: State, player: int) -> Lookalikes:
    """The twin is given the player's own cards and spoon: only such pairs are spoken of."""
    if (place := position_of(state, player)) >= 0:
        own = state.seats[place]
        seat = refilled(twin.seats[place], hand=own.hand, drawn=own.drawn, spoon=own.spoon)
        twin = refilled(twin, seats=(*twin.seats[:place], seat, *twin.seats[place + 1 :]))
    ask = QUESTIONS[question]
    return Lookalikes((state, twin), player, question, (ask(state, player), ask(twin, player)))


def sighting(
    every: Every, events: tuple[Event, ...], twin: tuple[Event, ...], player: int
) -> Retelling:
    seen = spoons.view_events(events, player), spoons.view_events(twin, player)
    return Retelling((events, twin), player, seen)
