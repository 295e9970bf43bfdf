"""Where exactly a wrong answer differs from the right one."""

from collections import Counter
from collections.abc import Iterator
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

    def is_in(self, field: str) -> bool:
        return field in (self.field, self.keys[0])

    @property
    def path(self) -> str:
        return "".join(f"[{k}]" if isinstance(k, int) else f".{k}" for k in self.keys)[1:]


class _Garbled(Struct):
    """Stands for a part that does not have its type, and so equals no right one."""

    phase: None = None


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
    if "error" in garbled:
        return [Difference(("error",), exchange.error, said["error"], "type")]
    if scope.avoid and outcome.state and exchange.after:
        outcome.state = without_leftovers(outcome.state, exchange.after, scope)
        said = said | {"state": codec.as_json(outcome.state)}
    for name in garbled:
        setattr(outcome, name, _Garbled() if name == "state" else (None,))
    expected, found = codec.as_json(exchange.outcome()), []
    for part in wrong_parts(exchange, outcome, scope):
        due, given = expected.get(part, [] if part == "events" else None), said.get(part)
        whole = Difference((part,), due, given, "missing" if given is None else "value")
        if part == "error":
            return [Difference((part,), due, given)]
        found += [whole] if given is None else [*_locate((part,), due, given)] or [whole]
    return found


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
    elif keys[-1] == "seats" and (ours := _as_they_sit(expected, actual)):
        for index, (due, same_player, seat) in enumerate(zip(expected, ours, actual, strict=True)):
            yield from _locate((*keys, index), same_player | {"player": due["player"]}, seat)
    elif keys[-1] in ("seats", "events") and _pair_up(expected, actual):
        for index, pair in enumerate(zip(expected, actual, strict=True)):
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
    """Our seats in their order, if the players are the same. A wrong dealer is then one fault."""
    ours = {seat["player"]: seat for seat in expected}
    theirs = [seat.get("player") if isinstance(seat, dict) else None for seat in actual]
    if any(type(player) is not int for player in theirs) or Counter(theirs) != Counter([*ours]):
        return []
    return [ours[player] for player in theirs]
