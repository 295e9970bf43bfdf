"""Games in the Informal Trace Format, which the Quint and Apalache tools read."""

from typing import Any, BinaryIO

from msgspec import Struct
from msgspec.structs import asdict

from spoons import State
from spoons_verify.protocol import codec
from spoons_verify.referee.compare import UNORDERED
from spoons_verify.referee.narration import narrate
from spoons_verify.traces.replay import Ruling

VARIABLES = ("game", "move", *State.__struct_fields__)


class ItfWriter:
    """Writes each state as it comes: a game's first, and one for each accepted action."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream, self._index, self._game = stream, 0, 0
        meta = {"format": "ITF", "description": "Games of Spoons, as the rules have them"}
        stream.write(codec.encode({"#meta": meta, "vars": VARIABLES})[:-1] + b',"states":[')

    def add(self, ruling: Ruling) -> None:
        exchange = ruling.exchange
        if ruling.finding or exchange.after is None or exchange.after is exchange.before:
            return
        self._game += exchange.starts_game
        values = {"game": self._game, "move": narrate(exchange), **asdict(exchange.after)}
        state = {"#meta": {"index": self._index}} | {k: _value(k, v) for k, v in values.items()}
        self._stream.write(b",\n"[not self._index :] + codec.encode(state))
        self._index += 1

    def finish(self) -> None:
        self._stream.write(b"\n]}\n")


def _value(field: str, value: Any) -> Any:
    if field == "drawn":  # The format has no null.
        return [value] if value else []
    if field in UNORDERED:
        return {"#set": sorted(value)}
    if isinstance(value, Struct):
        return {key: _value(key, item) for key, item in asdict(value).items()}
    if isinstance(value, tuple):
        return [_value("", item) for item in value]
    return {"#bigint": str(value)} if type(value) is int else value
