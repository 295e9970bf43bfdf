"""z3, spoken to in SMT-LIB text, so that what it checks is exactly what can be exported."""

import re
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

import z3

from spoons_verify.smt.obstacles import Undecided

RLIMIT = 60_000_000
"""z3's own steps for one question, so that no answer depends on the machine."""

SETTINGS = {
    # Otherwise z3 takes Ctrl-C for itself, and only answers "unknown".
    "ctrl_c": False,
    # The older simplex, with every atom in play, is about twice as quick on these formulas.
    "arith.solver": 2,
    "relevancy": 0,
}

_RLIMIT_FOR_A_WISH = 1_000_000
"""A wish only makes a model easier to read or to reach, so a hard one is dropped."""

_THREAD = threading.local()


def logic_of(formulas: str) -> str:
    """SMT-LIB counts `div`, `mod` and a multiple of a sum as nonlinear, even with a constant."""
    is_linear = not re.search(r"\((div |mod |\* \D)", formulas)
    return f"(set-logic {'QF_UFLIA' if is_linear else 'QF_UFNIA'})\n"


class Solver:
    """All settings are this solver's own, so that a caller's use of z3 is left as it was."""

    def __init__(self, preamble: str, *, once: bool = False, apart: bool = False) -> None:
        """With `once` it first puts in the values that are given, and is good for one question.

        With `apart`, no earlier question has a say in the model or in the work that it takes.
        """
        if not hasattr(_THREAD, "context"):
            _THREAD.context = z3.Context()
        context = z3.Context() if apart else _THREAD.context
        if once:
            steps = "propagate-values", "solve-eqs", "simplify", "smt"
            self._solver = z3.Then(*steps, ctx=context).solver()
        else:
            self._solver = z3.SimpleSolver(ctx=context)
        self._solver.set(rlimit=RLIMIT, **SETTINGS)
        self._preamble, self._rlimit = preamble, RLIMIT
        self._model: z3.ModelRef | None = None
        self._parser: z3.ParserContext | None = None
        self.run(preamble)

    def limit_to(self, steps: int) -> None:
        self._rlimit = steps
        self._solver.set(rlimit=steps)

    def run(self, commands: str) -> None:
        """Take in declarations and assertions. A name that is declared outlives any scope."""
        try:
            self._solver.from_string(commands)
        except z3.Z3Exception as error:
            raise Undecided(f"z3 rejected a formula: {str(error)[:200]}") from None

    def assume(self, formula: str) -> None:
        self.run(f"(assert {formula})")

    @contextmanager
    def scope(self) -> Iterator[None]:
        self._solver.push()
        try:
            yield
        finally:
            self._solver.pop()

    def check(self) -> bool:
        """Whether what has been assumed can be true."""
        answer = z3.Z3_solver_check(self._solver.ctx.ref(), self._solver.solver)
        if answer not in (z3.Z3_L_TRUE, z3.Z3_L_FALSE):
            raise Undecided(f"z3 gave up: {self._solver.reason_unknown()[:200]}")
        return bool(answer == z3.Z3_L_TRUE)

    def possible(self, formula: str) -> bool:
        """Whether the formula can be true as well."""
        with self.scope():
            self.assume(formula)
            return self.check()

    def grant(self, wishes: Iterable[str]) -> None:
        """Find a model with each wish that is possible together with those before it."""
        self.check()
        self._model = self._solver.model()
        self._solver.set(rlimit=_RLIMIT_FOR_A_WISH)
        for wish in wishes:
            with suppress(Undecided), self.scope():
                self.assume(wish)
                if not self.value(wish) and self.check():
                    self._model = self._solver.model()
            if self.value(wish):
                self.assume(wish)
        self._solver.set(rlimit=self._rlimit)

    def value(self, term: str) -> int:
        """A term's value in the model that was granted, or else the last; a truth is 0 or 1."""
        if self._parser is None:
            self._parser = z3.ParserContext(self._solver.ctx)
            self._parser.from_string(self._preamble)
        model = self._solver.model() if self._model is None else self._model
        (equation,) = self._parser.from_string(f"(assert (= {term} {term}))")
        value = model.eval(equation.arg(0), model_completion=True)
        return int(z3.is_true(value) if z3.is_bool(value) else value.as_long())
