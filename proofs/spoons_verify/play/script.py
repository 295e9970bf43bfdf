"""A pen for writing games: each call makes requests, and keeps them with the engine's answers."""

from collections.abc import Mapping, Sequence
from random import Random
from typing import TypeVar

import spoons
from spoons import DECK, Deal, Draw, Grab, Pass, Reshuffle, Rules, State
from spoons.state import Seat
from spoons_verify.play.decks import four, shuffled, stacked
from spoons_verify.protocol.exchange import Exchange, Request, answer

T = TypeVar("T")

MAX_STEPS = 20_000
"""No script needs this many. On a faulty engine, one that waits for something might never end."""


class Script:
    """Seats are named by position, so that a script reads the same whoever deals."""

    def __init__(self, rules: Rules, random: Random) -> None:
        self.rules = rules
        self.random = random
        self.state: State = spoons.new_game(rules)
        self.exchanges: list[Exchange] = []
        self.restart()

    @property
    def seats(self) -> tuple[Seat, ...]:
        return self.state.seats

    @property
    def positions(self) -> range:
        return range(len(self.state.seats))

    def pick(self, choices: Sequence[T]) -> T:
        return choices[int(self.random.random() * len(choices))]

    def do(self, request: Request) -> None:
        if len(self.exchanges) >= MAX_STEPS:
            raise RuntimeError("a scripted game does not end, so the engine must be at fault")
        exchange = answer(self.state, request)
        self.exchanges.append(exchange)
        self.state = exchange.after or self.state

    def restart(self) -> None:
        """Start a new game, unless this one has only just started."""
        if not (self.exchanges and self.exchanges[-1].starts_game):
            self.do(self.rules)

    def deal(self, hands: Mapping[int, Sequence[str]] = {}, top: Sequence[str] = ()) -> None:
        """Deal these hands, and four of a kind to nobody else."""
        self.do(Deal(stacked(len(self.seats), hands, top)))

    def deal_shuffled(self) -> None:
        self.do(Deal(shuffled(DECK, self.random)))

    def draw(self, position: int) -> None:
        self.do(Draw(self.seats[position].player))

    def pass_on(self, position: int, place: int | None = None) -> None:
        """Pass the drawn card, or the one at that place in the hand."""
        seat = self.seats[position]
        card = seat.drawn if place is None else seat.hand[place]
        self.do(Pass(seat.player, card or DECK[0]))

    def relay(self, position: int, place: int | None = None) -> None:
        self.draw(position)
        self.pass_on(position, place)

    def bring_card_to(self, position: int) -> None:
        """Send a card along until that seat can draw it, or past the last seat to the discards."""
        for earlier in range(position):
            self.relay(earlier)

    def drain(self, position: int) -> None:
        """Pass on every card that the seat has drawn or could draw."""
        if self.seats[position].drawn:
            self.pass_on(position)
        while self.seats[position].waiting if position else self.state.stock:
            self.relay(position)

    def reshuffle(self) -> None:
        self.do(Reshuffle(shuffled(self.state.discard, self.random)))

    def grab(self, position: int) -> None:
        self.do(Grab(self.seats[position].player))

    def scramble(self, first: int, loser: int) -> None:
        """Everyone but the loser grabs, `first` first."""
        for position in (first, *(p for p in self.positions if p not in (first, loser))):
            self.grab(position)

    def lose_round(self, player: int, *, false_grab: bool) -> None:
        """Play a round that the player loses, by a false grab or by being last to the spoons."""
        loser = [seat.player for seat in self.seats].index(player)
        if false_grab:
            self.deal()
            self.grab(loser)
        else:
            first = self.pick([position for position in self.positions if position != loser])
            self.deal({first: four("Q")})
            self.scramble(first, loser)

    def knock_out(self, player: int, *, false_grab: bool) -> None:
        while player not in self.state.out:
            self.lose_round(player, false_grab=false_grab)
