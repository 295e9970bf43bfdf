"""Tells which shrunk failures are one fault, so that it is reported once.

This can only be a guess from outside the port. If it takes two faults for one, the second shows as
soon as the first is mended or listed as known: no guess ever excuses anything.
"""

import re
from collections.abc import Iterable

from msgspec.structs import replace

from spoons.refusals import GROUNDS
from spoons_verify.conformance.failures import PortFailure

# These tend to be broken by a fault in some other rule, which is then the one to name.
_SIDE_EFFECTS = ("moves.legal", "refusal.order", "grab.any_hand")


def merged(failures: Iterable[PortFailure]) -> list[PortFailure]:
    """One failure for each fault, which lists in `also` the other rules that it breaks."""
    faults: list[PortFailure] = []
    for failure in sorted(failures, key=_clarity):
        index = next((i for i, fault in enumerate(faults) if _explains(fault, failure)), None)
        if index is None:
            faults.append(failure)
        else:
            faults[index] = _joined(faults[index], failure)
    return faults


def _joined(fault: PortFailure, other: PortFailure) -> PortFailure:
    # A house rule that cures dealer.left is no cure if dealer.same is broken as well.
    kin = fault.finding.rule.partition(".")[0] == other.finding.rule.partition(".")[0]
    alike = [*fault.alike, *other.alike] if kin else fault.alike
    return replace(fault, also=fault.also | other.rules, alike=alike)


def _clarity(fault: PortFailure) -> tuple[object, ...]:
    side_effect = fault.mistake is not None and fault.mistake.finding.rule in _SIDE_EFFECTS
    only_the_code = fault.finding.path == "error" and fault.finding.in_step
    return fault.known, side_effect, only_the_code, not fault.minimal, fault.size


def _explains(fault: PortFailure, other: PortFailure) -> bool:
    if fault.known or other.known or fault.breakdown or other.breakdown:
        alike = (fault.known, bool(fault.breakdown)) == (other.known, bool(other.breakdown))
        return alike and fault.finding.rule == other.finding.rule
    if fault.repeats == other.repeats == "no":
        return True  # Nothing tells such failures apart.
    listing = other.mistake if other.step and other.step.moves is not None else None
    if fault.finding.path == "error" and fault.step and listing:
        return type(fault.step.request) in (type(each.request) for each in listing.finding.echoes)
    return bool(_symptoms(fault) & _symptoms(other))


def _symptoms(fault: PortFailure) -> set[object]:
    finding = fault.finding
    symptoms: set[object] = {finding.rule}
    if finding.path == "error":
        codes = finding.expected, finding.actual
        return symptoms | {code for code in codes if isinstance(code, str) and code in GROUNDS}
    if fault.step and (events := fault.step.events):
        if fault.repeats == "not_tried" and finding.rule.startswith("grab."):
            symptoms.add(type(events[0]))  # Shrinking would have made these alike.
        symptoms.add((type(events[0]), re.sub(r"seats\[\d+\]", "", finding.path)))
    return symptoms
