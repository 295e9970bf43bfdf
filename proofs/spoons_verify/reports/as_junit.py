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
from spoons_verify.text import printable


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
    for case in _named_apart(_cases(verdict)):
        _write(stream, _element(case))
    said = ElementTree.Element("system-out")
    said.text = _text(line for subject in verdict.subjects for line in _said(subject, verdict))
    _write(stream, said)
    stream.write(b"  </testsuite>\n</testsuites>\n")


def _named_apart(cases: Iterable[_TestCase]) -> Iterator[_TestCase]:
    """Viewers merge cases of one name, so a second gets a number."""
    uses: Counter[str] = Counter()
    for case in cases:
        name = wanted = printable(case.name)
        while name in uses:
            uses[wanted] += 1
            name = f"{wanted} ({uses[wanted]})"
        uses[name] = 1
        yield case._replace(name=name)


def _cases(verdict: CheckVerdict) -> Iterator[_TestCase]:
    statuses = verdict.rule_statuses()
    yield from _rule_cases(verdict)
    for entry in verdict.entries:
        match entry:
            case Failure(file=None) if entry.rule not in statuses:
                yield _failed(entry.rule, [entry])
            case Failure(file=str()):
                case = _failed(f"{prose.where(entry)}: {entry.rule}", [entry])
                yield case._replace(file=entry.file, line=entry.line)
            case GameResult(status="passed"):
                yield _TestCase(entry.label)
            case GameResult(status="not checked"):
                yield _TestCase(entry.label, "skipped", f"not checked: {entry.result}")
            case Subject():
                if entry.status == PASSED and not statuses:
                    yield _TestCase(entry.name)
                yield from _troubles(entry, strict=verdict.strict)


def _troubles(subject: Subject, *, strict: bool) -> Iterator[_TestCase]:
    for rule in subject.stale:
        yield _TestCase(rule, "failure", message := prose.stale_message(rule), [message])
    if subject.errors:
        yield _TestCase(subject.name, "error", subject.errors[0], subject.errors)
    if strict and subject.warnings:
        lines = [line for warning in subject.warnings for line in prose.warning_lines(warning)]
        yield _TestCase(f"{subject.name}: warnings", "failure", lines[0], lines)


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
