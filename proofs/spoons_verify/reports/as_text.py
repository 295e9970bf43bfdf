"""The verdict as lines for a terminal."""

from collections.abc import Iterator
from itertools import chain
from textwrap import wrap
from typing import NamedTuple

from spoons_verify.reports import prose
from spoons_verify.reports.failure import Failure
from spoons_verify.reports.verdict import (
    PASSED,
    CheckVerdict,
    Entry,
    GameResult,
    RuleStatus,
    Subject,
)

_STYLES: dict[RuleStatus, str] = {
    "untested": "yellow",
    "known": "yellow",
    "in doubt": "yellow",
    "affected": "yellow",
    "stale": "bold red",
    "failed": "bold red",
}
"""The rules that passed are only counted, on the last line."""


class Line(NamedTuple):
    """An `aside` belongs on standard error."""

    text: str
    style: str = ""
    aside: bool = False


class TextReport:
    """Turns entries into lines one at a time, so that a long log is told while it is read."""

    def __init__(self, verdict: CheckVerdict, most_failures: int | None = None) -> None:
        self._verdict, self._most, self._failures = verdict, most_failures, 0

    def whole(self, width: int = 100) -> Iterator[Line]:
        """Paragraphs: the rules, each failure, and the conclusion."""
        paragraphs = chain([self._rules(width)], map(self.lines, self._verdict.entries))
        for number, lines in enumerate(filter(None, map(list, paragraphs))):
            if number:
                yield Line("")
            yield from lines

    def lines(self, entry: Entry) -> Iterator[Line]:
        if isinstance(entry, Failure):
            self._failures += 1
            if self._most is None or self._failures <= self._most:
                yield from _failure(entry)
        elif isinstance(entry, GameResult) and entry.status == "not checked":
            yield Line(f"{entry.label}: not checked: {entry.result}")
        elif isinstance(entry, GameResult) and entry.status != "failed":
            yield Line(f"{entry.label}: {entry.result}")
        elif isinstance(entry, Subject):
            if self._most is not None and (more := self._failures - self._most) > 0:
                yield Line(f"… and {more:,} more; a larger --show prints them")
            self._failures = 0
            yield from self._conclusion(entry)

    def _rules(self, width: int) -> Iterator[Line]:
        groups = self._verdict.rules_by_status()
        if [*groups] == ["untested"]:
            return
        for status, style in _STYLES.items():
            rules = groups.get(status, [])
            label = f"{len(rules):2} {status:10}"
            for text in wrap(" ".join(rules), max(width - len(label), 30)):
                yield Line(label + text, style)
                label = " " * len(label)

    def _conclusion(self, subject: Subject) -> Iterator[Line]:
        for rule in subject.stale:
            yield Line(f"FAIL {prose.stale_message(rule)}", "bold red")
        yield from map(Line, subject.notes)
        if subject.limits:
            yield Line("Limits of this check:")
            yield from (Line(f"  {limit}") for limit in subject.limits)
        for warning in subject.warnings:
            first, *rest = prose.warning_lines(warning)
            yield Line(f"spoons: warning: {first}", aside=True)
            yield from (Line(f"  {text}", aside=True) for text in rest)
        yield from (Line(f"spoons: {error}", aside=True) for error in subject.errors)
        if subject.failures or not subject.errors:
            text = f"{prose.outcome(subject)} {prose.summary(subject, strict=self._verdict.strict)}"
            yield Line(text, "bold green" if subject.status == PASSED else "bold red")


def _failure(failure: Failure) -> Iterator[Line]:
    yield Line(prose.heading(failure), "yellow" if failure.known else "bold red")
    if not failure.known:
        yield from (Line(text and f"  {text}") for text in prose.describe(failure))
