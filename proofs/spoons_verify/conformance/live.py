"""Plays a script on a port while it is being written, and goes on from what the port really did.

Requests go ahead of their replies, but for those whose outcome cannot be foreseen.
"""

from collections import deque
from collections.abc import Sequence
from math import inf

from msgspec.structs import replace

from spoons import Draw, Pass, Passed, Reshuffle, can_reshuffle
from spoons_verify.conformance.oracle import Oracle, Played
from spoons_verify.conformance.port.conversation import Port, Sendable
from spoons_verify.play.capabilities import (
    Capabilities,
    deals_four,
    holders,
    prompts_reshuffle,
    race_is_on,
)
from spoons_verify.play.following import follow
from spoons_verify.protocol.exchange import Ask, Exchange, Game, answer
from spoons_verify.referee.unasked import Steps

_AHEAD = 600
"""The most requests that wait for their replies."""


class Astray(Exception):
    """The script cannot go on: the port broke down, is in no state to play on, or had its steps."""


class Surprised(Astray):
    """The script cannot take back what it wrote beyond a surprise. Next time, the table waits."""


class LiveTable:
    """A table for a `Script`. In `lockstep`, it is known which request a port died of.

    A port that draws by itself mostly does so for whoever is passed a card. Once it has done that
    `draws_until_trusted` times, and never otherwise, passes go ahead on that guess.
    """

    def __init__(self, port: Port, capabilities: Capabilities, *, lockstep: bool = False) -> None:
        self._port, self._capabilities, self._lockstep = port, capabilities, lockstep
        self.oracle = Oracle(port, capabilities)
        self.played = Played()
        """The present game, or the one in which the port broke down."""
        self.unanswered: deque[Played] = deque()
        self._games = deque([self.played])
        self.steps_left = self.draws_until_trusted = inf
        self._guessed = False

    def __call__(self, meant: Exchange) -> Sequence[Exchange]:
        """The steps that came of the request. The last one leads to the port's own state."""
        if self._guessed and type(meant.request) not in (Pass, Ask):
            self.flush()  # After a wrong guess, it might be a move that the port has made.
        if self.steps_left <= 0 and meant.starts_game:
            raise Astray
        may_draw = "draws" in self._capabilities.unasked and _leaves_a_draw(meant)
        steps = _with_the_likely_draw(meant) if may_draw else (meant,)
        if self._must_wait(meant):
            return self._for_the_script(self._wait_for(steps))
        if may_draw and self.draws_until_trusted > 0:
            happened, doubt = self._wait_for(steps), self.draws_until_trusted
            self.draws_until_trusted = doubt - len(steps[1:]) if happened == steps else inf
            return self._for_the_script(happened)
        self._guessed |= may_draw
        self.send(*steps)
        if self.played.off_script:
            self.flush()
        return steps

    def send(self, *steps: Exchange) -> None:
        """Make the first step's request, whatever came of the earlier ones."""
        if steps[0].starts_game:
            self.played = Played()
            self._games.append(self.played)
        self.steps_left -= len(steps)
        self._expect(steps, steps[0].request)
        if self._port.backlog > _AHEAD:
            self._read(leave=_AHEAD // 2)

    def _expect(self, steps: Steps, request: Sendable) -> None:
        if not self.played.pending:
            self.unanswered.append(self.played)
        self.played.pending += steps
        self._port.post((request,))

    def replay(self, game: Game) -> None:
        """Play a game that is written already, as nearly as the port's own steps let it be."""
        if self._capabilities.takes_own_steps:
            deque(follow(game, self, self._capabilities), maxlen=0)
            return
        for recorded in game:
            self.send(recorded)
            if self._lockstep:
                self._read(leave=0)

    def flush(self) -> None:
        """Read every reply that is still due."""
        self._guessed, had_strayed = False, self.played.off_script
        self._read(leave=0)
        if had_strayed or self.played.off_script:
            self.draws_until_trusted = inf
            raise Surprised

    def take(self) -> list[Played]:
        """The games that have come to their end since the last call."""
        ended = []
        while self._games and (self._games[0].breakdown or not self._games[0].pending):
            ended.append(self._games.popleft())
        return ended

    def _must_wait(self, meant: Exchange) -> bool:
        before, after, capabilities = meant.before, meant.after, self._capabilities
        if self._lockstep or (self.oracle.misplayed and meant.kind in self.oracle.misplayed):
            return True
        if not capabilities.takes_own_steps:
            return False
        if after is before or after is None:
            return capabilities.shuffles and prompts_reshuffle(meant)
        if "grabs" in capabilities.unasked and (holders(after) or race_is_on(after)):
            return True
        if not capabilities.shuffles:
            return False
        if before is None or "deal" in (before.phase, after.phase):
            return True
        run_out = not (before.stock and after.stock)
        return run_out and (can_reshuffle(before) or can_reshuffle(after))

    def _read(self, leave: int) -> None:
        if self.played.breakdown:
            raise Astray
        while self._port.backlog > leave:
            self.oracle.read(played := self.unanswered[0])
            if played.breakdown:
                self.played = played
                raise Astray
            if not played.pending:
                self.unanswered.popleft()

    def _wait_for(self, likely: Steps) -> Steps:
        self.send(*likely)
        self._read(leave=1)
        if self.played.off_script:
            self.flush()
        played, first = self.played, len(self.played.game)
        self._read(leave=0)
        played.off_script = self._guessed = False
        if played.astray:
            raise Astray
        steps = tuple(played.game[first:])
        self.steps_left -= 1 + sum(map(is_unasked_move, steps)) - len(likely)
        return steps

    def _for_the_script(self, steps: Steps) -> Steps:
        """The steps of a reply that has just been judged, as the script is to go on from them."""
        last, state = steps[-1], self.played.own_state
        if not self._capabilities.takes_dealt_four and any(map(deals_four, steps)):
            raise Astray
        if self._capabilities.shuffles and state and prompts_reshuffle(last):
            reshuffle = answer(state, Reshuffle(state.discard))
            return steps + self._for_the_script(self._wait_for((reshuffle,)))
        return steps if last.after is state else (*steps[:-1], replace(last, after=state))


def _leaves_a_draw(step: Exchange) -> bool:
    """Whether a port might follow the step with a draw of its own."""
    state = step.after
    if state is None or state is step.before:
        return False
    return not state.seats[0].drawn or any(seat.waiting and not seat.drawn for seat in state.seats)


def _with_the_likely_draw(step: Exchange) -> Steps:
    passed = step.events and step.events[0]
    draw = answer(step.after, Draw(passed.to)) if isinstance(passed, Passed) else None
    return (step, replace(draw, unasked=True)) if draw and not draw.error else (step,)


def is_unasked_move(step: Exchange) -> bool:
    """A draw or a grab counts as a step of the run, whoever made it. A shuffle does not."""
    return step.unasked and hasattr(step.request, "player")
