"""Learns which values of the rules a port turns down, once it has not started a game.

One refusal does not tell whether the number of players, the word or an option was the cause.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from itertools import islice, product
from typing import Any

from msgspec.structs import replace

from spoons import Rules
from spoons_verify.conformance.failures import PortFailure, failures_in
from spoons_verify.conformance.port.breakdowns import Breakdown
from spoons_verify.conformance.port.conversation import Launcher, Port
from spoons_verify.conformance.tables import play_recorded
from spoons_verify.play.plan import Plan
from spoons_verify.protocol.exchange import answer
from spoons_verify.protocol.options import FIELDS

Accepted = Mapping[str, Sequence[Any]]
"""For each field of which the port refuses some value, the values that it takes."""

_MOST_TRIES = 700
"""Enough for every table and word under the options of the traditional game."""

_MOST_CRASHES = 30

_RULE_OF_FIELD = {"players": "table.players", "word": "table.word"}


def starts_no_such_game(fault: PortFailure) -> bool:
    """Whether the port refuses a game that is allowed, dies of it, or seats another number."""
    step, finding = fault.step, fault.finding
    if not (step and step.starts_game and step.after):
        return False
    if breakdown := fault.breakdown:
        return not (breakdown.slow or breakdown.general or breakdown.stray_line or fault.mistake)
    refused = finding.path == "error" and bool(finding.actual)
    return refused or bool(finding.state and len(finding.state.seats) != len(step.after.seats))


def accepted_values(launcher: Launcher, plan: Plan) -> Accepted:
    """Found on fresh processes, by changing one field at a time of a game that the port takes."""
    with suppress(Breakdown), ExitStack() as stack:
        ports = [stack.enter_context(Port(launcher))]

        def takes(rules: Rules) -> bool:
            played = play_recorded(ports[-1], plan.capabilities, [answer(None, rules)])
            if played.breakdown and (played.breakdown.slow or len(ports) > _MOST_CRASHES):
                raise played.breakdown
            if played.breakdown:
                ports.append(stack.enter_context(Port(launcher)))
            return not any(map(starts_no_such_game, failures_in(played)))

        return _one_field_at_a_time(plan.values, takes)
    return {}


def _one_field_at_a_time(values: Accepted, takes: Callable[[Rules], bool]) -> Accepted:
    # The first fields change fastest, since a port is most likely to limit those.
    backwards = product(*(values[field] for field in reversed(FIELDS)))
    games = (Rules(*reversed(each)) for each in backwards)
    if (taken := next(filter(takes, islice(games, _MOST_TRIES)), None)) is None:
        return {}
    found = {f: [v for v in values[f] if takes(replace(taken, **{f: v}))] for f in FIELDS}
    return {field: each for field, each in found.items() if each != values[field]}


def blamed_on_its_field(fault: PortFailure, accepted: Accepted) -> PortFailure:
    """The refusal under the rule of the first field that explains it, if one does."""
    assert fault.step
    rules = fault.step.request
    field = next((f for f, values in accepted.items() if getattr(rules, f) not in values), None)
    if field is None:
        return fault
    rule = fault.finding.rule if fault.breakdown else _RULE_OF_FIELD.get(field, "game.start")
    wider = () if fault.finding.path == "error" else (fault.finding.rule,)
    finding = replace(fault.finding, rule=rule, wider=wider)
    return replace(fault, finding=finding, script=[fault.step], supports=accepted)
