"""Plays a script on a port while it is being written, and learns each shuffle from the replies.

Requests go ahead of their replies as usual, but for those with which a shuffle may come.
"""

from collections.abc import Sequence
from functools import partial

from spoons import Deal, Reshuffle, can_reshuffle
from spoons_verify.conformance.oracle import Mistake, Oracle, Played, judged_with_shuffles
from spoons_verify.conformance.port.breakdowns import Breakdown
from spoons_verify.conformance.port.conversation import Port, RawReply
from spoons_verify.play.capabilities import Capabilities, prompts_reshuffle
from spoons_verify.protocol.exchange import Exchange, Request, answer
from spoons_verify.protocol.own_shuffles import OwnDeal, OwnReshuffle, OwnShuffle
from spoons_verify.referee.misshuffles import judge_shuffled
from spoons_verify.referee.shuffles import Steps, asked_in, filled_in, settle

BATCH = 24
"""Requests are posted this many at a time, so that the port works while more are written."""

AHEAD = 400
"""The most requests that wait for their replies."""


class Astray(Exception):
    """The port's state is wrong, or the port broke down, so the script cannot go on."""


class Enough(Exception):
    """The steps are used up, so no further game is started."""


class LiveTable:
    """A table for a `Script`.

    A port without the feature `shuffles` is sent decks and orders as usual. For the types of action
    in `misread`, the table goes on from whichever shuffle that port made of them.
    """

    def __init__(
        self, port: Port, capabilities: Capabilities, misread: tuple[type, ...] = ()
    ) -> None:
        self._port, self._marker = port, Oracle(port, capabilities)
        self._shuffles, self._misread = capabilities.shuffles, misread
        self._games: list[Played] = []
        self._played, self._posted = Played([]), 0
        self.steps_left: float = float("inf")

    def __call__(self, exchange: Exchange) -> Sequence[Exchange]:
        if exchange.starts_game:
            self.flush()
            if self.steps_left <= 0:
                raise Enough
            self._played, self._posted = Played([]), 0
            self._games.append(self._played)
        self.steps_left -= 1
        if self._may_shuffle(exchange):
            steps = self._wait_for(exchange)
            if self._shuffles and (state := steps[-1].after) and prompts_reshuffle(steps[-1]):
                steps += self._wait_for(answer(state, Reshuffle(state.discard)))
            return steps
        game = self._played.game
        game.append(exchange)
        if len(game) - self._posted >= BATCH:
            self._post()
            if len(game) - self._played.answered > AHEAD:
                self._read(len(game) - AHEAD // 2)
        return (exchange,)

    def flush(self) -> None:
        """Read every reply that is still due."""
        if self._played.answered < len(self._played.game) and not self._played.breakdown:
            self._post()
            self._read(len(self._played.game))

    @property
    def played(self) -> Played:
        """The present game."""
        return self._played

    def take(self) -> list[Played]:
        """The games since the last call."""
        games, self._games = self._games, []
        return games

    def _may_shuffle(self, exchange: Exchange) -> bool:
        before, after = exchange.before, exchange.after
        if not self._shuffles:
            return isinstance(exchange.request, self._misread) and not exchange.error
        if after is before or before is None or after is None:
            return after is not before or prompts_reshuffle(exchange)
        if "deal" in (before.phase, after.phase):
            return True
        return not (before.stock and after.stock) and (
            can_reshuffle(before) or can_reshuffle(after)
        )

    def _post(self, *more: Request | OwnShuffle) -> None:
        game = self._played.game
        self._port.post([*(exchange.request for exchange in game[self._posted :]), *more])
        self._posted = len(game) + len(more)

    def _read(self, end: int) -> None:
        played = self._played
        self._marker.read(played, end)
        if played.astray and not played.breakdown:
            self._marker.read(played, self._posted)
        if played.astray or played.breakdown:
            if not played.breakdown:
                del played.game[self._posted :]
            raise Astray

    def _wait_for(self, meant: Exchange) -> Steps:
        played, own = self._played, without_cards(meant.request)
        self._post(own if self._shuffles else meant.request)
        played.game.append(meant)
        index = len(played.game) - 1
        self._read(index)
        try:
            reply = self._port.receive()
            steps = self._judged(meant, own, reply) if self._shuffles else self._relearn(own, reply)
        except Breakdown as breakdown:
            played.breakdown = self._port.broken_by(breakdown)
            raise Astray from None
        played.game[index:] = steps
        played.unasked += len(steps) - 1
        self._posted = played.answered = played.compared = len(played.game)
        if played.astray:
            raise Astray
        return steps

    def _judged(self, meant: Exchange, request: Request | OwnShuffle, reply: RawReply) -> Steps:
        port, played, before = self._port, self._played, meant.before
        if reply.outcome and (steps := settle(before, request, reply.outcome, port.scope)):
            return steps
        said = reply.record()
        steps, finding = judge_shuffled(before, request, said, port.scope)
        if finding:
            first = len(played.game) - 1
            played.wrong.update(range(first, first + len(steps)))
            again = partial(judged_with_shuffles, before, request)
            mistake = Mistake(finding, asked_in(steps), said, port.scope, again, steps)
            played.note(first + len(steps) - 1, mistake, port.stderr())
        return steps

    def _relearn(self, request: Request | OwnShuffle, reply: RawReply) -> Steps:
        game = self._played.game
        before, shown = game[-1].before, reply.outcome.state if reply.outcome else None
        game[-1] = answer(before, filled_in(request, before, shown))
        self._marker.look_closer(self._played, len(game) - 1, reply)
        return (game[-1],)


def without_cards(request: Request) -> Request | OwnShuffle:
    """The request as a port that shuffles for itself is sent it."""
    if isinstance(request, Deal):
        return OwnDeal()
    return OwnReshuffle() if isinstance(request, Reshuffle) else request
