"""How each theorem stands, given what the solver said of each case."""

from collections.abc import Collection, Iterable, Sequence
from functools import cache
from typing import Literal

from msgspec import Struct, field

from spoons_verify.claims import Theorem
from spoons_verify.claims.completeness import contracts_decide_the_step
from spoons_verify.claims.experiments import Rivalry
from spoons_verify.smt.cases import Case
from spoons_verify.smt.checking import CaseResult
from spoons_verify.smt.counterexample import Counterexample, counterexamples, failing_paths
from spoons_verify.smt.guards import COVERED
from spoons_verify.smt.obligations import TOTAL, Exploration, SpeltOut
from spoons_verify.smt.obstacles import Obstacle, python_is_untried
from spoons_verify.smt.setting import Setting
from spoons_verify.smt.solver import Undecided

CASES_TRIED = 8
UNCONFIRMED = "z3 found a way for it to fail, which did not fail on the real engine"
DECIDED = contracts_decide_the_step.name
LEFT_OPEN = "z3 found another answer than the engine's, which no clause is known to rule out"
UNCOVERED = "some input takes none of the paths"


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

    def refute(self, found: Counterexample) -> None:
        self.status, self.counterexample = "refuted", found
        self.reason = self.obstacle = self.step = None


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

    def distrust(self, cause: str, group: str | None = None) -> None:
        """Real values have shown that something is wrong, so the solver's word is not enough."""
        for verdict in self.verdicts:
            if group in (None, verdict.theorem.group):
                verdict.doubt(f"rests on {cause}")


def settle(
    verdicts: dict[str, Verdict],
    results: Sequence[CaseResult],
    setting: Setting,
    doubted: Collection[str] = (),
    *,
    spelt_out: SpeltOut = SpeltOut.NAMED,
    stop_at_first: bool = False,
) -> None:
    """Refute or doubt each theorem that the solver did not prove in all of these cases."""

    @cache
    def explored(case: Case) -> Exploration:
        names = [name for name in verdicts if name in setting.theorems]
        return Exploration(setting, case, names, doubted, spelt_out=spelt_out, apart=True)

    failed: dict[str, list[Case]] = {}
    for result in results:
        for name in result.failed:
            if name == DECIDED:  # An unknown answer cannot be made real, so this is never refuted.
                verdicts[name].doubt(f"{LEFT_OPEN}, in case {result.case.name}")
            elif name != TOTAL or result.case.experiment is not Rivalry:
                failed.setdefault(name, []).append(result.case)
            else:
                verdicts[DECIDED].doubt(f"rests on {TOTAL}")
        for name, reason in result.undecided.items():
            for verdict in [verdicts[name]] if name in verdicts else verdicts.values():
                verdict.doubt(reason)
    for name, cases in failed.items():
        try:
            for case in cases[:CASES_TRIED]:
                if name in verdicts and name in setting.theorems:
                    _look_into(name, explored(case), verdicts)
                if name in verdicts and verdicts[name].status == "refuted":
                    break
            else:
                _explain(name, explored(cases[0]), verdicts)
        except Undecided as error:
            for verdict in [verdicts[name]] if name in verdicts else verdicts.values():
                verdict.doubt(str(error))
        if stop_at_first and any(verdict.counterexample for verdict in verdicts.values()):
            break
    for name in failed.keys() & verdicts.keys():
        verdicts[name].doubt(UNCONFIRMED if name != TOTAL else f"rests on {COVERED.name}")


def _look_into(name: str, exploration: Exploration, verdicts: dict[str, Verdict]) -> None:
    # Where the engine could not be followed, the real one may still be seen to break any theorem.
    others = [verdict.theorem for verdict in verdicts.values()]
    theorems = others if name == TOTAL else [verdicts[name].theorem]
    for broken, found in counterexamples(exploration, name, theorems):
        if broken in verdicts and verdicts[broken].status != "refuted":
            verdicts[broken].refute(found)
        if broken == name:
            return


def _explain(name: str, exploration: Exploration, verdicts: dict[str, Verdict]) -> None:
    """Say why a theorem that no real run breaks is not proved."""
    case = exploration.case.name
    affected = [verdicts[name]] if name in verdicts else [*verdicts.values()]
    for path, _ in failing_paths(exploration, name):
        if path.obstacle:
            for verdict in [verdicts[COVERED.name]] if COVERED.name in verdicts else affected:
                verdict.obstruct(path.obstacle)
            return
        for theorem, condition, error in path.errors:
            if theorem == name and exploration.solver.possible(
                f"(and {path.condition} {condition})"
            ):
                verdicts[name].obstruct(error, in_claim=True)
                return
    reason = UNCONFIRMED if name != COVERED.name else UNCOVERED
    for verdict in affected:
        verdict.doubt(f"{reason}, in case {case}")


def rest_on_foundations(verdicts: Iterable[Verdict]) -> None:
    """If a foundation is not proved, nothing is. One cause is told, not all that follow from it."""
    verdicts = list(verdicts)
    fallen = [v for v in verdicts if v.theorem.foundation and v.status != "proved"]
    causes = [v for v in fallen if not (v.reason or "").startswith("rests on")] or fallen
    if not causes:
        return
    cause = min(
        causes,
        key=lambda v: (
            v.theorem is not COVERED or not (v.obstacle or (v.reason or "").startswith(UNCOVERED)),
            v.status != "refuted",
        ),
    )
    for verdict in verdicts:
        if verdict is not cause and verdict.status != "refuted":
            verdict.status, verdict.obstacle, verdict.step = "unknown", None, None
            verdict.reason = f"rests on {cause.theorem.name}"
