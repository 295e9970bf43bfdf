"""Proves the theorems, on all cores, and says of each how it stands."""

from collections.abc import Callable, Sequence
from pathlib import Path

from spoons_verify.claims import THEOREMS, Theorem
from spoons_verify.claims.values import PLAYER_COUNTS
from spoons_verify.smt.batches import check_cases
from spoons_verify.smt.cases import cases
from spoons_verify.smt.checking import SMALL_TABLE, CaseResult, Checker, Task
from spoons_verify.smt.games import games_towards, refutation, steered_games
from spoons_verify.smt.guards import COVERED, REACHED, outcomes_possible
from spoons_verify.smt.own_proofs import prove_properties
from spoons_verify.smt.property_files import read_properties
from spoons_verify.smt.second_witness import HASH_SEEDS, hold_to_real_games
from spoons_verify.smt.setting import Setting
from spoons_verify.smt.verdicts import Proof, Verdict, rest_on_foundations, settle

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
    setting = Setting(theorems)
    verdicts = {each.name: Verdict(each) for each in (*theorems, COVERED, REACHED)}
    if setting.blind_spot:
        verdicts[COVERED.name].obstruct(setting.blind_spot)
    for name, obstacle in setting.blind_claims.items():
        verdicts[name].obstruct(obstacle)

    def fatal(result: CaseResult) -> bool:
        if stop_at_first and result.failed:
            return True
        failed = (*result.failed, *result.undecided)
        return bool(setting.blind_spot) or any(verdicts[n].theorem.foundation for n in failed)

    task = Task(tuple(setting.theorems), smtlib=smtlib, stop_at_first=stop_at_first)
    results, whole = check_cases(
        setting, task, cases(max_players), jobs=jobs, fatal=fatal, progress=progress
    )
    settle(verdicts, results, setting, stop_at_first=stop_at_first)
    if stop_at_first and not whole and not any(v.counterexample for v in verdicts.values()):
        # A later case may give a counterexample that runs.
        return prove(max_players, deep=deep, jobs=jobs, hash_seeds=hash_seeds)
    players = list(range(PLAYER_COUNTS[0], max_players + 1))
    for verdict in verdicts.values():
        verdict.obligations = sum(r.obligations.get(verdict.theorem.name, 0) for r in results)
    if not whole:
        verdicts[COVERED.name].doubt("rests on a theorem that is not proved")
    elif not any(v.theorem.foundation and v.status != "proved" for v in verdicts.values()):
        _check_outcomes(verdicts[REACHED.name], results, players)
        _check_guards(verdicts, results, setting, max_players)
    if not stop_at_first:
        _find_games([verdict for verdict in verdicts.values() if verdict.counterexample])
    rest_on_foundations(verdicts.values())
    if own and properties:
        sound = all(v.status == "proved" for v in verdicts.values() if v.theorem.foundation)
        task = Task((), smtlib=smtlib, properties=properties)
        limit = max_players if sound else None
        verdicts |= prove_properties(own, task, limit, jobs=jobs, progress=progress)
    proof = Proof(players, sum(result.paths for result in results), [*verdicts.values()])
    proof.left_out = [name for name in THEOREMS if name not in verdicts]
    hold_to_real_games(proof, properties, hash_seeds)
    return proof


def in_report_order() -> list[Theorem]:
    groups = ("Invariants", "Helper invariants", *(each.group for each in THEOREMS.values()))
    return sorted(THEOREMS.values(), key=lambda theorem: groups.index(theorem.group))


def _check_outcomes(reached: Verdict, results: list[CaseResult], players: list[int]) -> None:
    for seats in players:
        seen = {o for r in results if max(r.case.seats, players[0]) == seats for o in r.reached}
        reached.obligations += len(outcomes_possible(seats))
        if missing := outcomes_possible(seats) - seen:
            reached.doubt(f"with {seats} seats, no path reaches {', '.join(sorted(missing))}")


def _check_guards(
    verdicts: dict[str, Verdict], results: list[CaseResult], setting: Setting, max_players: int
) -> None:
    """A guard that the small tables did not meet is sought at the others. Some need three seats."""
    theorems = [t for t in setting.theorems.values() if verdicts[t.name].status == "proved"]
    unmet = {(t.name, index) for t in theorems for index in range(len(t.clauses))}
    verdicts[REACHED.name].obligations += len(unmet)
    unmet -= {key for result in results for key in result.met}
    names = tuple({name for name, _ in unmet})
    checker = Checker(setting, Task(names, guards_everywhere=True))
    for case in cases(max(max_players, SMALL_TABLE)):
        about = {setting.theorems[name].clauses[index].about for name, index in unmet}
        if case.seats > min(max_players, SMALL_TABLE) and case.experiment in about:
            unmet -= {*checker.check(case).met}
    for name, index in sorted(unmet):
        clause = setting.theorems[name].clauses[index]
        which = f"{getattr(clause.claim, '__name__', name)} [{clause.rule}]"
        verdicts[name].doubt(f"no input meets the guard of {which}")
        verdicts[REACHED.name].doubt(f"no input meets the guard of {which}, in {name}")
    for theorem in theorems:
        if not theorem.clauses:
            verdicts[theorem.name].doubt("it has no clause")


def _find_games(refuted: list[Verdict]) -> None:
    games = steered_games(STEPS_SEARCHED) if refuted else []
    for verdict in refuted:
        found = verdict.counterexample
        if found and found.clause:
            played = refutation(verdict.theorem, [*games_towards(found), *games])
            verdict.counterexample = played or found
