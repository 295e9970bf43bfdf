"""The same moves, or the same table, with other cards."""

from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from spoons import Deal, Pass, Reshuffle, Seat, State
from spoons.cards import Card, Cards
from spoons_verify.protocol.exchange import Exchange, Request


def requests_of(game: Iterable[Exchange]) -> list[Request]:
    return [step.request for step in game]


def renamed(requests: Iterable[Request], names: Mapping[Card, Card]) -> list[Request]:
    def rename(request: Request) -> Request:
        if isinstance(request, Pass):
            return Pass(request.player, names.get(request.card, request.card))
        if isinstance(request, Deal):
            return Deal([names.get(card, card) for card in request.deck])
        if isinstance(request, Reshuffle):
            return Reshuffle([names.get(card, card) for card in request.order])
        return request

    return list(map(rename, requests))


def renamed_state(state: State, names: Mapping[Card, Card]) -> State:
    def pile(cards: Cards) -> Cards:
        return tuple(names.get(card, card) for card in cards)

    def seat(old: Seat) -> Seat:
        drawn = old.drawn and names.get(old.drawn, old.drawn)
        return replace(old, hand=pile(old.hand), drawn=drawn, waiting=pile(old.waiting))

    seats = tuple(map(seat, state.seats))
    return replace(state, seats=seats, stock=pile(state.stock), discard=pile(state.discard))


def swaps(pairs: Iterable[tuple[Card, Card]]) -> dict[Card, Card]:
    return {old: new for one, other in pairs for old, new in ((one, other), (other, one))}


def shuffled_in(request: Request) -> Cards:
    """A deal's deck or a reshuffle's order. Other requests have none."""
    if isinstance(request, Deal):
        return request.deck
    return request.order if isinstance(request, Reshuffle) else ()
