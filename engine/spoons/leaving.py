"""A player who walks away from the table. The traditional game has no need of this."""

from spoons.scoring import clear_table, unseat
from spoons.state import State, Step


def leave(state: State, position: int) -> Step:
    """A round in play is void, the player is out, and the deal stays where it is [player.leave]."""
    return unseat(clear_table(state), position, ())
