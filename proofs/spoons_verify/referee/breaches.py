"""The rules that a wrong answer to one step breaks: those of the clauses that it makes false.

One fault is one breach. So clauses about the same part of the answer count once, and what follows
from a wrong loser is held to the loser that the program chose.
"""

from collections.abc import Collection, Iterator
from contextlib import suppress
from copy import copy
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict, replace

from spoons import BadRules, Event, FalseGrab, Grab, SpoonTaken, State
from spoons.rules import Proposal
from spoons.state import Table
from spoons_verify.claims import Clause
from spoons_verify.claims.experiments import Transition
from spoons_verify.claims.theorem import EVERYTHING
from spoons_verify.claims.values import RULE_OF_REFUSAL
from spoons_verify.protocol import wire
from spoons_verify.protocol.exchange import Ask, Exchange
from spoons_verify.referee.compare import Scope, ignores_a_grab, same_table, wrong_parts
from spoons_verify.referee.shuffled import losers
from spoons_verify.referee.stakes import clauses_about, experiments_in, rules_exercised

CARDS = frozenset(("hand", "drawn", "waiting", "stock", "discard"))
_EVENTS = ("events",)
_SCORE = ("letters", "out")

# A step that should have left one of these alone is blamed on the rule that the field is for.
_RULE_OF_FIELD = {"spoons": "spoons.count", "spoon": "round.end", "letters": "letter.next"}


class Breach(Struct, frozen=True):
    """`fields` are the parts of the answer that show it, the most telling first."""

    rule: str
    fields: tuple[str, ...]
    wider: Collection[str] = ()
    words: str | None = None
    beside: Collection[str] = ()


def breaches_in(right: Exchange, said: wire.Outcome, scope: Scope) -> list[Breach]:
    """One at least, if the answer is wrong. The one to report comes first."""
    if not (wrong := wrong_parts(right, said, scope)):
        return []
    if isinstance(right.request, Ask):
        return [Breach("moves.legal", ("error", "moves"))]
    if right.error or said.error or ignores_a_grab(right, said):
        return [*_over_a_refusal(right, said, scope, wrong_verdict="error" in wrong)]
    answered = _as_answered(right, said, scope)
    *decisions, outcome = (_false_of(each, events="events" in wrong) for each in _courses(answered))
    false = [clause for some in decisions for clause in some[:1]] + outcome
    rules = {clause.rule for clause in false}
    found = [replace(each, beside=rules) for each in _told_apart(false, right, answered, scope)]
    return found or [Breach(rules_exercised(right)[0], EVERYTHING)]


def rules_judged(right: Exchange, said: wire.Outcome, scope: Scope) -> list[str]:
    """The rules at stake on the course that the program took, which may not be the right one."""
    if bool(right.error) != bool(said.error) or ignores_a_grab(right, said):
        return []
    at_stake = rules_exercised(right)
    if right.error or not isinstance(right.request, Grab):
        return at_stake
    *_, own = _courses(_as_answered(right, said, scope))
    held = {clause.rule for clause in clauses_about(own) if _guard_holds(clause, own[0])}
    return [rule for rule in at_stake if rule in held]


def _over_a_refusal(
    right: Exchange, said: wire.Outcome, scope: Scope, *, wrong_verdict: bool
) -> Iterator[Breach]:
    """The rules say nothing of what follows from a step that they refuse."""
    if isinstance(right.request, Proposal) and not right.error:
        yield Breach(_rule_for_refusing(right.request, said.error), ("error",))
        return
    if wrong_verdict or not said.error:
        false = _false_of(experiments_in(_as_answered(right, said, scope)), events=False)
        rules = [clause.rule for clause in false if _is_about_the_verdict(clause)]
        if not (wrong_verdict and rules):
            rules.insert(0, rules_exercised(right)[0])
        yield Breach(rules[0], ("error", *_SCORE), _wider(right, scope))
    if said.error and right.before and not isinstance(right.request, Proposal):
        changed = said.state and not same_table(right.before, said.state)
        if changed or (scope.events and said.events):
            yield Breach("refusal.unchanged", EVERYTHING)


def _is_about_the_verdict(clause: Clause) -> bool:
    """Whether it says if a request is accepted or a grab is good, and not what comes of that."""
    decides = clause.about is not Transition or clause.outcome != "accepted"
    return decides and clause.rule != "refusal.unchanged"


def _rule_for_refusing(rules: Proposal, code: str | None) -> str:
    """Both ranges are at stake, and only the word can be odd enough to have been the cause."""
    if code != BadRules.code:
        return "game.start"
    return "table.players" if rules.word.isascii() and 2 <= len(rules.word) <= 8 else "table.word"


def _wider(right: Exchange, scope: Scope) -> list[str]:
    """The rule that gives the right verdict in full, where a narrower one may be blamed."""
    if right.error in RULE_OF_REFUSAL:
        return [RULE_OF_REFUSAL[right.error]]
    first, *more = right.events or (None,)
    if isinstance(first, FalseGrab):
        return ["grab.false"]
    # Without events, the wrong loser of a scramble looks just like a good grab that was punished.
    return ["round.loser"] if isinstance(first, SpoonTaken) and more and not scope.events else []


def _told_apart(
    false: list[Clause], right: Exchange, answered: Exchange, scope: Scope
) -> Iterator[Breach]:
    spoken_of: set[str] = set()
    for clause in false:
        if clause.role == "frame":
            yield from _beyond_the_frame(clause, right, answered)
            continue
        verdict = clause.about is Transition and _is_about_the_verdict(clause)
        parts = {"verdict"} if verdict else _parts_of(clause)
        if spoken_of.isdisjoint(parts):
            fields = _SCORE if clause.fields == EVERYTHING else clause.fields
            wider = _wider(right, scope) if verdict else ()
            yield Breach(_rule_of(clause, right, answered), fields, wider)
        spoken_of |= parts


def _parts_of(clause: Clause) -> set[str]:
    """A card that goes astray is wrong in two places, so all places are one part."""
    if clause.rule == "cards.conserved" or not CARDS.isdisjoint(clause.fields):
        return {*CARDS, *clause.fields} - {"events", "*"}
    return {*clause.fields[:1]} - {"events"}


def _rule_of(clause: Clause, right: Exchange, answered: Exchange) -> str:
    before, due, shown = right.before, right.after, answered.after
    # If the loser is the right one, a letter was taken from another.
    right_loser = before and due and shown and losers(before, shown) == losers(before, due)
    return "letter.next" if clause.rule == "round.loser" and right_loser else clause.rule


def _beyond_the_frame(frame: Clause, right: Exchange, answered: Exchange) -> Iterator[Breach]:
    """A change to the score breaks the rule of its field. Any other breaks the frame's own."""
    after = answered.after
    for field, rule in _RULE_OF_FIELD.items():
        if right.before and after and (frame.fields == EVERYTHING or field in frame.fields):
            after, shown = _put_back(field, right, right.before, after), after
            if after != shown:
                yield Breach(rule, (field,))
    if _false(frame, experiments_in(replace(answered, after=after))[-1]):
        at_stake = rules_exercised(right)
        yield Breach(frame.rule if frame.rule in at_stake else at_stake[0], frame.fields)


def _put_back(field: str, right: Exchange, before: State, after: State) -> State:
    """The state with that field as it was, but for the spoon of one who grabs."""
    if field == "spoons":
        return replace(after, spoons=before.spoons)
    old = {seat.player: {field: getattr(seat, field)} for seat in before.seats}
    if field == "spoon" and isinstance(right.request, Grab):
        del old[right.request.player]
    return replace(after, seats=tuple(replace(s, **old.get(s.player, {})) for s in after.seats))


def _false_of(experiments: list[Any], *, events: bool) -> list[Clause]:
    """The clauses that speak of the events alone count only if the `events` are wrong."""
    by_type = {type(each): each for each in experiments}
    compared = (c for c in clauses_about(experiments) if events or c.fields != _EVENTS)
    return [clause for clause in compared if _false(clause, by_type[clause.about])]


def _false(clause: Clause, experiment: object) -> bool:
    # A claim that cannot even be stated of an answer is not true of it.
    with suppress(LookupError, ValueError, TypeError):
        return clause.is_false_of(experiment)
    return True


def _guard_holds(clause: Clause, experiment: object) -> bool:
    with suppress(LookupError, ValueError, TypeError):
        return clause.guard(experiment)
    return False


def _courses(answered: Exchange) -> Iterator[list[Any]]:
    """The step by the rules, then with the program's loser, then with its word on going out."""
    experiments = experiments_in(answered)
    yield experiments
    step = experiments[0]
    if not (isinstance(step, Transition) and isinstance(step.action, Grab)):
        return
    before, after = step.before, step.after
    lost = losers(before, after)
    seats = [at for at, seat in enumerate(before.seats) if seat.player in lost]
    if len(seats) > 1:
        yield []  # The game has no such course.
        return
    loser = seats[0] if seats else -1 if after.phase == "play" else step.loser
    spelt = loser >= 0 and before.seats[loser].letters + 1 == len(before.rules.word)
    for goes_out in spelt, loser >= 0 and len(after.seats) < len(before.seats):
        if (loser, goes_out) != (step.loser, step.goes_out):
            step = copy(step)
            step.loser, step.goes_out = loser, goes_out
            yield [step]


def _as_answered(right: Exchange, said: wire.Outcome, scope: Scope) -> Exchange:
    """The exchange with the program's answer. What is not compared is taken to be right."""
    error = said.error or None
    if error and right.error and not scope.codes:
        error = right.error
    after = right.before if error else right.after
    if after and said.state and right.error != BadRules.code:
        after = replace(after, **asdict(_in_our_order(said.state, after)))
    events = right.events
    if scope.events and said.events is not None:
        events = said.events
    elif events and after:
        events = _events_implied(right, after) or events
    return replace(right, after=after, error=error, events=None if error else events)


def _in_our_order(said: Table, due: Table) -> Table:
    """The order of a hand and of the discards is the program's own affair."""
    hands = {frozenset(seat.hand): seat.hand for seat in due.seats}

    def arranged(cards: tuple[str, ...], ours: tuple[str, ...]) -> tuple[str, ...]:
        return ours if sorted(cards) == sorted(ours) else cards

    seats = tuple(
        replace(seat, hand=arranged(seat.hand, hands.get(frozenset(seat.hand), ())))
        for seat in said.seats
    )
    return replace(said, seats=seats, discard=arranged(said.discard, due.discard))


def _events_implied(right: Exchange, shown: State) -> tuple[Event, ...] | None:
    """With no events to go by, a grab counted as false if the grabber is the one who lost."""
    grab, before, due = right.request, right.before, right.after
    if not (isinstance(grab, Grab) and before and due and right.events):
        return None
    if (punished := losers(before, shown)) == losers(before, due):
        return right.events[:1]
    return (FalseGrab(grab.player) if punished == [grab.player] else SpoonTaken(grab.player),)
