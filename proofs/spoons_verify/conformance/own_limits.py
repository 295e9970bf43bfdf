"""Learns which values of the rules a port turns down, once it has refused a game that is allowed.

One refusal does not tell whether the number of players, the word or an option was the cause.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from itertools import islice, product
from random import Random
from typing import Any

from msgspec.structs import replace

from spoons import Rules
from spoons_verify.conformance.failures import PortFailure
from spoons_verify.conformance.live import Astray, LiveTable
from spoons_verify.conformance.port.breakdowns import Breakdown
from spoons_verify.conformance.port.conversation import Launcher, Port
from spoons_verify.play.plan import Plan
from spoons_verify.play.script import Script
from spoons_verify.protocol.options import FIELDS

Accepted = Mapping[str, Sequence[Any]]
"""For each field of which the port refuses some value, the values that it takes."""

_MOST_TRIES = 700
"""Enough for every table and word under the options of the traditional game."""

_RULE_OF_FIELD = {"players": "table.players", "word": "table.word"}


def refuses_a_game(fault: PortFailure) -> bool:
    step = None if fault.breakdown else fault.step
    return bool(
        step and step.starts_game and fault.finding.path == "error" and fault.finding.actual
    )


def accepted_values(launcher: Launcher, plan: Plan) -> Accepted:
    """Found on a fresh process, by changing one field at a time of a game that the port takes."""
    with suppress(Breakdown), Port(launcher) as port:
        table = LiveTable(port, plan.capabilities)

        def takes(rules: Rules) -> bool:
            with suppress(Astray):
                Script(rules, Random(0), plan.capabilities, table).finish()
                table.flush()
            if table.played.breakdown:
                raise table.played.breakdown
            return all(each.finding.path != "error" for each in table.played.mistakes.values())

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
    finding = replace(fault.finding, rule=_RULE_OF_FIELD.get(field, "game.start"))
    return replace(fault, finding=finding, script=[fault.step], supports=accepted)
