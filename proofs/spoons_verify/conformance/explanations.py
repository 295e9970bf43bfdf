"""Finds the smallest change to `hello` under which the judge accepts a wrong reply."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

from msgspec.structs import replace

from spoons import Grab
from spoons_verify.conformance.failures import PortFailure
from spoons_verify.conformance.port.conversation import without_cards
from spoons_verify.play.capabilities import situations_of
from spoons_verify.protocol.exchange import answer
from spoons_verify.protocol.options import FIELDS, OPTIONS
from spoons_verify.referee.compare import same_table
from spoons_verify.referee.judge import Judgement, settled
from spoons_verify.referee.unasked import has_unseen_round

Change = frozenset[tuple[str, Any]]
"""Entries for `hello`, such as `("unasked", "draws")` or, under `supports`, `("word", "PIG")`."""

# The least wanted come first.
_HABITS = (
    *(("avoid", name) for name in ("false_grabs", "slow_grabs", "stealth", "leftovers")),
    *(("unasked", "grabs"), ("unasked", "draws"), ("features", "shuffles")),
)
HABITS: Change = frozenset(_HABITS)
"""The entries that change what a right reply is, other than the rules."""


def explanation(failure: PortFailure) -> Change:
    """It is empty if no change would do."""
    return (
        smallest_change(failure.mistake) if failure.mistake and not failure.breakdown else Change()
    )


def smallest_change(mistake: Judgement, word: str | None = None) -> Change:
    """`word` is one that the port may be playing with."""
    change = next((each for each in _changes(mistake, word) if _accepts(each, mistake)), Change())
    for habit in _HABITS:
        if habit in change and _accepts(change - {habit}, mistake):
            change -= {habit}
    return change


def is_ignored_grab(mistake: Judgement) -> bool:
    """Whether a grab is answered with no refusal, no event and no change."""
    before, shown = mistake.whole.before, mistake.finding.state
    silent = not (mistake.said.get("error") or mistake.said.get("events"))
    idle = silent and before and shown and same_table(before, shown)
    return bool(idle) and isinstance(mistake.asked.request, Grab)


def _changes(mistake: Judgement, word: str | None) -> Iterator[Change]:
    """One house rule or two, then all the habits with one at most, and last the word."""
    state = None if mistake.asked.starts_game else mistake.whole.before
    entries = ((name, value) for name, option in OPTIONS.items() for value in option.values)
    rules = [
        (name, value) for name, value in entries if state and getattr(state.rules, name) != value
    ]
    yield from (Change(some) for count in (1, 2) for some in combinations(rules, count))
    with_habits = [HABITS, *(HABITS | {rule} for rule in rules)]
    yield from with_habits
    if word and state and all(seat.letters < len(word) for seat in state.seats):
        yield from (change | {("word", word)} for change in with_habits)


def _accepts(change: Change, mistake: Judgement) -> bool:
    state, request, scope = mistake.whole.before, mistake.asked.request, mistake.scope
    rules = {key: value for key, value in change if key in FIELDS}
    state = state and replace(state, rules=replace(state.rules, **rules))
    avoid = scope.avoid | {value for key, value in change if key == "avoid"}
    if is_ignored_grab(mistake):
        return "false_grabs" in avoid.intersection(situations_of(answer(state, request)))
    unasked = scope.unasked | {value for key, value in change if key in ("unasked", "features")}
    sent = without_cards(request) if "shuffles" in unasked else request
    steps = settled(state, sent, mistake.said, replace(scope, avoid=avoid, unasked=unasked))
    return steps is not None and not has_unseen_round(steps)
