"""The verdict as JUnit XML: a case for each rule of a port, or for each game or fault of a log.

It has a `failure` or an `error` exactly when the verdict is no pass.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import BinaryIO, Literal, NamedTuple
from xml.etree import ElementTree
from xml.sax.saxutils import quoteattr

from spoons_verify.reports import prose
from spoons_verify.reports.failure import Failure
from spoons_verify.reports.verdict import PASSED, CheckVerdict, GameResult, Subject
from spoons_verify.text import place, printable


class _TestCase(NamedTuple):
    name: str
    result: Literal["failure", "error", "skipped"] | None = None
    message: str = ""
    lines: Iterable[str] = ()
    file: str | None = None
    line: int | None = None


def write_junit(verdict: CheckVerdict, stream: BinaryIO) -> None:
    results = Counter(case.result for case in _cases(verdict))
    seconds = sum(subject.seconds for subject in verdict.subjects)
    totals = {
        "name": f"spoons {verdict.command}",
        "tests": results.total(),
        "failures": results["failure"],
        "errors": results["error"],
        "skipped": results["skipped"],
        "time": f"{seconds:.3f}",
    }
    attributes = " ".join(f"{key}={quoteattr(str(value))}" for key, value in totals.items())
    stream.write(b'<?xml version="1.0" encoding="utf-8"?>\n')
    stream.write(f"<testsuites {attributes}>\n  <testsuite {attributes}>\n".encode())
    for case in _cases(verdict):
        _write(stream, _element(case))
    said = ElementTree.Element("system-out")
    said.text = _text(line for subject in verdict.subjects for line in _said(subject, verdict))
    _write(stream, said)
    stream.write(b"  </testsuite>\n</testsuites>\n")


def _cases(verdict: CheckVerdict) -> Iterator[_TestCase]:
    statuses = verdict.rule_statuses()
    yield from _rule_cases(verdict)
    for entry in verdict.entries:
        if isinstance(entry, Failure) and entry.rule not in statuses:
            where = "" if entry.file is None else f"{place(entry.file, entry.line)}: "
            yield _failed(where + entry.rule, [entry])._replace(file=entry.file, line=entry.line)
        elif isinstance(entry, GameResult) and entry.status == "passed":
            yield _TestCase(entry.label)
        elif isinstance(entry, GameResult) and entry.status == "not checked":
            yield _TestCase(entry.label, "skipped", f"not checked: {entry.result}")
        elif isinstance(entry, Subject):
            for rule in entry.stale:
                yield _TestCase(rule, "failure", message := prose.stale_message(rule), [message])
            if entry.errors:
                yield _TestCase(entry.name, "error", entry.errors[0], entry.errors)
            elif not statuses and entry.status == PASSED:
                yield _TestCase(entry.name)
            if verdict.strict and entry.warnings:
                lines = [line for each in entry.warnings for line in prose.warning_lines(each)]
                yield _TestCase(f"{entry.name}: warnings", "failure", lines[0], lines)


def _rule_cases(verdict: CheckVerdict) -> Iterator[_TestCase]:
    for rule, status in verdict.rule_statuses().items():
        if status in ("failed", "known"):
            yield _failed(rule, [each for each in verdict.failures() if each.rule == rule])
        elif status == "passed":
            yield _TestCase(rule)
        elif status != "stale":
            yield _TestCase(rule, "skipped", status)


def _failed(name: str, failures: list[Failure]) -> _TestCase:
    worst = min(failures, key=lambda failure: failure.known)
    lines = (line for each in failures for line in (prose.heading(each), *prose.describe(each)))
    return _TestCase(name, "skipped" if worst.known else "failure", worst.message, lines)


def _said(subject: Subject, verdict: CheckVerdict) -> Iterator[str]:
    yield f"{prose.outcome(subject)} {prose.summary(subject, strict=verdict.strict)}"
    yield from subject.notes
    yield from (f"Limit: {limit}" for limit in subject.limits + subject.standing_limits)
    for warning in subject.warnings:
        first, *rest = prose.warning_lines(warning)
        yield from (f"Warning: {first}", *rest)


def _element(case: _TestCase) -> ElementTree.Element:
    # Rules are tested together, so only the suite has a time of its own.
    known = {"name": case.name, "classname": "spoons", "time": "0"}
    known |= {key: str(value) for key in ("file", "line") if (value := getattr(case, key))}
    node = ElementTree.Element("testcase", {key: printable(v) for key, v in known.items()})
    if case.result:
        result = ElementTree.SubElement(node, case.result, message=printable(case.message))
        result.text = _text(case.lines)
    return node


def _text(lines: Iterable[str]) -> str:
    return "\n".join(map(printable, lines))


def _write(stream: BinaryIO, node: ElementTree.Element) -> None:
    ElementTree.indent(node, level=2)
    stream.write(f"    {ElementTree.tostring(node, encoding='unicode')}\n".encode())
