"""Finds the house rules under which a wrong answer would be right."""

from collections.abc import Iterable, Iterator, Mapping

from msgspec import Struct
from msgspec.structs import replace

from spoons_verify.conformance.failures import PortFailure
from spoons_verify.conformance.live import without_cards
from spoons_verify.conformance.oracle import Mistake
from spoons_verify.play.capabilities import Capabilities
from spoons_verify.protocol.exchange import answer
from spoons_verify.protocol.options import OPTIONS
from spoons_verify.referee.compare import ignores_a_grab, plainly_agrees
from spoons_verify.referee.differences import typed
from spoons_verify.referee.shuffles import settle

Values = Mapping[str, str]
"""Some fields of the rules."""

_SINGLES = [{name: value} for name, option in OPTIONS.items() for value in option.values]
_PAIRS = [one | other for one in _SINGLES for other in _SINGLES if [*one] < [*other]]


class OtherRules(Struct, frozen=True):
    """`complete` says that the values also explain the other mistakes of the same kind."""

    values: Values
    complete: bool
    ignored: bool = False
    """The answer is right only if an ignored grab is taken for a refused one."""


def explanations(fault: PortFailure, capabilities: Capabilities) -> list[OtherRules]:
    """Each value that makes the answer right or, failing that, each pair of values."""
    if fault.breakdown or not (mistake := fault.mistake) or not mistake.exchange.before:
        return []
    ignored = is_ignored_grab(mistake)
    for candidates in _SINGLES, _PAIRS:
        if found := [*_explaining(mistake, capabilities, candidates)]:
            return [
                OtherRules(v, _explain_all(fault.alike, capabilities, v), ignored) for v in found
            ]
    return []


def disputed(found: Iterable[OtherRules]) -> set[str]:
    """The options of which different answers call for different values."""
    pairs = {pair for each in found for pair in each.values.items()}
    return {name for name, value in pairs for other, its in pairs if name == other and value != its}


def is_ignored_grab(mistake: Mistake) -> bool:
    return ignores_a_grab(mistake.exchange, typed(mistake.said)[0])


def right_with_word(mistake: Mistake, capabilities: Capabilities, word: str) -> bool:
    """Whether that word explains the answer, perhaps with one option."""
    return any(
        _right_under(mistake, capabilities, {"word": word} | more) for more in ({}, *_SINGLES)
    )


def _explaining(
    mistake: Mistake, capabilities: Capabilities, each: Iterable[Values]
) -> Iterator[Values]:
    assert mistake.exchange.before
    rules = mistake.exchange.before.rules
    for values in each:
        changed = all(getattr(rules, name) != value for name, value in values.items())
        if changed and _right_under(mistake, capabilities, values):
            yield values


def _explain_all(mistakes: Iterable[Mistake], capabilities: Capabilities, values: Values) -> bool:
    """A second difference of house rule may have had a part in some of the mistakes."""
    choices = [values, *({**more, **values} for more in _SINGLES if more.keys() - values.keys())]
    return all(any(_right_under(each, capabilities, v) for v in choices) for each in mistakes)


def _right_under(mistake: Mistake, capabilities: Capabilities, values: Values) -> bool:
    state, request, scope = mistake.whole.before, mistake.exchange.request, mistake.scope
    said, garbled = typed(mistake.said)
    if state is None or mistake.exchange.starts_game or {*garbled} - {"events"}:
        return False
    other = replace(state, rules=replace(state.rules, **values))
    if any(seat.letters >= len(other.rules.word) for seat in other.seats):
        return False
    if ignores_a_grab(mistake.exchange, said):
        return answer(other, request).error == "too_early" != mistake.exchange.error
    if capabilities.shuffles:
        return bool(settle(other, without_cards(request), said, scope))
    return plainly_agrees(answer(other, request), said, scope)
