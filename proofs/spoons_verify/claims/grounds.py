"""The tables of refusals in the rules."""

from collections.abc import Iterator

from spoons import Action, Deal, Draw, Grab, Leave, Pass, Reshuffle, State
from spoons_verify.claims.facts import entitled, position_of, someone_has_four
from spoons_verify.claims.values import DEALER, DECK
from spoons_verify.logic import Truth, any_of, both, count, either, is_shuffle, no, size, truth


def grounds(state: State, action: Action | Leave) -> Iterator[tuple[str, Truth]]:
    """Each refusal that the action could meet, and whether it applies, in order of precedence."""
    yield "game_over", state.phase == "over"
    if isinstance(action, Deal):
        yield "round_in_progress", state.phase == "play"
        yield "bad_deck", no(is_shuffle(action.deck, DECK))
        return
    if not isinstance(action, Leave):
        yield "not_dealt", state.phase == "deal"
    if isinstance(action, Reshuffle):
        yield "stock_not_empty", size(state.stock) > 0
        yield "discard_empty", size(state.discard) == 0
        yield "four_in_hand", both(state.rules.reshuffle == "when_no_four", someone_has_four(state))
        yield "bad_order", no(is_shuffle(action.order, state.discard))
        return
    yield "unknown_player", either(action.player < 0, action.player >= state.rules.players)
    yield "player_out", count(state.out, action.player) > 0
    if (position := position_of(state, action.player)) < 0:
        return
    seat = state.seats[position]
    if isinstance(action, Draw):
        yield "already_looking", truth(seat.drawn)
        yield "stock_empty", both(position == DEALER, size(state.stock) == 0)
        yield "nothing_waiting", both(position != DEALER, size(seat.waiting) == 0)
    elif isinstance(action, Pass):
        yield "nothing_drawn", no(truth(seat.drawn))
        yield "card_not_held", count((seat.drawn, *seat.hand), action.card) == 0
    elif isinstance(action, Grab):
        yield "already_has_spoon", seat.spoon
        yield "too_early", both(state.rules.early_grab == "refused", no(entitled(state, seat)))


def allowed(state: State, action: Action | Leave) -> Truth:
    return no(any_of(applies for _, applies in grounds(state, action)))
