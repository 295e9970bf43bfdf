"""One line of a trace against the engine, and what may lie behind a wrong one."""

from collections.abc import Reversible

import msgspec

from spoons import Dealt, Leave, Move, Reshuffled, Rules, State
from spoons.rules import Proposal
from spoons_verify.logs.entries import Entry
from spoons_verify.protocol import wire
from spoons_verify.protocol.exchange import Exchange, Request, answer
from spoons_verify.protocol.own_shuffles import OwnShuffle
from spoons_verify.recognition.spelling import respell
from spoons_verify.referee.compare import Scope, plainly_agrees
from spoons_verify.referee.findings import Finding, judge
from spoons_verify.referee.misshuffles import judge_shuffled
from spoons_verify.referee.shuffles import Steps, settle

SCOPE = Scope(optional=True)


def rules_of(entry: Entry) -> Rules | None:
    """The rules of a header that starts or resumes a game. A refused one has none."""
    if isinstance(entry.request, Proposal) and (state := answer(None, entry.request).after):
        return state.rules
    return None


def plainly(exchange: Exchange, entry: Entry) -> Finding | None:
    if plainly_agrees(exchange, entry.said, SCOPE) or plainly_agrees(
        exchange, _respelt(entry), SCOPE
    ):
        return None
    return judge(exchange, entry.record, SCOPE)


def with_shuffles(
    state: State | None, request: Request | OwnShuffle, entry: Entry
) -> tuple[Steps, Finding | None]:
    """The right steps for a line in format 2, and what is wrong with it."""
    steps = settle(state, request, entry.said, SCOPE)
    if steps or (steps := settle(state, request, _respelt(entry), SCOPE)):
        return steps, None
    return judge_shuffled(state, request, entry.record, SCOPE)


def _respelt(entry: Entry) -> wire.Outcome:
    """What the line says, with its cards put right in the record too."""
    respell(entry.record)
    read = {key: entry.record.get(key) for key in entry.form.__struct_fields__}
    return msgspec.convert(read, wire.Outcome)


def hints_for(
    entry: Entry, state: State | None, version: int, earlier: Reversible[tuple[int, State]]
) -> list[str]:
    """`earlier` holds the last lines that changed the state, each with the state before it."""
    request, said = entry.request, entry.said
    if version == 1 and not with_shuffles(state, request, entry)[1]:
        return ['With "format":2 in the header, the shuffle on this line would be right.']
    if not isinstance(request, Move | Leave):
        return []
    if not said.state:
        shuffled = any(isinstance(event, Dealt | Reshuffled) for event in said.events or ())
        return ['An unasked shuffle needs "format":2, and "state" on its line.'] * shuffled
    for line, before in reversed(earlier):
        if not said.error and settle(before, request, _respelt(entry), SCOPE):
            return [
                f"This line would be right in the state before line {line}. If two actions were "
                "applied to one state, hold the table's lock from reading the state to logging it."
            ]
    return []
