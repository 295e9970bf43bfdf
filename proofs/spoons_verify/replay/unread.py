"""The keys of a trace that mean nothing to the referee, so that a pass can name them."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import Any, get_args

from msgspec import Struct

from spoons import Event
from spoons.state import Table
from spoons_verify.protocol import codec
from spoons_verify.protocol.trace_format import Header, Resumption
from spoons_verify.recognition.fallback import named_cards
from spoons_verify.text import counted, show

_MOST_KEYS = 50
_CLOSE_LOOKS = 20
"""How many values of each key are searched for cards, which is slow."""

_VECTOR_KEYS = frozenset(("name", "description", "release", "covers"))
_ACTION_KEYS = frozenset(("type", "player", "card", "deck", "order"))
_STATE_KEYS = frozenset(Table.__struct_fields__) - {"phase", "out"}
_EVENT_TYPES = [kind.__struct_config__.tag for kind in get_args(Event)]
_STATE_NAME = re.compile(r"stat(?!s|us|ic|ist)|snapshot", re.IGNORECASE)
_EVENTS_NAME = re.compile(r"eve?n?ts", re.IGNORECASE)


class UnreadKeys:
    def __init__(self, game_key: str | None) -> None:
        self._game_key, self._lines, self._suspects = game_key, Counter[str](), dict[str, str]()

    def add(self, line: int, record: codec.Json, form: type[Struct], version: int) -> None:
        """Note the keys of a line that was read as a `form`."""
        known = _known(form, version)
        unread = {key: v for key, v in record.items() if key not in known and key != self._game_key}
        if type(action := record.get("action")) is dict and not _ACTION_KEYS.issuperset(action):
            unread |= {f"action.{key}": v for key, v in action.items() if key not in _ACTION_KEYS}
        for key, value in unread.items():
            if key in self._lines or len(self._lines) < _MOST_KEYS:
                self._lines[key] += 1
            # A header that deals may tell of it, which is no sign of a misnamed key.
            told = key == "events" and version > 1 and form in (Header, Resumption)
            if told or key in self._suspects or len(self._suspects) >= _MOST_KEYS:
                continue
            if version == 1 and key == "resume":
                self._suspects[key] = f'on line {line} means nothing without "format":2'
            elif due := self._due_key(key, value):
                held = f"{'a state' if due == 'state' else due}, first on line {line}"
                self._suspects[key] = f'seems to hold {held}, but only "{due}" is read'

    def _due_key(self, key: str, value: Any) -> str | None:
        if not (value and isinstance(value, dict | list)):  # A text, only as JSON within JSON.
            return "state" if str(value).startswith("{") and '"seats"' in str(value) else None
        objects, is_list = [*_objects_in(value, depth=3)], isinstance(value, list)
        has_events = any(each.get("type") in _EVENT_TYPES for each in objects)
        if has_events or (is_list and _EVENTS_NAME.search(key)):
            return "events"
        if (not is_list and _STATE_NAME.search(key)) or any(map(_is_a_state, objects)):
            return "state"
        two_hands = 0 < self._lines[key] <= _CLOSE_LOOKS and len(named_cards(value)) >= 8
        return "state" if two_hands else None

    def limits(self) -> Iterator[str]:
        if keys := [f"{show(key, 40)} on {counted(n, 'line')}" for key, n in self._lines.items()]:
            more = ", and perhaps more" if len(keys) == _MOST_KEYS else ""
            yield f"keys that were not read: {', '.join(keys)}{more}"

    def warnings(self) -> Iterator[str]:
        return (f"the key {show(key, 40)} {why}" for key, why in self._suspects.items())


@cache
def _known(form: type[Struct], version: int) -> set[str]:
    keys = {*form.__struct_fields__, "rules_at_stake", *(_VECTOR_KEYS if form is Header else ())}
    return keys if version == 1 else keys | {"to", "sent"}  # Any line may carry a message.


def _is_a_state(value: codec.Json) -> bool:
    has_the_keys = "seats" in value or len(_STATE_KEYS.intersection(value)) > 1
    return has_the_keys and isinstance(value.get("seats", []), list | dict)


def _objects_in(value: Any, depth: int) -> Iterator[codec.Json]:
    if isinstance(value, dict):
        yield value
        value = [*value.values()]
    for part in value if isinstance(value, list) and depth > 1 else ():
        yield from _objects_in(part, depth - 1)
