"""Sorts the many wrong answers of a run into a few suspects, and has each looked into."""

from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from spoons_verify.conformance.excuses import Excuses
from spoons_verify.conformance.failures import PortFailure, situations_in
from spoons_verify.conformance.own_limits import (
    accepted_values,
    blamed_on_its_field,
    refuses_a_game,
)
from spoons_verify.conformance.port.connection import Launcher
from spoons_verify.conformance.shrinking.diagnosis import Diagnosis
from spoons_verify.play.plan import Plan
from spoons_verify.play.shrinking.budget import Budget
from spoons_verify.protocol.exchange import Request

SAMPLES = 60
"""How many of a suspect's faults are kept, to tell what they have in common."""


class Suspect(Struct):
    """Faults that are alike: the first few, the games before the first, and the smallest."""

    samples: list[PortFailure]
    history: list[list[Request]]
    smallest: PortFailure
    situations: set[frozenset[str]] = set()
    """For each of its faults, the avoidable situations that it lies in."""

    def way_out(self, fault: PortFailure) -> frozenset[str]:
        """The situations whose avoidance might spare the port all of these faults.

        There are none if any of the faults lies outside every situation.
        """
        own = frozenset(situations_in(fault) if all(self.situations) else ())
        return own.intersection(*self.situations) or own


class Suspects:
    def __init__(self, excuses: Excuses, reported: Sequence[PortFailure] = ()) -> None:
        """A fault under the same rule as one that is `reported` already is not shrunk again."""
        self._excuses = excuses
        self._done = {(f.finding.rule, f.known, bool(f.breakdown)) for f in reported}
        self._suspects: dict[object, Suspect] = {}
        self._refused: dict[Request, tuple[PortFailure, list[list[Request]]]] = {}

    def add(self, found: PortFailure, history: Sequence[list[Request]]) -> None:
        if not (found.step and refuses_a_game(found)):
            self._sort(found, history)
        elif found.step.request not in self._refused:
            # Its rule is settled later, when another process can be asked.
            self._refused[found.step.request] = found, list(history)

    def _sort(self, found: PortFailure, history: Sequence[list[Request]]) -> None:
        """Faults that one entry might excuse are never put with those that it might not."""
        excuses = self._excuses
        for fault in excuses.uncovered(found):
            excuses.witness(fault)
            astray_by = fault.breakdown and fault.mistake and fault.mistake.finding.rule
            excuse = excuses.own_entry(fault), excuses.causes(fault)
            key = fault.finding.rule, astray_by, bool(fault.supports), excuse
            if (suspect := self._suspects.get(key)) is None:
                suspect = self._suspects[key] = Suspect([], list(history), fault)
            if len(suspect.samples) < SAMPLES:
                suspect.samples.append(fault)
            suspect.situations.add(frozenset(situations_in(fault)))
            if fault.size < suspect.smallest.size:
                suspect.smallest = fault

    def examined(
        self, launcher: Launcher, plan: Plan, budget: Budget, *, gave_up: bool
    ) -> Iterator[tuple[PortFailure, list[PortFailure]]]:
        """Each suspect's smallest fault, with its samples. Known failures are shrunk last."""
        accepted = accepted_values(launcher, plan) if self._refused else {}
        for refusal, history in self._refused.values():
            self._sort(blamed_on_its_field(refusal, accepted), history)
        excuse = self._excuses.entry_for
        suspects = sorted(
            self._suspects.values(), key=lambda s: (bool(excuse(s.smallest)), s.smallest.size)
        )
        for suspect in suspects:
            first = suspect.samples[0]
            if self._is_aftermath(first) and not gave_up:
                continue
            entry = excuse(first)
            if (
                key := (entry or first.finding.rule, bool(entry), bool(first.breakdown))
            ) in self._done:
                fault = replace(suspect.smallest, minimal=False)
            else:
                fault = self._examine(suspect, launcher, plan, budget)
            self._done.add(key)
            alike = [each.mistake for each in suspect.samples if each.mistake]
            fault = replace(
                fault, situations=suspect.way_out(fault), alike=alike, unshrunk=budget.remark
            )
            yield self._with_excuse(fault, first, entry), suspect.samples

    def _is_aftermath(self, fault: PortFailure) -> bool:
        """Whether it is a breakdown after a wrong state that fails the run by itself."""
        cause = fault.breakdown and fault.mistake
        return bool(cause and not self._excuses.entry_for(PortFailure(cause.finding, [], cause)))

    def _examine(
        self, suspect: Suspect, launcher: Launcher, plan: Plan, budget: Budget
    ) -> PortFailure:
        first, fault = suspect.samples[0], None
        if suspect.smallest.supports:
            return suspect.smallest
        if plan.by_play and not (first.breakdown and first.breakdown.general):
            return replace(suspect.smallest, repeats="not_tried", minimal=False)
        if suspect.smallest is not first:
            fault = Diagnosis(launcher, plan, suspect.smallest, self._excuses, budget).run([])
        if fault is None or fault.repeats == "no":
            fault = Diagnosis(launcher, plan, first, self._excuses, budget).run(suspect.history)
        return fault

    def _with_excuse(
        self, fault: PortFailure, first: PortFailure, entry: str | None
    ) -> PortFailure:
        """Shrinking may show that the fault lies in an earlier step, under a rule of its own."""
        rule = fault.finding.rule
        traced = fault.mistake and not fault.breakdown and rule != fault.mistake.finding.rule
        entry = entry or (rule if traced and rule in self._excuses.known else None)
        finding = replace(fault.finding, rule=entry or rule)
        return replace(fault, finding=finding, known=bool(entry), also=first.rules | {rule})
