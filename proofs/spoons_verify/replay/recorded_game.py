"""One game of a trace, refereed line by line."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from spoons import Rules, State
from spoons.rules import Proposal
from spoons.state import Table
from spoons_verify.logs.card_moves import CardMoveLine
from spoons_verify.logs.entries import Entry
from spoons_verify.logs.judging import SCOPES, first_difference, judged, respelt, rules_of
from spoons_verify.protocol.exchange import Ask, Exchange, NoGame, answer
from spoons_verify.protocol.own_shuffles import OwnDeal
from spoons_verify.protocol.trace_format import Format, ShuffleLine
from spoons_verify.recognition.holdings import SentMessage
from spoons_verify.referee.compare import same_table
from spoons_verify.referee.findings import Finding
from spoons_verify.referee.judge import Judgement
from spoons_verify.referee.narration import narrate_rules
from spoons_verify.referee.restoring import believed, flaw_in, with_rules
from spoons_verify.referee.unasked import Steps, asked_in, settle
from spoons_verify.replay.hints import hints_for
from spoons_verify.replay.late_moves import judged_as_late
from spoons_verify.replay.position import Position
from spoons_verify.replay.resuming import goes_on
from spoons_verify.text import counted

_NO_STATE = 'a shuffle that is left out is read from "state", but there is none'


class Ruling(Struct, gc=False):
    """The referee's word on one line.

    `steps` are the right answer, with a step for each shuffle; a message has none. A line that is
    no plain request has `words`, which tell what it is.
    """

    game: int
    line: int
    steps: Steps
    findings: Sequence[Finding] = ()
    words: str | None = None
    hints: Sequence[str] = ()
    late: bool = False
    unsure: bool = False
    """Whether it passes as late only because the round is not known."""
    blind: bool = False
    """Whether the line shows too little to put the rules of its step to the test."""
    takes_up: bool = False
    """Whether the line was not judged, but shows a state from which the next ones can be."""
    resumed_in: int | None = None
    """Where the game goes on from a given state: the round, as far as it is known."""
    message: SentMessage | None = None
    """A message in a round. It is tested later, together with others."""

    @property
    def exchange(self) -> Exchange | None:
        return asked_in(self.steps) if self.steps else None


class RecordedGame:
    """`number` counts from 1. `unjudged` counts the lines that came while it was adrift."""

    def __init__(self, number: int, table: Any, version: Format) -> None:
        self.number, self.table, self.version = number, table, version
        self.position, self.checked = Position(), False
        self.position.has_messages = version > 1
        self.quick_moves = self.unjudged = self.last_line = self._moves = 0
        self.displaced_at: int | None = None
        """The line of a `resume` that had nothing to do with this game."""
        self._rules: Rules | None = None
        self._broken: set[str] = set()
        """The rules that it has broken. A fault that recurs is only counted, and needs no hints."""

    @property
    def won(self) -> bool:
        last = self.position.state or self.position.shown
        return last is not None and last.phase == "over"

    @property
    def unfinished(self) -> bool:
        return (self.position.state or self.position.shown) is not None and not self.won

    def result(self) -> str:
        position = self.position
        if position.adrift or self.unjudged:
            unjudged = f"{counted(self.unjudged, 'line')} could not be judged"
            return f"unfinished, and {unjudged}" if self.unfinished else unjudged
        if position.state is None:
            return "the rules are refused, as the file says"
        moves = counted(self._moves + self.quick_moves, "move")
        length = f"{counted(position.rounds.deals, 'round')} and {moves}"
        if self.won:
            return f"player {position.state.seats[0].player} wins after {length}"
        return f"unfinished after {length}"

    def goes_on_in(self, header: Entry, rules: Rules) -> bool:
        state = self.position.state
        if not (header.resume and state and self.unfinished and state.rules == rules):
            return False
        return goes_on(state, self.position.rounds, header.resume, header.round)

    def pass_quickly(self, line: int, move: CardMoveLine, round: object) -> Ruling | None:
        """The ruling on a move that is plainly right, and else nothing."""
        position, rounds = self.position, self.position.rounds
        if round is not None:
            on_time = type(round) is int and rounds.known and round == rounds.number
            if not (on_time and self.version > 1):
                return None
        if position.state is None:
            return None
        step = answer(position.state, move.action)
        if not (step.events == move.events and step.after and same_table(step.after, move.state)):
            return None
        self.quick_moves, self.last_line, self.checked = self.quick_moves + 1, line, True
        position.follow(line, step)
        return Ruling(self.number, line, (step,))

    def rule_on(self, entry: Entry) -> Ruling | None:
        """Judge a header, an action or a question. A line that cannot be judged has no ruling."""
        self.last_line, position = entry.line, self.position
        if rules := rules_of(entry):
            self._rules = rules
            if entry.resume:
                return self._resume(entry, entry.resume, rules)
        if position.adrift and not self._back_on_course(entry):
            return self._take_up(entry)
        ruling, judgement = self._judged(entry)
        if not self._broken.issuperset(judgement.broken):
            self._broken.update(judgement.broken)
            ruling.hints = [*hints_for(entry, position.state, self.version, position.earlier)]
        self._moves += not isinstance(entry.request, (Proposal, Ask))
        self.checked = self.checked or not rules or len(ruling.steps) > 1
        position.go_on(entry.line, judgement, entry.said)
        return ruling

    def rule_on_message(self, line: int, player: int, sent: object) -> Ruling | None:
        state = self.position.state
        if self.position.adrift:
            self.unjudged += line != self.last_line
            return None
        if state is None:
            raise NoGame
        self.last_line = line
        ruling = Ruling(self.number, line, (), words=f"a message to player {player}")
        if state.phase == "play":
            source = self.number, line
            ruling.message = self.position.holdings.message(state, player, sent, source)
        return ruling

    def _judged(self, entry: Entry) -> tuple[Ruling, Judgement]:
        state, rounds, said = self.position.state, self.position.rounds, entry.said
        ruling = Ruling(self.number, entry.line, ())
        if entry.round is not None and state and rounds.is_other(entry, state):
            judgement, ruling.late = judged_as_late(state, entry, rounds), True
            if judgement.findings and (right := self.position.right):
                other = judged_as_late(right, entry, rounds)
                judgement = judgement if other.findings else other
            ruling.unsure = not judgement.findings and rounds.cannot_tell(entry, state)
        else:
            judgement = judged(state, entry, self.version, self.position.right)
            if entry.form is ShuffleLine and not (judgement.findings or said.state or said.error):
                raise ValueError(_NO_STATE)
        ruling.steps, ruling.findings = judgement.steps, judgement.findings
        ruling.blind = ruling.unsure or not (said.state or said.error or said.moves is not None)
        return ruling, judgement

    def _back_on_course(self, entry: Entry) -> bool:
        """Whether the line shows that the broken state before it was only printed wrongly."""
        right, self.position.right = self.position.right, None
        said = respelt(entry)
        if right and said.state and settle(right, entry.request, said, SCOPES[self.version]):
            self.position.jump_to(right)
        return not self.position.adrift

    def _take_up(self, entry: Entry) -> Ruling | None:
        self.unjudged, said = self.unjudged + 1, entry.said
        if said.state or not (said.error or isinstance(entry.request, Ask)):
            self.position.shown = said.state
        if not (said.state and self._rules and (state := believed(said.state, self._rules))):
            return None
        self.position.jump_to(state)
        steps = (Exchange(state.rules, None, state),)
        words = "the game goes on from the program's state, which keeps the invariants again"
        return Ruling(self.number, entry.line, steps, words=words, takes_up=True)

    def _resume(self, entry: Entry, table: Table, rules: Rules) -> Ruling:
        position, state = self.position, with_rules(table, rules)
        words = f"the game goes on from a saved state: {narrate_rules(rules)}"
        resumed = Exchange(rules, position.state, state)
        unbroken = position.state and same_table(position.state, table)
        if entry.round is not None or not unbroken:
            position.rounds.resume(entry.round, state)
        if not (unbroken and position.has_messages):
            position.jump_to(believed(table, rules))
        self.version, self.checked, position.has_messages = 2, True, True
        if flaw := flaw_in(state):
            position.rounds.known = False
            message = f"no game can be in the state under resume: {flaw.cause}"
            finding = Finding(flaw.rule, message, "", None, None, state=table)
            return Ruling(self.number, entry.line, (), [finding], words)
        position.state, round = state, position.rounds.number
        dealt, findings = self._after_resuming(entry, resumed, state)
        return Ruling(self.number, entry.line, (resumed, *dealt), findings, words, resumed_in=round)

    def _after_resuming(
        self, entry: Entry, resumed: Exchange, state: State
    ) -> tuple[Steps, Sequence[Finding]]:
        """A header's own `state` is the one that it resumes, or that one after a deal."""
        said = respelt(entry)
        if state.phase == "deal" and said.state and said.state.phase == "play":
            record = {"state": entry.record["state"], "error": said.error}
            dealing = judged(state, replace(entry, request=OwnDeal(), record=record), 2)
            self.position.go_on(entry.line, dealing, said)
            return dealing.steps, dealing.findings
        wrong = first_difference("game.start", resumed, entry, SCOPES[2])
        return (), [wrong] if wrong else []
