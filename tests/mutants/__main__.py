"""The mutation score: what the proofs, the Hypothesis machine and the kit each catch alone.

`python -m tests.mutants [TEXT]` tries the mutants whose names contain TEXT. It fails if one that is
not listed in `equivalent.toml` gets past the proofs or the kit, or if a listed one does not.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import spoons
from spoons_verify.smt.pool import usable_cores
from tests.mutants.operators import mutants
from tests.support.commands import ROOT, SPOONS
from tests.support.faults import port_on

LISTS = tomllib.loads(Path(__file__).with_name("equivalent.toml").read_text("utf-8"))
EQUIVALENT = {*LISTS["exactly"], *LISTS["in_play"]}
ON_THE_WIRE = {*LISTS["on_the_wire"]}
OUTCOMES = ("caught", "unknown", "crash", "timeout", "survived")


def run(command, engine=None):
    environment = os.environ | ({"PYTHONPATH": str(engine)} if engine else {})
    return subprocess.run(command, env=environment, cwd=ROOT, capture_output=True, timeout=300)


def proofs(engine):
    """Caught means refuted, with a counterexample that the real engine confirms."""
    for seats in "3", "12":  # The small tables are quick, and nearly always enough.
        result = run(
            [*SPOONS, "verify", "--jobs", "1", "--max-players", seats, "--json", "-"], engine
        )
        if result.returncode not in (0, 1) or not result.stdout:
            return "crash"
        if result.returncode:
            statuses = {theorem["status"] for theorem in json.loads(result.stdout)["theorems"]}
            return "caught" if "refuted" in statuses else "unknown"
    return "survived"


def machine(engine):
    result = run([sys.executable, "-m", "tests.mutants.machine"], engine)
    if result.returncode:
        return "caught" if result.returncode == 1 and result.stdout else "crash"
    return "survived"


def kit(engine):
    for budget in ["--steps", "0"], []:  # A run starts with the vectors in any case.
        result = run([*SPOONS, "conform", "--shrink-time", "0.01", *budget, "--", *port_on(engine)])
        if result.returncode:
            return "caught" if b"\nFAILED " in result.stdout else "crash"
    return "survived"


def trial(mutant):
    outcomes = {}
    with tempfile.TemporaryDirectory() as folder:
        package = shutil.copytree(Path(spoons.__file__).parent, Path(folder) / "spoons")
        (package / f"{mutant.module}.py").write_text(mutant.source, "utf-8")
        off_the_wire = mutant.name.startswith(("views.", "machine.can_reshuffle"))
        for checker in (proofs, machine) if off_the_wire else (proofs, machine, kit):
            try:
                outcomes[checker.__name__] = checker(folder)
            except subprocess.TimeoutExpired:
                outcomes[checker.__name__] = "timeout"
    return outcomes


def is_as_it_should_be(mutant, outcomes):
    required = [outcomes[checker] for checker in ("proofs", "kit") if checker in outcomes]
    if mutant.name in EQUIVALENT:
        return set(outcomes.values()) == {"survived"}
    if mutant.name in ON_THE_WIRE:
        return required == ["caught", "survived"]
    return set(required) == {"caught"}


def main(text=""):
    chosen = [mutant for mutant in mutants() if text in mutant.name]
    listed = EQUIVALENT | ON_THE_WIRE
    stale = set() if text else listed - {mutant.name for mutant in chosen}
    scores, surprises = Counter(), len(stale)
    with ThreadPoolExecutor(usable_cores()) as pool:
        for mutant, outcomes in zip(chosen, pool.map(trial, chosen), strict=True):
            fine = is_as_it_should_be(mutant, outcomes)
            surprises += not fine
            if mutant.name not in EQUIVALENT:
                scores.update(outcomes.items())
            print(
                "ok  " if fine else "LOOK",
                *(f"{o:8}" for o in outcomes.values()),
                mutant.name,
                flush=True,
            )
    for name in stale:
        print("LOOK listed as equivalent, but no such mutant:", name)
    equivalent = sum(mutant.name in EQUIVALENT for mutant in chosen)
    print(f"\n{len(chosen)} mutants, of which {equivalent} are equivalent. Of the others:")
    print(f"{'':8}", *(f"{outcome:>9}" for outcome in OUTCOMES))
    for checker in "proofs", "machine", "kit":
        print(f"{checker:8}", *(f"{scores[checker, outcome]:9}" for outcome in OUTCOMES))
    return 1 if surprises or not chosen else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
