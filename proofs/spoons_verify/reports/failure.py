"""One thing that is wrong, with all that a report may show of it."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, Self

from msgspec import Struct

from spoons.state import Table
from spoons_verify.protocol.exchange import Exchange
from spoons_verify.protocol.rulebook import rulebook
from spoons_verify.referee.findings import Finding
from spoons_verify.text import show


class Twin(Struct, frozen=True):
    """A second game that `viewer` must not be able to tell from the first, and what each showed."""

    game: Sequence[Exchange]
    viewer: int
    views: tuple[Any, Any]


class Failure(Struct, frozen=True):
    """With a `twin`, `expected` and `actual` are the values at `path` in the two games."""

    rule: str
    message: str
    path: str = ""
    expected: Any = None
    actual: Any = None
    missing: bool = False
    """Whether the field at `path` was left out."""
    state: Table | None = None
    """The state that the port or the file gave, if it could be read."""
    given_rules: Mapping[str, Any] = {}
    """For a state without a game: those fields of the rules that a header or a flag gave."""
    cards: Collection[str] = ()
    """The cards to blame, such as one that is doubled or leaked, by their names on the wire."""
    at_stake: Collection[str] = ()
    """The rules that were at stake in the steps that showed this fault."""

    game: Sequence[Exchange] = ()
    """For a port: every request that the failure needs, the wrong one last."""
    twin: Twin | None = None

    file: str | None = None
    line: int | None = None
    game_number: int | None = None
    table: Any = None
    """The value of `--game-key` on the line."""
    count: int = 1
    """How many times the fault occurs in its game. `line` is the first."""
    move: Exchange | None = None
    """The wrong step, with the right answer, where the game before it is too long to tell."""

    hints: Sequence[str] = ()
    stderr: Sequence[str] = ()
    rerun: Sequence[str] = ()
    """The words of a command that shows the failure again."""
    also: Sequence[str] = ()
    """Other rules that the same fault seems to affect."""
    known: bool = False
    fields: Mapping[str, Any] = {}
    """Further fields of the failure in the JSON report."""

    @classmethod
    def of(cls, finding: Finding, **more: Any) -> Self:
        values = finding.path, finding.expected, finding.actual, finding.missing, finding.state
        return cls(finding.rule, finding.message, *values, **more)

    @property
    def sentence(self) -> str:
        return rulebook()[self.rule].sentence if self.rule in rulebook() else ""

    @property
    def wrong_step(self) -> Exchange | None:
        """The step that was answered wrongly. The steps before a wrong view were all right."""
        if self.twin or self.rule == "view.secrets":
            return None
        return self.move or (self.game[-1] if self.game else None)

    @property
    def due_state(self) -> Table | None:
        """The state that the rules give where the failure shows."""
        step = self.game[-1] if self.game else self.move
        return step.after if step else None

    def shown(self, limit: int = 400) -> tuple[str, str]:
        """The expected and the actual value, as text."""
        return show(self.expected, limit), "left out" if self.missing else show(self.actual, limit)
