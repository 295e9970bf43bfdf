"""A game, and the games that the engine makes look the same to one player."""

from collections.abc import Sequence
from functools import cached_property

from msgspec import Struct

from spoons import Deal, State, can_reshuffle, legal_moves, view, view_events
from spoons_verify.play.capabilities import Capabilities
from spoons_verify.play.renaming import requests_of
from spoons_verify.protocol.exchange import Exchange, Game, Request, answer


def state_after(exchange: Exchange) -> State:
    assert exchange.after, "twins are games that have started"
    return exchange.after


class Original:
    """A game of accepted requests that stops in mid-round. Its twins differ in that round alone.

    A view may recall what was shown between rounds, which can be anything.
    """

    def __init__(self, game: Game, viewer: int, capabilities: Capabilities) -> None:
        self.game, self.viewer, self.capabilities = game, viewer, capabilities
        self.observer = viewer
        """Who must be unable to tell a twin apart."""
        self.deal = max(n for n, step in enumerate(game) if isinstance(step.request, Deal))
        self.round = requests_of(game[self.deal :])
        self.looks = [n for n in range(self.deal, len(game)) if self.may_look(state_after(game[n]))]
        """The steps after which the viewer's view is asked for."""

    def may_look(self, state: State) -> bool:
        return state.phase == "play" and not self.capabilities.due_grab(state)

    def knowledge(self, step: Exchange) -> object:
        """All that the rules let the observer learn from a step, under whichever options."""
        state, player = state_after(step), self.observer
        seen = view(state, player), view_events(step.events or (), player)
        choices = legal_moves(state, player), can_reshuffle(state), self.may_look(state)
        open_grabs = "secret_grabs" in self.capabilities.avoid
        return seen, choices, open_grabs and tuple(seat.spoon for seat in state.seats)

    @cached_property
    def _known(self) -> list[object]:
        return [self.knowledge(step) for step in self.game[self.deal :]]

    def twin(self, requests: Sequence[Request], secret: str) -> "TwinGames | None":
        """The twin that has this last round, up to the step at which the observer could tell."""
        other = self.game[: self.deal]
        for request, known in zip(requests, self._known, strict=False):
            step = answer(other[-1].after, request)
            if step.error or not self.capabilities.allows(step) or self.knowledge(step) != known:
                break
            other.append(step)
        last = max((look for look in self.looks if look < len(other)), default=0)
        twins = TwinGames(self, other[: last + 1], secret)
        return twins if twins.games[0] != twins.other else None


class TwinGames(Struct, frozen=True):
    """`other` is a twin of as much of the original as it is long. They differ in `secret`."""

    original: Original
    other: Game
    secret: str

    @property
    def games(self) -> tuple[Game, Game]:
        return self.original.game[: len(self.other)], self.other


def twins_of(
    games: Sequence[Game], viewer: int, capabilities: Capabilities, secret: str
) -> TwinGames | None:
    """The two games as twins, if they are twins from their first step to their last."""
    first, second = games
    if any(step.error or step.moves is not None or not capabilities.allows(step) for step in first):
        return None
    if len(first) != len(second) or state_after(first[-1]).phase != "play":
        return None
    original = Original(first, viewer, capabilities)
    twins = original.twin(requests_of(second[original.deal :]), secret)
    return twins if twins and requests_of(twins.other) == requests_of(second) else None
