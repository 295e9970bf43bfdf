"""Whether what a port or a trace says came of a request is what the engine says."""

from typing import Any

from msgspec import Struct
from msgspec.structs import astuple

from spoons import BadRules, Grab
from spoons.state import Table
from spoons_verify.protocol import wire
from spoons_verify.protocol.exchange import Exchange

UNORDERED = ("hand", "discard", "moves")


class Scope(Struct, frozen=True):
    """What is compared. A port must give each field in scope; a trace may leave any out."""

    codes: bool = True
    events: bool = True
    optional: bool = False


STATE_ONLY = Scope(codes=False, events=False)


def scope_of(greeting: wire.Greeting) -> Scope:
    return Scope(codes=greeting.offers("errors"), events=greeting.offers("events"))


def wrong_parts(exchange: Exchange, said: wire.Outcome, scope: Scope) -> list[str]:
    """Which of `error`, `moves`, `state` and `events` are wrong. Nothing else decides that."""
    error = said.error or None
    if error != exchange.error and (scope.codes or not (error and exchange.error)):
        return ["error"]
    if (due := exchange.moves) is not None:
        listed = said.moves
        return ["moves"] * (listed is None or len(listed) != len(due) or {*listed} != {*due})
    if exchange.after is None or exchange.error == BadRules.code:
        return []
    wrong = []
    if not (scope.optional if said.state is None else _same_table(exchange.after, said.state)):
        wrong.append("state")
    if scope.events and not (said.events is None and scope.optional):
        told_or_due = exchange.events or (exchange.error and said.events)
        if told_or_due and said.events != exchange.events:
            wrong.append("events")
    return wrong


def plainly_agrees(exchange: Exchange, said: wire.Outcome, scope: Scope) -> bool:
    return not wrong_parts(exchange, said, scope)


def ignores_a_grab(exchange: Exchange, said: wire.Outcome) -> bool:
    """Whether a grab is answered with no refusal, no event and no change."""
    before, idle = exchange.before, not (said.error or said.events)
    if not (isinstance(exchange.request, Grab) and idle and before and said.state):
        return False
    return _same_table(before, said.state)


def _same_table(due: Table, said: Table) -> bool:
    # The state has the table's fields first. Most ports keep our order, so that is tried first.
    theirs = astuple(said)
    return astuple(due)[: len(theirs)] == theirs or _same_but_for_order(due, said)


def _same_but_for_order(due: Any, said: Struct) -> bool:
    for name in said.__struct_fields__:
        ours, theirs = getattr(due, name), getattr(said, name)
        if ours == theirs or (name in UNORDERED and sorted(ours) == sorted(theirs)):
            continue
        if name != "seats" or len(ours) != len(theirs):
            return False
        if not all(a == b or _same_but_for_order(a, b) for a, b in zip(ours, theirs, strict=True)):
            return False
    return True
