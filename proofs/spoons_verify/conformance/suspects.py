"""Sorts the many wrong answers of a run into a few suspects, and has each looked into."""

from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from spoons import Draw, Pass
from spoons_verify.conformance import own_limits
from spoons_verify.conformance.diagnosis import Diagnosis
from spoons_verify.conformance.explanations import HABITS, explanation
from spoons_verify.conformance.failures import PortFailure
from spoons_verify.conformance.port.conversation import Launcher
from spoons_verify.play.capabilities import situations_of
from spoons_verify.play.plan import Plan
from spoons_verify.play.shrinking.budget import Budget
from spoons_verify.protocol.exchange import Request
from spoons_verify.referee.judge import Judgement
from spoons_verify.referee.known import KnownFailures, likeness

SAMPLES = 4
"""How many of each sort of a suspect's mistakes are kept, to tell what they have in common."""


class Suspect(Struct):
    """Faults that are alike: the first, the games before that, and the smallest."""

    first: PortFailure
    history: list[list[Request]]
    smallest: PortFailure
    samples: dict[object, list[Judgement]] = {}
    situations: set[frozenset[str]] = set()
    """For each of its faults, the avoidable situations that it lies in."""


class Suspects:
    def __init__(self, launcher: Launcher, plan: Plan, known: KnownFailures) -> None:
        self._launcher, self._plan, self.known = launcher, plan, known
        self._suspects: dict[object, Suspect] = {}
        self._refused: dict[Request, tuple[PortFailure, list[list[Request]]]] = {}

    def __len__(self) -> int:
        return len(self._suspects)

    def add(self, found: PortFailure, history: Sequence[list[Request]]) -> None:
        if not (found.step and own_limits.starts_no_such_game(found)):
            self._sort(found, history)
        elif found.step.request not in self._refused:
            # Its rule is settled later, when another process can be asked.
            self._refused[found.step.request] = found, list(history)

    def _sort(self, fault: PortFailure, history: Sequence[list[Request]]) -> None:
        """Failures that one entry might excuse are never put with those that it might not."""
        finding, mistake, known = fault.finding, fault.mistake, self.known
        astray_by = fault.breakdown and mistake and mistake.finding.rule
        echoes = frozenset(map(likeness, finding.echoes if known.listed else ()))
        key = finding.rule, astray_by, bool(fault.supports), known.own_entry(finding), echoes
        if (suspect := self._suspects.get(key)) is None:
            suspect = self._suspects[key] = Suspect(fault, list(history), fault)
        if mistake and len(alike := suspect.samples.setdefault(_sort_of(mistake), [])) < SAMPLES:
            alike.append(mistake)
        suspect.situations.add(_situations_in(fault))
        suspect.smallest = min(suspect.smallest, fault, key=lambda each: each.size)

    def examined(self, budget: Budget, *, gave_up: bool) -> Iterator[PortFailure]:
        """Each suspect's smallest failure. Known ones are shrunk last, and each rule only once."""
        accepted = own_limits.accepted_values(self._launcher, self._plan) if self._refused else {}
        for refusal, history in self._refused.values():
            self._sort(own_limits.blamed_on_its_field(refusal, accepted), history)
        done, suspects = set(), self._suspects.values()
        for suspect in sorted(
            suspects, key=lambda s: (bool(self._entry(s.first)), s.smallest.size)
        ):
            first, entry = suspect.first, self._entry(suspect.first)
            cause = first.mistake if first.breakdown and not gave_up else None
            if cause and not all(map(self.known.entry_for, cause.findings)):
                continue  # It broke down after a wrong state, which fails the run by itself.
            key = entry or first.finding.rule, bool(entry), bool(first.breakdown)
            unshrunk = replace(suspect.smallest, minimal=False)
            fault = unshrunk if key in done else self._examine(suspect, budget)
            done.add(key)
            yield self._as_reported(replace(fault, unshrunk=budget.remark), suspect, entry)

    def _entry(self, fault: PortFailure) -> str | None:
        """A breakdown is never excused."""
        return None if fault.breakdown else self.known.entry_for(fault.finding)

    def _examine(self, suspect: Suspect, budget: Budget) -> PortFailure:
        launcher, plan = self._launcher, self._plan
        first, smallest = suspect.first, suspect.smallest
        if smallest.supports or smallest.repeats == "not_tried":
            return smallest
        if first.breakdown and first.breakdown.general:
            return replace(first, script=[])
        if plan.by_play:
            return replace(smallest, repeats="not_tried", minimal=False)
        if smallest is not first:
            fault = Diagnosis(launcher, plan, smallest, self.known, budget).run([])
            if fault.repeats != "no":
                return fault
        # Where a wrong state or the port's own choices had a part, earlier games only mislead.
        misleads = first.after_a_mistake or plan.capabilities.unasked or explanation(first) & HABITS
        history = [] if misleads else suspect.history
        return Diagnosis(launcher, plan, first, self.known, budget).run(history)

    def _as_reported(self, fault: PortFailure, suspect: Suspect, entry: str | None) -> PortFailure:
        """Shrinking may show that the fault lies in an earlier step, under a rule of its own."""
        rule = fault.finding.rule
        traced = fault.mistake and not fault.breakdown and rule not in fault.mistake.broken
        entry = entry or (rule if traced and rule in self.known.listed else None)
        # No situation is a way out if any of the faults lies outside them all.
        own = _situations_in(fault) if all(suspect.situations) else frozenset()
        return replace(
            fault,
            finding=replace(fault.finding, rule=entry or rule),
            known=bool(entry),
            also=suspect.first.rules | {rule},
            situations=own.intersection(*suspect.situations) or own,
            alike=[mistake for alike in suspect.samples.values() for mistake in alike],
        )


def _sort_of(mistake: Judgement) -> object:
    shown, rules = mistake.finding.state, mistake.whole.before and mistake.whole.before.rules
    options = rules and (rules.players > 2, rules.false_grab, rules.next_dealer)
    moment = shown and (shown.phase, any(seat.spoon for seat in shown.seats))
    return moment and (mistake.asked.kind, *mistake.broken, not mistake.after, moment, options)


def _situations_in(failure: PortFailure) -> frozenset[str]:
    """The avoidable situations of the wrong step, or of the moves that it wrongly lists."""
    steps = [failure.step] if failure.step else []
    if failure.mistake and steps[0].moves is not None:
        steps = [*failure.finding.echoes]
    found = frozenset(name for step in steps for name in situations_of(step))
    tables = (table for step in steps for table in (step.before, step.after) if table)
    on_the_way = (sum(bool(s.drawn) + len(s.waiting) for s in table.seats) for table in tables)
    moving = any(isinstance(step.request, Draw | Pass) and not step.error for step in steps)
    moving &= not failure.finding.path.startswith("events")
    return found | {"queues"} if moving and max(on_the_way, default=0) > 1 else found
