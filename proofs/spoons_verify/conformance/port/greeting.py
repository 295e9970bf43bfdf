"""The reply to `hello`: what a port says that it plays [protocol.hello]."""

import msgspec

from spoons.rules import PLAYER_COUNTS, WORD_LENGTHS
from spoons_verify.protocol import codec, wire
from spoons_verify.protocol.options import OPTIONS
from spoons_verify.text import show


def read_greeting(record: codec.Json) -> tuple[wire.Greeting, list[str]]:
    """The greeting, and warnings about it. A wrong one raises a `ValueError` that says why."""
    version = record.get("protocol")
    if version is None:
        raise ValueError('it has no "protocol"')
    if type(version) is not int or version != wire.PROTOCOL:
        spoken = show(version, 40)
        raise ValueError(f"the port speaks protocol version {spoken}, the kit {wire.PROTOCOL}")
    _check_list(record, "avoid", wire.AVOIDABLE)
    _check_list(record, "unasked", wire.UNASKED)
    supports = record.get("supports")
    warnings = _check_options(supports) if isinstance(supports, dict) else []
    greeting = msgspec.convert(record, wire.Greeting)
    if greeting.offers("arrange") and not greeting.offers("shuffles"):
        raise ValueError("the feature arrange goes with shuffles, which is not listed")
    for field, values in greeting.listed().items():
        if not any(_playable(field, value) for value in values):
            raise ValueError(f"supports.{field} lists no value that a game can have")
    return greeting, warnings


def _check_list(record: codec.Json, key: str, allowed: tuple[str, ...]) -> None:
    values, known = record.get(key), f"the known values are {', '.join(allowed)}"
    if not isinstance(values, list | None):
        raise ValueError(f"{key} must be a list, not {show(values, 40)}; {known}")
    for value in values or ():
        if value not in allowed:
            raise ValueError(f"{key} lists {show(value, 40)}, which is unknown; {known}")


def _check_options(supports: codec.Json) -> list[str]:
    """Check the options' values, and drop what an older port may have meant otherwise."""
    warnings = []
    for name, option in OPTIONS.items():
        values = supports.get(name)
        if option.added and not isinstance(values, list | None):
            del supports[name]
            warnings.append(f"supports.{name} in the reply to hello is no list, and is ignored")
        for value in values if isinstance(values, list) else ():
            if value not in option.values:
                known = f"the known values are {', '.join(option.values)}"
                raise ValueError(
                    f"supports.{name} lists {show(value, 40)}, which is unknown; {known}"
                )
    return warnings


def _playable(field: str, value: object) -> bool:
    if field == "word":
        return len(str(value)) in WORD_LENGTHS
    return field != "players" or value in PLAYER_COUNTS
