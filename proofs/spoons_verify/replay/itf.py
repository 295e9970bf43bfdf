"""Games in the Informal Trace Format, in the part of it that Apalache reads.

Its reader wants a type for each variable, and since 0.52.0 takes a record's type only in braces.
Every action has the same three fields, so that one record type fits them all.
"""

from typing import Any, BinaryIO

from msgspec import Struct, inspect
from msgspec.structs import asdict

from spoons import State
from spoons_verify.protocol import codec
from spoons_verify.protocol.exchange import Exchange
from spoons_verify.referee.compare import UNORDERED
from spoons_verify.referee.narration import narrate

NOBODY = -1
_ACTION_TYPE = "{ type: Str, player: Int, cards: Seq(Str) }"


class ItfWriter:
    """Writes each state as it comes: a game's first, and one for each accepted action."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream, self._states, self._games = stream, 0, 0
        self._numbers: dict[int, int] = {}
        types = {"game": "Int", "move": "Str", "action": _ACTION_TYPE}
        types |= _field_types(inspect.type_info(State))
        about = "Games of Spoons, as the rules have them"
        meta = {"format": "ITF", "description": about, "varTypes": types}
        stream.write(codec.encode({"#meta": meta, "vars": [*types]})[:-1] + b',"states":[')

    def add(self, exchange: Exchange, game: int = 0) -> None:
        """`game` tells mixed games apart. The export numbers them anew, through all files."""
        if exchange.after is None or exchange.after is exchange.before:
            return
        if exchange.starts_game or game not in self._numbers:
            self._numbers[game] = self._games = self._games + 1
        step = {"game": self._numbers[game], "move": narrate(exchange), "action": _action(exchange)}
        state = {"#meta": {"index": self._states}, **_value(step), **_value(exchange.after)}
        self._stream.write((b",\n" if self._states else b"\n") + codec.encode(state))
        self._states += 1

    def finish(self) -> None:
        self._stream.write(b"\n]}\n")


def _action(exchange: Exchange) -> dict[str, Any]:
    parts = {} if exchange.starts_game else codec.as_json(exchange.request)
    cards = [parts["card"]] if "card" in parts else parts.get("deck") or parts.get("order", [])
    return {"type": parts.get("type", "new"), "player": parts.get("player", NOBODY), "cards": cards}


def _value(value: Any, field: str = "") -> Any:
    if field == "drawn":  # The format has no null.
        return [value] if value else []
    if field in UNORDERED:
        return {"#set": sorted(value)}
    if isinstance(value, Struct | dict):
        parts = value if isinstance(value, dict) else asdict(value)
        return {key: _value(item, key) for key, item in parts.items()}
    if isinstance(value, tuple | list):
        return [_value(item) for item in value]
    return {"#bigint": str(value)} if type(value) is int else value


def _field_types(record: inspect.Type) -> dict[str, str]:
    assert isinstance(record, inspect.StructType)
    return {field.name: _type(field.type, field.name) for field in record.fields}


def _type(kind: inspect.Type, field: str = "") -> str:
    match kind:
        case inspect.Metadata():
            return _type(kind.type, field)
        case inspect.StructType():
            fields = ", ".join(f"{name}: {of}" for name, of in _field_types(kind).items())
            return f"{{ {fields} }}"
        case inspect.VarTupleType():
            return f"{'Set' if field in UNORDERED else 'Seq'}({_type(kind.item_type)})"
        case inspect.UnionType():
            return f"Seq({_type(kind.types[0])})"
    return {inspect.IntType: "Int", inspect.BoolType: "Bool"}.get(type(kind), "Str")
