"""Where exactly a wrong answer differs from the right one."""

from collections.abc import Iterator
from copy import deepcopy
from typing import Any, Literal

import msgspec
from msgspec import Struct
from msgspec.structs import fields

from spoons_verify.protocol import codec, wire
from spoons_verify.protocol.exchange import Exchange
from spoons_verify.referee.compare import UNORDERED, Scope, without_leftovers, wrong_parts

Keys = tuple[str | int, ...]

_TYPES = {field.name: field.type for field in fields(wire.Outcome)}


class Difference(Struct, frozen=True):
    """`keys` lead from the top of the reply to the value. An index counts as a key."""

    keys: Keys
    expected: Any
    actual: Any
    kind: Literal["value", "type", "missing"] = "value"

    @property
    def field(self) -> str:
        return next(key for key in reversed(self.keys) if isinstance(key, str))

    @property
    def path(self) -> str:
        return "".join(f"[{k}]" if isinstance(k, int) else f".{k}" for k in self.keys)[1:]


def typed(said: codec.Json) -> tuple[wire.Outcome, list[str]]:
    """The parts of a reply that have their types, and the names of those that do not."""
    parts, garbled = {}, []
    for name, kind in _TYPES.items():
        try:
            parts[name] = msgspec.convert(said.get(name), kind)
        except (ValueError, TypeError):
            garbled.append(name)
    return wire.Outcome(**parts), garbled


def differences(exchange: Exchange, said: codec.Json, scope: Scope) -> list[Difference]:
    """Each field that is wrong in a reply or a line of a trace."""
    outcome, garbled = typed(said)
    if scope.avoid and outcome.state and exchange.after:
        outcome.state = without_leftovers(outcome.state, exchange.after, scope)
        said = said | {"state": codec.as_json(outcome.state)}
    wrong = wrong_parts(exchange, outcome, scope)
    if "error" in (*garbled, *wrong):
        kind: Any = "type" if "error" in garbled else "value"
        return [Difference(("error",), exchange.error, said.get("error"), kind)]
    expected, found = codec.as_json(exchange.outcome()), []
    if exchange.error and "state" in expected:
        expected["events"] = []
    wrong += [part for part in garbled if part in expected and (scope.events or part != "events")]
    for part in dict.fromkeys(wrong):
        due, given = expected.get(part), said.get(part)
        whole = Difference((part,), due, given, "missing" if given is None else "value")
        found += [whole] if given is None else [*_locate((part,), due, given)] or [whole]
    return found


def well_typed(said: codec.Json, malformed: list[Difference]) -> codec.Json | None:
    """The reply with the right values for those of the wrong type, so that the rest is judged."""
    mended = deepcopy(said)
    for each in malformed:
        parent: Any = mended
        for key in each.keys[:-1]:
            parent = parent[key]
        parent[each.keys[-1]] = each.expected
    # Python takes 1 and true for equal, and JSON does not.
    return None if repr(mended) == repr(said) else mended


def _locate(keys: Keys, expected: Any, actual: Any) -> Iterator[Difference]:
    card_or_none = keys[-1] == "drawn" and isinstance(actual, str | None)
    if type(expected) is not type(actual) and not card_or_none:
        yield Difference(keys, expected, actual, "type")
    elif isinstance(expected, dict):
        for key, value in expected.items():
            if key in actual:
                yield from _locate((*keys, key), value, actual[key])
            else:
                yield Difference((*keys, key), value, None, "missing")
    elif keys[-1] in ("seats", "events") and _pair_up(expected, actual):
        ours = _as_they_sit(expected, actual) if keys[-1] == "seats" else expected
        for index, pair in enumerate(zip(ours, actual, strict=True)):
            yield from _locate((*keys, index), *pair)
    elif isinstance(expected, list):
        arranged = sorted if keys[-1] in UNORDERED else list
        if expected and any(type(item) is not type(expected[0]) for item in actual):
            yield Difference(keys, expected, actual, "type")
        elif arranged(map(repr, expected)) != arranged(map(repr, actual)):
            yield Difference(keys, expected, actual)
    elif expected != actual:
        yield Difference(keys, expected, actual)


def _pair_up(expected: list[Any], actual: list[Any]) -> bool:
    """Whether two lists of seats or events are alike enough to be compared item by item."""
    return len(expected) == len(actual) and all(
        not isinstance(other, dict) or "type" not in one or one["type"] == other.get("type")
        for one, other in zip(expected, actual, strict=True)
    )


def _as_they_sit(expected: list[Any], actual: list[Any]) -> list[Any]:
    """Each player's right seat where the reply has that player. A wrong dealer is one fault."""
    ours = {repr(seat["player"]): seat for seat in expected}
    theirs = [repr(isinstance(seat, dict) and seat.get("player")) for seat in actual]
    if sorted(theirs) != sorted(ours):
        return expected
    return [ours[at] | {"player": due["player"]} for at, due in zip(theirs, expected, strict=True)]
