"""One game of a trace, refereed line by line."""

from collections import deque
from collections.abc import Sequence

from msgspec import Struct

from spoons import Rules, State
from spoons.rules import Proposal
from spoons.state import Table
from spoons_verify.logs.entries import CardMove, Entry
from spoons_verify.logs.judging import SCOPE, hints_for, plainly, rules_of, with_shuffles
from spoons_verify.logs.late_moves import RoundCounter
from spoons_verify.protocol import wire
from spoons_verify.protocol.exchange import Ask, Exchange, NoGame, answer
from spoons_verify.protocol.own_shuffles import OwnDeal, OwnShuffle
from spoons_verify.protocol.trace_format import Format, ShuffleLine
from spoons_verify.referee.compare import plainly_agrees
from spoons_verify.referee.findings import Finding
from spoons_verify.referee.narration import narrate_rules
from spoons_verify.referee.restoring import flaw_in, with_rules
from spoons_verify.referee.shuffles import Steps, asked_in
from spoons_verify.replay.messages import Secrecy
from spoons_verify.text import counted

_RACE_LENGTH = 8


class Ruling(Struct, gc=False):
    """The referee's word on one line.

    `steps` are the right answer, with a step for each shuffle; a message has none. A line that is
    no plain request has `words`, which tell what it is.
    """

    game: int
    line: int
    steps: Steps
    finding: Finding | None = None
    words: str | None = None
    hints: Sequence[str] = ()
    late: bool = False
    unsure: bool = False
    """Whether it passes as late only because the round is not known."""
    resumed_in: int | None = None
    """For a header with `resume`: the round, as far as it is known."""

    @property
    def exchange(self) -> Exchange | None:
        return asked_in(self.steps) if self.steps else None


class RecordedGame:
    """`number` counts from 1. After a wrong line the game is `stopped`."""

    def __init__(self, number: int, table: str | None, version: Format) -> None:
        self.number, self.table, self.version = number, table, version
        self.state: State | None = None
        self.stopped = False
        self.moves = self.last_line = 0
        self.secrecy = Secrecy()
        self._rounds = RoundCounter()
        self._earlier: deque[tuple[int, State]] = deque(maxlen=_RACE_LENGTH)
        """The last lines that changed the state, each with the state before it."""

    @property
    def won(self) -> bool:
        return self.state is not None and self.state.phase == "over"

    @property
    def unfinished(self) -> bool:
        return self.state is not None and not (self.won or self.stopped)

    def result(self) -> str:
        if self.stopped:
            return f"wrong at line {self.last_line}"
        if self.state is None:
            return "the rules are refused, as the file says"
        length = f"{counted(self._rounds.deals, 'round')} and {counted(self.moves, 'move')}"
        if self.won:
            return f"player {self.state.seats[0].player} wins after {length}"
        return f"unfinished after {length}"

    def pass_quickly(self, line: int, move: CardMove) -> Ruling | None:
        """A quick yes, which changes nothing if it is a no. `rule_on` has the last word."""
        if self.stopped or self.state is None:
            return None
        step = answer(self.state, move.action)
        if not plainly_agrees(step, move, SCOPE):
            return None
        self.moves, self.last_line = self.moves + 1, line
        self._follow(line, step)
        return Ruling(self.number, line, (step,))

    def rule_on(self, entry: Entry) -> Ruling:
        """Judge a header, an action or a question, and go on from the right answer."""
        if entry.resume and (rules := rules_of(entry)):
            ruling = self._resume(entry, entry.resume, rules)
        elif entry.round is not None and self.state and self._rounds.is_other(entry, self.state):
            exchange, finding = self._rounds.judge(entry, self.state)
            ruling = Ruling(self.number, entry.line, (exchange,), finding, late=True)
            ruling.unsure = not finding and self._rounds.cannot_tell(entry, self.state)
        else:
            ruling = self._ruling(entry)
        if ruling.finding:
            ruling.hints = hints_for(entry, self.state, self.version, self._earlier)
        self.moves += not isinstance(entry.request, (Proposal, Ask))
        for step in ruling.steps:
            self._follow(entry.line, step)
            self._rounds.follow(step)
        self.stopped, self.last_line = ruling.finding is not None, entry.line
        return ruling

    def rule_on_message(self, line: int, player: int, sent: object) -> Ruling:
        if self.state is None:
            raise NoGame
        finding, hints = self.secrecy.judge(self.state, player, sent)
        self.stopped, self.last_line = finding is not None, line
        return Ruling(self.number, line, (), finding, f"a message to player {player}", hints)

    def _follow(self, line: int, step: Exchange) -> None:
        self.state = step.after
        if step.events and step.before:
            self._earlier.append((line, step.before))
            if self.version > 1:
                self.secrecy.follow(step)

    def _ruling(self, entry: Entry) -> Ruling:
        state, request = self.state, entry.request
        if self.version == 1 and not isinstance(request, OwnShuffle):
            exchange = answer(state, request)
            steps: Steps = (exchange,)
            finding = plainly(exchange, entry)
        else:
            steps, finding = with_shuffles(state, request, entry)
        if entry.form is ShuffleLine and not (finding or entry.said.state or entry.said.error):
            raise ValueError('a shuffle that is left out is read from "state", but there is none')
        return Ruling(self.number, entry.line, steps, finding)

    def _resume(self, entry: Entry, table: Table, rules: Rules) -> Ruling:
        state = with_rules(table, rules)
        words = f"the game goes on from a saved state: {narrate_rules(rules)}"
        if flaw := flaw_in(state):
            message = f"no game can be in the state under resume: {flaw.cause}"
            finding = Finding(flaw.rule, message, "", None, None, state=table)
            return Ruling(self.number, entry.line, (), finding, words)
        unbroken = self.state and plainly_agrees(
            Exchange(rules, None, self.state), wire.Outcome(state=table), SCOPE
        )
        if entry.round is not None or not unbroken:
            self._rounds.resume(entry.round, state)
        if not unbroken or self.version == 1:
            self.secrecy.resume(state)
        self.version = 2
        steps: Steps = (Exchange(rules, self.state, state),)
        wrong = plainly(steps[0], entry)
        if wrong and state.phase == "deal" and wrong.state and wrong.state.phase == "play":
            dealing, wrong = with_shuffles(state, OwnDeal(), entry)
            steps += dealing
        return Ruling(self.number, entry.line, steps, wrong, words, resumed_in=self._rounds.number)
