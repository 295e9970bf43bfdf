"""Sorts the many wrong answers of a run into a few suspects, and has each looked into."""

from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec import Struct, field
from msgspec.structs import replace

from spoons_verify.conformance.diagnosis import Diagnosis
from spoons_verify.conformance.explanations import HABITS, explanation
from spoons_verify.conformance.failures import PortFailure, situations_in
from spoons_verify.conformance.own_limits import (
    accepted_values,
    blamed_on_its_field,
    starts_no_such_game,
)
from spoons_verify.conformance.port.conversation import Launcher
from spoons_verify.play.plan import Plan
from spoons_verify.play.shrinking.budget import Budget
from spoons_verify.protocol.exchange import Request
from spoons_verify.referee.known import KnownFailures, likeness

SAMPLES = 4
"""How many of each sort of a suspect's failures are kept, to tell what they have in common."""


class Suspect(Struct):
    """Faults that are alike: the first few, the games before the first, and the smallest."""

    samples: list[PortFailure]
    history: list[list[Request]]
    smallest: PortFailure
    sorts: Counter[object] = field(default_factory=Counter)
    situations: set[frozenset[str]] = set()
    """For each of its faults, the avoidable situations that it lies in."""

    def way_out(self, fault: PortFailure) -> frozenset[str]:
        """The situations whose avoidance might spare the port all of these faults.

        There are none if any of the faults lies outside every situation.
        """
        own = frozenset(situations_in(fault) if all(self.situations) else ())
        return own.intersection(*self.situations) or own


class Suspects:
    def __init__(self, launcher: Launcher, plan: Plan, known: KnownFailures) -> None:
        self._launcher, self._plan, self.known = launcher, plan, known
        self._suspects: dict[object, Suspect] = {}
        self._refused: dict[Request, tuple[PortFailure, list[list[Request]]]] = {}

    def __len__(self) -> int:
        return len(self._suspects)

    def add(self, found: PortFailure, history: Sequence[list[Request]]) -> None:
        if not (found.step and starts_no_such_game(found)):
            self._sort(found, history)
        elif found.step.request not in self._refused:
            # Its rule is settled later, when another process can be asked.
            self._refused[found.step.request] = found, list(history)

    def _sort(self, fault: PortFailure, history: Sequence[list[Request]]) -> None:
        """Failures that one entry might excuse are never put with those that it might not."""
        finding, known = fault.finding, self.known
        astray_by = fault.breakdown and fault.mistake and fault.mistake.finding.rule
        echoes = frozenset(map(likeness, finding.echoes if known.listed else ()))
        key = finding.rule, astray_by, bool(fault.supports), known.own_entry(finding), echoes
        if (suspect := self._suspects.get(key)) is None:
            suspect = self._suspects[key] = Suspect([], list(history), fault)
        suspect.sorts[sort := _sort_of(fault)] += 1
        if suspect.sorts[sort] <= SAMPLES:
            suspect.samples.append(fault)
        suspect.situations.add(frozenset(situations_in(fault)))
        if fault.size < suspect.smallest.size:
            suspect.smallest = fault

    def examined(self, budget: Budget, *, gave_up: bool) -> Iterator[PortFailure]:
        """Each suspect's smallest failure. Known ones are shrunk last, and each rule only once."""
        accepted = accepted_values(self._launcher, self._plan) if self._refused else {}
        for refusal, history in self._refused.values():
            self._sort(blamed_on_its_field(refusal, accepted), history)
        suspects = sorted(
            self._suspects.values(), key=lambda s: (bool(self._entry(s.smallest)), s.smallest.size)
        )
        done = set()
        for suspect in suspects:
            first = suspect.samples[0]
            if self._is_aftermath(first) and not gave_up:
                continue
            entry = self._entry(first)
            if (key := (entry or first.finding.rule, bool(entry), bool(first.breakdown))) in done:
                fault = replace(suspect.smallest, minimal=False)
            else:
                fault = self._examine(suspect, budget)
            done.add(key)
            alike = [each.mistake for each in suspect.samples if each.mistake]
            fault = replace(
                fault, situations=suspect.way_out(fault), alike=alike, unshrunk=budget.remark
            )
            yield self._with_excuse(fault, first, entry)

    def _entry(self, fault: PortFailure) -> str | None:
        """A breakdown is never excused."""
        return None if fault.breakdown else self.known.entry_for(fault.finding)

    def _is_aftermath(self, fault: PortFailure) -> bool:
        """Whether it is a breakdown after a wrong state that fails the run by itself."""
        cause = fault.breakdown and fault.mistake
        return bool(cause and not all(map(self.known.entry_for, cause.findings)))

    def _examine(self, suspect: Suspect, budget: Budget) -> PortFailure:
        launcher, plan, first, fault = self._launcher, self._plan, suspect.samples[0], None
        if suspect.smallest.supports or suspect.smallest.repeats == "not_tried":
            return suspect.smallest
        if plan.by_play and not (first.breakdown and first.breakdown.general):
            return replace(suspect.smallest, repeats="not_tried", minimal=False)
        if suspect.smallest is not first:
            fault = Diagnosis(launcher, plan, suspect.smallest, self.known, budget).run([])
        if fault is None or fault.repeats == "no":
            # Where a wrong state or the port's own choices had a part, earlier games only mislead.
            own_steps = plan.capabilities.unasked or explanation(first) & HABITS
            history = [] if first.after_a_mistake or own_steps else suspect.history
            fault = Diagnosis(launcher, plan, first, self.known, budget).run(history)
        return fault

    def _with_excuse(
        self, fault: PortFailure, first: PortFailure, entry: str | None
    ) -> PortFailure:
        """Shrinking may show that the fault lies in an earlier step, under a rule of its own."""
        rule = fault.finding.rule
        traced = fault.mistake and not fault.breakdown and rule not in fault.mistake.broken
        entry = entry or (rule if traced and rule in self.known.listed else None)
        finding = replace(fault.finding, rule=entry or rule)
        return replace(fault, finding=finding, known=bool(entry), also=first.rules | {rule})


def _sort_of(fault: PortFailure) -> object:
    mistake = fault.mistake
    if not (mistake and (shown := fault.finding.state)):
        return None
    rules = mistake.whole.before and mistake.whole.before.rules
    options = rules and (rules.players > 2, rules.false_grab, rules.next_dealer)
    spoon_is_gone = any(seat.spoon for seat in shown.seats)
    return (
        mistake.asked.kind,
        *mistake.broken,
        not mistake.after,
        shown.phase,
        spoon_is_gone,
        options,
    )
