"""A line of a trace, put to the judge. A move of another round must be refused [play.late]."""

from msgspec.structs import replace

from spoons import Deal, Move, Rules, State
from spoons.rules import Proposal
from spoons_verify.logs.entries import Entry
from spoons_verify.protocol.exchange import Exchange, answer
from spoons_verify.protocol.own_shuffles import OwnShuffle
from spoons_verify.referee.compare import Scope, plainly_agrees
from spoons_verify.referee.findings import Finding, mismatch
from spoons_verify.referee.judge import Judgement, judge
from spoons_verify.referee.restoring import believed
from spoons_verify.referee.shuffled import filled_in, losers
from spoons_verify.referee.unasked import settle

LATE = "play.late"
SCOPES = {1: Scope(optional=True), 2: Scope(optional=True, unasked=frozenset({"shuffles"}))}
"""What is compared in each format."""


def rules_of(entry: Entry) -> Rules | None:
    """The rules of a header that starts or resumes a game. A refused one has none."""
    if isinstance(entry.request, Proposal) and (state := answer(None, entry.request).after):
        return state.rules
    return None


def judged(state: State | None, entry: Entry, version: int, right: State | None) -> Judgement:
    """`right` is the rules' state, where the line before may only have shown a wrong one."""
    scope, request = SCOPES[version], entry.request
    if not isinstance(request, OwnShuffle):
        step = answer(state, request)
        if plainly_agrees(step, entry.said, scope):
            return Judgement((step,), step.after)
    if steps := settle(state, request, entry.said, scope):
        return Judgement(steps, steps[-1].after)
    return judge(state, request, entry.record, scope, right)


def first_difference(rule: str, right: Exchange, entry: Entry, scope: Scope) -> Finding | None:
    """For the lines of a trace that are no step of the game, and so have one rule to keep."""
    if plainly_agrees(right, entry.said, scope):
        return None
    return mismatch(rule, right, entry.record, scope)


class RoundCounter:
    """`number` is the last round dealt, or if that is not `known`, the least that it can be."""

    def __init__(self) -> None:
        self.number, self.known = 0, True

    def follow(self, step: Exchange) -> None:
        self.number += type(step.request) is Deal and not step.error

    def is_other(self, entry: Entry, state: State) -> bool:
        """Whether the line's action belongs to no round in play, and is to be judged as late."""
        made, refused = entry.round, bool(entry.said.error)
        if made is None:
            return False
        if not isinstance(entry.request, Move):
            return refused and made < self.number
        if state.phase != "play":
            return refused or made <= self.number
        if self.known or made < self.number:
            return made != self.number
        if not refused:
            self.number, self.known = made, True
        return refused

    def judged_as_late(self, state: State, entry: Entry) -> Judgement:
        error, shown = entry.said.error, entry.said.state
        refusal = Exchange(filled_in(entry.request, state, None), state, state, error or "late")
        if not error:
            cost = " and cost a letter" if shown and losers(state, shown) else ""
            now = f"the last to be dealt is {'round' if self.known else 'at least'} {self.number}"
            when = f"the move is from round {entry.round}, which is not in play ({now})"
            message = f"{when}, so it must be refused, but it was accepted{cost}"
            finding = Finding(LATE, message, "error", "late", None, state=shown)
        elif changed := first_difference(LATE, refusal, entry, Scope(codes=False, optional=True)):
            message = f"a late move must change nothing, but {changed.message}"
            finding = replace(changed, message=message)
        else:
            return Judgement((refusal,), state)
        after = believed(shown, state.rules) if shown else state if error else None
        return Judgement((refusal,), after, [finding])
