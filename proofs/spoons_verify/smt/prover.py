"""Discharges every obligation, on all cores, and says of each theorem how it stands."""

import os
import signal
from collections.abc import Callable, Generator
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing
from multiprocessing import active_children, get_context
from pathlib import Path
from typing import Literal

from msgspec import Struct

from spoons.rules import PLAYER_COUNTS
from spoons_verify.claims import THEOREMS, Theorem
from spoons_verify.files import CannotRun, write_file
from spoons_verify.invariants import INVARIANTS
from spoons_verify.smt.blind_spots import blind_spots
from spoons_verify.smt.cases import Case, cases
from spoons_verify.smt.counterexample import Counterexample, find_counterexample
from spoons_verify.smt.explorer import disjunction
from spoons_verify.smt.guards import COVERED, REACHED, outcomes_possible, outcomes_reached
from spoons_verify.smt.obligations import TOTAL, Exploration
from spoons_verify.smt.solver import Undecided

FOUNDATIONS = {TOTAL, COVERED.name, REACHED.name, *(invariant.name for invariant in INVARIANTS)}
"""Every proof assumes the invariants and needs every path, so none stands if one of these falls."""


class CaseResult(Struct):
    case: Case
    paths: int = 0
    obligations: dict[str, int] = {}
    failed: list[str] = []
    undecided: dict[str, str] = {}
    reached: list[str] = []


class Verdict(Struct):
    theorem: Theorem
    status: Literal["proved", "refuted", "unknown"] = "proved"
    obligations: int = 0
    reason: str | None = None
    counterexample: Counterexample | None = None

    def doubt(self, reason: str) -> None:
        if self.status == "proved":
            self.status, self.reason = "unknown", reason


class Proof(Struct):
    players: list[int]
    paths: int
    verdicts: list[Verdict]

    @property
    def proved(self) -> bool:
        return all(verdict.status == "proved" for verdict in self.verdicts)


def prove(
    max_players: int = PLAYER_COUNTS[-1],
    *,
    deep: bool = False,
    smtlib: Path | None = None,
    jobs: int | None = None,
    progress: Callable[[int, int], None] = lambda done, of: None,
) -> Proof:
    theorems = [theorem for theorem in THEOREMS.values() if deep or not theorem.deep]
    names = [theorem.name for theorem in theorems]
    wanted = {experiment for theorem in theorems for experiment in theorem.claims}
    # Small tables go first, to fail fast; then the largest, so that the cores finish together.
    work = [case for case in cases(max_players) if case.experiment in wanted]
    work.sort(key=lambda case: max(case.seats, 3) if case.seats <= 3 else 100 - case.seats)
    results: list[CaseResult] = []
    with closing(_check_all(work, names, smtlib, jobs or usable_cores())) as checked:
        for result in checked:
            results.append(result)
            progress(len(results), len(work))
            # Larger tables add nothing once the induction has failed on the small ones.
            if sum(r.case.seats <= 3 for r in results) == sum(c.seats <= 3 for c in work) and any(
                FOUNDATIONS.intersection(r.failed) for r in results
            ):
                break
    results.sort(key=lambda result: (result.case.seats, result.case.name))
    players = list(range(PLAYER_COUNTS[0], max_players + 1))
    verdicts = [_verdict(theorem, results) for theorem in (*theorems, COVERED, REACHED)]
    _apply_guards(verdicts, results, players if len(results) == len(work) else [])
    return Proof(players, sum(result.paths for result in results), verdicts)


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _check_all(
    work: list[Case], names: list[str], smtlib: Path | None, jobs: int
) -> Generator[CaseResult, None, None]:
    if jobs == 1:
        yield from (check_case(case, names, smtlib) for case in work)
        return
    others = active_children()
    quiet = signal.SIGINT, signal.SIG_IGN
    with ProcessPoolExecutor(jobs, get_context("spawn"), signal.signal, quiet) as pool:
        try:
            for future in as_completed([pool.submit(check_case, c, names, smtlib) for c in work]):
                yield future.result()
        except BrokenProcessPool:
            raise CannotRun("a solver process died; perhaps it ran out of memory") from None
        except BaseException:
            for worker in set(active_children()) - set(others):
                worker.kill()
            raise


def check_case(case: Case, names: list[str], smtlib: Path | None = None) -> CaseResult:
    result = CaseResult(case)
    try:
        exploration = Exploration(case, [THEOREMS[name] for name in names])
        if not exploration.solver.check():
            raise Undecided("the assumptions contradict each other")
        result.reached = list(outcomes_reached(exploration))
    except Undecided as error:
        result.undecided[REACHED.name] = str(error)
        return result
    result.paths = len(exploration.paths)
    for name, failures in {
        **exploration.obligations(),
        COVERED.name: [exploration.uncovered()],
    }.items():
        formula = disjunction(failures)
        result.obligations[name] = len(failures)
        if smtlib:
            script = exploration.script(f"{name}: {THEOREMS.get(name, COVERED).statement}", formula)
            write_file(smtlib / f"{name}.{case.name}.smt2", script.encode())
        try:
            if exploration.solver.possible(formula):
                result.failed.append(name)
        except Undecided as error:
            result.undecided[name] = str(error)
    return result


def _verdict(theorem: Theorem, results: list[CaseResult]) -> Verdict:
    name = theorem.name
    verdict = Verdict(theorem, obligations=sum(r.obligations.get(name, 0) for r in results))
    for result in results:
        if name in result.undecided:
            verdict.doubt(f"{result.undecided[name]}, in case {result.case.name}")
    for case in [result.case for result in results if name in result.failed][:8]:
        reason = "z3 found a way for it to fail, which did not fail on the real engine"
        try:
            exploration = Exploration(case, [theorem])
            if found := find_counterexample(exploration, theorem):
                return Verdict(theorem, "refuted", verdict.obligations, counterexample=found)
            if name == TOTAL:
                reason = next((path.failure for path in exploration.paths if path.failure), reason)
        except Undecided as error:
            reason = str(error)
        verdict.doubt(f"{reason}, in case {case.name}")
    return verdict


def _apply_guards(verdicts: list[Verdict], results: list[CaseResult], players: list[int]) -> None:
    *theorems, covered, reached = verdicts
    for spot in blind_spots():
        covered.doubt(f"{spot}, which a proxy cannot see")
    for seats in players:
        seen = {o for r in results if max(r.case.seats, players[0]) == seats for o in r.reached}
        reached.obligations += len(outcomes_possible(seats))
        if missing := outcomes_possible(seats) - seen:
            reached.doubt(f"with {seats} seats, no path reaches {', '.join(sorted(missing))}")
    fallen = [
        v.theorem.name for v in verdicts if v.theorem.name in FOUNDATIONS and v.status != "proved"
    ]
    for verdict in verdicts if fallen else ():
        verdict.doubt(f"rests on {fallen[0]}")
    for verdict in theorems:
        if not verdict.obligations:
            verdict.doubt("no path gave it anything to prove")
