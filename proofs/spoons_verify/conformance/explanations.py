"""Finds the entries of `hello` under which a wrong reply would be right."""

from collections.abc import Iterable, Iterator, Mapping

from msgspec import Struct
from msgspec.structs import replace

from spoons_verify.conformance.failures import PortFailure
from spoons_verify.conformance.oracle import without_cards
from spoons_verify.protocol.exchange import answer
from spoons_verify.protocol.options import OPTIONS
from spoons_verify.referee.compare import ignores_a_grab
from spoons_verify.referee.differences import typed
from spoons_verify.referee.judge import Judgement, is_right

Values = Mapping[str, str]
"""Some fields of the rules."""

HABITS = {
    "slow_grabs": "avoid",
    "stealth": "avoid",
    "leftovers": "avoid",
    "grabs": "unasked",
    "draws": "unasked",
    "shuffles": "features",
}
"""The entries that change what a right reply is, each with its key. The least wanted come first."""

_SINGLES = [{name: value} for name, option in OPTIONS.items() for value in option.values]
_PAIRS = [one | other for one in _SINGLES for other in _SINGLES if [*one] < [*other]]


class Explanation(Struct, frozen=True):
    """`complete` says that the values also explain the other mistakes of the same kind."""

    values: Values
    habits: frozenset[str] = frozenset()
    complete: bool = True
    ignored: bool = False
    """The reply is right only if an ignored grab is taken for a refused one."""


def explanations(failure: PortFailure) -> list[Explanation]:
    if failure.breakdown or not failure.mistake:
        return []
    found = explanations_of(failure.mistake)
    return [replace(each, complete=_explain_all(failure.alike, each.values)) for each in found]


def explanations_of(mistake: Judgement) -> list[Explanation]:
    """The simplest: one house rule, or two, or failing that some habits with as few as may be."""
    ignored = is_ignored_grab(mistake)
    no_rule: list[dict[str, str]] = [{}]
    for habits, candidates in ((), _SINGLES), ((), _PAIRS), (HABITS, no_rule), (HABITS, _SINGLES):
        if found := [*_explaining(mistake, candidates, habits)]:
            return [Explanation(v, _needed(mistake, v, habits), ignored=ignored) for v in found]
    return []


def disputed(found: Iterable[Explanation]) -> set[str]:
    """The options of which different answers call for different values."""
    pairs = {pair for each in found for pair in each.values.items()}
    return {name for name, value in pairs for other, its in pairs if name == other and value != its}


def is_ignored_grab(mistake: Judgement) -> bool:
    return ignores_a_grab(mistake.asked, typed(mistake.said)[0])


def right_with_word(mistake: Judgement, word: str) -> bool:
    """Whether that word explains the answer, perhaps with one option, where nothing else does."""
    if explanations_of(mistake):
        return False
    return any(_right_under(mistake, {"word": word} | more, HABITS) for more in ({}, *_SINGLES))


def _explaining(
    mistake: Judgement, each: list[dict[str, str]], habits: Iterable[str]
) -> Iterator[Values]:
    state = mistake.whole.before
    for values in each:
        changed = all(state and getattr(state.rules, n) != value for n, value in values.items())
        if changed and _right_under(mistake, values, habits):
            yield values


def _needed(mistake: Judgement, values: Values, habits: Iterable[str]) -> frozenset[str]:
    needed = frozenset(habits)
    for habit in habits:
        if _right_under(mistake, values, needed - {habit}):
            needed -= {habit}
    return needed


def _explain_all(mistakes: Iterable[Judgement], values: Values) -> bool:
    """A second difference of house rule may have had a part in some of the mistakes."""
    choices = [values, *({**more, **values} for more in _SINGLES if more.keys() - values.keys())]
    return all(any(_right_under(each, v, HABITS) for v in choices) for each in mistakes)


def _right_under(mistake: Judgement, values: Values, habits: Iterable[str]) -> bool:
    state, asked, scope = mistake.whole.before, mistake.asked, mistake.scope
    if values and (state is None or asked.starts_game):
        return False
    other = state and replace(state, rules=replace(state.rules, **values))
    if other and any(seat.letters >= len(other.rules.word) for seat in other.seats):
        return False
    if is_ignored_grab(mistake):
        return answer(other, asked.request).error == "too_early" != asked.error
    avoid = {habit for habit in habits if HABITS[habit] == "avoid"}
    scope = replace(scope, avoid=scope.avoid | avoid, unasked=scope.unasked | {*habits} - avoid)
    request = without_cards(asked.request) if "shuffles" in scope.unasked else asked.request
    return is_right(other, request, mistake.said, scope)
