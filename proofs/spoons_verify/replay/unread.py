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

_NOTES = frozenset(("name", "description", "release", "covers"))
"""What a vector's header says of it."""
_ACTION_KEYS = frozenset(("type", "player", "card", "deck", "order"))
_STATE_KEYS = frozenset(Table.__struct_fields__) - {"phase", "out"}
_EVENT_TYPES = frozenset(kind.__struct_config__.tag for kind in get_args(Event))
_STATE_NAME = re.compile(r"stat(?!s|us|ic|ist)|snapshot", re.IGNORECASE)
_EVENTS_NAME = re.compile(r"eve?n?ts", re.IGNORECASE)


class UnreadKeys:
    def __init__(self, game_key: str | None) -> None:
        self._game_key = game_key
        self._lines: Counter[str] = Counter()
        self._looks: Counter[str] = Counter()
        self._suspects: dict[str, str] = {}

    def add(self, line: int, record: codec.Json, form: type[Struct], version: int) -> None:
        """Note the keys of a line that was read as a `form`."""
        known = _known(form, version)
        if not known.issuperset(record):
            for key in record:
                if key not in known and key != self._game_key:
                    # A header that deals may tell of it, which is no sign of a misnamed key.
                    told = key == "events" and version > 1 and form in (Header, Resumption)
                    self._add(line, key, None if told else record[key], version)
        if type(action := record.get("action")) is dict and not _ACTION_KEYS.issuperset(action):
            for key in action:
                if key not in _ACTION_KEYS:
                    self._add(line, f"action.{key}", action[key], version)

    def _add(self, line: int, key: str, value: Any, version: int) -> None:
        if key in self._lines or len(self._lines) < _MOST_KEYS:
            self._lines[key] += 1
        if key in self._suspects or len(self._suspects) >= _MOST_KEYS:
            return
        if version == 1 and key == "resume":
            self._suspects[key] = f'on line {line} means nothing without "format":2'
        elif value and isinstance(value, dict | list | str) and (held := self._holds(key, value)):
            what, due = held
            self._suspects[key] = (
                f'seems to hold {what}, first on line {line}, but only "{due}" is read'
            )

    def _holds(self, key: str, value: Any) -> tuple[str, str] | None:
        if isinstance(value, str):  # Only as JSON within JSON.
            state = value.startswith("{") and '"seats"' in value
            return ("a state", "state") if state else None
        if _has_events(value) or (isinstance(value, list) and _EVENTS_NAME.search(key)):
            return "events", "events"
        if _has_a_state(value) or (isinstance(value, dict) and _STATE_NAME.search(key)):
            return "a state", "state"
        if key in self._lines and self._looks[key] < _CLOSE_LOOKS:
            self._looks[key] += 1
            if len(named_cards(value)) >= 8:  # Two hands' worth.
                return "a state", "state"
        return None

    def listing(self) -> str | None:
        keys = [f"{show(key, 40)} on {counted(n, 'line')}" for key, n in self._lines.items()]
        more = ", and perhaps more" if len(keys) == _MOST_KEYS else ""
        return f"keys that were not read: {', '.join(keys)}{more}" if keys else None

    def warnings(self) -> Iterator[str]:
        return (f"the key {show(key, 40)} {why}" for key, why in self._suspects.items())


@cache
def _known(form: type[Struct], version: int) -> frozenset[str]:
    keys = frozenset(form.__struct_fields__) | {"rules_at_stake"}
    if form is Header:
        keys |= _NOTES
    if version == 1:
        return keys
    return keys | {"to", "sent"}  # Any line may carry a message.


def _has_a_state(value: Any, depth: int = 3) -> bool:
    if isinstance(value, dict) and ("seats" in value or len(_STATE_KEYS.intersection(value)) > 1):
        return isinstance(value.get("seats", []), list | dict)
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return depth > 1 and any(_has_a_state(part, depth - 1) for part in parts)


def _has_events(value: Any, depth: int = 3) -> bool:
    if isinstance(value, dict) and isinstance(kind := value.get("type"), str):
        return kind in _EVENT_TYPES
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return depth > 1 and any(_has_events(part, depth - 1) for part in parts)
