"""Follows a recorded game on a port that takes some of its steps by itself."""

from collections.abc import Sequence

from spoons import Deal, Reshuffle, State
from spoons_verify.play.capabilities import Capabilities
from spoons_verify.protocol.exchange import Exchange, answer, ends_round


class Follower:
    """Ask `step_for` each recorded step in turn, and tell `saw` what came of any that it gives."""

    def __init__(self, capabilities: Capabilities) -> None:
        self._capabilities = capabilities
        self.state: State | None = None
        self._ahead: list[Exchange] = []
        """What the port has done by itself, and the record has not yet come to."""

    def step_for(self, recorded: Exchange) -> Exchange | None:
        """None if the port has taken that step already, or has left no room for it."""
        if recorded.starts_game or self.state is None:
            self._ahead.clear()
            return answer(self.state, recorded.request)
        if self._is_overtaken(recorded):
            return None
        step = answer(self.state, recorded.request)
        fits = bool(step.error) == bool(recorded.error) and self._capabilities.allows(step)
        return step if fits else None

    def saw(self, steps: Sequence[Exchange]) -> None:
        self.state = steps[-1].after
        for step in steps:
            if step.unasked:
                self._ahead.append(step)
            elif ends_round(step):
                self._ahead.clear()

    def closing_step(self) -> Exchange | None:
        """The grab that the port may need before its next game."""
        grab = self.state and self._capabilities.due_grab(self.state)
        return answer(self.state, grab) if grab else None

    def _is_overtaken(self, recorded: Exchange) -> bool:
        ahead = self._ahead
        if end := next((at for at, step in enumerate(ahead, 1) if ends_round(step)), 0):
            if ends_round(recorded):
                del ahead[:end]
            return True
        made = next((step for step in ahead if _is_the_same(step, recorded)), None)
        if made:
            ahead.remove(made)
        return made is not None


def _is_the_same(made: Exchange, recorded: Exchange) -> bool:
    if recorded.error or type(made.request) is not type(recorded.request):
        return False
    return isinstance(made.request, Deal | Reshuffle) or made.request == recorded.request
