"""Refutes or doubts each theorem that z3 did not prove. The real engine has the last word.

The proofs abstract from what is in the piles, so a model counts only once it is run.
"""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice, product
from typing import Any

from spoons import Deal, Reshuffle, State
from spoons_verify.claims import trials
from spoons_verify.claims.completeness import contracts_decide_the_step
from spoons_verify.claims.experiments import Rivalry
from spoons_verify.claims.invariants import broken_invariants, everything_in
from spoons_verify.claims.values import DECK
from spoons_verify.logic import Every, refilled
from spoons_verify.play.probes import near_shuffles
from spoons_verify.smt.cases import Case
from spoons_verify.smt.checking import CaseResult
from spoons_verify.smt.games import false_clause
from spoons_verify.smt.obligations import Exploration, Path, Task
from spoons_verify.smt.obstacles import Undecided, guarded
from spoons_verify.smt.realising import realised
from spoons_verify.smt.setting import Setting
from spoons_verify.smt.verdicts import (
    COVERED,
    TOTAL,
    UNCONFIRMED,
    UNCOVERED,
    Counterexample,
    Verdict,
)

CASES_TRIED, PATHS_TRIED = 8, 6
DECIDED = contracts_decide_the_step.name
LEFT_OPEN = "z3 found another answer than the engine's, which no clause is known to rule out"

Verdicts = dict[str, Verdict]


def settle(
    verdicts: Verdicts,
    results: Iterable[CaseResult],
    setting: Setting,
    task: Task,
    *,
    stop_at_first: bool = False,
) -> bool:
    """Whether it stopped at a refutation. A doubt that has no verdict here concerns them all."""
    explored = cache(lambda case: Exploration(setting, case, task, apart=True))
    failed: dict[str, list[Case]] = {}
    for result in results:
        for name, reason in result.doubts.items():
            if reason != UNCONFIRMED:
                _doubt(verdicts, name, reason)
            elif name == DECIDED:  # An unknown answer cannot be made real, so it is never refuted.
                _doubt(verdicts, name, f"{LEFT_OPEN}, in case {result.case.name}")
            elif name == TOTAL and result.case.experiment is Rivalry:
                _doubt(verdicts, DECIDED, f"rests on {TOTAL}")
            else:
                failed.setdefault(name, []).append(result.case)
    for name, cases in failed.items():
        try:
            tried = map(explored, cases[:CASES_TRIED] if name in verdicts else ())
            if not any(_refutes(exploration, name, verdicts) for exploration in tried):
                _explain(explored(cases[0]), name, verdicts)
        except Undecided as error:
            _doubt(verdicts, name, str(error))
        reason = UNCOVERED if name == COVERED.name else UNCONFIRMED
        _doubt(verdicts, name, f"{reason}, in case {cases[0].name}")
        if stop_at_first and any(verdict.counterexample for verdict in verdicts.values()):
            return True
    return False


def _doubt(verdicts: Verdicts, name: str, reason: str) -> None:
    for verdict in [verdicts[name]] if name in verdicts else verdicts.values():
        verdict.doubt(reason)


def _failing_paths(exploration: Exploration, name: str) -> Iterator[tuple[Path, str]]:
    """The paths on which the theorem can fail, each with the formula for that."""
    for path in exploration.paths:
        formula = f"(and {path.condition} {(failure := path.failure_of(name))})"
        if failure != "false" and exploration.solver.possible(formula):
            yield path, formula


def _refutes(exploration: Exploration, name: str, verdicts: Verdicts) -> bool:
    # Where the engine could not be followed, the real one may still be seen to break any theorem.
    at_stake = [*verdicts.values()] if name == TOTAL else [verdicts[name]]
    for path, formula in islice(_failing_paths(exploration, name), PATHS_TRIED):
        for arguments in _variants(exploration.case, realised(exploration, path, formula)):
            _run(exploration.case, arguments, at_stake, verdicts.get(TOTAL))
            if verdicts[name].counterexample:
                return True
    return False


def _run(case: Case, arguments: list[Any], at_stake: list[Verdict], total: Verdict | None) -> None:
    """With no proxy or stand-in, and only on states that satisfy the built-in invariants."""
    states = [each for each in arguments if isinstance(each, State)]
    if any(guarded(lambda s: any(broken_invariants(s)), state)[0] is not False for state in states):
        return
    every = everything_in(states[0]) if states else Every(DECK, range(-1, len(DECK)))
    experiment, obstacle = guarded(case.trial, every, *arguments)
    if obstacle and total and not total.counterexample:
        total.refute(Counterexample(arguments, obstacle=obstacle))
    for verdict in at_stake:
        if not verdict.counterexample and (clause := false_clause(verdict.theorem, experiment)):
            verdict.refute(Counterexample(arguments, experiment, clause.rule))


def _variants(case: Case, arguments: list[Any]) -> Iterable[list[Any]]:
    """The arguments, with some true and nearly true shuffles wherever a list of cards is due."""
    if case.trial is trials.making_of_cards:
        piles = DECK[::-1], *near_shuffles(DECK)
        return arguments, *([*arguments[:2], cards, len(cards)] for cards in piles)

    def variants(value: Any) -> list[Any]:
        if not isinstance(value, Deal | Reshuffle):
            return [value]
        pile = DECK if isinstance(value, Deal) else arguments[0].discard
        others = pile, pile[::-1], *near_shuffles(pile)
        return [value, *(refilled(value, **{value.__struct_fields__[0]: x}) for x in others)]

    return map(list, product(*map(variants, arguments)))


def _explain(exploration: Exploration, name: str, verdicts: Verdicts) -> None:
    """Name the line, if one keeps a theorem that no real run breaks from being proved."""
    for path, _ in _failing_paths(exploration, name):
        if path.obstacle:
            blind = [verdicts[COVERED.name]] if COVERED.name in verdicts else verdicts.values()
            for verdict in blind:
                verdict.obstruct(path.obstacle)
            return _doubt(verdicts, name, f"rests on {COVERED.name}")
        for theorem, condition, error in path.errors:
            formula = f"(and {path.condition} {condition})"
            if theorem == name and exploration.solver.possible(formula):
                return verdicts[name].obstruct(error, in_claim=True)
    return None
