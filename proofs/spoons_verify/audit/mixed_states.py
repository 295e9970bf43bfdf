"""Notices that the states of several tables take turns in a log."""

from collections import defaultdict, deque

from spoons_verify.protocol import codec
from spoons_verify.recognition.names import vocabulary, words_of
from spoons_verify.text import command_line

_TABLE = vocabulary("table room game match lobby session gid tid channel id code uuid")
_RECENT = 100
"""How many values of a key are remembered, so that memory stays level."""


class MixedStates:
    """Looks for a key that names a table, and whose value goes back to an earlier one."""

    def __init__(self) -> None:
        self._values: dict[frozenset[str], deque[object]] = defaultdict(
            lambda: deque(maxlen=_RECENT)
        )
        self.hint = ""

    def follow(self, record: codec.Json) -> None:
        for key, value in record.items():
            if type(value) in (str, int) and (words := words_of(key)) and words <= _TABLE:
                values = self._values[words]
                if value in values and value != values[0]:
                    flag = command_line(["--game-key", key])
                    self.hint = f"the states of several tables seem to be mixed; try {flag}"
                values.appendleft(value)
