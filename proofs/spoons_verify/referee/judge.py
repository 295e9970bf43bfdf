"""The one judge of the kit, of replay and of `port_machine`.

Given the state before, the request and the reply: which rules were at stake, and which does the
reply break? Nearly every reply is right, so it is first compared with the engine's.
"""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from copy import deepcopy
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from spoons import Deal, Draw, Grab, Pass, Reshuffle, State, four_of_a_kind
from spoons.refusals import GROUNDS
from spoons.rules import Proposal
from spoons.state import Table
from spoons_verify.protocol import codec, wire
from spoons_verify.protocol.exchange import Exchange, Request, answer, ends_round
from spoons_verify.protocol.own_shuffles import OwnShuffle
from spoons_verify.referee.breaches import Breach, rules_judged
from spoons_verify.referee.compare import Scope, cards_have_stopped, same_table, without_leftovers
from spoons_verify.referee.differences import Difference, differences, typed
from spoons_verify.referee.findings import Finding, describe, value_at, wrong_score
from spoons_verify.referee.restoring import believed
from spoons_verify.referee.shares import taken_apart
from spoons_verify.referee.stakes import rules_exercised
from spoons_verify.referee.unasked import (
    Reconstruction,
    Reconstructor,
    Steps,
    asked_in,
    has_unseen_round,
    joined,
    settle,
)

_DEEDS = {
    Deal: "it dealt",
    Reshuffle: "it reshuffled",
    Draw: "it drew for player {0.player}",
    Grab: "it took a spoon for player {0.player}",
}


class Judgement(Struct, frozen=True, dict=True):
    """`steps` are the right ones that come nearest to the reply. A right reply has no findings.

    `after` is the state to go on from: the program's own, or None if no game could be in that.
    """

    steps: Steps
    after: State | None
    findings: Sequence[Finding] = ()
    passed_over: frozenset[str] = frozenset()
    """The rules at stake that the program never came to, as it took another course."""
    said: codec.Json = {}
    """The reply, if it is wrong, which was judged in this `scope`."""
    scope: Scope = Scope()

    @property
    def finding(self) -> Finding:
        """The one to report, if the reply is wrong."""
        return self.findings[0]

    @property
    def asked(self) -> Exchange:
        return asked_in(self.steps)

    @property
    def whole(self) -> Exchange:
        """From the state that the program last showed to the one that it should show now."""
        return joined(self.steps)

    @cached_property
    def at_stake(self) -> list[str]:
        return [*dict.fromkeys(rule for step in self.steps for rule in rules_exercised(step))]

    @property
    def broken(self) -> list[str]:
        return [finding.rule for finding in self.findings]


def judge(
    before: State | None,
    request: Request | OwnShuffle,
    said: codec.Json,
    scope: Scope,
    or_from: State | None = None,
) -> Judgement:
    """`or_from` is the right state, where the program may only have shown a wrong one."""
    judgement = _judged(before, request, said, scope)
    if judgement.findings and or_from and or_from is not before:
        other = _judged(or_from, request, said, scope)
        return min(judgement, other, key=_wrongness)
    return judgement


def _wrongness(judgement: Judgement) -> tuple[bool, int, bool]:
    wrong_verdict = any(finding.path == "error" for finding in judgement.findings)
    return wrong_verdict, len(judgement.findings), judgement.after is None


def is_right(
    before: State | None, request: Request | OwnShuffle, said: codec.Json, scope: Scope
) -> bool:
    """Whether `judge` would find nothing, without resort to a round that went by unseen."""
    outcome, garbled = typed(_with_the_winning_pass_told(before, request, said, scope))
    matters = {*garbled} if scope.events else {*garbled} - {"events"}
    steps = None if matters else settle(before, request, outcome, scope)
    return steps is not None and not has_unseen_round(steps)


def _judged(
    before: State | None, request: Request | OwnShuffle, said: codec.Json, scope: Scope
) -> Judgement:
    said = _with_the_winning_pass_told(before, request, said, scope)
    outcome, garbled = typed(said)
    if not garbled and (steps := settle(before, request, outcome, scope)):
        return Judgement(steps, steps[-1].after)
    if isinstance(request, Proposal):
        outcome.events = None
    candidates = [*Reconstructor(before, outcome, scope, hopeful=False).around(request)]
    nearest = min(candidates, key=lambda each: _distance(each, outcome, scope))
    whole = joined(nearest.steps)
    if not (found := differences(whole, said, scope)):
        return Judgement(nearest.steps, whole.after)
    if malformed := [each for each in found if each.kind != "value"]:
        mended = _well_typed(said, malformed)
        unread = Judgement(nearest.steps, None)
        rest = _judged(before, request, mended, scope) if mended else unread
        finding = _finding(Breach("protocol.types", ()), malformed[0], outcome, rest)
        return replace(rest, said=said, scope=scope, findings=[finding, *rest.findings])
    own_shuffle = isinstance(request, OwnShuffle)
    told = outcome
    if nearest.forbidden and outcome.events:
        told = replace(outcome, events=outcome.events[: len(whole.events or ())])
    shares, breaches = taken_apart(nearest.steps, told, scope, own_shuffle=own_shuffle)
    # After wrong scoring, a step may be forbidden only because other players sit there.
    if nearest.forbidden and not (breaches and any(map(ends_round, nearest.steps))):
        breaches = [_for_taking(nearest.forbidden)]
    judgement = Judgement(nearest.steps, _own_state(whole, outcome, scope), said=said, scope=scope)
    judged = {rule for share in shares for rule in rules_judged(*share, scope)}
    findings = [*_findings(breaches or [_in_a_shuffle(nearest.steps)], found, outcome, judgement)]
    passed_over = {*judgement.at_stake} - judged - {each.rule for each in findings}
    return replace(judgement, findings=findings, passed_over=frozenset(passed_over))


def _with_the_winning_pass_told(
    before: State | None, request: object, said: codec.Json, scope: Scope
) -> codec.Json:
    """Under `leftovers`, the event of a pass that stops the cards may be anything, or missing."""
    if not ("leftovers" in scope.avoid and scope.events and isinstance(request, Pass)):
        return said
    step, events = answer(before, request), said.get("events") or []
    if not (step.events and step.after and isinstance(events, list)):
        return said
    kinds = [event.get("type") if isinstance(event, dict) else None for event in events]
    grabbed = "spoon_taken" in kinds and {"stealth", "grabs"} <= scope.avoid | scope.unasked
    if not (grabbed or cards_have_stopped(step.after, scope)):
        return said
    at = int(kinds[:1] == ["reshuffled"])
    right = codec.as_json(step.events)
    tellings = ([*events[:at], *right, *events[rest:]] for rest in (at, at + 1))
    replies = [said | {"events": telling} for telling in tellings]
    if kinds[at : at + 1] == ["spoon_taken"] or settle(
        before, request, typed(replies[0])[0], scope
    ):
        return replies[0]
    return replies[1]


def _distance(candidate: Reconstruction, said: wire.Outcome, scope: Scope) -> tuple[int, bool]:
    """How many cards and seats are left unexplained, and whether the events tell of other steps.

    A forbidden step explains all that it could have changed, but one that is allowed is likelier.
    """
    whole, forbidden = joined(candidate.steps), candidate.forbidden
    if forbidden and (whole.error or not isinstance(forbidden.request, Reshuffle)):
        return 0, False
    if whole.error or not (whole.after and said.state):
        return sys.maxsize, False
    ours, theirs = (_placed(table, piles=not forbidden) for table in (whole.after, said.state))
    told = scope.events and said.events is not None
    other_events = told and [*map(type, said.events or ())] != [*map(type, whole.events or ())]
    return (ours - theirs + (theirs - ours)).total() + bool(forbidden), other_events


def _placed(table: Table, *, piles: bool) -> Counter[object]:
    places: list[object] = []
    if piles:
        places += [("stock", card) for card in table.stock]
        places += [("discard", card) for card in table.discard]
    for seat in table.seats:
        places += [(seat.player, card) for card in (*seat.hand, *seat.waiting)]
        places += (seat.player, "drawn", seat.drawn), (seat.player, seat.letters, seat.spoon)
    return Counter(places)


def _well_typed(said: codec.Json, malformed: list[Difference]) -> codec.Json | None:
    """The reply with the right values for those of the wrong type, so that the rest is judged."""
    mended = deepcopy(said)
    for each in malformed:
        value_at(mended, each.keys[:-1])[each.keys[-1]] = each.expected
    # Python takes 1 and true for equal, and JSON does not.
    return None if repr(mended) == repr(said) else mended


def _for_taking(step: Exchange) -> Breach:
    """An unasked step that the rules refuse, or an unasked grab that is false."""
    rule, *others = rules_exercised(step)
    deed = _DEEDS[type(step.request)].format(step.request)
    cause = next(why for code, (_, why) in GROUNDS.items() if code == (step.error or "too_early"))
    return Breach(rule, (), {"grab.false"}.intersection(others), f"{deed}, but {cause}")


def _in_a_shuffle(steps: Steps) -> Breach:
    """Every share is right, so the fault is in what only the last shuffle could have done."""
    shuffles = (step for step in reversed(steps) if not hasattr(step.request, "player"))
    return Breach(rules_exercised(next(shuffles, asked_in(steps)))[0], ())


def _own_state(whole: Exchange, said: wire.Outcome, scope: Scope) -> State | None:
    same_verdict = bool(said.error) == bool(whole.error)
    if isinstance(whole.request, Proposal) and (said.error or whole.error):
        return whole.after if same_verdict else None
    if whole.moves is not None or (same_verdict and not said.state):
        return whole.after
    if not (said.state and whole.after):
        return whole.before if said.error else None
    shown = without_leftovers(said.state, whole.after, scope)
    return as_believed(shown, whole)


def as_believed(shown: Table, step: Exchange) -> State | None:
    """The state to go on from. If it is the right one, or unchanged, it is that very object."""
    assert step.after
    for state in step.after, None if step.starts_game else step.before:
        if state and same_table(state, shown):
            return state
    return believed(shown, step.after.rules)


def _findings(
    breaches: list[Breach], found: list[Difference], said: wire.Outcome, judgement: Judgement
) -> Iterator[Finding]:
    """One for each rule, each shown by a difference of its own if there is one."""
    rules: set[str] = set()
    unused = [*found]
    for breach in breaches:
        if breach.rule not in rules:
            rules.add(breach.rule)
            telling = (each for field in breach.fields for each in unused if each.is_in(field))
            culprit = next(telling, (unused or found)[0])
            unused = [each for each in unused if each is not culprit]
            yield _finding(breach, culprit, said, judgement)


def _finding(
    breach: Breach, culprit: Difference, said: wire.Outcome, judgement: Judgement
) -> Finding:
    whole = judgement.whole
    words = breach.words
    if culprit.kind == "value" and culprit.field != "error":
        words = words or wrong_score(whole, said, breach.rule)
    return Finding(
        breach.rule,
        words or describe(culprit),
        culprit.path,
        culprit.expected,
        culprit.actual,
        in_step=judgement.after is whole.after,
        state=said.state,
        missing=culprit.kind == "missing",
        wider=breach.wider,
        beside=breach.beside,
        echoes=[*_echoes(breach.rule, whole, said)],
    )


def _echoes(rule: str, step: Exchange, said: wire.Outcome) -> Iterator[Exchange]:
    """For a list of moves, each that is mislisted. For a grab on another's four, the holder's."""
    if step.moves is not None and said.moves is not None:
        yield from (answer(step.before, move) for move in {*said.moves} ^ {*step.moves})
    elif step.before and rule == "grab.any_hand":
        holders = (seat for seat in step.before.seats if four_of_a_kind(seat.hand))
        yield from (answer(step.before, Grab(seat.player)) for seat in holders)
