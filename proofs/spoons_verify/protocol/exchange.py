"""One request with the engine's answer: the unit of every game, trace and comparison."""

from collections.abc import Collection, Iterable, Iterator

from msgspec import Struct
from msgspec.structs import astuple

import spoons
from spoons import Action, BadRules, Event, IllegalAction, Leave, Move, Rules, State
from spoons.rules import Proposal
from spoons_verify.protocol.options import as_written
from spoons_verify.protocol.wire import Act, AnyMessage, Legal, New, Outcome, table_of


class Ask(Struct, frozen=True):
    """The question which moves a player has."""

    player: int


Request = Proposal | Action | Leave | Ask


class Exchange(Struct, frozen=True, gc=False):
    """`before` and `after` are None only while no game has been started."""

    request: Request
    before: State | None
    after: State | None
    error: str | None = None
    events: tuple[Event, ...] | None = None
    moves: tuple[Move, ...] | None = None
    unasked: bool = False
    """Whether a program took this step by itself, in the course of another request."""

    @property
    def starts_game(self) -> bool:
        return self.before is not self.after and self.events is None

    @property
    def kind(self) -> tuple[object, ...]:
        """The same for exchanges that differ only in their players and cards."""
        return type(self.request), self.error, *map(type, self.events or ())

    def outcome(self) -> Outcome:
        """The right reply."""
        if self.after is None or self.moves is not None or self.error == BadRules.code:
            return Outcome(error=self.error, moves=self.moves)
        return Outcome(error=self.error, state=table_of(self.after), events=self.events)


Game = list[Exchange]


class NoGame(Exception):
    """An action or a question came before any game was started."""


def answer(state: State | None, request: Request) -> Exchange:
    """Put a request to the engine."""
    if isinstance(request, Proposal):
        try:
            return Exchange(request, state, spoons.new_game(Rules(*astuple(request))))
        except BadRules as error:
            return Exchange(request, state, state, error.code)
    if state is None:
        raise NoGame("no game has been started")
    if isinstance(request, Ask):
        return Exchange(request, state, state, moves=spoons.legal_moves(state, request.player))
    try:
        result = spoons.step(state, request)
    except IllegalAction as error:
        return Exchange(request, state, state, error.code)
    return Exchange(request, state, result.state, None, result.events)


def ends_round(step: Exchange) -> bool:
    before, after = step.before, step.after
    return bool(step.events and before and after and before.phase == "play" != after.phase)


def answer_all(requests: Iterable[Request]) -> Iterator[Exchange]:
    state = None
    for request in requests:
        exchange = answer(state, request)
        state = exchange.after
        yield exchange


def games_in(exchanges: Iterable[Exchange]) -> Iterator[Game]:
    """Cut a series of exchanges wherever a game starts."""
    game: Game = []
    for exchange in exchanges:
        if game and exchange.starts_game:
            yield game
            game = []
        game.append(exchange)
    if game:
        yield game


def message_for(request: Request, number: int, listed: Collection[str] = ()) -> AnyMessage:
    """The request as the wire has it, for a port that has `listed` those fields of the rules."""
    if isinstance(request, Proposal):
        return New(number, as_written(request, listed))
    if isinstance(request, Ask):
        return Legal(number, request.player)
    return Act(number, request)
