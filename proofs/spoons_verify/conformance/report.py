"""A run's report: as lines for people, as JSON and as JUnit XML."""

import shlex
from collections.abc import Iterator
from pathlib import Path
from textwrap import wrap
from typing import BinaryIO
from xml.etree import ElementTree

from spoons.rules import Proposal
from spoons_verify.conformance.plan import FIELDS
from spoons_verify.conformance.run import Report
from spoons_verify.conformance.settings import Settings
from spoons_verify.conformance.shrinking.diagnosis import Failure
from spoons_verify.protocol import codec, wire
from spoons_verify.protocol.exchange import Ask, games_in
from spoons_verify.protocol.rulebook import rulebook, wire_rules
from spoons_verify.protocol.trace_format import line_for, trace_lines
from spoons_verify.referee.narration import narrate_game
from spoons_verify.text import counted, printable, shorten, show

_REMARKS = {
    "after_earlier_game": "This needs an earlier game in the same process.",
    "no": "This did not repeat on a fresh process: the port is not deterministic.",
}


def saved_as(failure: Failure, folder: str) -> Path:
    return Path(folder) / f"{failure.finding.rule}.jsonl"


def rerun_command(failure: Failure, settings: Settings, folder: str | None) -> str:
    words = ["spoons", "conform"]
    if folder and failure.script:
        words += ["--replay", str(saved_as(failure, folder))]
    elif settings.replay_file:
        words += ["--replay", settings.replay_file]
    else:
        words += ["--seed", str(settings.seed)]
        words += ["--steps", str(settings.steps)] * (settings.steps != Settings(()).steps)
        words += ["--save", "failures"] * bool(failure.script)
    words += ["--timeout", f"{settings.timeout:g}"] * (settings.timeout != Settings(()).timeout)
    return printable(shlex.join([*words, "--", *settings.command]))


def describe(failure: Failure, settings: Settings, folder: str | None) -> list[str]:
    finding = failure.finding
    lines = [*wrap(rulebook()[finding.rule].sentence, 86), ""]
    moves = narrate_game(failure.script)
    lines += [*moves, ""] if moves else []
    lines.append(f"{f'At step {len(failure.script) - 1}, ' if moves else ''}{finding.message}")
    if finding.path:
        expected, actual = finding.shown()
        lines += [f"  field     {finding.path}", f"  expected  {expected}", f"  actual    {actual}"]
    if failure.breakdown and failure.breakdown.stderr:
        lines += [
            "The end of its standard error:",
            *(f"  | {line}" for line in failure.breakdown.stderr),
        ]
    if failure.breakdown and failure.breakdown.hint:
        lines.append(failure.breakdown.hint)
    if others := _others(failure):
        lines.append(f"The same fault seems to affect {', '.join(others)}.")
    if failure.repeats in _REMARKS:
        lines.append(_REMARKS[failure.repeats])
    if not failure.minimal and failure.repeats != "no":
        lines.append("Shrinking ran out of time; a longer --shrink-time may give a shorter game.")
    return [*lines, f"Rerun: {rerun_command(failure, settings, folder)}"]


def _others(failure: Failure) -> list[str]:
    return sorted(failure.also - {failure.finding.rule})


def rule_statuses(report: Report) -> dict[str, str]:
    statuses = dict.fromkeys(wire_rules(), "covered") | dict.fromkeys(report.untested, "untested")
    statuses |= dict.fromkeys(report.stale, "stale")
    statuses |= {rule: "affected" for failure in report.failures for rule in failure.also}
    for failure in sorted(report.failures, key=lambda failure: not failure.known):
        statuses[failure.finding.rule] = "known" if failure.known else "failed"
    return statuses


def limits(report: Report) -> Iterator[str]:
    """What the run did not look at, other than rules."""
    if greeting := report.greeting:
        if missing := [name for name in wire.FEATURES if not greeting.offers(name)]:
            yield f"Features that the port does not offer were not tested: {', '.join(missing)}."
        for field in FIELDS:
            if (values := getattr(greeting.supports, field, None)) is not None:
                yield f"The port supports only {field} {show(values, 200)}; no other was tested."
    if not report.finished:
        yield "The run stopped early, since the port could not go on."


def warnings(report: Report) -> list[str]:
    if report.chatter is None:
        return []
    return [f"ignoring output that is not a JSON object, such as {report.chatter}"]


def stale_message(rule: str) -> str:
    return f"{rule} is listed as a known failure, but does not fail: remove the stale entry"


def summary(report: Report) -> str:
    name = printable(shorten((report.greeting and report.greeting.name) or "the port", 60))
    known = sum(failure.known for failure in report.failures)
    counts = {"failure": len(report.failures) - known, "known failure": known}
    parts = [counted(number, noun) for noun, number in counts.items() if number]
    parts += [f"{len(report.stale)} stale"] * bool(report.stale)
    tested = len(wire_rules()) - len(report.untested)
    return (
        f"{name}: {', '.join(parts) or 'no failures'} in {counted(report.steps, 'step')} of "
        f"{counted(report.games, 'game')}; {tested} of {len(wire_rules())} rules tested; "
        f"seed {report.settings.seed}"
    )


def as_report(report: Report, folder: str | None) -> codec.Json:
    failures = [(f.known, _failure(f, report.settings, folder)) for f in report.failures]
    return {
        "passed": report.passed,
        "port": report.greeting and report.greeting.name,
        "seed": report.settings.seed,
        "steps": report.steps,
        "games": report.games,
        "finished": report.finished,
        "covered": [rule for rule, status in rule_statuses(report).items() if status == "covered"],
        "untested": report.untested,
        "limits": list(limits(report)),
        "warnings": warnings(report),
        "failures": [entry for known, entry in failures if not known],
        "known_failures": [entry for known, entry in failures if known],
        "stale": report.stale,
    }


def _failure(failure: Failure, settings: Settings, folder: str | None) -> codec.Json:
    finding = failure.finding
    requests = [e.request for game in [*games_in(failure.script)][-1:] for e in game]
    return {
        "rule": finding.rule,
        "sentence": rulebook()[finding.rule].sentence,
        "message": finding.message,
        "path": finding.path,
        "expected": finding.expected,
        "actual": finding.actual,
        "rules": requests[0] if requests else None,
        "actions": [request for request in requests if not isinstance(request, Proposal | Ask)],
        "trace": [line_for(exchange) for exchange in failure.script],
        "also": _others(failure),
        "repeats": failure.repeats,
        "minimal": failure.minimal,
        "stderr": failure.breakdown.stderr if failure.breakdown else [],
        "rerun": rerun_command(failure, settings, folder),
    }


def as_junit(report: Report, folder: str | None) -> bytes:
    """One test case for each rule."""
    statuses = rule_statuses(report)
    suite = ElementTree.Element("testsuite", name="spoons conform", tests=str(len(statuses)))
    for rule, status in statuses.items():
        case = ElementTree.SubElement(suite, "testcase", classname="spoons", name=rule)
        if status in ("untested", "affected"):
            ElementTree.SubElement(case, "skipped", message=status)
        elif status == "stale":
            ElementTree.SubElement(case, "failure", message=stale_message(rule))
        for failure in (each for each in report.failures if each.finding.rule == rule):
            tag = "skipped" if failure.known else "failure"
            node = ElementTree.SubElement(case, tag, message=printable(failure.finding.message))
            node.text = "\n".join(map(printable, describe(failure, report.settings, folder)))
    for attribute, tag in ("failures", "failure"), ("skipped", "skipped"), ("errors", "error"):
        suite.set(attribute, str(len(suite.findall(f"testcase[{tag}]"))))
    root = ElementTree.Element("testsuites")
    root.append(suite)
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)) + b"\n"


def as_trace(failure: Failure) -> bytes:
    """The failing script with the right answers, so that it can serve as a vector."""
    finding = failure.finding
    return b"".join(trace_lines(failure.script, name=finding.rule, description=finding.message))


def write_page(report: Report, stream: BinaryIO) -> None:
    from spoons_verify.reports.page import PageWriter  # Jinja is slow to load, and seldom needed.

    page = PageWriter(stream, summary(report))
    for failure in report.failures:
        page.start_game(failure.finding.rule)
        for exchange in failure.script[:-1]:
            page.add(exchange)
        page.add(failure.script[-1] if failure.script else None, finding=failure.finding)
    page.finish()
