"""Tells the verdict what a run has found. All forms of the report are drawn from that."""

from collections.abc import Iterable, Iterator
from itertools import chain, repeat

from msgspec.structs import replace

from spoons_verify.conformance.coverage import rules_for
from spoons_verify.conformance.failures import PortFailure
from spoons_verify.conformance.leaks import leak_trace
from spoons_verify.conformance.options import RunOptions
from spoons_verify.conformance.run import RunResult
from spoons_verify.conformance.saved import saved_as
from spoons_verify.protocol import wire
from spoons_verify.protocol.exchange import Exchange, answer_all
from spoons_verify.protocol.options import OPTIONS
from spoons_verify.protocol.trace_format import trace_lines
from spoons_verify.referee.stakes import rules_exercised
from spoons_verify.reports.failure import Failure
from spoons_verify.reports.verdict import CheckVerdict
from spoons_verify.text import counted, printable, shorten, show


def begin(verdict: CheckVerdict, settings: RunOptions) -> None:
    """What the report has even if the run cannot be made."""
    verdict.fields = {
        "port": None,
        "seed": settings.seed,
        "steps": 0,
        "games": 0,
        "finished": False,
    }
    verdict.rerun = settings.as_command()
    verdict.cover(rules_for(None), untested=rules_for(None))


def conclude(verdict: CheckVerdict, report: RunResult, folder: str | None) -> None:
    greeting, rules = report.greeting, rules_for(report.greeting)
    name = greeting and greeting.name
    counts = {"steps": report.steps, "games": report.games}
    verdict.fields |= {"port": name, **counts, "finished": report.finished}
    verdict.cover(rules, report.untested, report.stale)
    for fault, hints in zip(report.faults, chain(report.hints, repeat([])), strict=False):
        verdict.fail(_failure(fault, hints, report.settings, folder))
    for leak in report.leaks:
        verdict.fail(
            replace(leak, rerun=_rerun(leak.rule, bool(leak.game), report.settings, folder))
        )
    for note in report.notes:
        verdict.note(note)
    for warning in report.warnings:
        verdict.warn(warning.message, warning.stderr)
    for limit in (*(_limits_of_hello(greeting) if greeting else ()), *report.limits):
        verdict.limit(limit)
    for limit in _standing_limits(greeting) if greeting else ():
        verdict.standing_limit(limit)
    for caveat in report.caveats:
        verdict.caveat(caveat)
    if report.not_started:
        verdict.error(str(report.not_started))
    name = printable(shorten(name or "the port", 60))
    verdict.conclude(name, _summary(report, rules), checked=report.steps, counts=counts)


def traces(report: RunResult) -> dict[str, bytes]:
    """Each rule's failing game with the right answers, so that it can serve as a vector."""
    leaks = {leak.rule: leak_trace(leak) for leak in report.leaks if leak.game}
    return leaks | {
        fault.finding.rule: b"".join(
            trace_lines(
                _by_the_rules(fault), name=fault.finding.rule, description=fault.finding.message
            )
        )
        for fault in sorted(report.faults, key=lambda fault: not fault.known)
        if fault.script
    }


def _by_the_rules(fault: PortFailure) -> Iterable[Exchange]:
    """The kit plays on from a port's wrong state, but a trace cannot."""
    return (
        answer_all(step.request for step in fault.script) if fault.after_a_mistake else fault.script
    )


def _summary(report: RunResult, rules: list[str]) -> str:
    excused = [fault.known for fault in report.faults] + [leak.known for leak in report.leaks]
    counts = {"failure": excused.count(False), "known failure": excused.count(True)}
    parts = [counted(number, noun) for noun, number in counts.items() if number]
    if report.stale:
        parts.append(f"{len(report.stale)} stale")
    tested = sum(rule not in report.untested for rule in rules)
    return (
        f"{', '.join(parts) or 'no failures'} in {counted(report.steps, 'step')} of "
        f"{counted(report.games, 'game')}; {tested} of {len(rules)} rules tested; "
        f"seed {report.settings.seed}"
    )


def _limits_of_hello(greeting: wire.Greeting) -> Iterator[str]:
    """What the run did not look at, other than rules."""
    if missing := [name for name in wire.FEATURES if not greeting.offers(name)]:
        yield f"Features that the port does not offer were not tested: {', '.join(missing)}."
    listed = greeting.listed()
    for field, values in listed.items():
        if field not in OPTIONS or {*values} != {*OPTIONS[field].values}:
            yield f"The port supports only {field} {show(values, 200)}; no other was tested."
    if spared := [name for name in greeting.avoid or () if name != "leftovers"]:
        yield f"The port was spared these situations: {', '.join(spared)}."
    if greeting.offers("shuffles") and not greeting.offers("arrange"):
        yield "Hands were reached by play, which finds less. The feature arrange would stack them."
    if greeting.avoids("leftovers"):
        yield "The port avoids leftovers, so cards that can no longer move were not compared."


def _standing_limits(greeting: wire.Greeting) -> Iterator[str]:
    """What no run looks at, unless the port asks for more."""
    listed = greeting.listed()
    unlisted = [name for name, option in OPTIONS.items() if option.added and name not in listed]
    if not greeting.offers("leave"):
        unlisted.append("leave")
    if unlisted:
        yield f"Additions that the port does not ask for were not tested: {', '.join(unlisted)}."
    if not greeting.offers("view"):
        yield "Secrecy was not tested: without the feature view, the kit sees no player's view."
    if not greeting.offers("shuffles"):
        yield "The port's own shuffling was not tested: the kit supplied every deck and order."
    else:
        yield "The port's own shuffling was checked for the right cards, but not for fairness."
    yield "Concurrency was not tested: the kit's requests take effect one at a time."


def _failure(
    fault: PortFailure, hints: list[str], settings: RunOptions, folder: str | None
) -> Failure:
    step = fault.mistake.whole if fault.mistake and not fault.breakdown else fault.step
    replayable = bool(fault.script) and fault.repeats != "not_tried"
    wrong_steps = [each for mistake in fault.alike for each in mistake.steps]
    if fault.step:
        wrong_steps.append(fault.step)
    before = wire.table_of(step.before) if step and step.before else None
    return Failure.of(
        fault.finding,
        game=fault.script,
        move=step if fault.repeats == "not_tried" else None,
        hints=[*hints, *_remarks(fault)],
        stderr=fault.stderr,
        rerun=_rerun(fault.finding.rule, replayable, settings, folder),
        also=sorted(fault.also - {fault.finding.rule}),
        known=fault.known,
        at_stake={rule for each in wrong_steps for rule in rules_exercised(each)},
        fields={"repeats": fault.repeats, "minimal": fault.minimal, "before": before},
    )


def _remarks(fault: PortFailure) -> Iterator[str]:
    breakdown = fault.breakdown
    if breakdown and breakdown.hint:
        yield breakdown.hint
    if breakdown and fault.mistake:
        cause = fault.mistake.finding
        yield f"Its state had gone wrong before, under {cause.rule}: {cause.message}."
    elif fault.after_a_mistake:
        yield "An earlier reply in this game was wrong too, and play went on from the port's state."
    if fault.repeats == "after_earlier_game":
        yield "This needs an earlier game in the same process."
    if fault.repeats == "no" and breakdown and breakdown.slow:
        yield "It answered in time on a fresh process, so it paused once; try a longer --timeout."
    elif fault.repeats == "no":
        yield "This did not repeat on a fresh process: the port is not deterministic."
    elif fault.repeats == "not_tried":
        yield (
            "The game has the port's own shuffles, so it could not be shortened or played again. "
            "That takes the feature `arrange`."
        )
    elif not fault.minimal:
        yield fault.unshrunk


def _rerun(rule: str, replayable: bool, settings: RunOptions, folder: str | None) -> list[str]:
    if folder and replayable:
        return settings.as_command(replay=str(saved_as(rule, folder)))
    to_save = replayable and not (settings.replay_file or folder)
    return settings.as_command(save="failures" if to_save else None)
