"""Discharges every obligation, on all cores, and says of each theorem how it stands."""

from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Literal

from msgspec import Struct

from spoons.rules import PLAYER_COUNTS
from spoons_verify.claims import THEOREMS, Theorem
from spoons_verify.files import write_file
from spoons_verify.invariants import INVARIANTS
from spoons_verify.smt.blind_spots import blind_spots
from spoons_verify.smt.cases import Case, cases
from spoons_verify.smt.counterexample import Counterexample, find_counterexample
from spoons_verify.smt.explorer import disjunction
from spoons_verify.smt.guards import COVERED, REACHED, outcomes_possible, outcomes_reached
from spoons_verify.smt.obligations import TOTAL, Exploration
from spoons_verify.smt.pool import on_all_cores
from spoons_verify.smt.solver import Undecided

FOUNDATIONS = {TOTAL, COVERED.name, REACHED.name, *(invariant.name for invariant in INVARIANTS)}
"""Every proof assumes the invariants and needs every path, so none stands if one of these falls."""

SMALL_TABLE = 3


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
    wanted = {experiment for theorem in theorems for experiment in theorem.claims}
    work = [case for case in cases(max_players) if case.experiment in wanted]
    # Small tables go first, to fail fast; then the largest, so that the cores finish together.
    work.sort(key=lambda case: (case.seats > SMALL_TABLE, -case.seats))
    small_left = sum(case.seats <= SMALL_TABLE for case in work)
    check = partial(check_case, names=[theorem.name for theorem in theorems], smtlib=smtlib)
    results: list[CaseResult] = []
    fallen = False
    with closing(on_all_cores(check, work, jobs)) as checked:
        for result in checked:
            results.append(result)
            progress(len(results), len(work))
            small_left -= result.case.seats <= SMALL_TABLE
            fallen = fallen or not FOUNDATIONS.isdisjoint(result.failed)
            if fallen and not small_left:
                break  # Nothing can be proved now, and larger counterexamples would not help.
    results.sort(key=lambda result: (result.case.seats, result.case.name))
    players = list(range(PLAYER_COUNTS[0], max_players + 1))
    verdicts = [_verdict(theorem, results) for theorem in (*theorems, COVERED, REACHED)]
    _apply_guards(verdicts, results, players if len(results) == len(work) else [])
    return Proof(players, sum(result.paths for result in results), verdicts)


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
    obligations = exploration.obligations() | {COVERED.name: [exploration.uncovered()]}
    for name, failures in obligations.items():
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
