"""A message with what its reader may know, and the places from which a leak may take its cards."""

import marshal
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from functools import partial
from typing import Any

from msgspec import Struct

from spoons import Dealt, Discarded, Drew, Pass, Passed, Seat, State
from spoons.cards import HAND_SIZE
from spoons_verify.protocol.exchange import Exchange
from spoons_verify.recognition.names import PACK

CardSet = frozenset[str]
NO_CARDS: CardSet = frozenset()


class DealtRound(Struct, eq=False):
    """A round, from its first known state. `deck` is the same for one deck at any table."""

    start: State
    deck: int
    told: set[tuple[int, str]] = set()
    """Each reader with a card that a message shows them while they hold it."""

    def passed_on(self, player: int, shown: set[str]) -> set[str]:
        """What the player may have held before a resume. A whole hand that is `shown` is not."""
        players = [seat.player for seat in self.start.seats]
        if player not in players or _is_fresh(self.start):
            return set()
        cards = {*self.start.discard}
        for seat in self.start.seats[players.index(player) + 1 :]:
            cards.update(filter(None, (*seat.waiting, seat.drawn)))
            cards.update(() if {*seat.hand} <= shown else seat.hand)
        return cards


class SentMessage(Struct, eq=False, gc=False):
    """The reader may be shown the cards that are `known` to them. `source` is the caller's own."""

    packed: bytes  # Thousands are kept at a time.
    source: Any
    reader: int
    state: State
    round: DealtRound
    known: CardSet
    in_hand: CardSet
    own_move: str | None
    last_move: str | None

    @property
    def sent(self) -> Any:
        return marshal.loads(self.packed)


class Holdings:
    """The cards that each player of one game has had in hand or drawn in this round."""

    def __init__(self) -> None:
        self._held: defaultdict[int, CardSet] = defaultdict(frozenset)
        self._refused: defaultdict[int, CardSet] = defaultdict(frozenset)
        self._moved: dict[int | None, str] = {}

    def follow(self, step: Exchange) -> None:
        """Give it every exchange, with a step for each shuffle."""
        event = step.events[0] if step.events else None
        if isinstance(event, (Drew, Passed, Discarded)):
            self._moved[event.player] = self._moved[None] = event.card
            if event.card not in self._held[event.player]:
                self._held[event.player] |= {event.card}
            self._refused.pop(event.player, None)
        elif isinstance(event, Dealt) and step.after:
            self.resume(step.after)
        elif step.error and isinstance(step.request, Pass):
            self._refused[step.request.player] |= {step.request.card}

    def resume(self, state: State) -> None:
        """Go on from a state. Unless that is a fresh deal, the round may be the same."""
        if _is_fresh(state):
            self._held.clear()
        self._round, self._moved = DealtRound(state, hash(state.stock[-HAND_SIZE:])), {}
        for seat in state.seats:
            self._held[seat.player] |= _in_hand(seat)

    def message(self, state: State, reader: int, sent: Any, source: Any = None) -> SentMessage:
        """A message in phase `play`. Whoever has no seat is an onlooker, who has held nothing."""
        in_hand = next((_in_hand(seat) for seat in state.seats if seat.player == reader), NO_CARDS)
        known = self._held.get(reader, NO_CARDS)
        if more := (in_hand | self._refused.get(reader, NO_CARDS)) - known:
            known |= more
        cards = known, in_hand, self._moved.get(reader), self._moved.get(None)
        return SentMessage(marshal.dumps(sent), source, reader, state, self._round, *cards)


def _is_fresh(state: State) -> bool:
    return state.phase != "play" or len(state.stock) == len(PACK) - HAND_SIZE * len(state.seats)


def _in_hand(seat: Seat) -> CardSet:
    return PACK.intersection((*seat.hand, seat.drawn))


Place = Callable[[SentMessage], Collection[str | None]]


def secret_places(players: int) -> Iterator[Place]:
    yield lambda m: m.state.stock[:1]
    yield lambda m: m.state.stock[:5]
    yield lambda m: m.state.stock[-1:]
    yield lambda m: m.state.stock
    yield lambda m: m.state.discard[-1:]
    yield lambda m: m.state.discard
    yield lambda m: [m.last_move]
    yield lambda m: [card for seat in m.state.seats for card in (*seat.hand, seat.drawn)]
    yield lambda m: [card for seat in m.state.seats for card in seat.waiting]
    yield lambda m: [seat.drawn for seat in m.state.seats]
    for part in (lambda s: s.hand, lambda s: [s.drawn], lambda s: s.waiting[:1]):
        for number in range(players):
            yield partial(_of_player, part, number)
            yield partial(_to_the_left, part, number)


def _of_player(part: Callable[[Seat], Any], player: int, message: SentMessage) -> Any:
    return next((part(seat) for seat in message.state.seats if seat.player == player), ())


def _to_the_left(part: Callable[[Seat], Any], steps: int, message: SentMessage) -> Any:
    seats = message.state.seats
    own = next((n for n, seat in enumerate(seats) if seat.player == message.reader), 0)
    return part(seats[(own + steps) % len(seats)])
