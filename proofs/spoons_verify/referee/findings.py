"""A wrong answer as it is reported: the rule, the field, and a sentence."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

from msgspec import Struct

from spoons import DECK, Grab
from spoons.state import Table
from spoons_verify.protocol import wire
from spoons_verify.protocol.exchange import Exchange
from spoons_verify.referee.compare import ignores_a_grab
from spoons_verify.referee.differences import Difference, Keys
from spoons_verify.referee.shuffled import losers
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
    beside: Collection[str] = ()
    """The rules of all the clauses that the step makes false, which may count as this one."""
    echoes: Sequence[Exchange] = ()
    """Steps that were not asked for, and that would explain this if the program got them wrong."""


def value_at(record: Any, keys: Keys) -> Any:
    for key in keys:
        record = record[key]
    return record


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
            f"{verb} {some_cards(cards)}"
            for verb, cards in (("lacks", lacks), ("should not have", surplus))
            if cards
        ]
        return f"{path} {' and '.join(faults) or 'has the right cards in the wrong order'}"
    return f"{path} are wrong"


def some_cards(cards: Collection[str]) -> str:
    names = [card if card in DECK else show(card, 12) for card in list(cards)[:4]]
    return " ".join(names) + (f" and {len(cards) - 4} more" if len(cards) > 4 else "")
