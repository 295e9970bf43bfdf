"""A user's properties: refuted by a real game, proved, or not inductive.

Each may lean on all the others. So those that fail are set aside and the rest are tried again,
until what is left is proved from nothing but itself and the built-in invariants.
"""

from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import chain
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from spoons_verify.claims import THEOREMS, Theorem
from spoons_verify.claims.experiments import Snapshot
from spoons_verify.claims.own import GROUP as OWN
from spoons_verify.protocol.exchange import Game
from spoons_verify.smt import games
from spoons_verify.smt.cases import SMALL_TABLE, cases
from spoons_verify.smt.checking import CaseResult, Workers, cases_for
from spoons_verify.smt.obligations import SpeltOut, Task
from spoons_verify.smt.probes import probes_of
from spoons_verify.smt.property_files import misspelling_in
from spoons_verify.smt.setting import Setting
from spoons_verify.smt.settling import Verdicts, settle
from spoons_verify.smt.verdicts import UNCONFIRMED, Verdict

STEPS_SEARCHED = 30_000

NOT_INDUCTIVE = (
    "not inductive: a step breaks it, but only from a state that no game was found to reach; "
    "if none can, add a helper @invariant that rules the state out"
)
NOT_FOUND = (
    "not inductive as far as z3 can tell, but no real step was found that breaks it; the proofs "
    "know only those cards of a pile that a property searches for or takes by their index"
)


class Unproved(NamedTuple):
    """The cases in which one property may fail, and the task in which the first of them did."""

    task: Task
    results: list[CaseResult]


class Induction(Struct):
    """Proves properties together, each with no more premises than it needs."""

    setting: Setting
    task: Task
    tables: list[int]
    """The most seats of each attempt. Failures mostly show at a small table, at little cost."""
    workers: Workers
    obligations: dict[str, int] = {}

    def failures(self, hopeful: list[str], proved: list[str]) -> Iterator[tuple[str, Unproved]]:
        """Each of the `hopeful` that cannot be proved, given those that are `proved`."""
        tables = self.tables
        while hopeful and tables:
            failed = self._attempt(hopeful, [*hopeful, *proved], tables[0], of_states=False)
            fallen = {}
            for name, failure in failed.items():
                if self.setting.theorems[name].invariant and self._follows(name, proved):
                    proved = [*proved, name]
                elif still := self._with_more_premises(failure):
                    fallen[name] = still
            hopeful = [name for name in hopeful if name not in (*proved, *fallen)]
            yield from fallen.items()
            tables = tables if fallen else tables[1:]

    def _follows(self, name: str, proved: list[str]) -> bool:
        """Whether it holds, with no induction, of every state that meets what is proved already."""
        apart = replace(self, obligations={})
        attempts = (apart._attempt([name], proved, most, of_states=True) for most in self.tables)
        follows = not any(self._with_more_premises(each[name]) for each in attempts if each)
        self.obligations |= apart.obligations if follows else {}
        # The files of the way that was not taken are no part of the proof.
        for file in [*self.task.smtlib.glob(f"{name}.*.smt2")] if self.task.smtlib else ():
            if file.stem.endswith("-snapshot") != follows:
                file.unlink()
        return follows

    def _attempt(
        self, names: list[str], assumed: list[str], most_seats: int, *, of_states: bool
    ) -> dict[str, Unproved]:
        own = (name for name, theorem in self.setting.theorems.items() if theorem.group == OWN)
        task = replace(self.task, names=(*names,), doubted=(*(x for x in own if x not in assumed),))
        work = [case for case in cases(most_seats) if (case.experiment is Snapshot) == of_states]
        results = [*self.workers.check(self.setting, task, cases_for(self.setting, task, work))]
        failures = {}
        for name in names:
            self.obligations[name] = sum(result.obligations.get(name, 0) for result in results)
            failed = [each for result in results if (each := _without({*names} - {name}, result))]
            if failed or not self.obligations[name]:
                failures[name] = Unproved(replace(task, names=(name,)), failed)
        return failures

    def _with_more_premises(self, failure: Unproved) -> Unproved | None:
        """Try just the failed cases again. Once one fails with all there is, the rest can wait."""
        task, left = failure
        if not left or left[-1].endless or task.names[0] in self.setting.given_up:
            return failure
        for level in SpeltOut.COUNTED, SpeltOut.PACK, SpeltOut.HELD:
            task, waiting = replace(task, spelt_out=level), {each.case: each for each in left}
            with closing(self.workers.check(self.setting, task, [*waiting])) as results:
                for result in results:
                    del waiting[result.case]
                    if result.doubts:
                        break
            left = [result, *waiting.values()] if result.doubts else [*waiting.values()]
            if not left:
                return None
            if {*left[0].doubts.values()} != {UNCONFIRMED}:  # More would only slow z3 further.
                break
        return Unproved(task, left)


def _without(others: set[str], result: CaseResult) -> CaseResult | None:
    """The result, if it has other doubts. A path that is missed or stopped concerns everyone."""
    doubts = {name: reason for name, reason in result.doubts.items() if name not in others}
    return replace(result, doubts=doubts) if doubts else None


def prove_properties(
    own: Sequence[Theorem], task: Task, max_players: int | None, workers: Workers
) -> list[Verdict]:
    """Without `max_players` the foundations have fallen, and a property can only be refuted."""
    setting, played = Setting([*THEOREMS.values(), *own]), games.steered_games(STEPS_SEARCHED)
    verdicts = {theorem.name: Verdict(theorem) for theorem in own}
    for name, verdict in verdicts.items():
        typo = misspelling_in(setting.functions[name])
        if error := typo or games.error_in(verdict.theorem, played):
            verdict.obstruct(error, in_claim=True)
        elif found := games.refutation(verdict.theorem, played):
            verdict.refute(found)
        elif name in setting.blind_claims:
            verdict.obstruct(setting.blind_claims[name])
        elif max_players is None:
            verdict.doubt("rests on the built-in foundations")
    if max_players is not None:
        tables = sorted({min(max_players, SMALL_TABLE), max_players})
        induction = Induction(setting, task, tables, workers)
        for name, failure in induction.failures(_standing(verdicts), []):
            _explain(verdicts[name], failure, setting)
        for name, obligations in induction.obligations.items():
            verdicts[name].obligations = obligations
        _find_unreached(verdicts, played, induction)
    return [*verdicts.values()]


def _standing(verdicts: Verdicts) -> list[str]:
    return [name for name, verdict in verdicts.items() if verdict.status == "proved"]


def _explain(verdict: Verdict, failure: Unproved, setting: Setting) -> None:
    """The solver's state satisfies the invariants, which does not show that a game gets there."""
    settle({verdict.theorem.name: verdict}, failure.results, setting, failure.task)
    verdict.doubt("no case speaks of it")
    if step := verdict.counterexample:
        verdict.status, verdict.reason = "unknown", NOT_INDUCTIVE
        verdict.counterexample, verdict.step = None, step
        # Where no game gets to that state, one by the same rules may get to another as bad.
        rules = getattr(step.arguments[0], "rules", step.arguments[0])
        near = chain(games.games_towards(step), games.games_under(rules))
        if found := games.refutation(verdict.theorem, near):
            verdict.refute(found)
    elif (verdict.reason or "").startswith(UNCONFIRMED):
        verdict.reason = NOT_FOUND


def _find_unreached(verdicts: Verdicts, played: list[Game], induction: Induction) -> None:
    """A line is unreached only if that is proved. Real games reach nearly all, and save asking."""
    probes = [
        (verdict, line, probe)
        for name, verdict in verdicts.items()
        if not (verdict.obstacle or name in induction.setting.blind_claims)
        for line, probe in probes_of(verdict.theorem)
        if not games.breach(probe, played)
    ]
    if not probes:
        return
    setting = Setting([*induction.setting.theorems.values(), *(probe for _, _, probe in probes)])
    hopeful = [probe.name for _, _, probe in probes if probe.name not in setting.blind_claims]
    again = replace(induction, setting=setting, task=replace(induction.task, smtlib=None))
    unreached = {*hopeful} - {name for name, _ in again.failures(hopeful, _standing(verdicts))}
    for verdict, line, probe in probes:
        if probe.name in unreached:
            verdict.unreached.append(line)
