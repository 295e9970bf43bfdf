"""The reply to `hello`: what a port says that it plays [protocol.hello]."""

import msgspec

from spoons.rules import PLAYER_COUNTS, WORD_LENGTHS
from spoons_verify.conformance.port.breakdowns import Breakdown, no_reply
from spoons_verify.protocol import codec, wire
from spoons_verify.protocol.options import OPTIONS
from spoons_verify.text import printable, shorten, show


def read_greeting(line: bytes) -> tuple[wire.Greeting, list[str]]:
    """The greeting, and warnings about what an older port may have meant otherwise."""
    remark, warnings = "", []
    try:
        record = codec.decode(line)
        if (version := record.get("protocol")) is None:
            remark = no_reply(line)
            raise ValueError('it has no "protocol"')
        if type(version) is not int or version != wire.PROTOCOL:
            spoken = show(version, 40)
            raise ValueError(f"the port speaks protocol version {spoken}, the kit {wire.PROTOCOL}")
        _check_list("avoid", record.get("avoid"), wire.AVOIDABLE)
        _check_list("unasked", record.get("unasked"), wire.UNASKED)
        supports = record.get("supports")
        for name, option in OPTIONS.items() if isinstance(supports, dict) else ():
            if option.added and not isinstance(supports.get(name), list | None):
                del supports[name]
                warnings.append(f"supports.{name} in the reply to hello is no list, and is ignored")
            _check_list(f"supports.{name}", supports.get(name), option.values)
        return _playable(msgspec.convert(record, wire.Greeting)), warnings
    except ValueError as error:
        message = f"wrong reply to hello: {printable(shorten(str(error)))}{remark}"
        raise Breakdown("protocol.hello", message) from None


def _check_list(key: str, values: object, allowed: tuple[str, ...]) -> None:
    known = f"the known values are {', '.join(allowed)}"
    if not isinstance(values, list | None):
        raise ValueError(f"{key} must be a list, not {show(values, 40)}; {known}")
    for value in values or ():
        if value not in allowed:
            raise ValueError(f"{key} lists {show(value, 40)}, which is unknown; {known}")


def _playable(greeting: wire.Greeting) -> wire.Greeting:
    if greeting.offers("arrange") and not greeting.offers("shuffles"):
        raise ValueError("the feature arrange goes with shuffles, which is not listed")
    tests = {"players": PLAYER_COUNTS.__contains__, "word": lambda word: len(word) in WORD_LENGTHS}
    for field, values in greeting.listed().items():
        if not any(map(tests.get(field, bool), values)):
            raise ValueError(f"supports.{field} lists no value that a game can have")
    return greeting
