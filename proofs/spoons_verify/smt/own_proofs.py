"""A user's properties: refuted by a real game, proved, or not inductive."""

from collections.abc import Callable, Sequence
from itertools import chain

from msgspec.structs import replace

from spoons_verify.claims import THEOREMS, Theorem
from spoons_verify.protocol.exchange import Game
from spoons_verify.smt.checking import Task
from spoons_verify.smt.games import (
    error_in,
    games_towards,
    games_under,
    refutation,
    steered_games,
    survives,
)
from spoons_verify.smt.induction import Induction, Unproved
from spoons_verify.smt.probes import probes_of
from spoons_verify.smt.setting import Setting
from spoons_verify.smt.verdicts import UNCONFIRMED, Verdict, settle

STEPS_SEARCHED = 30_000

NOT_INDUCTIVE = (
    "not inductive: a step breaks it, but only from a state that no game was found to reach; "
    "if none can, add a helper @invariant that rules the state out"
)
NOT_FOUND = (
    "not inductive as far as z3 can tell, but no real step was found that breaks it; the proofs "
    "know only those cards of a pile that a property searches for or takes by their index"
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
    if max_players is None:
        return verdicts
    hopeful = [name for name, verdict in verdicts.items() if verdict.status == "proved"]
    induction = Induction(setting, task, max_players, jobs, progress)
    for name, failure in induction.failures(hopeful):
        _explain(verdicts[name], failure, setting)
    for name in hopeful:
        verdicts[name].obligations = induction.obligations[name]
    _find_unreached(verdicts, games, induction)
    return verdicts


def _explain(verdict: Verdict, failure: Unproved, setting: Setting) -> None:
    """The solver's state satisfies the invariants, which does not show that a game gets there."""
    name = verdict.theorem.name
    settle({name: verdict}, failure.results, setting, failure.doubted, spelt_out=failure.spelt_out)
    verdict.doubt("not every case was checked")
    if step := verdict.counterexample:
        verdict.status, verdict.reason = "unknown", NOT_INDUCTIVE
        verdict.counterexample, verdict.step = None, step
        # Where no game gets to that state, one by the same rules may get to another as bad.
        rules = getattr(step.arguments[0], "rules", step.arguments[0])
        if found := refutation(verdict.theorem, chain(games_towards(step), games_under(rules))):
            verdict.refute(found)
    elif (verdict.reason or "").startswith(UNCONFIRMED):
        verdict.reason = NOT_FOUND


def _find_unreached(verdicts: dict[str, Verdict], games: list[Game], induction: Induction) -> None:
    """A line is unreached only if that is proved. Real games reach nearly all, and save asking."""
    lines = {
        probe.name: (verdict, line, probe)
        for name, verdict in verdicts.items()
        if not (verdict.obstacle or name in induction.setting.blind_claims)
        for line, probe in probes_of(verdict.theorem)
        if survives(probe, games)
    }
    if not lines:
        return
    proved = [name for name, verdict in verdicts.items() if verdict.status == "proved"]
    probes = [probe for _, _, probe in lines.values()]
    setting = Setting([*induction.setting.theorems.values(), *probes])
    hopeful = [name for name in lines if name not in setting.blind_claims]
    # Another process could not read the probes from the file.
    again = replace(induction, setting=setting, task=replace(induction.task, smtlib=None), jobs=1)
    reached = dict(again.failures(hopeful, given=proved))
    for verdict, line, _ in (lines[name] for name in hopeful if name not in reached):
        verdict.unreached.append(line)
