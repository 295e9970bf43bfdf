"""A user's properties: refuted by a real game, proved by induction, or not inductive.

Each may lean on all the others. So those that fail are set aside and the rest are tried again,
until what is left is proved from nothing but itself and the built-in invariants.
"""

from collections.abc import Callable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from spoons_verify.claims import THEOREMS, Theorem
from spoons_verify.claims.experiments import Snapshot
from spoons_verify.smt.batches import check_cases
from spoons_verify.smt.cases import Case, cases
from spoons_verify.smt.checking import SMALL_TABLE, CaseResult, Task
from spoons_verify.smt.games import error_in, games_towards, refutation, steered_games
from spoons_verify.smt.obligations import SpeltOut
from spoons_verify.smt.setting import Setting
from spoons_verify.smt.verdicts import UNCONFIRMED, Verdict, settle

STEPS_SEARCHED = 30_000

NOT_INDUCTIVE = (
    "not inductive: a step breaks it, but only from a state that no game was found to reach; "
    "if none can, add a helper @invariant that rules the state out"
)
NOT_FOUND = (
    "not inductive as far as z3 can tell, but no real step was found that breaks it; the proofs "
    "know each pile only by its size, its items and its counts, and not how those are related"
)


def prove_properties(
    own: Sequence[Theorem],
    task: Task,
    max_players: int | None,
    *,
    jobs: int | None,
    progress: Callable[[int, int], None],
) -> dict[str, Verdict]:
    """Without `max_players` the foundations have fallen, and a property can only be refuted."""
    setting = Setting([*THEOREMS.values(), *own])
    verdicts = {theorem.name: Verdict(theorem) for theorem in own}
    games = steered_games(STEPS_SEARCHED)
    for name, verdict in verdicts.items():
        if error := setting.misspelt.get(name) or error_in(verdict.theorem, games):
            verdict.obstruct(error, in_claim=True)
        elif found := refutation(verdict.theorem, games):
            verdict.refute(found)
        elif name in setting.blind_claims:
            verdict.obstruct(setting.blind_claims[name])
        elif max_players is None:
            verdict.doubt("rests on the built-in foundations")
    if max_players:
        _Prover(setting, task, verdicts, jobs, progress).prove(max_players)
    return verdicts


class _Prover(Struct):
    setting: Setting
    task: Task
    verdicts: dict[str, Verdict]
    jobs: int | None
    progress: Callable[[int, int], None]
    done: set[str] = set()
    """Those that are proved at every table, whatever becomes of the others."""

    def prove(self, max_players: int) -> None:
        tried = {name: v for name, v in self.verdicts.items() if v.status == "proved"}
        self._attempt(max_players)
        self.done.update(name for name, v in tried.items() if v.status == "proved")
        left = {
            n: v
            for n, v in tried.items()
            if v.status == "unknown" and n not in self.setting.given_up
        }
        # More cards cannot undo a real step, but may prove the helper that rules it out.
        if self._has_more_in_reach() and not all(v.step for v in left.values()):
            self.verdicts |= {name: Verdict(v.theorem) for name, v in left.items()}
            self.task = replace(self.task, spelt_out=SpeltOut.IN_REACH)
            self._attempt(max_players)
            for name, earlier in left.items():
                if earlier.step and self.verdicts[name].status == "unknown":
                    self.verdicts[name] = earlier

    def _has_more_in_reach(self) -> bool:
        more = self.setting.in_reach - self.setting.named
        return bool(more) and SpeltOut.IN_REACH not in self.task.spelt_out

    def _attempt(self, max_players: int) -> None:
        # Most failures show at a small table, where another attempt costs little.
        for seats in dict.fromkeys((min(max_players, SMALL_TABLE), max_players)):
            while self._some_fail(seats, max_players):
                pass

    def _some_fail(self, seats: int, max_players: int) -> bool:
        doubted = tuple(name for name, v in self.verdicts.items() if v.status != "proved")
        hopeful = {n: v for n, v in self.verdicts.items() if n not in (*doubted, *self.done)}
        if not hopeful:
            return False
        task = replace(self.task, names=tuple(hopeful), doubted=doubted)
        results, whole = self._check(
            task, [c for c in cases(seats) if c.experiment is not Snapshot]
        )
        settle(hopeful, results, self.setting, doubted, spelt_out=task.spelt_out)
        for name, verdict in hopeful.items():
            verdict.obligations = sum(result.obligations.get(name, 0) for result in results)
            if not (whole and verdict.obligations):
                verdict.doubt("not every case was checked")
            if (verdict.reason or "").startswith(UNCONFIRMED) and verdict.theorem.invariant:
                self._try_as_a_consequence(verdict, max_players, SpeltOut.HELD)
                if verdict.status != "proved" and self._has_more_in_reach():
                    self._try_as_a_consequence(verdict, max_players, SpeltOut.IN_REACH)
            _look_for_a_game(verdict)
        return any(verdict.status != "proved" for verdict in hopeful.values())

    def _try_as_a_consequence(self, verdict: Verdict, max_players: int, more: SpeltOut) -> None:
        name, cards = verdict.theorem.name, self.task.spelt_out | more
        task = replace(self.task, names=(name,), doubted=(*self.verdicts,), spelt_out=cards)
        for seats in dict.fromkeys((min(max_players, SMALL_TABLE), max_players)):
            results, whole = self._check(
                task, [c for c in cases(seats) if c.experiment is Snapshot]
            )
            if not whole or any(result.failed or result.undecided for result in results):
                return
        verdict.status, verdict.reason = "proved", None
        verdict.obligations = sum(result.obligations[name] for result in results)
        self.done.add(name)

    def _check(self, task: Task, work: list[Case]) -> tuple[list[CaseResult], bool]:
        jobs = self.jobs if any(case.seats > SMALL_TABLE for case in work) else 1
        return check_cases(
            self.setting, task, work, jobs=jobs, fatal=lambda _: False, progress=self.progress
        )


def _look_for_a_game(verdict: Verdict) -> None:
    """The solver's state satisfies the invariants, which does not show that a game gets there."""
    if step := verdict.counterexample:
        if found := refutation(verdict.theorem, games_towards(step)):
            verdict.refute(found)
        else:
            verdict.status, verdict.reason = "unknown", NOT_INDUCTIVE
            verdict.counterexample, verdict.step = None, step
    elif (verdict.reason or "").startswith(UNCONFIRMED):
        verdict.reason = NOT_FOUND
