"""Tells which shrunk failures are one fault, so that it is reported once.

This can only be a guess from outside the port. If it takes two faults for one, the second shows as
soon as the first is mended.
"""

import re
from collections.abc import Iterable

from msgspec.structs import replace

from spoons_verify.conformance.shrinking.diagnosis import Failure
from spoons_verify.protocol import codec
from spoons_verify.protocol.exchange import Ask
from spoons_verify.referee.coverage import RULE_OF_REFUSAL

# These tend to be broken by a fault in some other rule, which is then the one to name.
_SIDE_EFFECTS = ("moves.legal", "refusal.order")


def merged(failures: Iterable[Failure]) -> list[Failure]:
    """One failure for each fault, which lists in `also` the other rules that it breaks."""
    faults: list[Failure] = []
    for failure in sorted(failures, key=lambda f: (f.finding.rule in _SIDE_EFFECTS, f.size)):
        index = next((i for i, fault in enumerate(faults) if _explains(fault, failure)), None)
        if index is None:
            faults.append(failure)
        else:
            faults[index] = replace(faults[index], also=faults[index].also | failure.rules)
    return faults


def _explains(fault: Failure, other: Failure) -> bool:
    if fault.repeats == other.repeats == "no" and not (fault.breakdown or other.breakdown):
        return True  # Nothing tells such failures apart.
    if fault.finding.path == "error" and isinstance(other.script and other.script[-1].request, Ask):
        return codec.as_json(fault.script[-1].request).get("type") in _mislisted(other)
    return bool(_symptoms(fault) & _symptoms(other))


def _symptoms(failure: Failure) -> set[object]:
    finding = failure.finding
    symptoms: set[object] = {finding.rule}
    if finding.path == "error":
        codes = finding.expected, finding.actual
        return symptoms | {
            code for code in codes if isinstance(code, str) and code in RULE_OF_REFUSAL
        }
    if failure.script and (events := failure.script[-1].events):
        symptoms.add((type(events[0]), re.sub(r"seats\[\d+\]", "", finding.path)))
    return symptoms


def _mislisted(failure: Failure) -> list[object]:
    """The types of the moves that a port wrongly listed or left out."""
    expected, actual = failure.finding.expected, failure.finding.actual
    if not isinstance(expected, list) or not isinstance(actual, list):
        return []
    odd = [move for move in expected + actual if (move in expected) != (move in actual)]
    return [move.get("type") for move in odd if isinstance(move, dict)]
