"""A game, and the games that the engine makes look the same to one player."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from msgspec import Struct

from spoons import Deal, State, can_reshuffle, legal_moves, view, view_events
from spoons_verify.play.capabilities import Capabilities
from spoons_verify.protocol.exchange import Exchange, Game, Request, answer


def state_after(exchange: Exchange) -> State:
    assert exchange.after, "twins are games that have started"
    return exchange.after


def known_to(viewer: int, exchange: Exchange) -> object:
    """All that the rules let a player learn from a step, under whichever options."""
    state = state_after(exchange)
    seen = view_events(exchange.events or (), viewer)
    return view(state, viewer), seen, legal_moves(state, viewer), can_reshuffle(state)


class Original:
    """A game of accepted requests that stops in mid-round. Its twins differ in that round alone.

    A view may recall what was shown between rounds, which can be anything.
    """

    def __init__(self, game: Game, viewer: int, capabilities: Capabilities) -> None:
        self.game, self.viewer, self.capabilities = game, viewer, capabilities
        self.observer = viewer
        """Who must be unable to tell a twin apart."""
        self.deal = max(n for n, step in enumerate(game) if isinstance(step.request, Deal))

    @property
    def round(self) -> list[Request]:
        """The requests of the last round, the deal first."""
        return [step.request for step in self.game[self.deal :]]

    @cached_property
    def _known(self) -> list[object]:
        return [self.knowledge(step) for step in self.game[self.deal :]]

    @cached_property
    def looks(self) -> list[int]:
        """The steps after which the viewer's view is asked for."""
        steps = range(self.deal, len(self.game))
        return [number for number in steps if self.may_look(state_after(self.game[number]))]

    def up_to(self, look: int) -> "Original":
        return Original(self.game[: look + 1], self.viewer, self.capabilities)

    def may_look(self, state: State) -> bool:
        return state.phase == "play" and not self.capabilities.due_grab(state)

    def knowledge(self, step: Exchange) -> object:
        """What must be the same in two games, for their views to be compared."""
        shows_spoons = "secret_grabs" in self.capabilities.avoid
        return known_to(self.observer, step), tuple(takers(step)) if shows_spoons else ()

    def played_with(self, requests: Sequence[Request]) -> Iterator[Exchange]:
        """The last round with these requests in the place of its own, while it keeps in step."""
        state = state_after(self.game[self.deal - 1])
        for request, own in zip(requests, self.game[self.deal :], strict=False):
            step = answer(state, request)
            if step.error or not self.capabilities.allows(step):
                return
            if self.may_look(state_after(step)) != self.may_look(state_after(own)):
                return
            state = state_after(step)
            yield step

    def twin(self, requests: Sequence[Request], secret: str) -> "TwinGames | None":
        """The twin that has this last round, up to the step at which the viewer could tell."""
        other = self.game[: self.deal]
        for step, known in zip(self.played_with(requests), self._known, strict=False):
            if self.knowledge(step) != known:
                break
            other.append(step)
        last = max((number for number in self.looks if number < len(other)), default=0)
        twins = TwinGames(self, other[: last + 1], secret)
        first, second = twins.games
        return twins if first != second else None


def takers(step: Exchange) -> list[int]:
    return [seat.player for seat in state_after(step).seats if seat.spoon]


class TwinGames(Struct, frozen=True):
    """`other` is a twin of as much of the original as it is long. They differ in `secret`."""

    original: Original
    other: Game
    secret: str

    @property
    def games(self) -> tuple[Game, Game]:
        return self.original.game[: len(self.other)], self.other

    @property
    def looks(self) -> list[int]:
        return [number for number in self.original.looks if number < len(self.other)]

    def up_to(self, look: int) -> "TwinGames":
        return TwinGames(self.original.up_to(look), self.other[: look + 1], self.secret)


def twins_of(
    first: Game, second: Game, viewer: int, capabilities: Capabilities, secret: str
) -> TwinGames | None:
    """The two games as twins, if they are twins from their first step to their last."""
    if any(step.error or step.moves is not None or not capabilities.allows(step) for step in first):
        return None
    if len(first) != len(second) or state_after(first[-1]).phase != "play":
        return None
    original = Original(first, viewer, capabilities)
    if any(first[n].request != second[n].request for n in range(original.deal)):
        return None
    twins = original.twin([step.request for step in second[original.deal :]], secret)
    return twins if twins and len(twins.other) == len(second) else None
