"""Notices that the states of several tables take turns in a log."""

from collections import defaultdict

from spoons_verify.protocol import codec
from spoons_verify.recognition.names import vocabulary, words_of
from spoons_verify.text import show

_TABLE = vocabulary("table room game match lobby session gid tid channel")
_LABEL = _TABLE | vocabulary("id name code key number no uuid")
_MOST_VALUES = 100
_MOST_STATES = 5000


class MixedStates:
    """Looks for a key that names a table, and whose value goes back to an earlier one."""

    def __init__(self) -> None:
        self._values: dict[str, list[str | int]] = defaultdict(list)
        self._looks = _MOST_STATES
        self.hint = ""

    def follow(self, record: codec.Json, prefix: str = "") -> None:
        if self._looks <= 0:
            return
        self._looks -= not prefix
        for key, value in record.items():
            if type(value) is dict and not prefix and words_of(key) & _TABLE:
                self.follow(value, f"{key}.")
            elif type(value) in (str, int) and _names_a_table(prefix + key):
                self._see(prefix + key, value)

    def _see(self, key: str, value: str | int) -> None:
        values = self._values[key] if len(self._values) < _MOST_VALUES else [value]
        if value in values[:-1]:
            self._looks = 0
            self.hint = (
                f"The states of several tables seem to be mixed, as {show(key, 40)} takes turns "
                f"between values; if so, add --game-key {show(key, 40)[1:-1]}"
            )
        elif value not in values[-1:]:
            values[:] = [*values[-_MOST_VALUES:], value]


def _names_a_table(key: str) -> bool:
    words = words_of(key)
    return bool(words) and words <= _LABEL and (bool(words & _TABLE) or words == {"id"})
