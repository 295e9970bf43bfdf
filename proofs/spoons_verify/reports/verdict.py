"""What a check came to. The text, the JSON, JUnit, the page and the exit status all draw on this.

A command tells its verdict what it finds, and calls `conclude` once for the port or for each file.
It never says whether that is a pass: the verdict works that out.
"""

import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Any, Literal

from msgspec import Struct

from spoons_verify.protocol.exchange import Exchange
from spoons_verify.reports.failure import Failure
from spoons_verify.spool import Spool

RuleStatus = Literal["covered", "untested", "known", "affected", "stale", "failed"]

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
    failures: int = 0
    notes: list[str] = []
    limits: list[str] = []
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
    failed: bool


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
        self.stale: list[str] = []
        self._rules: Sequence[str] = ()
        self._blamed: dict[RuleStatus, set[str]] = {s: set() for s in _BY_WEIGHT}
        self._subject, self._started = Subject(), time.monotonic()
        self._failed_games: set[int | None] = set()

    def cover(
        self, rules: Sequence[str], untested: Collection[str], stale: Collection[str] = ()
    ) -> None:
        """The rules that a port was to be held to, and known failures that did not fail."""
        self._rules, self.stale = rules, list(stale)
        self.untested = [rule for rule in rules if rule in untested]

    def fail(self, failure: Failure) -> None:
        self._subject.failures += not failure.known
        self._blamed["known" if failure.known else "failed"].add(failure.rule)
        self._blamed["affected"].update(failure.also)
        self._failed_games.add(failure.game_number)
        self._enter(failure)

    def warn(self, message: str, stderr: Sequence[str] = ()) -> None:
        self._subject.warnings.append(Caution(message, stderr))

    def limit(self, sentence: str) -> None:
        """Something that was not checked."""
        self._subject.limits.append(sentence)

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

    def end_game(self, number: int, label: str, result: str) -> None:
        """Follows the game's moves, and any failure that has its number."""
        self._enter(GameResult(number, label, result, number in self._failed_games))
        self._failed_games.discard(number)

    def conclude(
        self, name: str, summary: str, *, checked: int, counts: Mapping[str, int] | None = None
    ) -> None:
        """Ends the port or a file. `checked` counts what was compared: nothing is no pass."""
        subject, now = self._subject, time.monotonic()
        if not (checked or subject.failures or subject.errors):
            self.error(f"{name}: nothing was checked: {summary}")
        wrong = subject.failures or self.stale or (self.strict and subject.warnings)
        subject.status = NOT_CHECKED if subject.errors else FAILED if wrong else PASSED
        subject.name, subject.summary, subject.counts = name, summary, counts or {}
        subject.seconds = now - self._started
        self._subject, self._started, self._failed_games = Subject(), now, set()
        self.subjects.append(subject)
        self._enter(subject)

    def close(self) -> None:
        """Whatever was said after the last conclusion still counts."""
        if not self.subjects or self._subject != Subject():
            self.conclude(f"spoons {self.command}", "the check did not come to its end", checked=0)

    def _enter(self, entry: Entry) -> None:
        self.entries.append(entry)
        self.on_entry(entry)

    @property
    def status(self) -> int:
        return max((subject.status for subject in self.subjects), default=NOT_CHECKED)

    @property
    def passed(self) -> bool:
        return self.status == PASSED

    def failures(self) -> Iterator[Failure]:
        """The known ones too."""
        return (entry for entry in self.entries if isinstance(entry, Failure))

    def rule_statuses(self) -> dict[str, RuleStatus]:
        """Empty unless `cover` was called."""
        statuses: dict[str, RuleStatus] = dict.fromkeys(self._rules, "covered")
        statuses.update(dict.fromkeys(self.untested, "untested"))
        for status in _BY_WEIGHT if self._rules else ():
            statuses.update(dict.fromkeys(sorted(self._blamed[status]), status))
        statuses.update({r: "stale" for r in self.stale if statuses.get(r) != "failed"})
        return statuses


_BY_WEIGHT: tuple[RuleStatus, ...] = ("affected", "known", "failed")
