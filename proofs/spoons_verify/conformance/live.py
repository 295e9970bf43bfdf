"""Plays a script on a port while it is being written, and goes on from what the port really did.

Requests go ahead of their replies as usual, but for those whose outcome cannot be foreseen.
"""

from collections import deque
from collections.abc import Sequence

from msgspec.structs import replace

from spoons import Reshuffle, State, can_reshuffle
from spoons_verify.conformance.oracle import Oracle, Played
from spoons_verify.conformance.port.conversation import Port
from spoons_verify.play.capabilities import (
    Capabilities,
    Kind,
    deals_four,
    holders,
    prompts_reshuffle,
    race_is_on,
)
from spoons_verify.protocol.exchange import Exchange, answer
from spoons_verify.referee.unasked import Steps

BATCH = 24
"""Requests are posted this many at a time, so that the port works while more are written."""

AHEAD = 400
"""The most requests that wait for their replies."""


class Astray(Exception):
    """The script cannot go on: the port broke down, or is not in a state to play on from."""


class Enough(Exception):
    """The steps are used up, so no further game is started."""


class LiveTable:
    """A table for a `Script`. In `lockstep`, it is known which request a port died of."""

    def __init__(self, port: Port, capabilities: Capabilities, *, lockstep: bool = False) -> None:
        self._port, self._oracle = port, Oracle(port, capabilities)
        self._capabilities, self._lockstep = capabilities, lockstep
        self._games: list[Played] = []
        self._unsent: list[Exchange] = []
        self.misplayed: set[Kind] = set()
        """The kinds of step that have left the port in a wrong state, and so are waited for."""
        self.played = Played(deque())
        """The present game."""
        self.steps_left: float = float("inf")

    def __call__(self, meant: Exchange) -> Sequence[Exchange]:
        """The steps that came of the request. The last one leads to the port's own state."""
        if meant.starts_game:
            self._start()
        self.steps_left -= 1
        if self._must_wait(meant):
            return self._wait_for(meant)
        self._unsent.append(meant)
        if len(self._unsent) >= BATCH:
            self._post()
            if len(self.played.pending) > AHEAD:
                self._read(leave=AHEAD // 2)
        return (meant,)

    def flush(self) -> None:
        """Read every reply that is still due."""
        if not self.played.breakdown:
            self._post()
            self._read(leave=0)

    def take(self) -> list[Played]:
        """The games since the last call."""
        games, self._games = self._games, []
        return games

    def _start(self) -> None:
        self.flush()
        if self.steps_left <= 0:
            raise Enough
        self.played = Played(deque())
        self._games.append(self.played)

    def _must_wait(self, meant: Exchange) -> bool:
        before, after, unasked = meant.before, meant.after, self._capabilities.unasked
        if self._lockstep or (self.misplayed and meant.kind in self.misplayed):
            return True
        shuffles = self._capabilities.shuffles
        if after is before or after is None:
            return shuffles and prompts_reshuffle(meant)
        if "draws" in unasked and _someone_might_draw(after):
            return True
        if "grabs" in unasked and (holders(after) or race_is_on(after)):
            return True
        if not shuffles:
            return False
        if before is None or "deal" in (before.phase, after.phase):
            return True
        run_out = not (before.stock and after.stock)
        return run_out and (can_reshuffle(before) or can_reshuffle(after))

    def _post(self) -> None:
        self.played.pending += self._unsent
        self._port.post([self._oracle.as_sent(step.request) for step in self._unsent])
        self._unsent.clear()

    def _read(self, leave: int) -> None:
        """A script cannot take back what it wrote beyond a surprise, but it can wait next time."""
        played, strayed_by = self.played, self.played.strayed_by
        self._oracle.read(played, len(played.pending) - leave)
        if played.strayed_by is strayed_by and not played.breakdown:
            return
        if not played.breakdown:
            self._oracle.read(played, len(played.pending))
        self.misplayed |= played.misplayed()
        raise Astray

    def _wait_for(self, meant: Exchange) -> Steps:
        played = self.played
        self._unsent.append(meant)
        self._post()
        if len(played.pending) > 1:
            self._read(leave=1)
        first = len(played.game)
        self._oracle.read(played, 1)
        steps = tuple(played.game[first:])
        if played.breakdown or played.astray:
            raise Astray
        self.steps_left -= sum(map(is_unasked_move, steps))
        steps = self._for_the_script(steps)
        state = steps[-1].after
        if self._capabilities.shuffles and state and prompts_reshuffle(steps[-1]):
            steps += self._wait_for(answer(state, Reshuffle(state.discard)))
        return steps

    def _for_the_script(self, steps: Steps) -> Steps:
        """The steps of a reply that has just been judged, as the script is to go on from them."""
        if not self._capabilities.takes_dealt_four and any(map(deals_four, steps)):
            raise Astray
        if self.played.strayed_by:
            return (*steps[:-1], replace(steps[-1], after=self.played.own_state))
        return steps


def _someone_might_draw(state: State) -> bool:
    dealer, *others = state.seats
    return not dealer.drawn or any(seat.waiting and not seat.drawn for seat in others)


def is_unasked_move(step: Exchange) -> bool:
    """A draw or a grab counts as a step of the run, whoever made it. A shuffle does not."""
    return step.unasked and hasattr(step.request, "player")
