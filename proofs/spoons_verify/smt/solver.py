"""z3, spoken to in SMT-LIB text, so that what it checks is exactly what can be exported."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import z3

LOGIC = "(set-logic QF_UFLIA)\n"
TIMEOUT_SECONDS = 120


class Undecided(Exception):
    """No answer was reached, which never counts as a proof."""


class Solver:
    def __init__(self, preamble: str) -> None:
        # Otherwise z3 takes Ctrl-C for itself, and only answers "unknown".
        z3.set_param("ctrl_c", False)
        self._context = z3.Context()
        self.run(f"(set-option :timeout {round(TIMEOUT_SECONDS * 1000)})\n{LOGIC}{preamble}")

    def run(self, commands: str) -> str:
        try:
            return str(z3.Z3_eval_smtlib2_string(self._context.ref(), commands)).strip()
        except z3.Z3Exception as error:
            raise Undecided(f"z3 rejected a formula: {str(error)[:200]}") from None

    def assume(self, formula: str) -> None:
        self.run(f"(assert {formula})")

    @contextmanager
    def scope(self) -> Iterator[None]:
        self.run("(push 1)")
        try:
            yield
        finally:
            self.run("(pop 1)")

    def check(self) -> bool:
        """Whether what has been assumed can be true."""
        return _verdict(self.run("(check-sat)"))

    def possible(self, formula: str) -> bool:
        """Whether the formula can be true as well."""
        return _verdict(self.run(f"(push 1)(assert {formula})(check-sat)(pop 1)"))

    def value(self, term: str) -> int:
        """A term's value in the model that `check` has just found; a truth is 0 or 1."""
        text = self.run(f"(eval {term} :completion true)")
        return int(text == "true" or (text != "false" and re.sub(r"[() ]", "", text)))


def _verdict(answer: str) -> bool:
    if answer not in ("sat", "unsat"):
        raise Undecided(f"z3 answered {answer[:200]!r}")
    return answer == "sat"
