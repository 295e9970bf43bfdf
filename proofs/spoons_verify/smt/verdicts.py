"""How each theorem stands."""

from collections.abc import Iterable
from typing import Any, Literal

from msgspec import Struct, field

from spoons_verify.claims import Clause, Theorem
from spoons_verify.claims.foundations import step_is_total
from spoons_verify.protocol.exchange import Game
from spoons_verify.smt.obstacles import Obstacle, python_is_untried

GROUP = "Guards against empty proofs"
COVERED = Theorem(
    "paths_cover_all",
    GROUP,
    "Every input takes an explored path, and no code that runs has a branch that no proxy sees.",
    foundation=True,
)
REACHED = Theorem(
    "all_reached",
    GROUP,
    "The assumptions and every guard can be met, and at each table size every option value and "
    "every possible event and refusal occurs.",
    foundation=True,
)
TOTAL = step_is_total.name

UNCONFIRMED = "z3 found a way for it to fail, which did not fail on the real engine"
UNCOVERED = "some input takes none of the paths"

ClauseKey = tuple[str, int]
"""A theorem's name and an index among its clauses, which mean the same in every process."""


def clauses_of(theorems: Iterable[Theorem]) -> dict[ClauseKey, Clause]:
    return {(each.name, at): clause for each in theorems for at, clause in enumerate(each.clauses)}


class Counterexample(Struct):
    """Real arguments for a trial, what the real engine made of them, and the rule that is broken.

    If the engine raised, there is an `obstacle` instead. A `game` leads there from the first deal.
    """

    arguments: list[Any]
    experiment: Any = None
    rule: str = ""
    obstacle: Obstacle | None = None
    game: Game | None = None


class Verdict(Struct):
    """An `obstacle` is the reason too. A `step` breaks it from a state not known to occur."""

    theorem: Theorem
    status: Literal["proved", "refuted", "unknown"] = "proved"
    obligations: int = 0
    reason: str | None = None
    counterexample: Counterexample | None = None
    obstacle: Obstacle | None = None
    step: Counterexample | None = None
    unreached: list[int] = []
    """The lines of a user's property that, as is proved, no state reaches."""

    @property
    def is_a_cause(self) -> bool:
        """Whether it fell by itself, and not with another."""
        return self.status != "proved" and not (self.reason or "").startswith("rests on")

    def doubt(self, reason: str, obstacle: Obstacle | None = None) -> None:
        if self.status == "proved":
            self.status, self.reason, self.obstacle = "unknown", reason, obstacle

    def obstruct(self, obstacle: Obstacle, *, in_claim: bool = False) -> None:
        if in_claim and obstacle.raised:
            self.doubt(f"error in the claim: {obstacle.told(remedy=False)}", obstacle)
        elif python_is_untried() or not obstacle.file:
            self.doubt(obstacle.told())
        else:
            self.doubt(f"the prover cannot follow the code: {obstacle.told()}", obstacle)

    def refute(self, found: Counterexample, reason: str | None = None) -> None:
        self.status, self.counterexample, self.reason = "refuted", found, reason
        self.obstacle = self.step = None


class RealGames(Struct):
    """What the second witness covered. `failure` says why it did not get to its end."""

    hash_seeds: list[int] = []
    games: int = 0
    steps: int = 0
    steps_checked: int = 0
    clauses: int = 0
    clauses_at_stake: int = 0
    failure: str | None = None


class Proof(Struct):
    players: list[int]
    paths: int
    verdicts: list[Verdict]
    real_games: RealGames = field(default_factory=RealGames)
    left_out: list[str] = []
    """The deep theorems, if they were not asked for."""

    @property
    def proved(self) -> bool:
        return all(verdict.status == "proved" for verdict in self.verdicts)

    @property
    def fallen_foundations(self) -> list[Verdict]:
        return [v for v in self.verdicts if v.theorem.foundation and v.status != "proved"]

    def distrust(self, cause: str, group: str | None = None) -> None:
        """Real values have shown that something is wrong, so the solver's word is not enough."""
        for verdict in self.verdicts:
            if group in (None, verdict.theorem.group):
                verdict.doubt(f"rests on {cause}")

    def rest_on_foundations(self) -> None:
        """If a foundation is not proved, nothing is. One cause is told, not all that follow."""
        if not (fallen := self.fallen_foundations):
            return
        cause = max(fallen, key=_weight_as_a_cause)
        for verdict in self.verdicts:
            if verdict is not cause and verdict.status != "refuted":
                verdict.status, verdict.obstacle, verdict.step = "unknown", None, None
                verdict.reason = f"rests on {cause.theorem.name}"


def _weight_as_a_cause(verdict: Verdict) -> tuple[bool, ...]:
    is_blind = bool(verdict.obstacle) or (verdict.reason or "").startswith(UNCOVERED)
    return verdict.is_a_cause, verdict.theorem is COVERED and is_blind, verdict.status == "refuted"
