"""Plays the same moves in a changed game: other rounds before them, fewer players, another word."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from spoons import Deal, Pass, Reshuffle, State
from spoons.cards import HAND_SIZE
from spoons.passing import passable
from spoons.rules import Proposal
from spoons_verify.play.decks import stacked
from spoons_verify.protocol.exchange import Exchange, Game, Request, answer

Casting = Callable[[int, State, State], int | None]
"""Who takes a player's part, given the old state and the new; None if nobody does."""


def by_number(player: int, old: State, new: State) -> int | None:
    return player


def by_position(player: int, old: State, new: State) -> int | None:
    parts = {one.player: other.player for one, other in zip(old.seats, new.seats, strict=False)}
    seated = any(seat.player == player for seat in old.seats)
    return parts.get(player) if seated else player


def without(gone: Sequence[int]) -> Casting:
    return lambda player, *_: None if player in gone else player - sum(g < player for g in gone)


def adapt(steps: Sequence[Exchange], casting: Casting = by_number, **rules: object) -> Game:
    """The steps again, with `rules` changed. Of those that are now refused, only the last stays."""
    game: Game = []
    for old in steps:
        state = game[-1].after if game else None
        if isinstance(old.request, Proposal):
            game.append(answer(state, old.request if old.error else replace(old.request, **rules)))
        elif state and state == old.before and not old.unasked:
            game.append(old)  # Most changes leave a long start as it was.
        elif state and (request := _recast(old, state, casting)):
            new = answer(state, request)
            if old.error or not new.error or old is steps[-1]:
                game.append(new)
    return game


def _recast(old: Exchange, state: State, casting: Casting) -> Request | None:
    request, before, after = old.request, old.before, old.after
    if isinstance(request, Proposal) or not (before and after):
        return None
    if isinstance(request, Deal):
        if old.error or state.phase != "deal":
            return request
        hands = {casting(seat.player, before, state): seat.hand for seat in after.seats}
        placed = {i: hands[s.player] for i, s in enumerate(state.seats) if s.player in hands}
        room = len(request.deck) - HAND_SIZE * len(state.seats)
        return Deal(stacked(len(state.seats), placed, after.stock[:room], request.deck))
    if isinstance(request, Reshuffle):
        # The same shuffle, right or wrong, of whatever the discards now are.
        new_for = dict(zip(before.discard, state.discard, strict=False))
        kept = (card for card in request.order if card in new_for or card not in before.discard)
        return Reshuffle([new_for.get(c, c) for c in kept] + [*state.discard[len(new_for) :]])
    if (player := casting(request.player, before, state)) is None:
        return None
    if isinstance(request, Pass) and not old.error:
        # The same choice, of the drawn card or of a place in the hand, whatever card that now is.
        was = next(passable(seat) for seat in before.seats if seat.player == request.player)
        now = next((passable(seat) for seat in state.seats if seat.player == player), ())
        return Pass(player, now[was.index(request.card)] if now else request.card)
    return replace(request, player=player)
