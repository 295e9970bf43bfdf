"""Which round a game is in, and moves that were made in another [play.late]."""

from msgspec.structs import replace

from spoons import Deal, Move, State
from spoons.state import Table
from spoons_verify.logs.entries import Entry
from spoons_verify.protocol.exchange import Exchange
from spoons_verify.recognition.spelling import respell
from spoons_verify.referee.compare import Scope
from spoons_verify.referee.findings import Finding, judge
from spoons_verify.referee.shuffles import filled_in

RULE = "play.late"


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

    def judge(self, entry: Entry, state: State) -> tuple[Exchange, Finding | None]:
        """The right answer to such a line, and what is wrong with the file's."""
        request, said = filled_in(entry.request, state, None), entry.said
        refusal = Exchange(request, state, state, said.error or "late")
        if not said.error:
            message = f"{self._when(entry.round or 0)}, so it must be refused"
            punished = said.state and _letters(said.state) != _letters(state)
            message += ", but it was accepted" + " and cost a letter" * bool(punished)
            return refusal, Finding(RULE, message, "error", "late", None, state=said.state)
        respell(entry.record)
        # Any refusal that the engine knows will do, since codes are not compared.
        stand_in = replace(refusal, error="not_dealt")
        finding = judge(stand_in, entry.record, Scope(codes=False, optional=True))
        if finding is None:
            return refusal, None
        message = f"a late move must change nothing, but {finding.message}"
        return refusal, replace(finding, rule=RULE, message=message)

    def _when(self, made: int) -> str:
        if made == self.number:
            return f"the move is from round {made}, which has ended"
        now = f"round {self.number}" if self.known else "a later one"
        if made < self.number:
            return f"the move is from round {made}, and {now} has been dealt"
        return f"the move is from round {made}, but the last to be dealt is {now}"


def _letters(table: Table) -> dict[int, int]:
    return {seat.player: seat.letters for seat in table.seats}
