"""Writes a game one request at a time, and moves cards about under any rules and capabilities."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from random import Random
from typing import TypeVar

import spoons
from spoons import Draw, Grab, Pass, Reshuffle, Rules, Seat, State
from spoons_verify.play.capabilities import EVERYTHING, Capabilities
from spoons_verify.play.decks import shuffled
from spoons_verify.protocol.exchange import Exchange, Request, answer, ends_round
from spoons_verify.referee.narration import attempt
from spoons_verify.referee.shuffled import losers

T = TypeVar("T")

Table = Callable[[Exchange], Sequence[Exchange]]
"""Plays what the script means to happen, and says what did: its shuffles may be other ones."""

MAX_STEPS = 20_000
"""No round needs this many. On a faulty engine, a script might wait for something for ever."""


class GoalMissed(Exception):
    """A script missed its goal: by the luck of a shuffle, the capabilities, or a fault."""


class ScriptBuilder:
    """Seats are named by position, so that a script reads the same whoever deals."""

    def __init__(
        self,
        rules: Rules,
        random: Random,
        capabilities: Capabilities = EVERYTHING,
        table: Table | None = None,
    ) -> None:
        self.rules, self.random, self.capabilities, self._table = rules, random, capabilities, table
        self.state: State = spoons.new_game(rules)
        self.exchanges: list[Exchange] = []
        self._untouched = False
        self._steps_in_round = self.rounds_ended = 0
        self._real_state: State | None = None
        self._surprised = False
        self.restart()

    @property
    def seats(self) -> tuple[Seat, ...]:
        return self.state.seats

    @property
    def positions(self) -> range:
        return range(len(self.state.seats))

    def pick(self, choices: Sequence[T]) -> T:
        return choices[int(self.random.random() * len(choices))]

    def may(self, situation: str) -> bool:
        return situation not in self.capabilities.avoid

    def expect(self, reached: object, goal: str) -> None:
        if not reached:
            raise GoalMissed(goal)

    def do(self, request: Request) -> None:
        """Make a request. One that the port is spared is left out, if it would change nothing."""
        exchange = answer(self.state, request)
        if self.capabilities.allows(exchange):
            self._write(exchange)
        elif exchange.after is not exchange.before:
            raise GoalMissed(f"{attempt(request)}, which the port is spared")

    def offer(self, request: Request) -> bool:
        """Make a request if the capabilities allow it, and say whether they did."""
        exchange = answer(self.state, request)
        if allowed := self.capabilities.allows(exchange):
            self._write(exchange)
        return allowed

    def probe(self, request: Request) -> None:
        """Make a request only if the rules refuse it."""
        exchange = answer(self.state, request)
        if exchange.error and self.capabilities.allows(exchange):
            self._write(exchange)

    def _write(self, exchange: Exchange) -> None:
        before, after = self.state, exchange.after or self.state
        between_rounds = after is not before and before.phase != "play"
        self._steps_in_round = 0 if between_rounds else self._steps_in_round + 1
        if self._steps_in_round >= MAX_STEPS:
            raise GoalMissed("the round ends")
        self._untouched = False
        self.rounds_ended += before.phase != after.phase and ends_round(exchange)
        self.state = after
        if self._table is None:
            self.exchanges.append(exchange)
        elif self._real_state is None:
            self._play(self._table, exchange)
        elif after.phase != "play":
            self.catch_up()

    def _play(self, table: Table, meant: Exchange) -> None:
        """If the port ends the round early, the script plays it out on the engine alone.

        So no script needs to know of the port's own grabs, or of its faults.
        """
        happened = table(meant)
        self.exchanges += happened
        due, real = self.state, happened[-1].after or self.state
        if real is due:
            return
        lost = losers(due, real)
        grabbed = any(step.unasked and type(step.request) is Grab for step in happened)
        self._surprised |= grabbed or bool(lost or losers(real, due))
        if due.phase == "play" and (lost or real.phase != "play"):
            self._real_state = real
        else:
            self.state = real

    @contextmanager
    def at_the_ports_table(self) -> Iterator[None]:
        """Once the port has had a say in who loses, a seat that a script names may be gone."""
        try:
            yield
        except (LookupError, ValueError) as error:
            if not self._surprised:
                raise
            raise GoalMissed("the players are those that the script is for") from error

    def catch_up(self) -> None:
        """Go on from the port's state, if the script has been playing a round out alone."""
        self.state, self._real_state = self._real_state or self.state, None

    def finish(self) -> None:
        """Leave the game in a state from which another may be started."""
        self.catch_up()
        if grab := self.capabilities.due_grab(self.state):
            self._write(answer(self.state, grab))

    def restart(self) -> None:
        """Start a new game, unless this one has only just started."""
        if not self._untouched:
            self.finish()
            self._write(answer(self.state, self.rules))
            self._untouched = True

    def draw(self, position: int) -> None:
        """Have the seat look at a card, whatever it takes to get one there."""
        if position and not self.seats[position].drawn and not self.seats[position].waiting:
            self.relay(position - 1)
        elif not position and not self.seats[0].drawn:
            if not self.may("queues"):
                self.settle()
            if not self.state.stock:
                self.reshuffle()
        if not self.seats[position].drawn:
            self.do(Draw(self.seats[position].player))
        self.expect(self.seats[position].drawn, "a player draws")

    def pass_on(self, position: int, place: int | None = None) -> None:
        """Pass the drawn card, or the one at that place in the hand."""
        seat = self.seats[position]
        if seat.drawn is None:
            raise GoalMissed("a player has a card to pass")
        self.do(Pass(seat.player, seat.drawn if place is None else seat.hand[place]))

    def relay(self, position: int, place: int | None = None) -> None:
        self.draw(position)
        self.pass_on(position, place)

    def bring_card_to(self, position: int) -> None:
        """Send a card along until that seat can draw it, or all the way round."""
        for earlier in range(position):
            self.relay(earlier)

    def drain(self, position: int) -> None:
        """Pass on every card that the seat has drawn or could draw now."""
        seat = self.seats[position]
        for _ in range(bool(seat.drawn) + len(seat.waiting if position else self.state.stock)):
            self.relay(position)

    def settle(self) -> None:
        """Send every card that is on its way past the last seat."""
        for position in self.positions[1:]:
            if position == 1 and self.seats[0].drawn:
                self.pass_on(0)
            self.drain(position)

    def reshuffle(self) -> None:
        """Run the stock out, and have it filled again in whichever way the rules have."""
        self.drain(0)
        if not (self.state.stock or self.state.discard) or not self.may("queues"):
            self.settle()
        if not self.state.stock:
            self.ask_for_reshuffle()
        self.expect(self.state.stock or self.seats[0].drawn, "the stock is filled again")

    def ask_for_reshuffle(self) -> bool:
        """A port that shuffles for itself is prompted by the dealer's draw, which it may accept."""
        if not self.capabilities.takes_decks:
            return self.offer(Draw(self.seats[0].player))
        return self.offer(Reshuffle(shuffled(self.state.discard, self.random)))
