"""Brings chosen cards to a seat by play alone, seeing all the cards, from any state of a round."""

from collections.abc import Callable, Collection, Iterable

from spoons import Draw, Pass, Seat, State, can_reshuffle, four_of_a_kind
from spoons.cards import DECK, HAND_SIZE, RANKS
from spoons_verify.play.builder import ScriptBuilder
from spoons_verify.play.decks import four


def hold(
    builder: ScriptBuilder, position: int, cards: Collection[str], settled: Collection[int] = ()
) -> None:
    """Play until the seat has these cards in hand. The `settled` seats keep theirs."""
    wanted = frozenset(cards)
    _circulate(
        builder, position, wanted, lambda: wanted.issubset(builder.seats[position].hand), settled
    )


def send(builder: ScriptBuilder, position: int, card: str) -> None:
    """Play until the card is the next that the seat draws. Its hand stays as it is."""

    def is_next() -> bool:
        seat = builder.seats[position]
        coming = seat.waiting if position else builder.state.stock
        return card == seat.drawn if seat.drawn else card in coming[:1]

    _circulate(builder, position, frozenset((card, *builder.seats[position].hand)), is_next)


def reach_four(builder: ScriptBuilder, positions: Iterable[int]) -> int:
    """Play until one of these seats has four of a kind, and say which seat."""
    position, rank = nearest_four(builder.state, positions)
    hold(builder, position, four(rank))
    return position


def nearest_four(state: State, positions: Iterable[int]) -> tuple[int, str]:
    """The seat and the rank that take the fewest moves, as far as can be told."""
    return min((_effort(state, at, rank), at, rank) for at in positions for rank in RANKS)[1:]


def _effort(state: State, position: int, rank: str) -> int:
    """About how many passes it takes for the seat to collect the rank."""
    missing = {*four(rank)} - {*state.seats[position].hand}
    depths = [depth for depth, card in enumerate(state.stock, 1) if card in missing]
    for seat in state.seats[: position + 1]:
        depths += [1 for card in (*seat.hand, seat.drawn) if card in missing]
        depths += [depth for depth, card in enumerate(seat.waiting, 1) if card in missing]
    if len(depths) < len(missing):  # The rest come only with the next stock.
        seats = len(state.seats)
        return (2 * (len(DECK) - HAND_SIZE * seats) + len(missing)) * seats
    return max([len(missing), *depths]) * (position + 1)


def _circulate(
    builder: ScriptBuilder,
    target: int,
    wanted: frozenset[str],
    done: Callable[[], bool],
    settled: Collection[int] = (),
) -> None:
    """Move one card on at each seat in turn. The target keeps the wanted cards; others let go."""
    while not done():
        builder.expect(builder.state.phase == "play", "cards are dealt")
        before = builder.state
        for position in range(_seats_to_move(builder, target, wanted)):
            if not builder.seats[position].drawn:
                _draw_if_able(builder, position)
                if position == target and done():  # A new stock is seen only now.
                    return
            seat = builder.seats[position]
            if seat.drawn:
                card = _choice(seat, seat.drawn, wanted, collects=position == target)
                builder.do(Pass(seat.player, seat.drawn if position in settled else card))
                if position in (target - 1, target) and done():
                    return
        builder.expect(builder.state is not before, "the cards keep moving")


def _seats_to_move(builder: ScriptBuilder, target: int, wanted: frozenset[str]) -> int:
    """Cards need go no further than the target while all that it wants is still to come."""
    state = builder.state
    if state.stock and builder.may("queues") and wanted.isdisjoint(state.discard):
        later = state.seats[target + 1 :]
        if all(wanted.isdisjoint((*s.hand, s.drawn, *s.waiting)) for s in later):
            return target + 1
    return len(state.seats)


def _draw_if_able(builder: ScriptBuilder, position: int) -> None:
    if not position and not builder.state.stock and can_reshuffle(builder.state):
        builder.ask_for_reshuffle()
    seat = builder.seats[position]
    if not seat.drawn and (seat.waiting if position else builder.state.stock):
        builder.offer(Draw(seat.player))


def _choice(seat: Seat, drawn: str, wanted: frozenset[str], *, collects: bool) -> str:
    """The card to pass. A stray four of a kind is never made or kept: it could stop the cards."""
    cards = (drawn, *seat.hand)
    if not wanted.isdisjoint(cards):
        cards = tuple(sorted(cards, key=lambda card: (card in wanted) == collects))
    for place, card in enumerate(cards):
        kept = cards[:place] + cards[place + 1 :]
        if not four_of_a_kind(kept) or (collects and wanted.issuperset(kept)):
            return card
    return drawn
