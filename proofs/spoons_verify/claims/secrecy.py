"""What a player sees: all that they may, and nothing that depends on what they may not."""

from msgspec.structs import astuple

from spoons import (
    Discarded,
    Drew,
    Event,
    HiddenDiscard,
    HiddenDraw,
    HiddenGrab,
    HiddenPass,
    Passed,
    Seat,
    SeatView,
    SpoonTaken,
    State,
)
from spoons_verify.claims.contract import same_except
from spoons_verify.claims.experiments import Glance, Sighting, Twins, position_of
from spoons_verify.claims.theorem import theorem
from spoons_verify.logic import Number, Truth, both, implies, same, size, total, truth

GROUP = "What a player sees"

SECRETS: dict[type, tuple[str, type]] = {
    Drew: ("card", HiddenDraw),
    Passed: ("card", HiddenPass),
    Discarded: ("card", HiddenDiscard),
    SpoonTaken: ("player", HiddenGrab),
}
"""For an event that is another player's: the field that is secret, and what is seen instead."""


def open_facts(state: State) -> tuple[object, ...]:
    """What everyone may know, besides the rules and who is out."""
    return (
        state.phase,
        tuple(map(outside, state.seats)),
        size(state.stock),
        size(state.discard),
        on_table(state),
    )


def outside(seat: Seat) -> SeatView:
    return SeatView(
        seat.player, seat.letters, size(seat.hand), truth(seat.drawn), size(seat.waiting)
    )


def on_table(state: State) -> Number:
    return state.spoons - total(seat.spoon for seat in state.seats)


def own_facts(state: State, player: int) -> tuple[object, ...]:
    """What only this player may know."""
    position = position_of(state, player)
    if position is None:
        return (), None, False
    seat = state.seats[position]
    return seat.hand, seat.drawn, seat.spoon


@theorem(GROUP, Twins, "view.secrets")
def no_leaks(twins: Twins) -> Truth:
    """States that differ only in what is hidden from a player give the same view and moves."""
    (one, other), player = twins.states, twins.player
    alike = both(
        same((one.rules, one.out), (other.rules, other.out)),
        same(open_facts(one), open_facts(other)),
        same(own_facts(one, player), own_facts(other, player)),
    )
    return implies(alike, same(*twins.seen))


@theorem(GROUP, Glance, "view.secrets")
def view_is_complete(glance: Glance) -> Truth:
    """A view shows everything that the player may know, correctly."""
    state, view = glance.state, glance.view
    shown = view.phase, view.seats, view.stock_size, view.discard_size, view.spoons_on_table
    return both(
        same((view.player, view.rules, view.out), (glance.player, state.rules, state.out)),
        same(shown, open_facts(state)),
        same((view.hand, view.drawn, view.spoon), own_facts(state, glance.player)),
    )


def secret_in(event: Event, player: int) -> tuple[str, ...]:
    if type(event) in SECRETS and astuple(event)[0] != player:
        return (SECRETS[type(event)][0],)
    return ()


@theorem(GROUP, Sighting, "view.secrets")
def no_leaks_in_events(sighting: Sighting) -> Truth:
    """Events that differ only in another's card or in which other took a spoon look the same."""
    one, other = sighting.events
    secret = {*secret_in(one, sighting.player)} & {*secret_in(other, sighting.player)}
    return implies(same_except(one, other, secret), same(*sighting.seen))


@theorem(GROUP, Sighting, "view.secrets")
def events_are_complete(sighting: Sighting) -> Truth:
    """Apart from those secrets, a player sees every event as it is."""
    event, seen = sighting.events[0], sighting.seen[0]
    secret = secret_in(event, sighting.player)
    kind = SECRETS[type(event)][1] if secret else type(event)
    return type(seen) is kind and same_except(event, seen, secret)
