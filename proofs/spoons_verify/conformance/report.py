"""What a run came to, in the words of the report."""

from collections import Counter
from collections.abc import Iterable, Iterator

from spoons_verify.conformance.coverage import rules_for
from spoons_verify.conformance.failures import PortFailure
from spoons_verify.conformance.options import RunOptions
from spoons_verify.conformance.saved import saved_as
from spoons_verify.conformance.session import Session
from spoons_verify.protocol import wire
from spoons_verify.protocol.options import OPTIONS
from spoons_verify.referee.stakes import rules_exercised
from spoons_verify.reports.failure import Failure
from spoons_verify.reports.verdict import CheckVerdict
from spoons_verify.text import counted, printable, shorten, show


def conclude(
    verdict: CheckVerdict, greeting: wire.Greeting | None, untested: set[str], stale: list[str]
) -> None:
    rules, fields = rules_for(greeting), verdict.fields
    verdict.cover(rules, untested, stale)
    if greeting:
        fields["port"] = greeting.name
        _tell_limits_of_hello(verdict, greeting)
    nouns = Counter("known failure" if each.known else "failure" for each in verdict.failures())
    parts = [counted(number, noun) for noun, number in sorted(nouns.items())]
    if stale:
        parts.append(f"{len(stale)} stale")
    summary = (
        f"{', '.join(parts) or 'no failures'} in {counted(fields['steps'], 'step')} of "
        f"{counted(fields['games'], 'game')}; {len(rules) - len(verdict.untested)} of "
        f"{len(rules)} rules tested; seed {fields['seed']}"
    )
    name = printable(shorten(fields["port"] or "the port", 60))
    counts = {"steps": fields["steps"], "games": fields["games"]}
    verdict.conclude(name, summary, checked=fields["steps"], counts=counts)


def tell_gaps(verdict: CheckVerdict, session: Session, *, replayed: bool) -> None:
    """What the run did not get to."""
    plan, coverage, limit = session.plan, session.coverage, verdict.limit
    if session.restarts:
        times = counted(session.restarts, "time")
        limit(f"The port was started again {times}, leaving a game unfinished each time.")
    if session.gave_up:
        limit("The run stopped early, since the port could not go on.")
    elif session.steered:
        limit("The kinds of step that the port died of were then no longer sent.")
    elif session.learns_nothing:
        limit("The run stopped early, since it only met the same failures again.")
    elif goals := ", ".join(f"{name} ({goal})" for name, goal in plan.missed.items()):
        limit(f"These scenarios never got to their end, each for want of a goal: {goals}.")
    if replayed:
        return
    if steps := coverage.unjudged:
        limit(f"Not judged: {counted(steps, 'step')} after a state that no game can be in.")
    if coverage.chose_a_loser:
        limit("The port's own grabs kept the kit from choosing who loses.")
        if not session.greeting.offers("events"):
            verdict.caveat("without events, who lost after its own grabs was not checked")
    if session.learns_nothing:
        verdict.caveat("stopped early at a fault that the port cannot get past")
    elif session.finished:
        if unplayed := [str(n) for n in plan.values["players"] if n not in coverage.tables]:
            limit(f"No game was played at a table of {', '.join(unplayed)} players.")
        if not plan.is_played_out:
            verdict.caveat("too short to play every scenario")
        if plan.by_play and not session.suspects and (short := ", ".join(plan.cut_short)):
            limit(f"Too few steps to play every case of these scenarios: {short}.")


def _tell_limits_of_hello(verdict: CheckVerdict, greeting: wire.Greeting) -> None:
    """What the run does not look at, other than rules, and what no run does unless it is asked."""
    limit, standing = verdict.limit, verdict.standing_limit
    if missing := [name for name in wire.FEATURES if not greeting.offers(name)]:
        limit(f"Features that the port does not offer were not tested: {', '.join(missing)}.")
    listed = greeting.listed()
    for field, values in listed.items():
        if field not in OPTIONS or {*values} != {*OPTIONS[field].values}:
            limit(f"The port supports only {field} {show(values, 200)}; no other was tested.")
    if spared := [name for name in greeting.avoid or () if name != "leftovers"]:
        limit(f"The port was spared these situations: {', '.join(spared)}.")
    if greeting.offers("shuffles") and not greeting.offers("arrange"):
        limit("Hands were reached by play, which finds less. The feature arrange would stack them.")
    if greeting.avoids("leftovers"):
        limit("The port avoids leftovers, so cards that can no longer move were not compared.")
    unasked = [name for name, option in OPTIONS.items() if option.added and name not in listed]
    if names := ", ".join(unasked if greeting.offers("leave") else [*unasked, "leave"]):
        standing(f"Additions that the port does not ask for were not tested: {names}.")
    if not greeting.offers("view"):
        standing("Secrecy was not tested: without the feature view, the kit sees no player's view.")
    if greeting.offers("shuffles"):
        standing("The port's own shuffling was checked for the right cards, but not for fairness.")
    else:
        standing("The port's own shuffling was not tested: the kit supplied every deck and order.")
    standing("Concurrency was not tested: the kit's requests take effect one at a time.")


def as_failure(fault: PortFailure, hints: Iterable[str], settings: RunOptions) -> Failure:
    step = fault.mistake.whole if fault.mistake and not fault.breakdown else fault.step
    replayable = bool(fault.script) and fault.repeats != "not_tried"
    wrong_steps = [each for mistake in fault.alike for each in mistake.steps]
    before = wire.table_of(step.before) if step and step.before else None
    return Failure.of(
        fault.finding,
        game=fault.script,
        move=step if fault.repeats == "not_tried" else None,
        hints=[*hints, *_remarks(fault)],
        stderr=fault.stderr,
        rerun=rerun(fault.finding.rule, settings, replayable=replayable),
        also=sorted(fault.also - {fault.finding.rule}),
        known=fault.known,
        at_stake={
            rule for each in (*wrong_steps, fault.step) if each for rule in rules_exercised(each)
        },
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


def rerun(rule: str, settings: RunOptions, *, replayable: bool) -> list[str]:
    if settings.save and replayable:
        return settings.as_command(replay=str(saved_as(rule, settings.save)))
    to_save = replayable and not settings.replay_file
    return settings.as_command(save="failures" if to_save else None)
