"""How much of a run the test of views gets, and what it came to."""

from msgspec import Struct
from msgspec.structs import replace

from spoons_verify.conformance.port.breakdowns import Breakdown
from spoons_verify.protocol.exchange import Game
from spoons_verify.protocol.wire import Greeting
from spoons_verify.reports.failure import Failure
from spoons_verify.reports.verdict import Caution

RULE = "view.secrets"

FOR_EVERY_TABLE = 20_000
"""In a run of this many steps, every secret is varied at every table, however long that takes."""


def requests_for(steps: int) -> int:
    """The share of a run that goes to views. Even the shortest run gives them some."""
    return max(3000, min(steps, FOR_EVERY_TABLE), steps * 3 // 10)


class LeakTest(Struct):
    """`tested` says whether `view.secrets` was. A `breakdown` is among the `failures` too."""

    failures: list[Failure] = []
    notes: list[str] = []
    limits: list[str] = []
    caveats: list[str] = []
    warnings: list[Caution] = []
    every_field: bool = False
    """Whether to go on after a leak, since a known one must not hide another."""
    tested: bool = False
    steps: int = 0
    games: int = 0
    breakdown: Breakdown | None = None
    greeting: Greeting | None = None
    wrong_step: Failure | None = None
    """The first step whose state was wrong. The kit's other games may have shown that already."""

    def broke_down(self, breakdown: Breakdown, game: Game, viewer: int) -> None:
        self.breakdown = breakdown
        failure = Failure(breakdown.rule, str(breakdown), stderr=breakdown.stderr)
        self.failures.append(while_viewing(failure, game, viewer))


def while_viewing(failure: Failure, game: Game, viewer: int) -> Failure:
    """A failure in a game with requests for views, which `--replay` must make too."""
    hints = ["The kit was also asking for views between these steps."] if game else []
    return replace(
        failure,
        game=game,
        hints=failure.hints or hints,
        fields={"viewer": viewer, "repeats": "not_tried", "minimal": False},
    )
