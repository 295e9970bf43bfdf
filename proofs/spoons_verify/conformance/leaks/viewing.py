"""Plays games on a port, and asks what one player is shown between their steps."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from spoons import Deal
from spoons_verify.conformance.leaks.outcome import while_viewing
from spoons_verify.conformance.live import Astray
from spoons_verify.conformance.oracle import Played
from spoons_verify.conformance.port.breakdowns import Breakdown, quoted
from spoons_verify.conformance.port.connection import ID_ONLY, Sendable
from spoons_verify.conformance.port.conversation import Port, RawReply
from spoons_verify.conformance.tables import table_for
from spoons_verify.play.following import Follower
from spoons_verify.play.twins.pair import Original
from spoons_verify.protocol import codec, wire
from spoons_verify.protocol.exchange import Game
from spoons_verify.referee.compare import plainly_agrees
from spoons_verify.referee.findings import Finding
from spoons_verify.referee.judge import judge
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

    game: Game
    views: dict[Occasion, bytes] = {}

    def up_to(self, occasion: Occasion) -> Game:
        return [step for step in self.game[: occasion.steps_played] if not step.error]


class _RawView(Struct):
    id: int
    view: msgspec.Raw


class _Moved(wire.Outcome, kw_only=True):
    id: int
    events: Any = None


_SHOWN, _MOVED = msgspec.json.Decoder(_RawView), msgspec.json.Decoder(_Moved)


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
        self._scope = replace(port.scope, codes=False, events=False)
        self.steps = self.games = self.astray = 0
        self.last_played: tuple[Game, int] = [], 0
        self.in_step = True
        self.wrong_step: Failure | None = None

    def play(self, games: Iterable[Game], original: Original) -> list[Viewing]:
        """Twins get the same requests for views, since a port may count those too."""
        if original.capabilities.takes_own_steps:
            return [self._follow(game, original) for game in games]
        posted = [self._post(game, original) for game in games]  # It plays while the next is made.
        return [self._collect(game, original) for game in posted]

    def _post(self, game: Game, original: Original) -> Game:
        looks, look = frozenset(original.looks), wire.Look(original.viewer)
        requests: list[Sendable] = []
        for number, step in enumerate(game):
            requests += (step.request, look) if number in looks else (step.request,)
        self.port.post(requests)
        self.steps, self.games = self.steps + len(requests), self.games + 1
        return game

    def _collect(self, game: Game, original: Original) -> Viewing:
        viewing, looks = Viewing(game), frozenset(original.looks)
        number, self.in_step = 0, True
        try:
            for number, step in enumerate(game):
                line, said = self.port.next_reply(_MOVED)
                if self.in_step and not (said and plainly_agrees(step, said, self._scope)):
                    self._look_closer(game[: number + 1], original.viewer, line)
                if number in looks and self.in_step:
                    viewing.views[Occasion(number, number + 1)] = next_view(self.port)
                elif number in looks:
                    self.port.next_reply(ID_ONLY)
        finally:
            self.last_played = game[: number + 1], original.viewer
        return viewing

    def _look_closer(self, game: Game, viewer: int, line: bytes) -> None:
        step, said = game[-1], RawReply(line, None).record()
        if findings := judge(step.before, step.request, said, self._scope).findings:
            self._went_astray(findings[0], game, viewer)

    def _follow(self, game: Game, original: Original) -> Viewing:
        capabilities, looks = original.capabilities, frozenset(original.looks)
        table, follower = table_for(self.port, capabilities), Follower(capabilities)
        viewing, self.in_step = Viewing([]), True
        try:
            with suppress(Astray):
                for number, recorded in enumerate(game):
                    if step := follower.step_for(recorded):
                        follower.saw(table(step))
                    if number in looks and follower.state and original.may_look(follower.state):
                        table.flush()
                        self._look(number, table.played, original, viewing)
                if closing := follower.closing_step():
                    table(closing)
                table.flush()
            table.take()
        finally:
            self._account_for(table.played, original.viewer)
        if table.played.breakdown:
            raise table.played.breakdown
        return viewing

    def _look(self, number: int, played: Played, original: Original, viewing: Viewing) -> None:
        if played.strayed_by:
            return
        known = next(reversed(viewing.views)).known if viewing.views else 0
        for step in played.game[len(viewing.game) :]:
            earlier = 0 if isinstance(step.request, Deal) else known
            known = hash((earlier, original.knowledge(step)))
            viewing.game.append(step)
        self.port.post([wire.Look(original.viewer)])
        self.steps += 1
        viewing.views[Occasion(number, len(played.game), known)] = next_view(self.port)

    def _account_for(self, played: Played, viewer: int) -> None:
        self.steps, self.games = self.steps + len(played.game), self.games + 1
        self.last_played = [*played.game, *islice(played.pending, 1)], viewer
        for at, mistake in played.mistakes.items():
            if self.in_step and not mistake.finding.in_step:
                self._went_astray(mistake.finding, played.game[: at + 1], viewer)

    def _went_astray(self, finding: Finding, game: Game, viewer: int) -> None:
        self.in_step, self.astray = False, self.astray + 1
        failure = Failure.of(finding, stderr=self.port.stderr())
        self.wrong_step = self.wrong_step or while_viewing(failure, game, viewer)
