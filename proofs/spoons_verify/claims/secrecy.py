"""What a player sees: all that they may, and nothing that depends on what they may not."""

from collections.abc import Sequence
from typing import Any

import spoons
from spoons import Discarded, Drew, Event, Passed, SeenEvent, SpoonTaken, State
from spoons_verify.claims.experiments import Glance, Lookalikes, Retelling, Transition
from spoons_verify.claims.facts import on_table, position_of, someone_has_four
from spoons_verify.claims.theorem import ANY_ACTION, theorem
from spoons_verify.logic import (
    Truth,
    all_of,
    both,
    either,
    implies,
    is_a,
    same,
    same_except,
    size,
    truth,
)

GROUP, RULE = "What a player sees", "view.secrets"

SECRETS: dict[type, tuple[str, type]] = {
    Drew: ("card", spoons.HiddenDraw),
    Passed: ("card", spoons.HiddenPass),
    Discarded: ("card", spoons.HiddenDiscard),
    SpoonTaken: ("player", spoons.HiddenGrab),
}
"""For an event that is another player's: the field that is secret, and what is seen instead."""


def open_facts(state: State) -> tuple[object, ...]:
    """What everyone may know."""
    seats = tuple(
        [(s.player, s.letters, size(s.hand), truth(s.drawn), size(s.waiting)) for s in state.seats]
    )
    piles = size(state.stock), size(state.discard)
    return state.rules, state.phase, state.out, seats, piles, on_table(state)


def own_facts(state: State, player: int) -> tuple[object, ...]:
    """What only this player may know."""
    if (position := position_of(state, player)) < 0:
        return (), None, False
    seat = state.seats[position]
    return seat.hand, seat.drawn, seat.spoon


no_leaks = theorem(
    "no_leaks",
    "States that differ only in what is hidden from a player give the same view, moves and "
    "`can_reshuffle`, unless the rules tell whether someone has four of a kind.",
    GROUP,
)
only_four_is_told = theorem(
    "only_four_is_told",
    "Whether someone has four of a kind is all that the moves tell under `any_hand` with "
    "`refused`, and all that `can_reshuffle` tells under `when_no_four`.",
    GROUP,
)


def look_alike(twins: Lookalikes) -> Truth:
    (one, other), player = twins.states, twins.player
    own = same(own_facts(one, player), own_facts(other, player))
    return both(same(open_facts(one), open_facts(other)), own)


def tells_of_four(twins: Lookalikes) -> Truth:
    rules = twins.states[0].rules
    if twins.question == "moves":
        return rules.early_grab == "refused" and rules.false_grab == "any_hand"
    return twins.question == "reshuffle" and rules.reshuffle == "when_no_four"


def alike_in_four_too(twins: Lookalikes) -> Truth:
    one, other = twins.states
    if not tells_of_four(twins):
        return False
    return both(look_alike(twins), someone_has_four(one) == someone_has_four(other))


@no_leaks.about(Lookalikes, RULE, when=lambda twins: not tells_of_four(twins) and look_alike(twins))
@only_four_is_told.about(Lookalikes, RULE, when=alike_in_four_too)
def the_answers_are_the_same(twins: Lookalikes) -> Truth:
    return same(*twins.answers)


view_is_complete = theorem(
    "view_is_complete", "A view shows everything that the player may know, correctly.", GROUP
)


@view_is_complete.about(Glance, RULE)
def all_that_may_be_known_is_shown(glance: Glance) -> Truth:
    state, view = glance.state, glance.view
    seats = tuple(
        [(s.player, s.letters, s.hand_size, s.looking, s.waiting_size) for s in view.seats]
    )
    piles = view.stock_size, view.discard_size
    shown = view.rules, view.phase, view.out, seats, piles, view.spoons_on_table
    return both(
        same(view.player, glance.player),
        same(shown, open_facts(state)),
        same((view.hand, view.drawn, view.spoon), own_facts(state, glance.player)),
    )


no_leaks_in_events = theorem(
    "no_leaks_in_events",
    "Sequences of events that differ only in others' cards, or in which other took a spoon, look "
    "the same.",
    GROUP,
)


def is_secret_from(event: Any, player: int) -> Truth:
    return type(event) in SECRETS and event.player != player


def differ_only_in_secrets(retelling: Retelling) -> Truth:
    def alike(one: Event, other: Event) -> Truth:
        hidden = both(
            is_secret_from(one, retelling.player), is_secret_from(other, retelling.player)
        )
        rest = same_except(one, other, SECRETS.get(type(one), ())[:1])
        return either(same(one, other), both(hidden, rest))

    return all_of(map(alike, *retelling.events))


@no_leaks_in_events.about(Retelling, RULE, when=differ_only_in_secrets)
def they_are_seen_alike(retelling: Retelling) -> Truth:
    return same(*retelling.seen)


events_are_complete = theorem(
    "events_are_complete",
    "In a real step's events, and in any others, a player sees just those secrets hidden.",
    GROUP,
)


def are_seen_rightly(events: Sequence[Event], seen: Sequence[SeenEvent], player: int) -> Truth:
    def rightly(event: Event, sight: SeenEvent) -> Truth:
        if type(event) not in SECRETS:
            return same(sight, event)
        secret, kind = SECRETS[type(event)]
        rest = {name: getattr(event, name) for name in event.__struct_fields__ if name != secret}
        hidden = is_secret_from(event, player)
        return both(implies(hidden, is_a(sight, kind, **rest)), either(hidden, same(sight, event)))

    return len(events) == len(seen) and all_of(map(rightly, events, seen))


@events_are_complete.about(Retelling, RULE)
def in_any_sequence(retelling: Retelling) -> Truth:
    return are_seen_rightly(retelling.events[0], retelling.seen[0], retelling.player)


@events_are_complete.on(ANY_ACTION, RULE, role="support")
def in_a_real_step(step: Transition[Any]) -> Truth:
    return all_of(
        are_seen_rightly(step.events, spoons.view_events(step.events, viewer), viewer)
        for viewer in step.every.players
    )
