"""The three checkers, each run on a mutant in a fork of this process.

A fork has z3 and Hypothesis loaded already, and imports only the engine and its tools anew. Each
checker has a short run, which is nearly always enough, and a long one. Both stop at a catch.
"""

import os
import resource
import signal
import sys
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from traceback import walk_tb

from hypothesis import Phase, settings
from hypothesis.stateful import run_state_machine_as_test

from spoons_verify.conformance.options import RunOptions
from tests.support.talking import finds_a_fault

OUTCOMES = ("caught", "unknown", "crash", "timeout", "survived")
MOST_SECONDS, MOST_BYTES = 180, 4 << 30

for tool in "smt.prover", "stateful":
    import_module(f"spoons_verify.{tool}")


def forked(checker, engine, *, long=False):
    """The outcome of a checker on the engine in that folder."""
    first_status = 10
    if not (child := os.fork()):
        outcome = "crash"
        try:
            signal.alarm(MOST_SECONDS)
            resource.setrlimit(resource.RLIMIT_AS, (MOST_BYTES, MOST_BYTES))
            outcome = checker(engine, long)
        finally:
            os._exit(first_status + OUTCOMES.index(outcome))
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if status >= first_status:
        return OUTCOMES[status - first_status]
    return "timeout" if status == -signal.SIGALRM else "crash"


@contextmanager
def using(engine):
    """In this block, whatever is imported of the project stands on the engine in that folder."""
    ours = {n: m for n, m in sys.modules.items() if n.split(".")[0] in ("spoons", "spoons_verify")}
    for name in ours:
        del sys.modules[name]
    sys.path.insert(0, engine)
    try:
        assert import_module("spoons").__file__.startswith(engine)
        yield
    finally:
        sys.modules.update(ours)


def loading(engine, long):
    with using(engine):
        return "survived"


def proofs(engine, long):
    """Caught means refuted, with a counterexample that the real engine confirms."""
    with using(engine):
        from spoons_verify.smt.prover import prove

        proof = prove(12 if long else 3, jobs=1, stop_at_first=True, hash_seeds=())
    if any(verdict.status == "refuted" for verdict in proof.verdicts):
        return "caught"
    return "survived" if proof.proved else "unknown"


def machine(engine, long):
    with using(engine):
        from spoons_verify.stateful import EngineMachine

        usual = EngineMachine.TestCase.settings
        examples = usual.max_examples // (1 if long else 10)
        try:
            unshrunk = settings(usual, max_examples=examples, phases=[Phase.generate])
            run_state_machine_as_test(EngineMachine, settings=unshrunk)
        except Exception as error:
            # An exception from the engine is a finding; one from the machine's own code is a crash.
            *_, (frame, _) = walk_tb(error.__traceback__)
            from_engine = frame.f_globals["__name__"].startswith("spoons.")
            return "caught" if from_engine or isinstance(error, AssertionError) else "crash"
    return "survived"


def kit(engine, long):
    """The kit keeps the true engine, and only JSON passes between it and the mutant's port."""

    @cache
    def port():  # Made by the first request, so that a port that cannot start has crashed.
        with using(engine):
            return import_module("spoons_verify.conformance.reference").ReferencePort()

    steps = RunOptions(()).steps if long else 0
    found = finds_a_fault(lambda: lambda request: port().handle(request), steps)
    return "caught" if found else "survived"
