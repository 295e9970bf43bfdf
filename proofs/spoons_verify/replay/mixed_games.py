"""The signs that a trace holds several tables' lines, which one referee would take for one game."""

from collections import deque
from collections.abc import Iterator

from spoons_verify.protocol import codec
from spoons_verify.text import command_line, show

_OF_THE_GAME = frozenset(("format", "rules", "state", "resume", "round", "error", "events"))


class MixedGames:
    """Looks for a key whose value goes back to that of a game which a later header cut short."""

    def __init__(self) -> None:
        self.advice, self._just_cut = "", False
        self._own: dict[str, object] = {}
        self._cut_short: deque[tuple[str, object]] = deque(maxlen=500)

    def header(self, record: codec.Json, *, cuts_short: bool) -> None:
        if cuts_short:
            self._cut_short += self._own.items()
        self._own, self._just_cut = dict(_labels(record)), cuts_short

    def follow(self, line: int, record: codec.Json) -> None:
        for key, value in _labels(record) if self._cut_short and not self.advice else ():
            if self._own.get(key, value) != value and (key, value) in self._cut_short:
                sign = f"at line {line}, {show(key, 40)} goes back to an earlier game's value"
                flag = command_line(["--game-key", key])
                self.advice = f"lines of several tables seem to be mixed ({sign}); try {flag}"
                return

    def hint(self) -> Iterator[str]:
        """For a line that is wrong."""
        if self.advice:
            yield f"This may be no fault: {self.advice}."
        elif self._just_cut:
            yield (
                "This game's header came before the last game had ended. If lines of several "
                "tables are mixed, give each a key that names its table, and use --game-key."
            )


def _labels(record: codec.Json) -> Iterator[tuple[str, object]]:
    for key, value in record.items():
        parts = value.items() if isinstance(value, dict) and key != "action" else [("", value)]
        for inner, label in () if key in _OF_THE_GAME else parts:
            if type(label) in (str, int):
                yield f"{key}.{inner}" if inner else key, label
