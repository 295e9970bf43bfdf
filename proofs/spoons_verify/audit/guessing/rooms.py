"""A server may print all its games in one record. Each then becomes a record of its own."""

from spoons_verify.audit.guessing import keys
from spoons_verify.protocol import codec
from spoons_verify.recognition.names import words_of


def rooms_in(record: codec.Json, depth: int = 2) -> list[tuple[str | None, codec.Json]]:
    """The name of each, and the record with that game alone. Other records have none."""
    for key, value in record.items():
        if words_of(key) & keys.ROOMS and isinstance(value, dict | list):
            rooms = list(value.items() if isinstance(value, dict) else enumerate(value))
            if rooms and all(_has_parts(room) for _, room in rooms) and not _has_piles(record):
                return [(f"{key}.{name}", {key: {str(name): room}}) for name, room in rooms]
        if depth and isinstance(value, dict) and (inner := rooms_in(value, depth - 1)):
            return [(name, {key: room}) for name, room in inner]
    return []


def _has_parts(room: object) -> bool:
    return isinstance(room, dict) and any(isinstance(each, dict | list) for each in room.values())


def _has_piles(record: codec.Json) -> bool:
    return any(words_of(key) & keys.PILE for key in record)
