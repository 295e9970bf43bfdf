"""What every other proof takes for granted about the engine's values, types and constructors."""

from typing import Any

import spoons
from spoons_verify.claims.definitions import EXPECTED
from spoons_verify.claims.experiments import (
    Definitions,
    Glance,
    Hand,
    Listing,
    Making,
    Retelling,
    Snapshot,
    Start,
    Transition,
)
from spoons_verify.claims.theorem import ANY_ACTION, theorem
from spoons_verify.claims.values import DECK, RULE_OF_REFUSAL
from spoons_verify.logic import Truth, all_of, both, same
from spoons_verify.logic.kinds import has_kind, kind_of

GROUP = "Foundations"

values_are_the_specs = theorem(
    "values_are_the_specs",
    "The engine's cards, ranges, defaults, options, records, wire names and refusals are the "
    "spec's.",
    GROUP,
    foundation=True,
)


def departures(engine: Definitions) -> list[str]:
    return [name for name, value in EXPECTED.items() if not same(engine.found[name], value)]


@values_are_the_specs.about(Definitions)
def none_departs(engine: Definitions) -> Truth:
    return not departures(engine)


arguments_arrive = theorem(
    "arguments_arrive",
    "Rules and actions hold just what they were given, and leave every refusal to `step`.",
    GROUP,
    foundation=True,
)
_MADE = kind_of(spoons.Rules | spoons.Action | spoons.Leave)


@arguments_arrive.about(Making)
def made_as_given(making: Making) -> Truth:
    if making.made is None:
        return making.kind is spoons.Rules  # `new_game` says which rules are turned away.
    kept = all_of(same(getattr(making.made, name), value) for name, value in making.given.items())
    return both(has_kind(making.made, _MADE, DECK), kept)


exact_types = theorem(
    "exact_types",
    "Every state, event, move and view has exactly its declared types, and is immutable.",
    GROUP,
    foundation=True,
)
_STATE, _VIEW, _BOOL = kind_of(spoons.State), kind_of(spoons.View), kind_of(bool)
_EVENTS, _MOVES = kind_of(tuple[spoons.Event, ...]), kind_of(tuple[spoons.Move, ...])
_SEEN = kind_of(tuple[spoons.SeenEvent, ...])


@exact_types.about(Start, role="support")
def of_a_new_game(start: Start) -> Truth:
    return has_kind(start.state, _STATE, DECK)


@exact_types.on(ANY_ACTION, role="support")
def of_a_step(step: Transition[Any]) -> Truth:
    return both(has_kind(step.after, _STATE, DECK), has_kind(step.events, _EVENTS, DECK))


@exact_types.about(Listing, role="support")
def of_moves(listing: Listing) -> Truth:
    return has_kind(listing.moves, _MOVES, DECK)


@exact_types.about(Glance)
def of_a_view(glance: Glance) -> Truth:
    return has_kind(glance.view, _VIEW, DECK)


@exact_types.about(Retelling)
def of_seen_events(retelling: Retelling) -> Truth:
    return has_kind(retelling.seen[0], _SEEN, DECK)


@exact_types.about(Snapshot)
def of_can_reshuffle(snapshot: Snapshot) -> Truth:
    return has_kind(snapshot.can_reshuffle, _BOOL, DECK)


@exact_types.about(Hand)
def of_four_of_a_kind(hand: Hand) -> Truth:
    return has_kind(hand.is_four, _BOOL, DECK)


step_is_total = theorem(
    "step_is_total",
    "`step` ends only in a new state or a known refusal, and no other call raises.",
    GROUP,
    foundation=True,
)
"""An exception on any path of any experiment counts against this theorem."""


@step_is_total.on(ANY_ACTION, outcome="refused", role="support")
def the_code_is_known_and_cites_its_rule(step: Transition[Any]) -> Truth:
    rule = RULE_OF_REFUSAL.get(step.refusal or "")
    return rule is not None and step.cited in (None, rule)


step_is_pure = theorem(
    "step_is_pure",
    "`step` leaves the state that it is given as it was, and never changes the rules.",
    GROUP,
    foundation=True,
)


@step_is_pure.on(ANY_ACTION, "refusal.unchanged", outcome="refused")
def a_refusal_changes_nothing(step: Transition[Any]) -> Truth:
    return both(same(step.after, step.before), not step.events)


@step_is_pure.on(ANY_ACTION, role="support")
def the_argument_and_the_rules_stay(step: Transition[Any]) -> Truth:
    kept = same(step.handed_in or step.before, step.before)
    return both(kept, same(step.after.rules, step.before.rules))


@step_is_pure.about(Start, role="support")
def the_rules_are_those_given(start: Start) -> Truth:
    return same(start.state.rules, start.rules)
