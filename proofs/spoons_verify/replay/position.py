"""Where a recorded game stands, which after a wrong line is where the program says it does."""

from collections import deque

from spoons import State
from spoons.state import Table
from spoons_verify.logs.rounds import RoundCounter
from spoons_verify.protocol import wire
from spoons_verify.protocol.exchange import Exchange
from spoons_verify.recognition.holdings import Holdings
from spoons_verify.referee.judge import Judgement

_RACE_LENGTH = 8


class Position:
    """While the program's state is unknown or breaks an invariant, the game is `adrift`."""

    def __init__(self) -> None:
        self.state: State | None = None
        self.adrift = False
        self.shown: Table | None = None
        """While adrift: the state on the last accepted line, if that has one."""
        self.right: State | None = None
        """Just after a wrong line: the rules' state, as the program may only have shown another."""
        self.earlier: deque[tuple[int, State]] = deque(maxlen=_RACE_LENGTH)
        """The last lines that changed the state, each with the state before it."""
        self.rounds, self.holdings = RoundCounter(), Holdings()
        self.has_messages = False
        """Whether the format has messages, for which it must be known who has held what."""

    def follow(self, line: int, step: Exchange) -> None:
        self.state = step.after
        if step.events and step.before:
            self.right = None
            self.earlier.append((line, step.before))
        if self.has_messages:
            self.holdings.follow(step)

    def jump_to(self, state: State | None) -> None:
        """Go on from a state that no right step has led to."""
        self.state, self.adrift = state, state is None
        if state:
            self.shown = None
            self.holdings.resume(state)

    def go_on(self, line: int, judgement: Judgement, said: wire.Outcome) -> None:
        steps, own = judgement.steps, judgement.after
        right, wrong = steps[-1].after, bool(judgement.findings)
        if wrong and said.events and not (said.state or said.error):
            own = None  # Wrong events tell of a wrong state, which the line does not show.
        if self.right and steps[0].before is self.right:
            self.jump_to(self.right)
        same_phase = not wrong or bool(own and right and own.phase == right.phase)
        self.rounds.known &= same_phase
        for step in steps:
            self.follow(line, step)
            if same_phase:
                self.rounds.follow(step)
        if wrong and (own is None or own is not right):
            self.right, self.shown = right, said.state
            self.jump_to(own)
