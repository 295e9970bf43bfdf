"""Where a recorded game stands, which after a wrong line is where the program says it does."""

from collections import deque
from collections.abc import Iterator

from spoons import Dealt, Leave, Move, Reshuffled, State
from spoons.state import Table
from spoons_verify.logs.entries import Entry
from spoons_verify.logs.judging import SCOPES, RoundCounter
from spoons_verify.protocol import wire
from spoons_verify.protocol.exchange import Exchange
from spoons_verify.protocol.trace_format import Format
from spoons_verify.recognition.holdings import Holdings
from spoons_verify.referee.compare import same_table
from spoons_verify.referee.judge import Judgement
from spoons_verify.referee.unasked import settle


class Position:
    """While the program's state is unknown or breaks an invariant, the game is `adrift`."""

    def __init__(self, version: Format) -> None:
        self.version, self.adrift = version, False
        self.rounds, self.holdings = RoundCounter(), Holdings()
        self.state: State | None = None
        self.shown: Table | None = None
        """While adrift: the state on the last accepted line, if that has one."""
        self.right: State | None = None
        """Just after a wrong line: the rules' state, as the program may only have shown another."""
        self._earlier: deque[tuple[int, State]] = deque(maxlen=8)
        """The last lines that changed the state, each with the state before it."""

    @property
    def phase(self) -> str | None:
        return last.phase if (last := self.state or self.shown) else None

    @property
    def unfinished(self) -> bool:
        return self.phase not in (None, "over")

    def follow(self, line: int, step: Exchange) -> None:
        self.state = step.after
        if step.events and step.before:
            self.right = None
            self._earlier.append((line, step.before))
        if self.version > 1:  # Only that has messages.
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

    def goes_on_in(self, resumed: Table, round: int | None) -> bool:
        """Whether a `resume` is in this round, or after its end with at most one loser."""
        if not (last := self.state) or last.phase == "over":
            return False
        further = round - self.rounds.number if round is not None and self.rounds.known else None
        if further not in (None, 0, 1):
            return same_table(last, resumed)
        letters, now = ({s.player: s.letters for s in table.seats} for table in (last, resumed))
        if changed := [each for each in letters | now if letters.get(each) != now.get(each)]:
            loser, *others = changed
            return not others and loser in letters and now.get(loser) in (None, letters[loser] + 1)
        if further == 1 or "deal" in (last.phase, resumed.phase):
            return True
        # A saved state may be a few moves from the last that was logged, but not in another deal.
        hands = {seat.player: {*seat.hand} for seat in last.seats}
        return any(hands[seat.player] == {*seat.hand} for seat in resumed.seats)

    def hints_for(self, entry: Entry) -> Iterator[str]:
        """What may lie behind a wrong line."""
        request, said = entry.request, entry.said
        fitting = (n for n, old in reversed(self._earlier) if settle(old, request, said, SCOPES[2]))
        if self.version == 1 and settle(self.state, request, said, SCOPES[2]):
            yield 'With "format":2 in the header, the shuffle on this line would be right.'
        elif not isinstance(request, Move | Leave) or said.error:
            return
        elif not said.state and {Dealt, Reshuffled} & {*map(type, said.events or ())}:
            yield 'An unasked shuffle needs "format":2, and "state" on its line.'
        elif said.state and (line := next(fitting, None)):
            yield (
                f"This line would be right in the state before line {line}. If two actions were "
                "applied to one state, hold the table's lock from reading the state to logging it."
            )
