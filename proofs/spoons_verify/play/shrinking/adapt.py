"""Plays the same moves in a changed game: other rounds before them, fewer players, another word."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from spoons import Deal, Pass, Reshuffle, State
from spoons.passing import passable
from spoons.rules import Proposal
from spoons_verify.play.decks import stacked
from spoons_verify.protocol.exchange import Exchange, Request, answer

Casting = Callable[[int, State, State], int | None]
"""Who takes a player's part, given the old state and the new; None if nobody does."""


def by_number(player: int, old: State, new: State) -> int | None:
    return player


def by_position(player: int, old: State, new: State) -> int | None:
    parts = {one.player: other.player for one, other in zip(old.seats, new.seats, strict=False)}
    seated = any(seat.player == player for seat in old.seats)
    return parts.get(player) if seated else player


def without(gone: Sequence[int]) -> Casting:
    return lambda player, old, new: (
        None if player in gone else player - sum(g < player for g in gone)
    )


def adapt(
    exchanges: Sequence[Exchange], casting: Casting = by_number, **rules: object
) -> list[Request]:
    """The requests again, with `rules` changed, and without those that are no longer accepted."""
    requests: list[Request] = []
    state = None
    for old in exchanges:
        request: Request | None = old.request
        if isinstance(request, Proposal):
            request = request if old.error else replace(request, **rules)
        elif state is None or old.before is None or old.after is None:
            continue
        else:
            request = _recast(old, old.before, old.after, state, casting)
        if request is None:
            continue
        new = answer(state, request)
        if old.error or not new.error or old is exchanges[-1]:
            requests.append(request)
            state = new.after
    return requests


def _recast(
    old: Exchange, before: State, after: State, state: State, casting: Casting
) -> Request | None:
    request = old.request
    if isinstance(request, Deal):
        if old.error or state.phase != "deal":
            return request
        hands = {casting(seat.player, before, state): seat.hand for seat in after.seats}
        placed = {i: hands[s.player] for i, s in enumerate(state.seats) if s.player in hands}
        room = len(request.deck) - sum(len(after.seats[0].hand) for _ in state.seats)
        return Deal(stacked(len(state.seats), placed, after.stock[:room], request.deck))
    if isinstance(request, Reshuffle):
        # The same shuffle, right or wrong, of whatever the discards now are.
        new_for = dict(zip(before.discard, state.discard, strict=False))
        order = [
            new_for.get(c, c) for c in request.order if c in new_for or c not in before.discard
        ]
        return Reshuffle([*order, *state.discard[len(before.discard) :]])
    if isinstance(request, Proposal) or (player := casting(request.player, before, state)) is None:
        return None
    if isinstance(request, Pass) and not old.error:
        # The same choice, of the drawn card or of a place in the hand, whatever card that now is.
        was = next(passable(seat) for seat in before.seats if seat.player == request.player)
        now = next((passable(seat) for seat in state.seats if seat.player == player), ())
        return Pass(player, now[was.index(request.card)] if now else request.card)
    return replace(request, player=player)
