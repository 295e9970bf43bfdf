"""What may be asked of a port: the rules that it plays, its features, and what it is spared."""

from collections.abc import Callable, Collection, Iterator, Mapping
from functools import lru_cache
from typing import Self

from msgspec.structs import replace

from spoons import Deal, Draw, Grab, Leave, Pass, Reshuffle, State, can_reshuffle, four_of_a_kind
from spoons.events import Drew, FalseGrab, Reshuffled, SpoonTaken
from spoons.rules import Proposal
from spoons_verify.protocol.exchange import Ask, Exchange, Game, Request, answer

Kind = tuple[object, ...]
"""An exchange's `kind`."""

_is_four = lru_cache(4096)(four_of_a_kind)  # Every hand is asked about at nearly every step.


def holders(state: State) -> list[int]:
    """The players who have four of a kind."""
    return [seat.player for seat in state.seats if _is_four(seat.hand)]


def race_is_on(state: State) -> bool:
    return any(seat.spoon for seat in state.seats)


def deals_four(step: Exchange) -> bool:
    dealt = type(step.request) is Deal and step.events
    return bool(dealt and step.after and holders(step.after))


def prompts_reshuffle(exchange: Exchange) -> bool:
    """Whether this is a draw that only an empty stock prevents, while a reshuffle is allowed."""
    state = exchange.before
    return exchange.error == "stock_empty" and state is not None and can_reshuffle(state)


def _false_grab(exchange: Exchange, state: State) -> bool:
    return exchange.error == "too_early" or FalseGrab in map(type, exchange.events or ())


def _queue(exchange: Exchange, state: State) -> bool:
    request = exchange.request
    by_dealer = isinstance(request, Draw) and request.player == state.seats[0].player
    return by_dealer and any(seat.drawn or seat.waiting for seat in state.seats)


def _stealth(exchange: Exchange, state: State) -> bool:
    return isinstance(exchange.request, Draw | Pass | Reshuffle) and race_is_on(state)


def _slow_grab(exchange: Exchange, state: State) -> bool:
    if not (due := holders(state)) or race_is_on(state):
        return False
    return not (isinstance(exchange.request, Grab) and exchange.request.player in due)


SITUATIONS: dict[str, Callable[[Exchange, State], bool]] = {
    "false_grabs": _false_grab,
    "queues": _queue,
    "stealth": _stealth,
    "slow_grabs": _slow_grab,
    "refusals": lambda exchange, state: exchange.error is not None,
}
"""For each value of `avoid` that concerns one step, whether an exchange from a state is such."""


def situations_of(exchange: Exchange) -> Iterator[str]:
    if state := exchange.before:
        yield from (name for name, arises in SITUATIONS.items() if arises(exchange, state))


class Capabilities:
    """`supports` has the values of each field that is limited. `shunned` is the kit's own list."""

    def __init__(
        self,
        features: Collection[str] = ("legal", "leave"),
        avoid: Collection[str] = (),
        supports: Mapping[str, Collection[object]] = {},
        shunned: Collection[Kind] = (),
        unasked: Collection[str] = (),
    ) -> None:
        self.features, self.avoid, self.supports = features, frozenset(avoid), supports
        self.shunned, self.unasked = frozenset(shunned), frozenset(unasked)
        self.shuffles, self.arranges = "shuffles" in features, "arrange" in features
        self.takes_decks = self.arranges or not self.shuffles
        self.takes_own_steps = self.shuffles or bool(unasked)
        # A program that starts the race by itself may look for four of a kind only after a pass.
        starts_the_race = "grabs" in unasked or (self.shuffles and "slow_grabs" in avoid)
        self.takes_dealt_four = not starts_the_race
        self._avoided = [arises for name, arises in SITUATIONS.items() if name in avoid]

    def stricter(self, avoid: Collection[str] = (), shunned: Collection[Kind] = ()) -> Self:
        avoid, shunned = {*self.avoid, *avoid}, {*self.shunned, *shunned}
        return type(self)(self.features, avoid, self.supports, shunned, self.unasked)

    def understands(self, request: Request) -> bool:
        """Whether the port has said that it can be sent this, in some state."""
        if isinstance(request, Proposal):
            return all(getattr(request, name) in each for name, each in self.supports.items())
        if isinstance(request, Ask):
            return "legal" in self.features
        return not isinstance(request, Leave) or "leave" in self.features

    def allows(self, exchange: Exchange) -> bool:
        """Whether the exchange's request may be sent in its state."""
        if isinstance(exchange.request, (Draw, Pass)) and not (self._avoided or self.shunned):
            return True
        request, state = exchange.request, exchange.before
        if not self.understands(request) or (self.shunned and exchange.kind in self.shunned):
            return False
        if not self.takes_dealt_four and deals_four(exchange):
            return False
        if self.shuffles and isinstance(request, Deal | Reshuffle):
            return not exchange.error and (isinstance(request, Deal) or self._may_prompt(state))
        if not self._avoided:
            return True
        if state is None:
            return not (exchange.error and "refusals" in self.avoid)
        if isinstance(request, Ask) and "refusals" in self.avoid and not exchange.moves:
            return False  # Every move that the port could list would be left out.
        if self.shuffles and prompts_reshuffle(exchange):
            return self.avoid.intersection(situations_of(exchange)) <= {"refusals"}
        return not any(arises(exchange, state) for arises in self._avoided)

    def _may_prompt(self, state: State | None) -> bool:
        """A reshuffle is asked for by the dealer's draw. Only `arrange` can choose its order."""
        draw = answer(state, Draw(state.seats[0].player)) if state and self.arranges else None
        return bool(draw and prompts_reshuffle(draw) and self.allows(draw))

    def admits(self, exchange: Exchange) -> bool:
        """Whether a game may have the step: it may be sent, or the port may take it by itself."""
        if self.allows(exchange):
            return True
        match exchange.events:
            case [Drew(), *_]:
                return "draws" in self.unasked
            case [SpoonTaken(), *_]:
                return "grabs" in self.unasked
            case [Reshuffled(), *_]:
                return self.arranges
        return False

    def spares(self, exchange: Exchange) -> bool:
        """Whether a move is left out of both sides when legal moves are compared."""
        if self.shuffles and prompts_reshuffle(exchange):
            return True
        return bool(self.avoid) and not self.avoid.isdisjoint(situations_of(exchange))

    def due_grab(self, state: State) -> Grab | None:
        """The grab that must come before anything else, even a new game, if there is one."""
        due = holders(state) if "slow_grabs" in self.avoid and not race_is_on(state) else ()
        return Grab(due[0]) if due else None

    def fitted(self, game: Game) -> Game:
        """A recorded game as far as it may be sent, without the idle steps that may not."""
        kept: Game = []
        for exchange in game:
            # Whether a game may start does not depend on the recorded game before it.
            if self.admits(exchange if kept else replace(exchange, before=None)):
                kept.append(exchange)
            elif exchange.after is not exchange.before or not kept:
                break
        if kept and kept[-1].after and (grab := self.due_grab(kept[-1].after)):
            kept.append(answer(kept[-1].after, grab))
        return kept


EVERYTHING = Capabilities()
