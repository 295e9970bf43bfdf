"""Real games as a second witness, in case a proxy or a stand-in has misled the solver.

Each lot of games has a fresh process, in which no stand-in has ever been, and its own hash seed.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Sequence

from msgspec.structs import replace

from spoons_verify.claims.own import GROUP as OWN
from spoons_verify.claims.theorem import is_built_in
from spoons_verify.play.samples import Sample
from spoons_verify.smt.checking import ClauseKey
from spoons_verify.smt.endless import COUNTED_FILES
from spoons_verify.smt.trying import Tried, try_theorems
from spoons_verify.smt.verdicts import Proof, RealGames, Verdict
from spoons_verify.text import shorten

HASH_SEEDS = (0, 1, 2)

_PROGRAM = """
import sys
results, sys.stdout, sys.path[:] = sys.stdout.buffer, sys.stderr, sys.argv[1:]
import pickle
from spoons_verify.smt.trying import try_by_name
pickle.dump(try_by_name(*pickle.load(sys.stdin.buffer)), results)
"""


def hold_to_real_games(proof: Proof, properties: str | None, hash_seeds: Sequence[int]) -> None:
    """Try each theorem that is not refuted yet, and change the verdicts to suit."""
    at_stake: set[ClauseKey] = set()
    played = proof.real_games
    for turn, seed in enumerate(hash_seeds):
        statuses = {verdict.status for verdict in proof.verdicts}
        if played.failure or ("refuted" in statuses and "proved" not in statuses):
            break  # There is nothing left to confirm, and a fault to show.
        played.hash_seeds.append(seed)
        sample = Sample(proof.players[-1], proof.players[turn :: len(hash_seeds)], seed)
        for tried in _try_standing(proof, properties, sample):
            _count(played, tried)
            at_stake |= tried.at_stake
            _heed(proof, tried, seed)
    played.clauses = sum(len(verdict.theorem.clauses) for verdict in proof.verdicts)
    played.clauses_at_stake = len(at_stake)


def _try_standing(proof: Proof, properties: str | None, sample: Sample) -> list[Tried]:
    standing = [v.theorem for v in proof.verdicts if v.status != "refuted" and v.theorem.clauses]
    # Another process has only the theorems that it can import or read from the file.
    names = [each.name for each in standing if each.group == OWN or is_built_in(each)]
    tried = [_in_a_fresh_process(sample.seed, names, properties, COUNTED_FILES, sample)]
    if others := [each for each in standing if each.name not in names]:
        tried.append(try_theorems(others, sample))
    return tried


def _in_a_fresh_process(hash_seed: int, *arguments: object) -> Tried:
    process = subprocess.run(
        [sys.executable, "-c", _PROGRAM, *map(str, sys.path)],
        input=pickle.dumps(arguments),
        capture_output=True,
        env=os.environ | {"PYTHONHASHSEED": str(hash_seed)},
        check=False,
    )
    if process.returncode or not process.stdout:
        last_words = process.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        ending = f"their process ended with status {process.returncode} and no result"
        return Tried(failure=f"{ending}: {shorten(last_words, 200)}" if last_words else ending)
    tried: Tried = pickle.loads(process.stdout)
    return tried


def _count(played: RealGames, tried: Tried) -> None:
    played.games += tried.games
    played.steps += tried.steps
    played.steps_checked += tried.steps_checked


def _heed(proof: Proof, tried: Tried, seed: int) -> None:
    misjudged: list[Verdict] = []
    for verdict in proof.verdicts:
        theorem, was_proved = verdict.theorem, verdict.status == "proved"
        if theorem.name in tried.broken and verdict.status != "refuted":
            index, found = tried.broken[theorem.name]
            verdict.refute(replace(found, clause=None if index is None else theorem.clauses[index]))
            verdict.reason = f"a real game breaks it, under PYTHONHASHSEED={seed}"
            if was_proved:
                verdict.reason = f"the prover was wrong: z3 proved this, but {verdict.reason}"
        elif theorem.name in tried.errors:
            verdict.obstruct(tried.errors[theorem.name], in_claim=True)
        if was_proved and verdict.status != "proved":
            misjudged.append(verdict)
    for verdict in misjudged:
        # No built-in theorem leans on a user's property.
        group = OWN if verdict.theorem.group == OWN else None
        proof.distrust(f"the prover, which was wrong about {verdict.theorem.name}", group)
    if tried.failure:
        proof.real_games.failure = f"under PYTHONHASHSEED={seed}, {tried.failure}"
        proof.distrust("the real games, which were not played to their end")
