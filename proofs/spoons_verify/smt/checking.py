"""Puts the obligations of the cases to the solver, on all cores."""

import gc
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from functools import lru_cache, partial
from itertools import chain

from msgspec import Struct

from spoons_verify.claims import trials
from spoons_verify.claims.definitions import definitions
from spoons_verify.files import write_file
from spoons_verify.logic.terms import Unmodelled
from spoons_verify.smt import guards
from spoons_verify.smt.cases import SMALL_TABLE, Case
from spoons_verify.smt.obligations import Exploration, Task
from spoons_verify.smt.obstacles import ENDLESS, Undecided, obstacle_for
from spoons_verify.smt.pool import on_all_cores, workers_for
from spoons_verify.smt.property_files import is_portable, theorems_with
from spoons_verify.smt.setting import Setting
from spoons_verify.smt.verdicts import COVERED, REACHED, TOTAL, UNCONFIRMED, ClauseKey, clauses_of


class CaseResult(Struct):
    case: Case
    paths: int = 0
    obligations: dict[str, int] = {}
    doubts: dict[str, str] = {}
    """Why each of these theorems is not proved here: `UNCONFIRMED`, if z3 found a model."""
    reached: set[str] = set()
    met: list[ClauseKey] = []
    endless: bool = False


class Checker:
    """Remembers what it has reached and met, so as not to seek it again."""

    def __init__(self, setting: Setting, task: Task) -> None:
        self._setting, self._task = setting, task
        self._reached: dict[int, set[str]] = {}
        self.unmet = clauses_of(setting.theorems[name] for name in task.names)

    def check(self, case: Case, guards_up_to: int = SMALL_TABLE) -> CaseResult:
        result = CaseResult(case)
        try:
            exploration = Exploration(self._setting, case, self._task)
            result.paths = len(exploration.paths)
            if (last := exploration.paths[-1].obstacle) and last.what == ENDLESS:
                return CaseResult(case, doubts={TOTAL: last.told()}, endless=True)
            self._discharge(exploration, result)
            if not self._task.properties:  # The built-in theorems have been through that.
                known = self._reached.setdefault(case.seats, set())
                result.reached = guards.outcomes_reached(exploration, known)
                if case.seats <= guards_up_to:
                    result.met = [*guards.newly_met(exploration, self.unmet)]
        except Undecided as error:
            result.doubts[REACHED.name] = f"{error}, in case {case.name}"
        except (Exception, Unmodelled) as error:  # Such as a constructor that takes no arguments.
            result.doubts[COVERED.name] = obstacle_for(error).told()
        return result

    def _discharge(self, exploration: Exploration, result: CaseResult) -> None:
        obligations = exploration.obligations()
        obligations[COVERED.name] = exploration.tree.formula(lambda path: "false", in_gap="true")
        for name, formula in obligations.items():
            counts = (len(path.failures.get(name, ())) for path in exploration.paths)
            result.obligations[name] = sum(counts) or 1
            if folder := self._task.smtlib:
                title = f"{name}: {self._setting.theorems.get(name, COVERED).statement}"
                script = exploration.script(title, formula).encode()
                write_file(folder / f"{name}.{result.case.name}.smt2", script)
            try:
                if exploration.possible(formula):
                    result.doubts[name] = UNCONFIRMED
            except Undecided as error:
                result.doubts[name] = f"{error}, in case {result.case.name}"


class Workers(Struct, frozen=True):
    """How many processes check the cases, and whom they tell how far they are."""

    jobs: int | None = 1
    progress: Callable[[int, int], None] = lambda done, of: None

    def check(
        self, setting: Setting, task: Task, work: list[Case]
    ) -> Generator[CaseResult, None, None]:
        """Small tables first. Closing the generator stops the work, as an endless loop does."""
        batches = _batches(work)
        portable = all(map(is_portable, setting.theorems.values()))
        is_brief = task.properties and all(case.seats <= SMALL_TABLE for case in work)
        jobs = workers_for(self.jobs, len(batches)) if portable and not is_brief else 1
        here = partial(map, Checker(setting, task).check)
        checked = on_all_cores(here if jobs == 1 else partial(_check_batch, task), batches, jobs)
        with closing(checked):
            for done, result in enumerate(chain.from_iterable(checked), start=1):
                self.progress(done, len(work))
                yield result
                if result.endless:
                    return


def cases_for(setting: Setting, task: Task, cases: Iterable[Case]) -> list[Case]:
    wanted = {clause.about for name in task.names for clause in setting.theorems[name].clauses}
    return [case for case in cases if case.experiment in wanted]


def _batches(cases: list[Case]) -> list[list[Case]]:
    """Cases that ask the solver the same things stay together."""
    batches: dict[tuple[int, int], list[Case]] = {}
    for case in cases:
        family = {trials.transition: 0, trials.race: 2, trials.rivalry: 4}.get(case.trial, 1)
        late = case.trial is not definitions and not case.seats
        batches.setdefault((SMALL_TABLE, 3) if late else (case.seats, family), []).append(case)
    # Small tables go first, to fail fast; then the largest, so that the cores finish together.
    order = sorted(batches, key=lambda k: (k[0] if k[0] <= SMALL_TABLE else 100 - k[0], k[1]))
    return [batches[key] for key in order]


def _check_batch(task: Task, cases: list[Case]) -> Iterable[CaseResult]:
    results: list[CaseResult] = []
    for case in cases:
        if not (results and results[-1].endless):
            results.append(_checker_for(task).check(case))
    return results


@lru_cache(maxsize=1)
def _checker_for(task: Task) -> Checker:
    gc.set_threshold(100_000)  # Terms are made by the million, and form no cycles.
    return Checker(Setting([*theorems_with(task.properties).values()]), task)
