"""The rules that a wrong answer to one step breaks: those of the clauses that it makes false.

What follows from a wrong loser is held to the loser that the program chose, so that a second fault
shows behind the first.
"""

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from copy import copy
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from spoons import BadRules, FalseGrab, Grab, SpoonTaken
from spoons.rules import Proposal
from spoons_verify.claims import Clause
from spoons_verify.claims.experiments import Transition
from spoons_verify.claims.theorem import EVERYTHING
from spoons_verify.claims.values import RULE_OF_REFUSAL
from spoons_verify.protocol.exchange import Exchange
from spoons_verify.referee.places import CARDS, places, strays, with_places
from spoons_verify.referee.shuffled import losers
from spoons_verify.referee.stakes import clauses_about, experiments_in, rules_exercised

_SCORE = ("letters", "out")

# A step that should have left one of these alone is blamed on the rule that the field is for.
_RULE_OF_FIELD = {"spoons": "spoons.count", "spoon": "round.end", "letters": "letter.next"}


class Breach(Struct, frozen=True):
    """`fields` are the parts of the answer that show it, the most telling first."""

    rule: str
    fields: tuple[str, ...] = ()
    about: Collection[str] = ()
    """The cards that are astray, or else a part of the answer. Two that share any are one fault."""
    words: str | None = None
    wider: Collection[str] = ()


class Share(Struct, frozen=True):
    """A step with the right answer, and with the program's. `told` says that it gave events."""

    right: Exchange
    answered: Exchange
    told: bool

    @property
    def is_off_course(self) -> bool:
        """Whether it is wrongly refused, wrongly accepted, or a grab that is ignored."""
        right, answered = self.right, self.answered
        idle = answered.after == right.before and not (self.told and answered.events)
        ignored = isinstance(right.request, Grab) and idle and not answered.error
        return ignored or bool(right.error) != bool(answered.error)


def breaches_in(share: Share) -> list[Breach]:
    """One at least, if the answer is wrong. The one to report comes first."""
    right, answered = share.right, share.answered
    if right.moves is not None:
        return [Breach("moves.legal")]
    if right.error or share.is_off_course:
        return [*_over_a_refusal(share)]
    wrong_events = share.told and answered.events != right.events
    if not wrong_events and answered.after == right.after:
        return []
    *decisions, outcome = (_false_of(answered, course, wrong_events) for course in _courses(share))
    false = [clause for some in decisions for clause in some[:1]] + outcome
    found = [breach for clause in false for breach in _breaches_of(clause, share)]
    return found or [Breach(rules_exercised(right)[0])]


def rules_judged(share: Share) -> list[str]:
    """The rules at stake on the course that the program took, which may not be the right one."""
    at_stake = [] if share.is_off_course else rules_exercised(share.right)
    if share.right.error or not isinstance(share.right.request, Grab):
        return at_stake
    *_, own = _courses(share)
    held = {c.rule for c in clauses_about(Grab, False) for step in own if _is(c.guard, step)}
    return [rule for rule in at_stake if rule in held]


def _over_a_refusal(share: Share) -> Iterator[Breach]:
    """The rules say nothing of what follows from a step that they refuse."""
    right, answered = share.right, share.answered
    if isinstance(right.request, Proposal) and not right.error:
        yield Breach(_rule_for_refusing(right.request, answered.error))
        return
    wrong_verdict = answered.error != right.error
    if wrong_verdict or not answered.error:
        false = _false_of(answered, experiments_in(answered), False) if wrong_verdict else ()
        rules = [clause.rule for clause in false if _decides(clause)] or rules_exercised(right)
        yield Breach(rules[0], ("error", *_SCORE), wider=_wider(share))
    changed = answered.after != right.before or answered.events
    if answered.error and changed and not isinstance(right.request, Proposal):
        yield Breach("refusal.unchanged")


def _decides(clause: Clause) -> bool:
    """Whether it says if a request is accepted or a grab is good, and not what comes of that."""
    return clause.outcome != "accepted" and clause.rule != "refusal.unchanged"


def _rule_for_refusing(rules: Proposal, code: str | None) -> str:
    """Both ranges are at stake, and only the word can be odd enough to have been the cause."""
    if code != BadRules.code:
        return "game.start"
    return "table.players" if rules.word.isascii() and 2 <= len(rules.word) <= 8 else "table.word"


def _wider(share: Share) -> list[str]:
    """The rule that gives the right verdict in full, where a narrower one may be blamed."""
    if (error := share.right.error) in RULE_OF_REFUSAL:
        return [RULE_OF_REFUSAL[error]]
    first, *more = share.right.events or (None,)
    if isinstance(first, FalseGrab):
        return ["grab.false"]
    # Without events, the wrong loser of a scramble looks just like a good grab that was punished.
    return ["round.loser"] if isinstance(first, SpoonTaken) and more and not share.told else []


def _breaches_of(clause: Clause, share: Share) -> Iterator[Breach]:
    before, due, shown = share.right.before, share.right.after, share.answered.after
    if clause.role == "frame":
        yield from _beyond_the_frame(clause, share)
    elif clause.about is Transition and _decides(clause):
        yield Breach(clause.rule, _SCORE, {"verdict"}, wider=_wider(share))
    elif clause.rule == "cards.conserved" or not CARDS.isdisjoint(clause.fields):
        piles = CARDS.intersection(clause.fields) or CARDS
        yield Breach(clause.rule, clause.fields, strays(due, shown, piles))
    elif clause.fields != EVERYTHING:
        yield Breach(clause.rule, clause.fields, {clause.fields[0]} - {"events"})
    else:
        # If the loser is the right one, a letter was taken from another.
        same = before and due and shown and losers(before, shown) == losers(before, due)
        rule = "letter.next" if clause.rule == "round.loser" and same else clause.rule
        yield Breach(rule, _SCORE, {"letters" if clause.rule == "letter.next" else "course"})


def _beyond_the_frame(frame: Clause, share: Share) -> Iterator[Breach]:
    """A change to the score breaks the rule of its field. Any other breaks the frame's own."""
    right, shown = share.right, share.answered.after
    assert shown
    old = places(right.before)
    if isinstance(right.request, Grab):
        del old[right.request.player, "spoon"]
    for field, rule in _RULE_OF_FIELD.items():
        mended = with_places(shown, {at: value for at, value in old.items() if at[1] == field})
        if mended != shown and (frame.fields == EVERYTHING or field in frame.fields):
            yield Breach(rule, (field,))
            shown = mended
    (rest,) = experiments_in(replace(share.answered, after=shown))
    if _is(frame.is_false_of, rest, unstated=True):
        at_stake = rules_exercised(right)
        yield Breach(frame.rule if frame.rule in at_stake else at_stake[0], frame.fields)


def _false_of(answered: Exchange, experiments: list[Any], wrong_events: bool) -> list[Clause]:
    """The clauses that speak of the events alone count only if those are wrong."""
    clauses = clauses_about(type(answered.request), bool(answered.error))
    compared = (c for c in clauses if wrong_events or c.fields != ("events",))
    return [c for c in compared if any(_is(c.is_false_of, e, unstated=True) for e in experiments)]


def _is(test: Callable[[Any], bool], experiment: object, *, unstated: bool = False) -> bool:
    """A wrong answer may be such that a guard or a claim cannot even be stated of it."""
    with suppress(LookupError, ValueError, TypeError):
        return test(experiment)
    return unstated


def _courses(share: Share) -> Iterator[list[Any]]:
    """The step by the rules, then with the program's loser, then with its word on going out."""
    yield (experiments := experiments_in(share.answered))
    if not isinstance(share.right.request, Grab):
        return
    (step,) = experiments
    before, after = step.before, step.after
    seats = [at for at, seat in enumerate(before.seats) if seat.player in losers(before, after)]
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
