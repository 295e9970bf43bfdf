"""A way to four of a kind from any state of play: the last seat collects the aces, one by one.

A card is **loose** if it is in no hand. Loose cards go round a ring: the discards, the stock, and
then each seat's queue and drawn card. The `wanted` ace gets to the last hand in up to three legs:

1. In another hand, it waits for a loose card to be drawn there, and is passed on in its place.
2. Loose, it goes round to the last seat, which meanwhile lets its own cards wait.
3. The last seat works through its queue, and keeps the ace in the place of another card.
"""

from spoons import Action, Draw, Pass, Reshuffle, Seat, State
from spoons_verify.claims.values import DEALER, DECK, HAND_SIZE, SUITS
from spoons_verify.logic import Number, Truth, any_of, count, refilled, size, total, truth

ACES = tuple(f"A{suit}" for suit in SUITS)


def is_ace(card: str) -> Truth:
    return any_of(card == ace for ace in ACES)


def aces_collected(state: State) -> Number:
    return total(map(is_ace, state.seats[-1].hand))


def holds(seat: Seat, card: str) -> Truth:
    return any_of(each == card for each in seat.hand)


def holder_of(state: State, card: str) -> int | None:
    return next((place for place, seat in enumerate(state.seats) if holds(seat, card)), None)


def has_come_to(seat: Seat, card: str) -> Truth:
    return any_of((seat.drawn == card, count(seat.waiting, card) > 0))


def next_move(state: State, wanted: str) -> Action:
    """The strategy, for an ace that is not in the last hand yet."""
    last = state.seats[-1]
    if (place := holder_of(state, wanted)) is not None:
        holder = state.seats[place]
        return _pass(holder, wanted) if holder.drawn else _any_idle_move(state, state.seats)
    if not has_come_to(last, wanted):
        return _any_idle_move(state, state.seats[:-1])
    if last.drawn == wanted:
        return _pass(last, next((card for card in last.hand if not is_ace(card)), wanted))
    return _pass(last, last.drawn) if last.drawn else _draw(last)


def _any_idle_move(state: State, seats: tuple[Seat, ...]) -> Action:
    """One of these seats moves a loose card on. If none can, the discards are reshuffled."""
    for place, seat in enumerate(seats):
        if seat.drawn:
            return _pass(seat, seat.drawn)
        if state.stock if place == DEALER else seat.waiting:
            return _draw(seat)
    return refilled(Reshuffle(()), order=state.discard)


def _draw(seat: Seat) -> Draw:
    return refilled(Draw(0), player=seat.player)


def _pass(seat: Seat, card: str) -> Pass:
    return refilled(Pass(0, DECK[0]), player=seat.player, card=card)


def distance(state: State, wanted: str) -> Number:
    """The measure: the legs that are still to begin, at their longest, and the rest of this one."""
    seats, leg = state.seats, longest_leg(len(state.seats))
    if (place := holder_of(state, wanted)) is not None:
        return 2 * leg + _way_round_to(state, place)
    if not has_come_to(seats[-1], wanted):
        return leg + _way_round_to(state, len(seats) - 1)
    return 2 * size(seats[-1].waiting) + truth(seats[-1].drawn)


def _way_round_to(state: State, place: int) -> Number:
    """The moves that it would take to have each loose card drawn at that seat, and one more."""
    ring = [size(state.discard)]
    for at, seat in enumerate(state.seats):
        ring += size(state.stock if at == DEALER else seat.waiting), truth(seat.drawn)
    goal = 2 * place + 2
    ways = (((goal - at) % len(ring), cards) for at, cards in enumerate(ring))
    return total(moves * cards for moves, cards in ways if moves) + 1


def longest_leg(seats: int) -> int:
    """No loose card is more than two moves a seat from any point of the ring."""
    return (len(DECK) - HAND_SIZE * seats) * 2 * seats + 1


def most_moves(seats: int) -> int:
    """From any state of play to four of a kind: three legs for each ace."""
    return len(ACES) * 3 * longest_leg(seats)
