"""One game of a trace, refereed line by line."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from spoons import Deal, Eliminated, Reshuffle, Rules
from spoons.rules import Proposal
from spoons.state import Table
from spoons_verify.logs.card_moves import CardMoveLine
from spoons_verify.logs.entries import Entry
from spoons_verify.logs.judging import LATE, SCOPES, first_difference, judged, rules_of
from spoons_verify.protocol.exchange import Ask, Exchange, NoGame, answer
from spoons_verify.protocol.own_shuffles import OwnDeal
from spoons_verify.protocol.trace_format import Format, ShuffleLine
from spoons_verify.referee.compare import same_table
from spoons_verify.referee.findings import Finding
from spoons_verify.referee.narration import attempt, narrate_rules
from spoons_verify.referee.restoring import believed, flaw_in, with_rules
from spoons_verify.referee.stakes import rules_exercised
from spoons_verify.referee.unasked import Steps, settle
from spoons_verify.replay.position import Position
from spoons_verify.replay.report import FileReport
from spoons_verify.reports.failure import Failure
from spoons_verify.reports.verdict import GameStatus
from spoons_verify.text import counted, place, shorten, show

FINISHED = "game.finished"
_NO_STATE = 'a shuffle that is left out is read from "state", but there is none'


class RecordedGame:
    def __init__(self, report: FileReport, table: Any, version: Format) -> None:
        self._report, self._run, self._counts = report, report.run, report.counts
        self._number, self._table, self.position = report.counts["games"], table, Position(version)
        self._line = self._moves = self._quick_moves = self._deals = self._unjudged = 0
        self._checked = False
        self.rules: Rules | None = None
        self.failures: dict[object, Failure] = {}
        """The first of each rule, which counts the later ones."""

    def pass_quickly(self, line: int, move: CardMoveLine, round: object) -> bool:
        """Take a move that is plainly right, and else change nothing."""
        position, rounds, run = self.position, self.position.rounds, self._run
        if round is not None:
            on_time = type(round) is int and rounds.known and round == rounds.number
            if not (on_time and position.version > 1):
                return False
        if position.state is None:
            return False
        step = answer(position.state, move.action)
        if not (step.events == move.events and step.after and same_table(step.after, move.state)):
            return False
        self._quick_moves, self._line, self._checked = self._quick_moves + 1, line, True
        position.follow(line, step)
        if run.untested or run.export or run.verdict.keeps_moves:
            self._note((step,), tested=True)
        return True

    def rule_on(self, entry: Entry) -> None:
        """Judge a header, an action or a question."""
        self._line, rules = entry.line, rules_of(entry)
        self.rules = rules or self.rules
        if rules and entry.resume:
            self._resume(entry, entry.resume, rules)
        elif self.position.adrift and not self._back_on_course(entry):
            self._take_up(entry)
            return
        else:
            dealt = len(self._judge(entry)) > 1
            self._moves += not isinstance(entry.request, (Proposal, Ask))
            self._checked = self._checked or dealt or not rules
            self._counts["headers_checked"] += bool(rules and dealt)
        self._report.count(entry)

    def rule_on_message(self, line: int, player: int, sent: object) -> None:
        if self.position.adrift:
            self._unjudged += line != self._line
            return
        if (state := self.position.state) is None:
            raise NoGame
        self._line = line
        self._counts["messages"] += 1
        self._show(None, f"a message to player {player}")
        if state.phase == "play":
            message = self.position.holdings.message(state, player, sent, (self, line))
            self._report.secrecy.add(message)

    def _judge(self, entry: Entry) -> Steps:
        position, rounds, said = self.position, self.position.rounds, entry.said
        state, right = position.state, position.right
        shows_result = bool(said.state or said.error or said.moves is not None)
        if late := state and rounds.is_other(entry, state):
            judgements = (rounds.judged_as_late(each, entry) for each in (state, right) if each)
            judgement = min(judgements, key=lambda each: len(each.findings))
        else:
            judgement = judged(state, entry, position.version, right)
            if entry.form is ShuffleLine and not (judgement.findings or shows_result):
                raise ValueError(_NO_STATE)
        if judgement.findings:
            hints = [] if judgement.finding.rule in self.failures else [*position.hints_for(entry)]
            self._fail(judgement.findings, judgement.asked, hints)
        if late:
            self._note_late(entry, judgement.asked)
        else:
            self._note(judgement.steps, tested=shows_result, right=not judgement.findings)
        position.go_on(entry.line, judgement, entry.said)
        return judgement.steps

    def _show(self, step: Exchange | None, words: str = "", round: int | None = None) -> None:
        self._run.verdict.move(self._number, step, self._line, words or None, round)
        if step and self._run.export and not self.failures:
            self._run.export.add(step, game=self._number)

    def _note(self, steps: Steps, *, tested: bool = False, right: bool = True) -> None:
        """A rule is `tested` by a right line that shows what came of its step."""
        run, counts = self._run, self._counts
        for step in steps:
            self._show(step)
            if run.untested and tested and right:
                run.untested.difference_update(rules_exercised(step, run.untested))
            if step.events and type(step.request) is Deal:
                self._deals += 1
                if right and not self._report.is_a_vector:
                    self._report.deals.add(step.request)
            elif step.events:
                counts["reshuffles"] += type(step.request) is Reshuffle
                counts["eliminations"] += Eliminated in map(type, step.events)

    def _note_late(self, entry: Entry, refusal: Exchange) -> None:
        rounds, words = self.position.rounds, f"{attempt(refusal.request)}, but in another round"
        self._show(None, f"{words}: refused")
        self._counts["late_moves"] += 1
        if rounds.known or self.position.phase != "play" or (entry.round or 0) < rounds.number:
            self._run.untested.discard(LATE)
        else:  # It may as well be of the round in play.
            self._counts["refusals_in_unknown_round"] += 1

    def _back_on_course(self, entry: Entry) -> bool:
        """Whether the line shows that the broken state before it was only printed wrongly."""
        position, said = self.position, entry.said
        right, position.right = position.right, None
        if right and said.state and settle(right, entry.request, said, SCOPES[position.version]):
            position.jump_to(right)
        return not position.adrift

    def _take_up(self, entry: Entry) -> None:
        """The line cannot be judged, but may show a state from which the next ones can be."""
        self._unjudged, said = self._unjudged + 1, entry.said
        if said.state or not (said.error or isinstance(entry.request, Ask)):
            self.position.shown = said.state
        if said.state and self.rules and (state := believed(said.state, self.rules)):
            self.position.jump_to(state)
            words = "the game goes on from the program's state, which keeps the invariants again"
            self._show(Exchange(self.rules, None, state), words)

    def _resume(self, entry: Entry, table: Table, rules: Rules) -> None:
        position, rounds, state = self.position, self.position.rounds, with_rules(table, rules)
        resumed, flaw = Exchange(rules, position.state, state), flaw_in(state)
        unbroken = position.state and same_table(position.state, table)
        if entry.round is not None or not unbroken:
            rounds.known = entry.round is not None and not flaw
            rounds.number = int(state.phase == "play") if entry.round is None else entry.round
        if not unbroken or position.version == 1:
            position.jump_to(None if flaw else state)
        position.version, self._checked = 2, True
        words = f"the game goes on from a saved state: {narrate_rules(rules)}"
        self._show(None if flaw else resumed, words, rounds.number)
        if flaw:
            message = f"no game can be in the state under resume: {flaw.cause}"
            self._fail([Finding(flaw.rule, message, "", None, None, state=table)])
            return
        position.state, said = state, entry.said
        # A header's own `state` is the one that it resumes, or that one after a deal.
        if state.phase == "deal" and said.state and said.state.phase == "play":
            record = {"state": entry.record["state"], "error": said.error}
            self._judge(replace(entry, request=OwnDeal(), record=record, round=None))
        elif wrong := first_difference("game.start", resumed, entry, SCOPES[2]):
            self._fail([wrong])

    def _fail(
        self, findings: Sequence[Finding], move: Exchange | None = None, hints: Sequence[str] = ()
    ) -> None:
        """Holds each known failure on the line, and the first of its other faults."""
        more = {"line": self._line, "move": move, "hints": [*hints, *self._report.mixing.hint()]}
        unexcused = []
        for finding in findings:
            if entry := self._run.entry_for(finding):
                self._hold(replace(Failure.of(finding, **more), rule=entry, known=True))
            else:
                unexcused.append(finding)
        if unexcused:
            first, *others = unexcused
            self._hold(Failure.of(first, **more, also=[each.rule for each in others]))

    def _hold(self, failure: Failure) -> None:
        first = self.failures.get(failure.rule)
        self.failures[failure.rule] = replace(first, count=first.count + 1) if first else failure

    def require_a_winner(self, hints: Sequence[str]) -> None:
        """Where the end of a game is unknown, a known failure must not stand in for a winner."""
        position, excused = self.position, all(each.known for each in self.failures.values())
        if position.phase == "over":
            self._run.untested.discard(FINISHED)
        elif position.phase or (position.adrift and excused):
            why = f"it is {self._result()}" if position.phase else "no line shows how it ended"
            message = f"it has no winner: {why}"
            finding = Finding(FINISHED, message, "", None, None, state=position.state)
            known = bool(self._run.entry_for(finding))
            self._hold(Failure.of(finding, line=self._line, hints=hints, known=known))

    def tell(self, *, cut_off: bool = False) -> None:
        """Gives the verdict its failures and its result. The rest of a game may be `cut_off`."""
        verdict, name, table = self._run.verdict, self._report.name, self._table
        failures = sorted(self.failures.values(), key=lambda failure: failure.line or 0)
        for failure in failures:
            verdict.fail(replace(failure, file=name, game_number=self._number, table=table))
        wrong = [each for each in failures if not each.known]
        self._counts.update(
            dict.fromkeys(("actions", "states", "event_lists"), self._quick_moves),
            unfinished_games=int(self.position.unfinished),
            wrong_games=int(bool(wrong)),
            lines_after_a_fault=self._unjudged,
            lines_after_a_known_failure=0 if wrong else self._unjudged,
        )
        label = f"{place(name)}, game {self._number}"
        if table is not None:
            label += f" ({shorten(table, 60) if isinstance(table, str) else show(table, 60)})"
        lines = (f"wrong at line {each.line}" for each in wrong if each.rule != FINISHED)
        status: GameStatus = "failed" if wrong else "known" if failures else "passed"
        if not (wrong or (self._checked and (self.position.phase == "over" or not cut_off))):
            status = "not checked"
        verdict.end_game(self._number, label, next(lines, self._result()), status)

    def _result(self) -> str:
        position = self.position
        if position.adrift or self._unjudged:
            unjudged = f"{counted(self._unjudged, 'line')} could not be judged"
            return f"unfinished, and {unjudged}" if position.unfinished else unjudged
        if position.state is None:
            return "the rules are refused, as the file says"
        moves = counted(self._moves + self._quick_moves, "move")
        length = f"{counted(self._deals, 'round')} and {moves}"
        if position.unfinished:
            return f"unfinished after {length}"
        return f"player {position.state.seats[0].player} wins after {length}"
