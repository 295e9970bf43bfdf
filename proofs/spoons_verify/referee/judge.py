"""The one judge of the kit, of replay and of `port_machine`.

Given the state before, the request and the reply: which rules were at stake, and which does the
reply break? Nearly every reply is right, so it is first compared with the engine's.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from spoons import Deal, Draw, FalseGrab, Grab, Pass, Reshuffle, SpoonTaken, State, four_of_a_kind
from spoons.refusals import GROUNDS
from spoons.rules import Proposal
from spoons.state import Table
from spoons_verify.protocol import codec, wire
from spoons_verify.protocol.exchange import Exchange, Request, answer, ends_round
from spoons_verify.protocol.own_shuffles import OwnShuffle
from spoons_verify.referee.breaches import Breach, breaches_in, rules_judged
from spoons_verify.referee.compare import Scope, cards_have_stopped, same_table, without_leftovers
from spoons_verify.referee.differences import Difference, differences, typed, well_typed
from spoons_verify.referee.findings import Finding, finding_at, wrong_score
from spoons_verify.referee.restoring import believed
from spoons_verify.referee.shares import taken_apart
from spoons_verify.referee.stakes import rules_exercised
from spoons_verify.referee.unasked import Course, Steps, Tracker, asked_in, joined, settle

_DEEDS = {
    Deal: "it dealt",
    Reshuffle: "it reshuffled",
    Draw: "it drew for player {0.player}",
    Grab: "it took a spoon for player {0.player}",
    Pass: "it passed {0.card} for player {0.player}",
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


def settled(
    before: State | None, request: Request | OwnShuffle, said: codec.Json, scope: Scope
) -> Steps | None:
    """The steps that make a reply right, if any do. This is quicker than to judge it."""
    for telling in _tellings(before, request, said, scope):
        outcome, garbled = typed(telling)
        if not garbled and (steps := settle(before, request, outcome, scope)):
            return steps
    return None


def _judged(
    before: State | None, request: Request | OwnShuffle, said: codec.Json, scope: Scope
) -> Judgement:
    if steps := settled(before, request, said, scope):
        return Judgement(steps, steps[-1].after)
    telling = _tellings(before, request, said, scope)[0]
    outcome = typed(telling)[0]
    courses = Tracker(outcome, scope, hopeful=False).courses(before, request)
    compared = ((each, differences(joined(each[0]), telling, scope)) for each in courses)
    (steps, forbidden), found = min(compared, key=lambda pair: _distance(pair[0], pair[1], outcome))
    if not found:
        return Judgement(steps, steps[-1].after)
    if malformed := [each for each in found if each.kind != "value"]:
        mended = well_typed(telling, malformed)
        rest = _judged(before, request, mended, scope) if mended else Judgement(steps, None)
        in_step = rest.after is rest.steps[-1].after
        finding = finding_at(malformed[0], "protocol.types", in_step=in_step, state=outcome.state)
        return replace(rest, said=said, scope=scope, findings=[finding, *rest.findings])
    judgement = Judgement(steps, _own_state(joined(steps), outcome, scope), said=said, scope=scope)
    breaches, judged = _breaches((steps, forbidden), request, outcome, scope)
    findings = [*_findings(breaches, found, outcome, judgement)]
    passed_over = {*judgement.at_stake} - judged - {each.rule for each in findings}
    return replace(judgement, findings=findings, passed_over=frozenset(passed_over))


def _tellings(
    before: State | None, request: object, said: codec.Json, scope: Scope
) -> list[codec.Json]:
    """The reply with the right events for those that are not compared, the likeliest way first.

    Under `leftovers`, the event of a pass that stops the cards may be anything, or missing.
    """
    events = said.get("events") or []
    if isinstance(request, Proposal) or not scope.events:
        return [said | {"events": None}] if not said.get("error") or not scope.events else [said]
    if not ("leftovers" in scope.avoid and isinstance(request, Pass) and isinstance(events, list)):
        return [said]
    step = answer(before, request)
    kinds = [event.get("type") if isinstance(event, dict) else None for event in events]
    grabbed = "spoon_taken" in kinds and {"stealth", "grabs"} <= scope.avoid | scope.unasked
    if not (step.events and step.after and (grabbed or cards_have_stopped(step.after, scope))):
        return [said]
    at, right = int(kinds[:1] == ["reshuffled"]), codec.as_json(step.events)
    rests = [at] if kinds[at : at + 1] == ["spoon_taken"] else [at + 1, at]
    return [said | {"events": [*events[:at], *right, *events[rest:]]} for rest in rests]


def _distance(course: Course, found: list[Difference], said: wire.Outcome) -> tuple[int, ...]:
    """What is left unexplained: grabs that the events tell, fields of the state, and all else.

    A forbidden step explains all that it could have changed, but one that is allowed is likelier.
    """
    steps, forbidden = course
    told = {Grab(e.player) for e in said.events or () if isinstance(e, SpoonTaken | FalseGrab)}
    told -= {step.request for step in (*steps, forbidden) if step}
    wrong = [each for each in found if each.keys[0] == "state"]
    if forbidden:
        reshuffled = isinstance(forbidden.request, Reshuffle)
        wrong = [each for each in wrong if reshuffled and each.field not in ("stock", "discard")]
    return len(told), len(wrong) + bool(forbidden), bool(forbidden), len(found)


def _breaches(
    course: Course, request: object, said: wire.Outcome, scope: Scope
) -> tuple[list[Breach], set[str]]:
    """What a wrong reply breaks, and the rules that were judged on the way."""
    steps, forbidden = course
    due = joined(steps).events or ()
    if forbidden and said.events:
        said = replace(said, events=said.events[: len(due)])
    moved = any(step.unasked and hasattr(step.request, "player") for step in steps)
    jumbled = moved and said.events != due and Counter(said.events) == Counter(due)
    told = replace(said, events=due) if jumbled else said
    shares, cards = taken_apart(steps, told, scope, own_shuffle=isinstance(request, OwnShuffle))
    breaches = [breach for share in shares for breach in breaches_in(share)] + cards
    # After wrong scoring, a step may be forbidden only because other players sit there.
    if forbidden and not (breaches and any(map(ends_round, steps))):
        breaches = [_for_taking(forbidden)]
    elif jumbled:
        words = "the events are not in the order in which the steps happened"
        breaches.append(Breach("play.sequence", ("events",), words=words))
    if not breaches:
        # Every share is right, so the fault is in what only the last shuffle could have done.
        shuffles = (step for step in reversed(steps) if not hasattr(step.request, "player"))
        breaches = [Breach(rules_exercised(next(shuffles, asked_in(steps)))[0])]
    return breaches, {rule for share in shares for rule in rules_judged(share)}


def _for_taking(step: Exchange) -> Breach:
    """An unasked step that the rules refuse, a grab that is false, or a pass."""
    rule, *others = rules_exercised(step)
    cause = next(why for code, (_, why) in GROUNDS.items() if code == (step.error or "too_early"))
    if isinstance(step.request, Pass) and not step.error:
        cause = "a port must wait to be told which card to pass"
    words = f"{_DEEDS[type(step.request)].format(step.request)}, but {cause}"
    return Breach(rule, words=words, wider={"grab.false"}.intersection(others))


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
    """One for each fault and rule, each shown by a difference of its own if there is one."""
    whole, unused, beside = judgement.whole, [*found], {breach.rule for breach in breaches}
    rules: set[str] = set()
    spoken_of: set[str] = set()
    for breach in breaches:
        if breach.rule not in rules and spoken_of.isdisjoint(breach.about):
            rules.add(breach.rule)
            telling = (
                d for field in breach.fields for d in unused if field in (d.field, d.keys[0])
            )
            culprit = next(telling, (unused or found)[0])
            unused = [each for each in unused if each is not culprit]
            shown = said.state if culprit.field != "error" else None
            yield finding_at(
                culprit,
                breach.rule,
                breach.words or (wrong_score(whole, shown, breach.rule) if shown else None),
                in_step=judgement.after is whole.after,
                state=said.state,
                wider=breach.wider,
                beside=beside,
                echoes=[*_echoes(breach.rule, whole, said)],
            )
        spoken_of.update(breach.about)


def _echoes(rule: str, step: Exchange, said: wire.Outcome) -> Iterator[Exchange]:
    """For a list of moves, each that is mislisted. For a grab on another's four, the holder's."""
    if step.moves is not None and said.moves is not None:
        yield from (answer(step.before, move) for move in {*said.moves} ^ {*step.moves})
    elif step.before and rule == "grab.any_hand":
        holders = (seat for seat in step.before.seats if four_of_a_kind(seat.hand))
        yield from (answer(step.before, Grab(seat.player)) for seat in holders)
