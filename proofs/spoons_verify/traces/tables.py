"""Which table a line is about, in a log that mixes several."""

import json
from collections import deque
from typing import Any

from spoons_verify.protocol import codec


def table_of(record: codec.Json, key: str) -> str | None:
    """The value of `--game-key` as text: a key of the line, a dotted path, or a key further in."""
    value = record.get(key)
    if value is None and "." in key:
        value = record
        for step in key.split("."):
            value = value.get(step) if isinstance(value, dict) else None
    if value is None:
        value = _further_in(record, key)
    return value if value is None or isinstance(value, str) else json.dumps(value, sort_keys=True)


def _further_in(record: codec.Json, key: str) -> Any:
    objects = deque([record])
    while objects:
        if (value := (nearest := objects.popleft()).get(key)) is not None:
            return value
        objects.extend(part for part in nearest.values() if isinstance(part, dict))
    return None
