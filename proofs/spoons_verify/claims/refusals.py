"""When each action is refused, as the tables in the rules have it, and what is legal."""

from typing import Any

from spoons import Draw, Grab, Pass, Reshuffle, State
from spoons_verify.claims.experiments import Listing, Snapshot, Transition
from spoons_verify.claims.facts import is_busy, spoon_is_gone
from spoons_verify.claims.grounds import allowed
from spoons_verify.claims.theorem import ANY_ACTION, theorem
from spoons_verify.claims.values import DEALER, DECK, RULE_OF_REFUSAL
from spoons_verify.logic import Truth, all_of, any_of, both, is_a, no, refilled, total


def comes_first(step: Transition[Any], code: str | None) -> Truth:
    """Whether the rules give just this answer: that refusal, or for None no refusal at all."""
    earlier: list[Truth] = []
    for ground, applies in step.grounds:
        if ground == code:
            return both(applies, no(any_of(earlier)))
        earlier.append(applies)
    return code is None and no(any_of(earlier))


def has_ground(step: Transition[Any]) -> Truth:
    return any_of(applies for code, applies in step.grounds if code == step.refusal)


refusals = theorem(
    "refusals",
    "An action is refused exactly when the rules give a ground, and with the first such code.",
    foundation=True,  # Other theorems say "is accepted" by saying that there is no ground.
)


def several_apply(step: Transition[Any]) -> Truth:
    return both(has_ground(step), total(applies for _, applies in step.grounds) > 1)


@refusals.on(ANY_ACTION, "refusal.order", when=several_apply, outcome="refused")
def the_first_ground_is_given(step: Transition[Any]) -> Truth:
    return comes_first(step, step.refusal)


def _refused_when_due(code: str) -> None:
    def when(step: Transition[Any]) -> Truth:
        return comes_first(step, code)

    @refusals.on(ANY_ACTION, RULE_OF_REFUSAL[code], when=when, outcome="any", role="support")
    def a_ground_is_heeded(step: Transition[Any]) -> Truth:
        return step.refusal == code


def refused_only_on_its_ground(code: str) -> None:
    def when(step: Transition[Any]) -> Truth:
        return step.refusal == code

    refusals.on(ANY_ACTION, RULE_OF_REFUSAL[code], when=when, outcome="refused")(has_ground)


for _code in RULE_OF_REFUSAL:
    _refused_when_due(_code)


def moves_a_card_by_stealth(step: Transition[Any]) -> Truth:
    return both(spoon_is_gone(step.before), comes_first(step, None))


def draws_ahead_of_the_table(step: Transition[Draw]) -> Truth:
    busy = step.position == DEALER and any_of(map(is_busy, step.before.seats))
    return both(busy, comes_first(step, None))


@refusals.on((Draw, Pass), "grab.stealth", when=moves_a_card_by_stealth, outcome="any")
@refusals.on(Draw, "play.no_turns", when=draws_ahead_of_the_table, outcome="any")
def it_is_accepted(step: Transition[Any]) -> Truth:
    return step.refusal is None


# A good grab that is called too early is better blamed on the rule that made it good.
for _code in (code for code in RULE_OF_REFUSAL if code != "too_early"):
    refused_only_on_its_ground(_code)


legal_moves = theorem(
    "legal_moves",
    "`legal_moves` lists exactly the player's accepted draws, passes and grabs, each once.",
)


@legal_moves.about(Listing, "moves.legal")
def listed_if_allowed(listing: Listing) -> Truth:
    player = listing.player
    moves: list[Any] = [refilled(Draw(0), player=player), refilled(Grab(0), player=player)]
    moves += [refilled(Pass(0, DECK[0]), player=player, card=card) for card in listing.every.cards]

    def times_listed(move: Any) -> int:
        fields = {name: getattr(move, name) for name in move.__struct_fields__}
        return total(is_a(each, type(move), **fields) for each in listing.moves)

    return both(
        all_of(move.player == player for move in listing.moves),
        all_of(times_listed(move) == allowed(listing.state, move) for move in moves),
    )


can_reshuffle = theorem(
    "can_reshuffle",
    "`can_reshuffle` says exactly whether a reshuffle of the discards would be accepted.",
)


def reshuffle_of(state: State) -> Reshuffle:
    return refilled(Reshuffle(()), order=state.discard)


@can_reshuffle.about(Snapshot, "reshuffle.when")
def said_if_allowed(snapshot: Snapshot) -> Truth:
    return snapshot.can_reshuffle == allowed(snapshot.state, reshuffle_of(snapshot.state))
