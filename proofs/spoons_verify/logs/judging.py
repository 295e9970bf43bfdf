"""A line of a trace, put to the judge."""

import msgspec

from spoons import Rules, State
from spoons.rules import Proposal
from spoons_verify.logs.entries import Entry
from spoons_verify.protocol import wire
from spoons_verify.protocol.exchange import Exchange, answer
from spoons_verify.protocol.own_shuffles import OwnShuffle
from spoons_verify.recognition.spelling import respell
from spoons_verify.referee.compare import Scope, plainly_agrees
from spoons_verify.referee.findings import Finding, mismatch
from spoons_verify.referee.judge import Judgement, judge
from spoons_verify.referee.unasked import settle

SCOPES = {1: Scope(optional=True), 2: Scope(optional=True, unasked=frozenset({"shuffles"}))}
"""What is compared in each format."""


def rules_of(entry: Entry) -> Rules | None:
    """The rules of a header that starts or resumes a game. A refused one has none."""
    if isinstance(entry.request, Proposal) and (state := answer(None, entry.request).after):
        return state.rules
    return None


def judged(
    state: State | None, entry: Entry, version: int, or_from: State | None = None
) -> Judgement:
    """Nearly every line is one right step. Respelling is slow, so it waits until one is not."""
    scope, request = SCOPES[version], entry.request
    if not isinstance(request, OwnShuffle):
        step = answer(state, request)
        if plainly_agrees(step, entry.said, scope):
            return Judgement((step,), step.after)
    if steps := settle(state, request, respelt(entry), scope):
        return Judgement(steps, steps[-1].after)
    return judge(state, request, entry.record, scope, or_from)


def respelt(entry: Entry) -> wire.Outcome:
    """What the line says, with its cards put right in the entry too."""
    respell(entry.record)
    read = {key: entry.record.get(key) for key in entry.form.__struct_fields__}
    entry.said = msgspec.convert(read, wire.Outcome)
    return entry.said


def first_difference(rule: str, right: Exchange, entry: Entry, scope: Scope) -> Finding | None:
    """For the lines of a trace that are no step of the game, and so have one rule to keep."""
    if plainly_agrees(right, entry.said, scope) or plainly_agrees(right, respelt(entry), scope):
        return None
    return mismatch(rule, right, entry.record, scope)
