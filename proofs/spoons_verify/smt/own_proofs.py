"""A user's properties: refuted by a real game, proved by induction, or not inductive.

Each may lean on all the others. So those that fail are set aside and the rest are tried again,
until what is left is proved from nothing but itself and the built-in invariants.
"""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from spoons_verify.claims import THEOREMS, Theorem
from spoons_verify.smt.batches import check_cases
from spoons_verify.smt.cases import cases
from spoons_verify.smt.checking import SMALL_TABLE, Task
from spoons_verify.smt.games import error_in, games_towards, refutation, steered_games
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
        if error := error_in(verdict.theorem, games):
            verdict.obstruct(error, in_claim=True)
        elif found := refutation(verdict.theorem, games):
            verdict.refute(found)
        elif name in setting.blind_claims:
            verdict.obstruct(setting.blind_claims[name])
        elif max_players is None:
            verdict.doubt("rests on the built-in foundations")
    for seats in dict.fromkeys((min(max_players, SMALL_TABLE), max_players)) if max_players else ():
        while hopeful := {name: v for name, v in verdicts.items() if v.status == "proved"}:
            doubted = tuple(name for name in verdicts if name not in hopeful)
            results, whole = check_cases(
                setting,
                replace(task, names=tuple(hopeful), doubted=doubted),
                cases(seats),
                jobs=1 if seats <= SMALL_TABLE else jobs,
                fatal=lambda result: False,
                progress=progress,
            )
            settle(hopeful, results, setting, doubted)
            for name, verdict in hopeful.items():
                verdict.obligations = sum(result.obligations.get(name, 0) for result in results)
                _look_for_a_game(verdict)
                if not (whole and verdict.obligations):
                    verdict.doubt("not every case was checked")
            if all(verdict.status == "proved" for verdict in hopeful.values()):
                break
    return verdicts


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
