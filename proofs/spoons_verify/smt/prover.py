"""Proves the theorems, on all cores, and says of each how it stands."""

from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

from spoons_verify.claims import THEOREMS, Theorem
from spoons_verify.claims.values import PLAYER_COUNTS
from spoons_verify.smt.cases import SMALL_TABLE, Case, cases
from spoons_verify.smt.checking import CaseResult, Checker, Workers, cases_for
from spoons_verify.smt.games import games_towards, refutation, steered_games
from spoons_verify.smt.guards import outcomes_possible
from spoons_verify.smt.obligations import Task
from spoons_verify.smt.own_proofs import prove_properties
from spoons_verify.smt.property_files import read_properties
from spoons_verify.smt.second_witness import HASH_SEEDS, hold_to_real_games
from spoons_verify.smt.setting import Setting
from spoons_verify.smt.settling import Verdicts, settle
from spoons_verify.smt.verdicts import COVERED, REACHED, Proof, Verdict, clauses_of

__all__ = ["Proof", "Verdict", "prove"]

STEPS_SEARCHED = 3000


def prove(
    max_players: int = PLAYER_COUNTS[-1],
    *,
    deep: bool = False,
    smtlib: Path | None = None,
    jobs: int | None = None,
    progress: Callable[[int, int], None] = lambda done, of: None,
    properties: str | None = None,
    stop_at_first: bool = False,
    hash_seeds: Sequence[int] = HASH_SEEDS,
) -> Proof:
    """Every theorem, for tables of up to that many seats; and those in a file of `properties`.

    The slowest are left out unless `deep`. After the solver, real games try the theorems under
    each of the `hash_seeds`. With `stop_at_first`, one refutation is enough and gets no game.
    """
    if max_players not in PLAYER_COUNTS:
        raise ValueError(f"max_players must be from 2 to 12, not {max_players}")
    own = read_properties(properties) if properties else []
    theorems = [each for each in in_report_order() if deep or not each.deep]
    setting, workers = Setting(theorems), Workers(jobs, progress)
    verdicts = {each.name: Verdict(each) for each in (*theorems, COVERED, REACHED)}
    proof = Proof([*range(PLAYER_COUNTS[0], max_players + 1)], 0, [*verdicts.values()])
    proof.left_out = [name for name in THEOREMS if name not in verdicts]
    for name, obstacle in ({COVERED.name: setting.blind_spot} | setting.blind_claims).items():
        if obstacle:
            verdicts[name].obstruct(obstacle)
    task = Task(tuple(setting.theorems), smtlib=smtlib)
    work = cases_for(setting, task, cases(max_players))
    results = _check(verdicts, setting, task, work, workers, stop_at_first)
    proof.paths = sum(result.paths for result in results)
    for name, verdict in verdicts.items():
        verdict.obligations = sum(result.obligations.get(name, 0) for result in results)
    if len(results) < len(work):
        verdicts[COVERED.name].doubt("rests on a theorem that is not proved")
    elif not proof.fallen_foundations:
        _check_outcomes(verdicts[REACHED.name], results, proof.players)
        _check_guards(verdicts, results, setting, max_players)
    if not stop_at_first:
        _find_games(proof)
    proof.rest_on_foundations()
    if own:
        task = Task(smtlib=smtlib, properties=properties)
        most = None if proof.fallen_foundations else max_players
        proof.verdicts += prove_properties(own, task, most, workers)
    hold_to_real_games(proof, properties, hash_seeds, jobs)
    return proof


def in_report_order() -> list[Theorem]:
    groups = ("Invariants", "Helper invariants", *(each.group for each in THEOREMS.values()))
    return sorted(THEOREMS.values(), key=lambda theorem: groups.index(theorem.group))


def _check(
    verdicts: Verdicts,
    setting: Setting,
    task: Task,
    work: list[Case],
    workers: Workers,
    hasty: bool,
) -> list[CaseResult]:
    """Once a foundation falls, only the small tables are finished: their examples are the best."""
    small, fallen = sum(case.seats <= SMALL_TABLE for case in work), bool(setting.blind_spot)
    results = []
    with closing(workers.check(setting, task, work)) as checked:
        for result in checked:
            results.append(result)
            fallen = fallen or any(verdicts[name].theorem.foundation for name in result.doubts)
            if hasty and settle(verdicts, [result], setting, task, stop_at_first=True):
                return results
            if fallen and len(results) >= small:
                break
    results.sort(key=lambda result: (result.case.seats, result.case.name))
    settle(verdicts, [] if hasty else results, setting, task)
    return results


def _check_outcomes(reached: Verdict, results: list[CaseResult], players: list[int]) -> None:
    for seats in players:
        seen = {o for r in results if max(r.case.seats, players[0]) == seats for o in r.reached}
        reached.obligations += len(outcomes_possible(seats))
        if missing := outcomes_possible(seats) - seen:
            reached.doubt(f"with {seats} seats, no path reaches {', '.join(sorted(missing))}")


def _check_guards(
    verdicts: Verdicts, results: list[CaseResult], setting: Setting, most: int
) -> None:
    """A guard that the small tables did not meet is sought at the others. Some need three seats."""
    proved = [t for t in setting.theorems.values() if verdicts[t.name].status == "proved"]
    met = {key for result in results for key in result.met}
    unmet = {key: clause for key, clause in clauses_of(proved).items() if key not in met}
    verdicts[REACHED.name].obligations += len(clauses_of(proved))
    checker = Checker(setting, Task(tuple(dict.fromkeys(name for name, _ in unmet))))
    checker.unmet = unmet
    for case in cases(max(most, SMALL_TABLE)):
        is_wanted = any(clause.about is case.experiment for clause in unmet.values())
        if is_wanted and case.seats > min(most, SMALL_TABLE):
            checker.check(case, guards_up_to=case.seats)
    for (name, _), clause in unmet.items():
        which = f"{getattr(clause.claim, '__name__', name)} [{clause.rule}]"
        verdicts[name].doubt(f"no input meets the guard of {which}")
        verdicts[REACHED.name].doubt(f"no input meets the guard of {which}, in {name}")
    for theorem in (theorem for theorem in proved if not theorem.clauses):
        verdicts[theorem.name].doubt("it has no clause")


def _find_games(proof: Proof) -> None:
    found = [(v, x) for v in proof.verdicts if (x := v.counterexample) and not x.obstacle]
    games = steered_games(STEPS_SEARCHED) if found else []
    for verdict, step in found:
        verdict.refute(refutation(verdict.theorem, [*games_towards(step), *games]) or step)
