"""A wrong answer as it is reported: the rule, the field, and a sentence."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from spoons import Grab
from spoons.state import Table
from spoons_verify.protocol import codec, wire
from spoons_verify.protocol.exchange import Exchange
from spoons_verify.referee.blame import blame, losers
from spoons_verify.referee.compare import Scope, ignores_a_grab, wrong_parts
from spoons_verify.referee.differences import Difference, Keys, differences, typed
from spoons_verify.text import show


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
    echoes: Sequence[Exchange] = ()
    """Steps that were not asked for, and that would explain this if the program got them wrong."""


def judge(exchange: Exchange, said: codec.Json, scope: Scope) -> Finding | None:
    """What is wrong with a reply or a line of a trace, if anything."""
    found = differences(exchange, said, scope)
    if not found:
        return None
    outcome, _ = typed(said)
    if malformed := next((each for each in found if each.kind != "value"), None):
        rule, culprit, message = "protocol.types", malformed, None
    else:
        rule, culprit = blame(exchange, outcome, scope, found)
        message = wrong_score(exchange, outcome, rule) if culprit.field != "error" else None
    if found[0].path == "error":
        rest = wrong_parts(exchange, replace(outcome, error=exchange.error), scope)
        in_step = bool(exchange.error and found[0].actual) and "state" not in rest
    else:
        in_step = not any(each.keys[0] == "state" for each in found)
    values = culprit.path, culprit.expected, culprit.actual
    missing = culprit.kind == "missing"
    return Finding(rule, message or describe(culprit), *values, in_step, outcome.state, missing)


def restated(finding: Finding, due: codec.Json, said: codec.Json) -> Finding:
    """A finding about part of a reply, with the values that the whole reply has and should have."""
    keys = _keys_of(finding.path)
    expected, actual = value_at(due, keys), value_at(said, keys)
    message = describe(Difference(keys, expected, actual))
    message = message if finding.message.startswith(finding.path) else finding.message
    return replace(finding, message=message, expected=expected, actual=actual)


def value_at(record: Any, path: str | Keys) -> Any:
    for key in _keys_of(path) if isinstance(path, str) else path:
        record = record[key]
    return record


def _keys_of(path: str) -> Keys:
    return tuple(int(key) if key.isdigit() else key for key in re.findall(r"\w+", path))


def wrong_score(exchange: Exchange, said: wire.Outcome, rule: str) -> str | None:
    before, after = exchange.before, exchange.after
    if not (isinstance(exchange.request, Grab) and before and after and said.state):
        return None
    if after is not before and ignores_a_grab(exchange, said):
        return "the grab was ignored: nothing changed"
    due, punished = losers(before, after), losers(before, said.state)
    if due == punished:
        miscounted = rule == "player.out" and len(said.state.seats) != len(after.seats)
        return _wrongly_seated(after, said.state) if miscounted else None
    if not rule.startswith(("grab.", "round.", "letter.", "player.")):
        return None
    if rule.startswith("grab."):
        was, due_as = ("good", "false") if due == [exchange.request.player] else ("false", "good")
        return f"it counted as a {was} grab, but is {due_as}"
    return f"{_who(punished)} lost the round, where {_who(due)} should"


def _wrongly_seated(due: Table, said: Table) -> str | None:
    ours, theirs = ({seat.player for seat in table.seats} for table in (due, said))
    if theirs - ours:
        return f"{_who(sorted(theirs - ours))} kept a seat, but must be out"
    if ours - theirs:
        return f"{_who(sorted(ours - theirs))} went out without having spelled the word"
    return None


def _who(players: list[int]) -> str:
    return " and ".join(f"player {player}" for player in players) or "nobody"


def describe(difference: Difference) -> str:
    path, expected, actual = difference.path, difference.expected, difference.actual
    if difference.kind == "missing":
        return f"{path} is missing or null" if "." not in path else f"{path} is missing"
    if difference.kind == "type":
        return f"{path} has the wrong JSON type: {show(actual, 60)} for {show(expected, 60)}"
    if path == "error" and not actual:
        return f"it was accepted, but must be refused with {expected}"
    if path == "error":
        due = f"refused with {expected}" if expected else "accepted"
        return f"it was refused with {show(actual, 60)}, but must be {due}"
    if not isinstance(expected, list) or path == "state.out":
        return f"{path} is {show(actual, 60)}, but must be {show(expected, 60)}"
    if all(isinstance(item, str) for item in expected + actual):
        lacks, surplus = Counter(expected) - Counter(actual), Counter(actual) - Counter(expected)
        faults = [
            f"{verb} {_some(cards)}"
            for verb, cards in (("lacks", lacks), ("should not have", surplus))
            if cards
        ]
        return f"{path} {' and '.join(faults) or 'has the right cards in the wrong order'}"
    return f"{path} are wrong"


def _some(cards: Counter[str]) -> str:
    names = [show(card, 12).strip('"') for card in list(cards)[:4]]
    return " ".join(names) + (f" and {len(cards) - 4} more" if len(cards) > 4 else "")
