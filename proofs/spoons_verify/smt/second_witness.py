"""Real games as a second witness, in case a proxy or a stand-in has misled the solver.

Each lot of games has a fresh process, in which no stand-in has ever been, and its own hash seed.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from random import Random
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from spoons import Leave
from spoons_verify.claims import Clause, Theorem, trials
from spoons_verify.claims.definitions import definitions
from spoons_verify.claims.own import GROUP as OWN
from spoons_verify.play.experiments import Call, calls_at
from spoons_verify.play.probes import every_kind_of_action
from spoons_verify.play.samples import Sample, one_step_of_each_kind, sample_games
from spoons_verify.play.script import Script
from spoons_verify.protocol.exchange import Game
from spoons_verify.referee.narration import narrate_rules
from spoons_verify.referee.stakes import EVERY
from spoons_verify.smt.games import refutation
from spoons_verify.smt.obstacles import COUNTED_FILES, Obstacle, guarded
from spoons_verify.smt.pool import workers_for
from spoons_verify.smt.property_files import is_portable, theorems_with
from spoons_verify.smt.verdicts import TOTAL, ClauseKey, Counterexample, Proof, RealGames
from spoons_verify.text import shorten

HASH_SEEDS = (0, 1, 2)
_WITHOUT_ASSERTS = 2
"""This seed's games run under `python -O`, since the proofs run each `assert`."""

_PROGRAM = """
import sys
results, sys.stdout, sys.path[:] = sys.stdout.buffer, sys.stderr, sys.argv[1:]
import pickle
pickle.dump(pickle.load(sys.stdin.buffer)(), results)
"""


class Tried(RealGames, Struct):
    """What one lot of games showed."""

    at_stake: set[ClauseKey] = set()
    broken: dict[str, Counterexample] = {}
    errors: dict[str, Obstacle] = {}


def hold_to_real_games(
    proof: Proof, properties: str | None, seeds: Sequence[int], jobs: int | None
) -> None:
    """Try each theorem that is not refuted yet, and change the verdicts to suit."""
    standing = [v.theorem for v in proof.verdicts if v.status != "refuted"]
    proved = [verdict for verdict in proof.verdicts if verdict.status == "proved"]
    if not proved and len(standing) < len(proof.verdicts):
        seeds = ()  # There is nothing left to confirm, and a fault to show.
    players = proof.players
    samples = [Sample(players[-1], players[at :: len(seeds)], x) for at, x in enumerate(seeds)]
    names = [each.name for each in standing if each.clauses and is_portable(each)]
    sure = {verdict.theorem.name for verdict in proved if verdict.theorem.group != OWN}
    lots = []
    with ThreadPoolExecutor(workers := workers_for(jobs, len(seeds))) as threads:
        play = partial(_in_a_fresh_process, names, properties)
        for tried in threads.map(play, samples) if workers > 1 else map(play, samples):
            lots.append(tried)
            if tried.failure or not sure.isdisjoint(tried.broken):
                break  # Nothing will be left proved.
    proof.real_games.hash_seeds = [*seeds[: len(lots)]]
    if others := [each for each in standing if not is_portable(each)]:
        lots += (try_theorems(others, sample) for sample in samples)
    for tried in lots:
        _heed(proof, tried, {verdict.theorem.name for verdict in proved})
    for theorem in [verdict.theorem for verdict in proved if verdict.status != "proved"]:
        # No built-in theorem leans on a user's property.
        group = OWN if theorem.group == OWN else None
        proof.distrust(f"the prover, which was wrong about {theorem.name}", group)
    played = proof.real_games
    played.clauses = sum(len(verdict.theorem.clauses) for verdict in proof.verdicts)
    played.clauses_at_stake = len({key for tried in lots for key in tried.at_stake})
    if played.failure:
        proof.distrust("the real games, which were not played to their end")


def _heed(proof: Proof, tried: Tried, proved: set[str]) -> None:
    played, under = proof.real_games, f"under PYTHONHASHSEED={tried.hash_seeds[0]}"
    played.games += tried.games
    played.steps += tried.steps
    played.steps_checked += tried.steps_checked
    played.failure = played.failure or (tried.failure and f"{under}, {tried.failure}")
    for verdict in (verdict for verdict in proof.verdicts if verdict.status != "refuted"):
        if (name := verdict.theorem.name) in tried.broken:
            blame = "the prover was wrong: z3 proved this, but " if name in proved else ""
            verdict.refute(tried.broken[name], f"{blame}a real game breaks it, {under}")
        elif name in tried.errors:
            verdict.obstruct(tried.errors[name], in_claim=True)


def _in_a_fresh_process(names: list[str], properties: str | None, sample: Sample) -> Tried:
    flags = ["-O"] if sample.seed == _WITHOUT_ASSERTS else []
    process = subprocess.run(
        [sys.executable, *flags, "-c", _PROGRAM, *map(str, sys.path)],
        input=pickle.dumps(partial(_try_by_name, names, properties, COUNTED_FILES, sample)),
        capture_output=True,
        env=os.environ | {"PYTHONHASHSEED": str(sample.seed)},
        check=False,
    )
    if process.returncode or not process.stdout:
        last_words = process.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        ending = f"their process ended with status {process.returncode} and no result"
        return Tried([sample.seed], failure=f"{ending}: {shorten(last_words, 200)}".rstrip(": "))
    tried: Tried = pickle.loads(process.stdout)
    return tried


def _try_by_name(names: list[str], file: str | None, counted: set[str], sample: Sample) -> Tried:
    """For a process that has yet to read the properties, and to learn where a loop may not end."""
    COUNTED_FILES.update(counted)
    known = theorems_with(file)
    return try_theorems([known[name] for name in names], sample)


def try_theorems(theorems: Sequence[Theorem], sample: Sample) -> Tried:
    tried, random = Tried([sample.seed]), Random(sample.seed)
    try_calls = partial(_try_calls, tried, theorems)
    try_calls([(definitions, ())], [])
    for rules, write in sample_games(sample, random):
        if tried.failure or TOTAL in tried.broken:
            break
        _, obstacle = guarded(write, script := Script(rules, random))
        game = script.exchanges
        tried.games += 1
        tried.steps += len(game)
        for index in one_step_of_each_kind(game, random):
            tried.steps_checked += 1
            try_calls(calls_at(game[index], random), game[: index + 1])
        if obstacle:  # The step that raised is not in the script. It is most likely one of these.
            players = [seat.player for seat in script.state.seats]
            actions = *every_kind_of_action(script.state, players), *map(Leave, players)
            try_calls([(trials.transition, (script.state, each)) for each in actions], game)
            told = obstacle.told(remedy=False)
            tried.failure = f"a game of {narrate_rules(rules)} broke off: {told}"
    return tried


def _try_calls(
    tried: Tried, theorems: Sequence[Theorem], calls: Iterable[Call], game: Game
) -> None:
    made: list[Call] = []
    if obstacle := guarded(made.extend, calls)[1]:
        tried.failure = f"an experiment could not be set up: {obstacle.told(remedy=False)}"
    kinds = {clause.about for theorem in theorems for clause in theorem.clauses}
    for trial, arguments in (call for call in made if trials.made_by(call[0]) in kinds):
        experiment, obstacle = guarded(trial, EVERY, *arguments)
        found = Counterexample([*arguments], experiment, obstacle=obstacle, game=game or None)
        if obstacle:
            tried.broken.setdefault(TOTAL, found)
            return
        for theorem in theorems:
            for index, clause in enumerate(theorem.clauses):
                if clause.applies_to(experiment) and theorem.name not in tried.broken:
                    _try_clause(tried, theorem, index, found)


def _try_clause(tried: Tried, theorem: Theorem, index: int, found: Counterexample) -> None:
    holds, error = guarded(_holds, clause := theorem.clauses[index], found.experiment)
    if error:
        tried.errors.setdefault(theorem.name, error)
    elif holds is not None:
        tried.at_stake.add((theorem.name, index))
    if holds is False:
        shorter = refutation(theorem, [found.game or []])
        tried.broken[theorem.name] = shorter or replace(found, rule=clause.rule)


def _holds(clause: Clause, experiment: Any) -> bool | None:
    """None if the clause is not at stake."""
    claim = clause.claim(experiment) if clause.guard(experiment) else None
    return None if claim is None else bool(claim)
