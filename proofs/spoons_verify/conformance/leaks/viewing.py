"""Plays games on a port, and asks what one player is shown between their steps."""

from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import msgspec
from msgspec import Struct

from spoons import Deal
from spoons_verify.conformance.leaks.outcome import while_viewing
from spoons_verify.conformance.live import Astray
from spoons_verify.conformance.oracle import Oracle, Played
from spoons_verify.conformance.port.breakdowns import Breakdown, quoted
from spoons_verify.conformance.port.conversation import Port, RawReply, Sendable
from spoons_verify.conformance.tables import table_for
from spoons_verify.play.following import follow
from spoons_verify.play.twins.pair import Original
from spoons_verify.protocol import codec, wire
from spoons_verify.protocol.exchange import Game
from spoons_verify.reports.failure import Failure


class Occasion(NamedTuple):
    """When a view was asked for. Two views are compared only if this is the same for both.

    A port's own steps may take a game away from its record, and so from its twin. `known` then
    stands for all that the player may know of the round as it really went.
    """

    step: int
    steps_played: int
    known: int = 0


class Viewing(Struct):
    """One play of a game as it really went, and the views as JSON text."""

    game: Game = []
    views: dict[Occasion, bytes] = {}

    def up_to(self, occasion: Occasion) -> Game:
        return [step for step in self.game[: occasion.steps_played] if not step.error]


class _RawView(Struct):
    id: int
    view: msgspec.Raw


_SHOWN = msgspec.json.Decoder(_RawView)


def next_view(port: Port) -> bytes:
    """The value in the next reply, which is one to `view`."""
    line, shown = port.next_reply(_SHOWN)
    if shown:
        return bytes(shown.view)
    try:
        record = RawReply(line, None).record()
        if "view" not in record:
            raise Breakdown("protocol.types", f'the reply to view has no "view": {quoted(line)}')
    except Breakdown as breakdown:
        raise port.broken_by(breakdown) from None
    return codec.encode(record["view"])


class ViewReader:
    """A game that has gone astray is no twin any more, so its later views are left out."""

    def __init__(self, port: Port) -> None:
        self.port = port
        self.steps = self.games = self.astray = 0
        self.played, self.viewer = Played(deque()), 0
        """The latest game, and whose views were asked for."""
        self.wrong_step: Failure | None = None

    def play(self, games: Sequence[Game], original: Original) -> list[Viewing]:
        """Twins get the same requests for views, since a port may count those too."""
        self.viewer, look = original.viewer, wire.Look(original.viewer)
        if original.capabilities.takes_own_steps:
            return [self._follow(game, original) for game in games]
        for game in games:
            requests: list[Sendable] = [step.request for step in game]
            for number in reversed(original.looks):
                if number < len(game):
                    requests.insert(number + 1, look)
            self.port.post(requests)
        return [self._collect(game, original) for game in games]

    def _collect(self, game: Game, original: Original) -> Viewing:
        oracle, looks = Oracle(self.port, original.capabilities), frozenset(original.looks)
        self.played, viewing = Played(deque(game)), Viewing(game)
        for number in range(len(game)):
            oracle.read(self.played)
            if self.played.breakdown:
                break
            if number in looks:
                self._look(viewing, Occasion(number, number + 1))
        return self._accounted(viewing)

    def _follow(self, game: Game, original: Original) -> Viewing:
        table, viewing, known = table_for(self.port, original.capabilities), Viewing(), 0
        with suppress(Astray):
            for number, state in enumerate(follow(game, table, original.capabilities)):
                self.played = table.played
                if number in original.looks and state and original.may_look(state):
                    table.flush()
                    for step in table.played.game[len(viewing.game) :]:
                        earlier = 0 if isinstance(step.request, Deal) else known
                        known = hash((earlier, original.knowledge(step)))
                        viewing.game.append(step)
                    self.port.post([wire.Look(self.viewer)])
                    self._look(viewing, Occasion(number, len(viewing.game), known))
            table.flush()
        table.take()
        self.played = table.played
        return self._accounted(viewing)

    def _look(self, viewing: Viewing, occasion: Occasion) -> None:
        view, self.steps = next_view(self.port), self.steps + 1
        if not self.played.strayed_by:
            viewing.views[occasion] = view

    def _accounted(self, viewing: Viewing) -> Viewing:
        played = self.played
        self.steps, self.games = self.steps + len(played.game), self.games + 1
        if played.strayed_by and (mistakes := played.mistakes):
            at = min(mistakes, key=lambda at: mistakes[at].finding.in_step)
            failure = Failure.of(mistakes[at].finding, stderr=played.stderr)
            failure = while_viewing(failure, played.game[: at + 1], self.viewer)
            self.astray, self.wrong_step = self.astray + 1, self.wrong_step or failure
        if played.breakdown:
            raise played.breakdown
        return viewing
