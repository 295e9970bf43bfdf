"""Whether what a port or a trace says came of a request is what the engine says."""

from collections.abc import Iterator
from typing import Any, Literal

from msgspec import Struct

from spoons import Seat
from spoons.state import Table
from spoons_verify.protocol import codec, wire
from spoons_verify.protocol.exchange import Exchange

UNORDERED = ("hand", "discard", "moves")


class Scope(Struct, frozen=True):
    """What is compared. A port must give each field in scope; a trace may leave any out."""

    codes: bool = True
    events: bool = True
    optional: bool = False


def scope_of(greeting: wire.Greeting) -> Scope:
    return Scope(codes=greeting.offers("errors"), events=greeting.offers("events"))


class Difference(Struct, frozen=True):
    path: str
    expected: Any
    actual: Any
    kind: Literal["value", "type", "missing"] = "value"
    words: str | None = None


def plainly_agrees(exchange: Exchange, said: wire.Outcome, scope: Scope) -> bool:
    """A quick yes for a well-typed outcome. After a no, `differences` has the last word."""
    if exchange.moves is not None:
        listed = said.moves or ()
        well_formed = said.moves is not None and not said.error
        return well_formed and len(listed) == len(exchange.moves) and {*listed} == {*exchange.moves}
    if (said.error != exchange.error) if scope.codes else (not said.error) != (not exchange.error):
        return False
    omitted = said.events is None and scope.optional
    if scope.events and not omitted and (said.events or None) != exchange.events:
        return False
    if said.state is None or exchange.after is None:
        return scope.optional or exchange.error == "bad_rules"
    return _same_table(exchange.after, said.state)


def _same_table(one: Table, other: Table) -> bool:
    return (
        one.stock == other.stock
        and (one.phase, one.spoons, one.out) == (other.phase, other.spoons, other.out)
        and (one.discard == other.discard or sorted(one.discard) == sorted(other.discard))
        and len(one.seats) == len(other.seats)
        and (one.seats == other.seats or all(map(_same_seat, one.seats, other.seats)))
    )


def _same_seat(one: Seat, other: Seat) -> bool:
    return (
        one.waiting == other.waiting
        and one.drawn == other.drawn
        and one.player == other.player
        and one.letters == other.letters
        and one.spoon == other.spoon
        and (one.hand == other.hand or sorted(one.hand) == sorted(other.hand))
    )


def differences(exchange: Exchange, said: codec.Json, scope: Scope) -> list[Difference]:
    """Each field that is wrong in a reply or a line of a trace."""
    expected = codec.as_json(exchange.outcome())
    error = said.get("error")
    if error is not None and not isinstance(error, str):
        return [Difference("error", exchange.error, error, "type")]
    if bool(error) != bool(exchange.error) or (error and scope.codes and error != exchange.error):
        return [Difference("error", exchange.error, error)]
    if exchange.error and said.get("events"):
        expected["events"] = []
    found: list[Difference] = []
    for key, value in expected.items():
        if key == "error" or (key == "events" and not scope.events):
            continue
        if said.get(key) is not None:
            found += _compare(key, value, said[key])
        elif not scope.optional:
            found.append(Difference(key, value, None, "missing"))
    return found


def _compare(path: str, expected: Any, actual: Any) -> Iterator[Difference]:
    card_or_none = path.endswith(".drawn") and isinstance(actual, str | None)
    if type(expected) is not type(actual) and not card_or_none:
        yield Difference(path, expected, actual, "type")
    elif isinstance(expected, dict):
        for key, value in expected.items():
            if key in actual:
                yield from _compare(f"{path}.{key}", value, actual[key])
            else:
                yield Difference(f"{path}.{key}", value, None, "missing")
    elif path in ("state.seats", "events") and _pair_up(expected, actual):
        for index, pair in enumerate(zip(expected, actual, strict=True)):
            yield from _compare(f"{path}[{index}]", *pair)
    elif isinstance(expected, list):
        if expected and any(type(item) is not type(expected[0]) for item in actual):
            yield Difference(path, expected, actual, "type")
        elif _normal(path, expected) != _normal(path, actual):
            yield Difference(path, expected, actual)
    elif expected != actual:
        yield Difference(path, expected, actual)


def _pair_up(expected: list[Any], actual: list[Any]) -> bool:
    """Whether two lists of seats or events are alike enough to be compared item by item."""
    return len(expected) == len(actual) and all(
        not isinstance(other, dict) or "type" not in one or one["type"] == other.get("type")
        for one, other in zip(expected, actual, strict=True)
    )


def _normal(path: str, items: list[Any]) -> list[str]:
    # As text, so that `true` is not 1 and items of any type can be sorted.
    texts = [repr(_move(item) if path == "moves" else item) for item in items]
    return sorted(texts) if path.endswith(UNORDERED) else texts


def _move(move: Any) -> Any:
    """A move without the keys that are none of the protocol's."""
    if not isinstance(move, dict):
        return move
    return move.get("type"), move.get("player"), move.get("type") == "pass" and move.get("card")
