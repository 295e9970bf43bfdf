"""Shares the cases out among processes."""

import gc
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from functools import lru_cache, partial

from spoons_verify.claims import THEOREMS, trials
from spoons_verify.claims.definitions import definitions
from spoons_verify.claims.theorem import is_built_in
from spoons_verify.smt.cases import Case
from spoons_verify.smt.checking import SMALL_TABLE, CaseResult, Checker, Task
from spoons_verify.smt.pool import on_all_cores, workers_for
from spoons_verify.smt.property_files import read_properties
from spoons_verify.smt.setting import Setting


def check_cases(
    setting: Setting,
    task: Task,
    cases: Iterable[Case],
    *,
    jobs: int | None,
    fatal: Callable[[CaseResult], bool],
    progress: Callable[[int, int], None],
) -> tuple[list[CaseResult], bool]:
    """The results, smallest table first, and whether all cases were checked.

    After a `fatal` result only the small tables are finished: larger examples would not help.
    """
    wanted = {clause.about for name in task.names for clause in setting.theorems[name].clauses}
    work = [case for case in cases if case.experiment in wanted]
    small_left = sum(case.seats <= SMALL_TABLE for case in work)
    results: list[CaseResult] = []
    fallen = False
    with closing(_checked(setting, task, _batches(work), jobs)) as checked:
        for result in checked:
            results.append(result)
            progress(len(results), len(work))
            small_left -= result.case.seats <= SMALL_TABLE
            fallen = fallen or fatal(result)
            if result.endless or (fallen and (not small_left or task.stop_at_first)):
                break
    results.sort(key=lambda result: (result.case.seats, result.case.name))
    return results, len(results) == len(work)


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


def _checked(
    setting: Setting, task: Task, batches: list[list[Case]], jobs: int | None
) -> Generator[CaseResult, None, None]:
    # Another process has only the theorems that it can import or read from the file.
    portable = all(map(is_built_in, THEOREMS.values()))
    if not portable or workers_for(jobs, len(batches)) == 1:
        checker = Checker(setting, task)
        yield from (checker.check(case) for batch in batches for case in batch)
        return
    with closing(on_all_cores(partial(_check_batch, task), batches, jobs)) as checked:
        yield from (result for results in checked for result in results)


def _check_batch(task: Task, cases: list[Case]) -> list[CaseResult]:
    return _checker_for(task).check_all(cases)


@lru_cache(maxsize=1)
def _checker_for(task: Task) -> Checker:
    gc.set_threshold(100_000)  # Terms are made by the million, and form no cycles.
    own = read_properties(task.properties) if task.properties else []
    return Checker(Setting([*THEOREMS.values(), *own]), task)
