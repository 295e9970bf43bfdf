"""A wrong answer as it is reported: the rule, the field, and a sentence."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

from msgspec import Struct

from spoons import DECK, Grab
from spoons.state import Table
from spoons_verify.protocol import codec
from spoons_verify.protocol.exchange import Exchange
from spoons_verify.referee.compare import Scope, same_table
from spoons_verify.referee.differences import Difference, differences, typed
from spoons_verify.referee.shuffled import losers
from spoons_verify.text import show, some


class Finding(Struct, frozen=True):
    """A wrong answer. `in_step` says that the state, at least, was right, so the game can go on."""

    rule: str
    message: str
    path: str
    expected: Any
    actual: Any
    in_step: bool = False
    state: Table | None = None
    missing: bool = False
    wider: Collection[str] = ()
    """The rules of which `rule` is a special case here."""
    beside: Collection[str] = ()
    """The rules of all the clauses that the step makes false, which may count as this one."""
    echoes: Sequence[Exchange] = ()
    """Steps that were not asked for, and that would explain this if the program got them wrong."""


def finding_at(wrong: Difference, rule: str, words: str | None = None, **more: Any) -> Finding:
    values = wrong.path, wrong.expected, wrong.actual
    return Finding(
        rule, words or _describe(wrong), *values, missing=wrong.kind == "missing", **more
    )


def mismatch(rule: str, right: Exchange, said: codec.Json, scope: Scope) -> Finding | None:
    """For an answer that is no step of the game, and so has only one rule to keep."""
    wrong = differences(right, said, scope)
    return finding_at(wrong[0], rule, state=typed(said)[0].state) if wrong else None


def wrong_score(right: Exchange, shown: Table, rule: str) -> str | None:
    """What came of a grab, where no one field would tell it."""
    grab, before, after = right.request, right.before, right.after
    if not (isinstance(grab, Grab) and before and after and right.events):
        return None
    if same_table(before, shown):
        return "the grab was ignored: nothing changed"
    due, punished = losers(before, after), losers(before, shown)
    if due != punished and rule.startswith("grab."):
        was, due_as = ("good", "false") if due == [grab.player] else ("false", "good")
        return f"it counted as a {was} grab, but is {due_as}"
    if due != punished and rule.startswith(("round.", "letter.", "player.")):
        return f"{_who(punished)} lost the round, where {_who(due)} should"
    if rule == "player.out" and len(shown.seats) > len(after.seats):
        return f"{_who(due)} kept a seat, but must be out"
    if rule == "player.out" and len(shown.seats) < len(after.seats):
        return f"{_who(due)} went out without having spelled the word"
    return None


def _who(players: list[int]) -> str:
    return " and ".join(f"player {player}" for player in players) or "nobody"


def _describe(difference: Difference) -> str:
    path, expected, actual = difference.path, difference.expected, difference.actual
    if difference.kind == "missing":
        return f"{path} is missing or null" if "." not in path else f"{path} is missing"
    if difference.kind == "type":
        return f"{path} has the wrong JSON type: {show(actual, 60)} for {show(expected, 60)}"
    if path == "error":
        was = f"refused with {show(actual, 60)}" if actual else "accepted"
        return f"it was {was}, but must be {f'refused with {expected}' if expected else 'accepted'}"
    if not isinstance(expected, list) or path == "state.out":
        return f"{path} is {show(actual, 60)}, but must be {show(expected, 60)}"
    if not all(isinstance(item, str) for item in expected + actual):
        return f"{path} are wrong"
    ours, theirs = Counter(expected), Counter(actual)
    astray = {"lacks": ours - theirs, "should not have": theirs - ours}
    faults = [f"{verb} {_some_cards(cards)}" for verb, cards in astray.items() if cards]
    return f"{path} {' and '.join(faults) or 'has the right cards in the wrong order'}"


def _some_cards(cards: Collection[str]) -> str:
    return some((card if card in DECK else show(card, 12) for card in cards), 4, " ")
