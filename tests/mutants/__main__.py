"""The mutation score: what the proofs, the Hypothesis machine and the kit each catch alone.

`python -m tests.mutants [TEXT...]` tries the mutants whose names or kinds contain any TEXT, and
prints the table of `docs/proofs.md`. It fails on any outcome that `expectations.py` does not allow.
Each outcome goes to `build/mutants.txt` as it comes, and the tables at the end.
"""

import compileall
import gc
import shutil
import sys
import tempfile
from collections import Counter
from multiprocessing import get_context
from pathlib import Path

import spoons_verify
from spoons_verify.smt.pool import usable_cores
from tests.mutants import checkers
from tests.mutants.catalogue import ENGINE, OPERATORS, Mutant, mutants
from tests.mutants.expectations import LISTED, entry_for, expected, is_equivalent

CHECKERS = ("proofs", "machine", "kit")
RECORD = Path(__file__).parents[2] / "build" / "mutants.txt"


def trial(mutant, wanted=None):
    """Each checker's outcome, or None if the mutant cannot be imported."""
    wanted, outcomes = wanted or expected(mutant), {}
    with tempfile.TemporaryDirectory() as folder:
        package = shutil.copytree(ENGINE, Path(folder) / "spoons")
        (package / f"{mutant.module}.py").write_text(mutant.source, "utf-8")
        if checkers.forked(checkers.loading, folder) != "survived":
            return None
        for name, allowed in wanted.items():
            checker = getattr(checkers, name)
            outcomes[name] = checkers.forked(checker, folder)
            due = "survived" not in allowed if allowed else mutant.kind == "logic"
            if due and outcomes[name] == "survived":
                outcomes[name] = checkers.forked(checker, folder, long=True)
    return outcomes


def check_the_checkers(*, long):
    """A checker that fails on the true engine would seem to catch everything."""
    unchanged = Mutant("cards", "none", "unchanged", (ENGINE / "cards.py").read_text("utf-8"))
    outcomes = trial(unchanged, dict.fromkeys(CHECKERS, {"caught"} if long else None))
    if outcomes != dict.fromkeys(CHECKERS, "survived"):
        sys.exit(f"The unchanged engine does not pass: {outcomes}")


def tables(results):
    broken = sum(outcomes is None for _, outcomes in results)
    scored = [(m, outcomes) for m, outcomes in results if outcomes and not is_equivalent(m)]
    yield (
        f"\nOf {len(results)} mutants, {broken} cannot be imported and "
        f"{len(results) - broken - len(scored)} are equivalent. The other {len(scored)}:\n"
    )
    yield f"| Checker | Mutants | {' | '.join(map(str.title, checkers.OUTCOMES))} |"
    yield "|---" * (2 + len(checkers.OUTCOMES)) + "|"
    for name in CHECKERS:
        counts = Counter(outcomes[name] for _, outcomes in scored if name in outcomes)
        cells = [name, counts.total(), *(counts[outcome] for outcome in checkers.OUTCOMES)]
        yield f"| {' | '.join(map(str, cells))} |"
    yield f"\n| Caught, by kind | {' | '.join(CHECKERS)} |"
    yield "|---" * (1 + len(CHECKERS)) + "|"
    for kind in (operator.__name__ for operator in OPERATORS):
        tried = ([o[name] for m, o in scored if m.kind == kind and name in o] for name in CHECKERS)
        cells = (f"{each.count('caught')} of {len(each)}" if each else "none" for each in tried)
        yield f"| {kind.replace('_', ' ')} | {' | '.join(cells)} |"


def tell(*words):
    print(*words, flush=True)
    with RECORD.open("a", encoding="utf-8") as record:
        print(*words, file=record)


def main(*texts):
    RECORD.parent.mkdir(exist_ok=True)
    RECORD.write_text("")
    # Each fork imports the tools anew, and would otherwise compile them if Python keeps no cache.
    for package in ENGINE, *spoons_verify.__path__:
        compileall.compile_dir(package, quiet=1)
    every = [*mutants()]
    chosen = [m for m in every if any(text in f"{m.kind} {m.name}" for text in texts or [""])]
    stale = LISTED.keys() - {entry_for(mutant) for mutant in every}
    for name in sorted(stale):
        tell("LOOK listed, but no such mutant:", name)
    gc.freeze()  # A collection in a fork would go through, and so copy, all that is loaded here.
    check_the_checkers(long=not texts)
    results, surprises = [], len(stale)
    with get_context("fork").Pool(usable_cores()) as pool:
        for mutant, outcomes in zip(chosen, pool.imap(trial, chosen), strict=True):
            wanted = expected(mutant)
            fine = all(o in (wanted[name] or {o}) for name, o in (outcomes or {}).items())
            surprises += not fine
            results.append((mutant, outcomes))
            told = (f"{outcomes.get(n, '-') if outcomes else 'broken':8}" for n in CHECKERS)
            tell("ok  " if fine else "LOOK", *told, mutant.name)
    tell("\n".join(tables(results)))
    return 1 if surprises or not chosen else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
