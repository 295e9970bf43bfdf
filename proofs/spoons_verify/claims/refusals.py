"""When each action is refused, as the tables in the rules have it, and what is legal."""

from collections.abc import Iterator

import spoons
from spoons import DECK, Action, Deal, Draw, Pass, Reshuffle, State
from spoons.refusals import GROUNDS, Refusal
from spoons.state import DEALER
from spoons_verify.claims.experiments import Listing, Snapshot, Transition, position_of
from spoons_verify.claims.theorem import theorem
from spoons_verify.logic import (
    Truth,
    all_of,
    any_of,
    both,
    count,
    either,
    is_shuffle,
    no,
    same,
    size,
    total,
    truth,
)


def grounds(state: State, action: Action) -> Iterator[tuple[Refusal, Truth]]:
    """Each refusal that the action could meet, and whether it applies, in order of precedence."""
    yield "game_over", state.phase == "over"
    if isinstance(action, Deal):
        yield "round_in_progress", state.phase == "play"
        yield "bad_deck", no(is_shuffle(action.deck, DECK))
        return
    yield "not_dealt", state.phase == "deal"
    if isinstance(action, Reshuffle):
        yield "stock_not_empty", size(state.stock) > 0
        yield "discard_empty", size(state.discard) == 0
        yield "bad_order", no(is_shuffle(action.order, state.discard))
        return
    yield "unknown_player", either(action.player < 0, action.player >= state.rules.players)
    yield "player_out", count(state.out, action.player) > 0
    position = position_of(state, action.player)
    if position is None:
        return
    seat = state.seats[position]
    if isinstance(action, Draw):
        yield "already_looking", truth(seat.drawn)
        yield "stock_empty", both(position == DEALER, size(state.stock) == 0)
        yield "nothing_waiting", both(position != DEALER, size(seat.waiting) == 0)
    elif isinstance(action, Pass):
        yield "nothing_drawn", no(truth(seat.drawn))
        yield "card_not_held", count((seat.drawn, *seat.hand), action.card) == 0
    else:
        yield "already_has_spoon", seat.spoon


def allowed(state: State, action: Action) -> Truth:
    return no(any_of(applies for _, applies in grounds(state, action)))


_RULES = dict.fromkeys(rule for rule, _ in GROUNDS.values())


@theorem("Contracts", Transition, "refusal.order", "play.no_turns", "grab.stealth", *_RULES)
def refusals(step: Transition[Action]) -> Truth:
    """An action is refused exactly when the rules give a ground, and with the first such code."""
    earlier: list[Truth] = []
    for code, applies in grounds(step.before, step.action):
        if code == step.refusal:
            return both(applies, no(any_of(earlier)))
        earlier.append(applies)
    return both(step.refusal is None, no(any_of(earlier)))


@theorem("Contracts", Listing, "moves.legal")
def legal_moves(listing: Listing) -> Truth:
    """`legal_moves` lists exactly the player's accepted draws, passes and grabs, each once."""
    listed = total(same(move, listing.move) for move in listing.moves)
    own = all_of(move.player == listing.move.player for move in listing.moves)
    return both(own, listed == allowed(listing.state, listing.move))


@theorem("Contracts", Snapshot, "reshuffle.when")
def can_reshuffle(snapshot: Snapshot) -> Truth:
    """`can_reshuffle` says exactly whether a reshuffle of the discards would be accepted."""
    state = snapshot.state
    return spoons.can_reshuffle(state) == allowed(state, Reshuffle(state.discard))
