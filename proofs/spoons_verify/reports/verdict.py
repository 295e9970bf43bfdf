"""What a check came to. The text, the JSON, JUnit, the page and the exit status all draw on this.

A check tells its verdict what it finds, and calls `conclude` once for the port or for each file.
It never says whether that is a pass: the verdict works that out.
"""

import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Any, Literal, get_args

from msgspec import Struct

from spoons_verify.protocol.exchange import Exchange
from spoons_verify.reports.failure import Failure
from spoons_verify.spool import Spool

RuleStatus = Literal["failed", "stale", "known", "affected", "untested", "in doubt", "passed"]
"""The first that applies. A rule is in doubt if it was at stake in a step that failed."""

GameStatus = Literal["failed", "not checked", "known", "passed"]

PASSED, FAILED, NOT_CHECKED = range(3)
"""The exit statuses."""


class Caution(Struct, frozen=True):
    """A warning: something that a careful user would mend."""

    message: str
    stderr: Sequence[str] = ()


class Subject(Struct):
    """The port, or one file, with all that is said of it but the failures themselves."""

    name: str = ""
    summary: str = ""
    status: int = NOT_CHECKED
    seconds: float = 0
    counts: Mapping[str, int] = {}
    fields: Mapping[str, Any] = {}
    failures: int = 0
    stale: list[str] = []
    notes: list[str] = []
    limits: list[str] = []
    standing_limits: list[str] = []
    caveats: list[str] = []
    warnings: list[Caution] = []
    errors: list[str] = []


class RecordedMove(Struct, frozen=True):
    """A line of a recorded game. `words` replace the story of the exchange, which may be None."""

    game: int
    exchange: Exchange | None
    line: int | None = None
    words: str | None = None
    round: int | None = None
    """The round's number, where a resumed game gives it."""


class GameResult(Struct, frozen=True):
    """How a recorded game ended. Its `number` counts within its file."""

    number: int
    label: str
    result: str
    status: GameStatus


Entry = Failure | RecordedMove | GameResult | Subject


class CheckVerdict:
    def __init__(self, command: str, *, strict: bool = False, keeps_moves: bool = False) -> None:
        self.command, self.strict, self.keeps_moves = command, strict, keeps_moves
        self.fields: dict[str, Any] = {}
        """Further fields of the JSON report."""
        self.rerun: Sequence[str] = ()
        """The words of a command that makes the same check again."""
        self.subjects: list[Subject] = []
        self.entries: Spool[Entry] = Spool()
        """Everything in the order in which it was found. A subject follows its own entries."""
        self.on_entry: Callable[[Entry], None] = lambda entry: None
        self.untested: list[str] = []
        self._rules: Sequence[str] = ()
        self._blamed: dict[RuleStatus, set[str]] = {s: set() for s in get_args(RuleStatus)}
        self._subject, self._started = Subject(), time.monotonic()

    def cover(
        self, rules: Sequence[str], untested: Collection[str], stale: Collection[str] = ()
    ) -> None:
        """The rules that a port was to be held to, and known failures that did not fail."""
        self._rules = rules
        self.untested = [rule for rule in rules if rule in untested]
        self.found_stale(stale)

    def found_stale(self, rules: Collection[str]) -> None:
        """Known failures that were tested and did not fail. They fail the open subject."""
        self._subject.stale += rules

    def fail(self, failure: Failure) -> None:
        if failure.known:
            self._blamed["known"].add(failure.rule)
        else:
            self._subject.failures += 1
            self._blamed["failed"].add(failure.rule)
            self._blamed["in doubt"].update(failure.at_stake)
        self._blamed["affected"].update(failure.also)
        self._enter(failure)

    def warn(self, message: str, stderr: Sequence[str] = ()) -> None:
        self._subject.warnings.append(Caution(message, stderr))

    def limit(self, sentence: str) -> None:
        """Something that this run did not check, although another might."""
        self._subject.limits.append(sentence)

    def standing_limit(self, sentence: str) -> None:
        """Something that no run checks. The terminal leaves it to the manual."""
        self._subject.standing_limits.append(sentence)

    def caveat(self, phrase: str) -> None:
        """A few words for the last line, lest a pass be taken for more than it is."""
        self._subject.caveats.append(phrase)

    def note(self, sentence: str) -> None:
        """What was checked, or how the input was read."""
        self._subject.notes.append(sentence)

    def error(self, message: str) -> None:
        """Why the check could not be made, or not to its end."""
        self._subject.errors.append(message)

    def move(
        self,
        game: int,
        exchange: Exchange | None,
        line: int | None,
        words: str | None = None,
        round: int | None = None,
    ) -> None:
        """One line of a recorded game, for the page. Games may be mixed."""
        if self.keeps_moves:
            self.entries.append(RecordedMove(game, exchange, line, words, round))

    def end_game(self, number: int, label: str, result: str, status: GameStatus) -> None:
        """Follows the game's moves and its failures."""
        self._enter(GameResult(number, label, result, status))

    def conclude(
        self,
        name: str,
        summary: str,
        *,
        checked: int,
        counts: Mapping[str, int] | None = None,
        fields: Mapping[str, Any] | None = None,
    ) -> None:
        """Ends the port or a file. `checked` counts what was compared: nothing is no pass.

        `fields` are further fields of its entry in the JSON report.
        """
        subject, now = self._subject, time.monotonic()
        if not (checked or subject.failures or subject.errors):
            self.error(f"{name}: nothing was checked: {summary}")
        subject.name, subject.summary = name, "; ".join([summary, *subject.caveats])
        subject.counts, subject.fields = counts or {}, fields or {}
        subject.status, subject.seconds = self._status_of(subject), now - self._started
        self._subject, self._started = Subject(), now
        self.subjects.append(subject)
        self._enter(subject)

    def close(self) -> None:
        """Whatever was said after the last conclusion still counts."""
        if not self.subjects or self._subject != Subject():
            self.conclude(f"spoons {self.command}", "the check did not come to its end", checked=0)

    def _status_of(self, subject: Subject) -> int:
        if subject.errors:
            return NOT_CHECKED
        if subject.failures or subject.stale or (self.strict and subject.warnings):
            return FAILED
        return PASSED

    def _enter(self, entry: Entry) -> None:
        self.entries.append(entry)
        self.on_entry(entry)

    @property
    def status(self) -> int:
        return max((subject.status for subject in self.subjects), default=NOT_CHECKED)

    @property
    def passed(self) -> bool:
        return self.status == PASSED

    @property
    def stale(self) -> list[str]:
        return [rule for subject in self.subjects for rule in subject.stale]

    def failures(self) -> Iterator[Failure]:
        """The known ones too."""
        return (entry for entry in self.entries if isinstance(entry, Failure))

    def rule_statuses(self) -> dict[str, RuleStatus]:
        """Empty unless `cover` was called."""
        if not self._rules:
            return {}
        rules = self._blamed | {"stale": {*self.stale}, "untested": {*self.untested}}
        rules["in doubt"] = rules["in doubt"].intersection(self._rules)
        statuses: dict[str, RuleStatus] = dict.fromkeys(self._rules, "passed")
        for status in reversed(get_args(RuleStatus)):
            statuses |= dict.fromkeys(sorted(rules[status]), status)
        return statuses

    def rules_by_status(self) -> dict[RuleStatus, list[str]]:
        """The worst first."""
        groups: dict[RuleStatus, list[str]] = {status: [] for status in get_args(RuleStatus)}
        for rule, status in self.rule_statuses().items():
            groups[status].append(rule)
        return {status: rules for status, rules in groups.items() if rules}
