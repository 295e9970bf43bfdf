"""Which round a game is in, and so which moves were made in another [play.late]."""

from spoons import Deal, Move, State
from spoons_verify.logs.entries import Entry
from spoons_verify.protocol.exchange import Exchange


class RoundCounter:
    """`number` is the last round dealt, or if that is not `known`, the least that it can be."""

    def __init__(self) -> None:
        self.number = self.deals = 0
        self.known = True

    def follow(self, step: Exchange) -> None:
        if type(step.request) is Deal and not step.error:
            self.number += 1
            self.deals += 1

    def resume(self, number: int | None, state: State) -> None:
        """Go on from a saved state, in the round that its header gives, if any."""
        self.known = number is not None
        self.number = int(state.phase == "play") if number is None else number

    def is_other(self, entry: Entry, state: State) -> bool:
        """Whether the line's action belongs to no round in play, and is to be judged as late."""
        made, refused = entry.round, bool(entry.said.error)
        if made is None:
            return False
        if not isinstance(entry.request, Move):
            return refused and made < self.number
        if state.phase != "play":
            return refused or made <= self.number
        if self.known or made < self.number:
            return made != self.number
        if not refused:
            self.number, self.known = made, True
        return refused

    def cannot_tell(self, entry: Entry, state: State) -> bool:
        """Whether a move that is judged as late may as well be of the round in play."""
        return not self.known and state.phase == "play" and (entry.round or 0) >= self.number

    def when(self, made: int) -> str:
        if made == self.number:
            return f"the move is from round {made}, which has ended"
        now = f"round {self.number}" if self.known else "a later one"
        if made < self.number:
            return f"the move is from round {made}, and {now} has been dealt"
        return f"the move is from round {made}, but the last to be dealt is {now}"
