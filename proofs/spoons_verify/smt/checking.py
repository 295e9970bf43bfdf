"""Puts the obligations of some cases to the solver. This is what each process does."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from spoons_verify.claims import Clause, trials
from spoons_verify.files import write_file
from spoons_verify.logic.terms import Unmodelled
from spoons_verify.smt.cases import Case
from spoons_verify.smt.guards import COVERED, REACHED, guards_met, is_possible, outcomes_reached
from spoons_verify.smt.inputs import LeftConcrete
from spoons_verify.smt.obligations import TOTAL, Exploration, SpeltOut
from spoons_verify.smt.obstacles import ENDLESS, obstacle_for
from spoons_verify.smt.setting import Setting
from spoons_verify.smt.solver import Undecided

SMALL_TABLE = 3

ClauseKey = tuple[str, int]
"""A theorem's name and an index among its clauses, which mean the same in every process."""


class Task(Struct, frozen=True):
    """Prove the theorems `names`, assuming every invariant but the `doubted`."""

    names: tuple[str, ...]
    doubted: tuple[str, ...] = ()
    smtlib: Path | None = None
    properties: str | None = None
    spelt_out: SpeltOut = SpeltOut.NAMED
    stop_at_first: bool = False
    guards_everywhere: bool = False
    """Otherwise guards are sought at small tables only, where the built-in ones are all met."""


class CaseResult(Struct):
    case: Case
    paths: int = 0
    obligations: dict[str, int] = {}
    failed: list[str] = []
    undecided: dict[str, str] = {}
    reached: list[str] = []
    met: list[ClauseKey] = []
    endless: bool = False


class Checker:
    """Remembers what it has reached and met, so as not to seek it again."""

    def __init__(self, setting: Setting, task: Task) -> None:
        self._setting, self._task = setting, task
        self._reached: dict[int, set[str]] = {}
        self._keys: dict[Clause, list[ClauseKey]] = {}
        for name in task.names:
            for index, clause in enumerate(setting.theorems[name].clauses):
                self._keys.setdefault(clause, []).append((name, index))

    def check_all(self, cases: Sequence[Case]) -> list[CaseResult]:
        results: list[CaseResult] = []
        for case in cases:
            if not (results and results[-1].endless):
                results.append(self.check(case))
        return results

    def check(self, case: Case) -> CaseResult:
        result, task = CaseResult(case), self._task
        try:
            exploration = Exploration(
                self._setting, case, task.names, task.doubted, spelt_out=task.spelt_out
            )
            result.paths = len(exploration.paths)
            if (last := exploration.paths[-1].obstacle) and last.what == ENDLESS:
                result.undecided[TOTAL], result.endless = last.told(), True
                return result
            self._discharge(exploration, result)
            if not task.properties:  # The built-in theorems have been through that.
                self._seek(exploration, result)
        except (Undecided, LeftConcrete) as error:
            result.undecided[REACHED.name] = f"{error}, in case {case.name}"
        except (Exception, Unmodelled) as error:  # Such as a constructor that takes no arguments.
            result.undecided[COVERED.name] = obstacle_for(error).told()
        return result

    def _discharge(self, exploration: Exploration, result: CaseResult) -> None:
        obligations = exploration.obligations() | {COVERED.name: exploration.uncovered()}
        for name, formula in obligations.items():
            counts = (len(path.failures.get(name, ())) for path in exploration.paths)
            result.obligations[name] = sum(counts) or 1
            if folder := self._task.smtlib:
                title = f"{name}: {self._setting.theorems.get(name, COVERED).statement}"
                script = exploration.script(title, formula).encode()
                write_file(folder / f"{name}.{result.case.name}.smt2", script)
            try:
                if exploration.possible(formula):
                    result.failed.append(name)
            except Undecided as error:
                result.undecided[name] = f"{error}, in case {result.case.name}"

    def _seek(self, exploration: Exploration, result: CaseResult) -> None:
        case = result.case
        known = self._reached.setdefault(case.seats, set())
        result.reached = list(outcomes_reached(exploration, known))
        known.update(result.reached)
        # All cases at a table assume the same of its state, and the rest is the same at any table.
        small = case.seats <= SMALL_TABLE
        if (small or case.trial is trials.snapshot) and not (
            result.reached or is_possible(exploration)
        ):
            raise Undecided("the assumptions contradict each other")
        if small or self._task.guards_everywhere:
            for clause in list(guards_met(exploration, set(self._keys))):
                result.met += self._keys.pop(clause)
