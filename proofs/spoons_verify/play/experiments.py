"""The experiments that can be made at one step of a real game, for the theorems to be tried on."""

from collections.abc import Callable, Iterator
from itertools import combinations
from random import Random
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict, replace

import spoons
from spoons import DECK, Deal, Event, Grab, Reshuffle, Rules, SpoonTaken, State
from spoons.rules import Proposal
from spoons_verify.claims import trials
from spoons_verify.claims.experiments import Answer
from spoons_verify.claims.strategy import ACES
from spoons_verify.claims.values import PHASES, RULE_OF_REFUSAL
from spoons_verify.play.decks import shuffled
from spoons_verify.play.renaming import renamed_state
from spoons_verify.protocol.exchange import Ask, Exchange

Call = tuple[Callable[..., Any], tuple[Any, ...]]
"""A trial, and its arguments other than `every`."""


def calls_at(exchange: Exchange, random: Random) -> Iterator[Call]:
    request, before, state = exchange.request, exchange.before, exchange.after
    if isinstance(request, Proposal):
        yield trials.making, (Rules, asdict(request))
        if state and exchange.starts_game:
            yield trials.start, (state.rules,)
        return
    assert before
    assert state
    if isinstance(request, Ask):
        yield from _questions(state, request.player, random)
        return
    container = list if isinstance(request, Deal | Reshuffle) else None
    yield trials.making, (type(request), asdict(request), container)
    yield trials.transition, (before, request)
    answer = Answer(exchange.error, state, exchange.events or ())
    yield trials.rivalry, (before, request, altered(answer, random))
    if state.phase == "play" and exchange.events:
        yield trials.pursuit, (state, random.choice(ACES))
    if exchange.events:
        viewer = random.choice(state.seats).player
        yield trials.snapshot, (state,)
        yield trials.sighting, (exchange.events, _retold(exchange.events, viewer, random), viewer)
        yield from _questions(state, viewer, random)
        yield from _races(state, random)


def _questions(state: State, player: int, random: Random) -> Iterator[Call]:
    yield trials.listing, (state, player)
    yield trials.glance, (state, player)
    twin = twin_of(state, player, random)
    yield from ((trials.twins, (question, state, twin, player)) for question in trials.QUESTIONS)
    yield trials.hand, (random.choice(state.seats).hand,)


def _races(state: State, random: Random) -> Iterator[Call]:
    """Neighbours above all, since only they touch the same cards."""
    listed = (spoons.legal_moves(state, seat.player) for seat in state.seats)
    ready = [moves for each in listed if (moves := [m for m in each if not isinstance(m, Grab)])]
    for ours, theirs in combinations(ready[:3], 2):
        yield trials.race, (state, random.choice(ours), random.choice(theirs))


def twin_of(state: State, player: int, random: Random) -> State:
    """The state with every card shuffled that the player cannot see, and the others' spoons too."""
    own = [card for s in state.seats if s.player == player for card in (*s.hand, s.drawn)]
    hidden = [card for card in DECK if card not in own]
    twin = renamed_state(state, dict(zip(hidden, shuffled(hidden, random), strict=True)))
    held = iter(shuffled([seat.spoon for seat in twin.seats if seat.player != player], random))
    seats = (s if s.player == player else replace(s, spoon=next(held)) for s in twin.seats)
    return replace(twin, seats=tuple(seats))


def altered(value: Any, random: Random) -> Any:
    """The value with a slip in one place. Some values, such as an empty pile, stay as they are."""
    if isinstance(value, Struct) and value.__struct_fields__ and not isinstance(value, Rules):
        name = random.choice(value.__struct_fields__)
        return replace(value, **{name: altered(getattr(value, name), random)})
    if isinstance(value, tuple) and value:
        index = random.randrange(len(value))
        instead = (altered(value[index], random),) * random.choice((0, 1, 1, 2))
        return (*value[:index], *instead, *value[index + 1 :])
    if isinstance(value, int):
        return not value if isinstance(value, bool) else value + 1
    for alike in DECK, PHASES, [*RULE_OF_REFUSAL]:
        if value in alike:
            return random.choice(alike)
    return value


def _retold(events: tuple[Event, ...], viewer: int, random: Random) -> tuple[Event, ...]:
    """The events with other cards in the others' hands, and another of the others at the spoons."""

    def changed(event: Any) -> Any:
        if getattr(event, "player", viewer) == viewer:
            return event
        if isinstance(event, SpoonTaken):
            return replace(event, player=max(event.player, viewer) + 1)
        if hasattr(event, "card"):
            return replace(event, card=random.choice([c for c in DECK if c != event.card]))
        return event

    return tuple(map(changed, events))
