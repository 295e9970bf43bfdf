"""The signs that a trace holds several tables' lines, which one referee would take for one game."""

from collections import deque
from collections.abc import Iterator

from spoons_verify.protocol import codec
from spoons_verify.text import command_line, show

_MOST_GAMES = 64
_OF_THE_GAME = frozenset(("format", "rules", "state", "resume", "round", "error", "events"))

Labels = dict[str, str | int]


class MixedGames:
    """Looks for a key whose value goes back to that of a game which a later header cut short."""

    def __init__(self) -> None:
        self.key: str | None = None
        self.line = 0
        self._labels: Labels = {}
        self._cut_short: deque[Labels] = deque(maxlen=_MOST_GAMES)
        self._earlier: dict[str, set[str | int]] = {}
        self._just_cut = False

    def header(self, record: codec.Json, *, cuts_short: bool) -> None:
        if cuts_short:
            self._cut_short.append(self._labels)
        self._labels, self._just_cut = dict(_labels(record)), cuts_short
        self._earlier = {
            key: others
            for key, own in self._labels.items()
            if (others := {old[key] for old in self._cut_short if old.get(key, own) != own})
        }

    def follow(self, line: int, record: codec.Json) -> None:
        if self._earlier and self.key is None:
            for key, value in _labels(record):
                if value in self._earlier.get(key, ()):
                    self.key, self.line = key, line
                    return

    def hint(self) -> list[str]:
        """For a line that is wrong."""
        if self.key:
            return [f"This may be no fault: {self.advice()}."]
        if self._just_cut:
            return [
                "This game's header came before the last game had ended. If lines of several "
                "tables are mixed, give each a key that names its table, and use --game-key."
            ]
        return []

    def advice(self) -> str:
        key = self.key or ""
        sign = f"at line {self.line}, {show(key, 40)} goes back to an earlier game's value"
        flag = command_line(["--game-key", key])
        return f"lines of several tables seem to be mixed ({sign}); try {flag}"


def _labels(record: codec.Json) -> Iterator[tuple[str, str | int]]:
    for key, value in record.items():
        if key in _OF_THE_GAME:
            continue
        parts = value.items() if isinstance(value, dict) and key != "action" else [("", value)]
        for inner, label in parts:
            if type(label) in (str, int):
                yield f"{key}.{inner}" if inner else key, label
