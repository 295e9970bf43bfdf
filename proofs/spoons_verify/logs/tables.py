"""For a log that mixes several tables: which one a line is about, and a value for each."""

import json
from collections import OrderedDict, deque
from collections.abc import Callable
from typing import Any, Generic, TypeVar

from spoons_verify.protocol import codec

T = TypeVar("T")

_MOST_TABLES = 2000


def table_of(record: codec.Json, key: str) -> str | None:
    """The value of `--game-key` as text."""
    value = label_of(record, key)
    return value if value is None or isinstance(value, str) else json.dumps(value, sort_keys=True)


def label_of(record: codec.Json, key: str) -> Any:
    """The value of `--game-key`: a key of the line, a dotted path, or a key further in."""
    value = record.get(key)
    if value is None and "." in key:
        value = record
        for step in key.split("."):
            value = value.get(step) if isinstance(value, dict) else None
    objects = deque([record])
    while objects and value is None:
        value = (nearest := objects.popleft()).get(key)
        objects.extend(part for part in nearest.values() if isinstance(part, dict))
    return value


class PerTable(Generic[T]):
    """Something for each table of a log. Beyond a bound, the longest quiet one is dropped."""

    def __init__(self, make: Callable[[], T], drop: Callable[[T], None] = lambda _: None) -> None:
        self._make, self._drop = make, drop
        self._kept: OrderedDict[str | None, T] = OrderedDict()
        self.count = 0

    def __getitem__(self, name: str | None) -> T:
        if name in self._kept:
            self._kept.move_to_end(name)
        else:
            self._kept[name], self.count = self._make(), self.count + 1
            if len(self._kept) > _MOST_TABLES:
                self._drop(self._kept.popitem(last=False)[1])
        return self._kept[name]

    def close(self) -> None:
        while self._kept:
            self._drop(self._kept.popitem(last=False)[1])
