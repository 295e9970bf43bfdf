"""Follows a recorded game on a port that takes some of its steps by itself."""

from collections.abc import Iterator

from spoons import Deal, Reshuffle, State
from spoons_verify.play.builder import Table
from spoons_verify.play.capabilities import Capabilities
from spoons_verify.protocol.exchange import Exchange, Game, answer, ends_round


def follow(game: Game, table: Table, capabilities: Capabilities) -> Iterator[State | None]:
    """Send each step that the port has not taken and has left room for, and give its state."""
    state: State | None = None
    ahead: Game = []  # What the port has done by itself, and the record has not yet come to.
    for recorded in game:
        step = None if _is_overtaken(recorded, ahead) else answer(state, recorded.request)
        fits = step and bool(step.error) == bool(recorded.error) and capabilities.allows(step)
        if step and (fits or recorded is game[0]):
            for made in table(step):
                state = made.after
                if made.unasked:
                    ahead.append(made)
                elif ends_round(made):
                    ahead.clear()
        yield state
    if state and (grab := capabilities.due_grab(state)):
        table(answer(state, grab))


def _is_overtaken(recorded: Exchange, ahead: Game) -> bool:
    """Whether the port is past the step. What stands for it is then taken out of `ahead`."""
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
