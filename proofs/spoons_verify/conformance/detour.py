"""A second plan, which keeps clear of known failures so as to test what lies behind them."""

from collections.abc import Sequence

from spoons import Deal, Reshuffle
from spoons_verify.conformance.failures import PortFailure
from spoons_verify.play.capabilities import SITUATIONS
from spoons_verify.play.plan import Plan
from spoons_verify.protocol.options import OPTIONS


def detour(
    plan: Plan, known: Sequence[Sequence[PortFailure]]
) -> tuple[Plan, tuple[type, ...]] | None:
    """The plan, and the shuffles to learn from the port; or None if there is no way round.

    `known` has samples of each known failure. What all of one's games have in common is avoided.
    """
    capabilities, values = plan.capabilities, dict(plan.values)
    misread: set[type] = set()
    for samples in known:
        astray = [fault for fault in samples if not fault.finding.in_step]
        steps = [fault.step for fault in astray if fault.step and fault.step.before]
        if not steps:
            continue
        if all(step.after is step.before for step in steps):
            capabilities = capabilities.stricter(shunned=[step.kind for step in steps])
            continue
        if not capabilities.shuffles:
            misread |= {type(step.request) for step in steps} & {Deal, Reshuffle}
        capabilities = capabilities.stricter(
            avoid=[s for s in SITUATIONS if _all_pass_through(astray, s)]
        )
        for name in OPTIONS:
            failing = {getattr(step.before.rules, name) for step in steps if step.before}
            values[name] = [v for v in values[name] if v not in failing] or values[name]
    if capabilities is plan.capabilities:
        return None
    capabilities = capabilities.stricter(supports={name: values[name] for name in OPTIONS})
    return Plan(capabilities, plan.seed + 1, by_play=bool(misread)), tuple(misread)


def _all_pass_through(faults: Sequence[PortFailure], situation: str) -> bool:
    arises = SITUATIONS[situation]
    return all(any(e.before and arises(e, e.before) for e in fault.script) for fault in faults)
