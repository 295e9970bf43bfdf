"""From one case to its obligations: formulas that are unsatisfiable if the theorems hold."""

from collections.abc import Callable, Sequence
from typing import Any

from msgspec import Struct

from spoons_verify.claims import Theorem
from spoons_verify.claims.induction import step_is_total
from spoons_verify.claims.theorem import Claim
from spoons_verify.logic.terms import Unmodelled, claim_text
from spoons_verify.smt.cases import Case
from spoons_verify.smt.explorer import Choices, conjunction, disjunction, explore
from spoons_verify.smt.solver import LOGIC, Solver, Undecided
from spoons_verify.smt.stand_ins import stand_ins
from spoons_verify.smt.unknowns import Unknowns

TOTAL = step_is_total.__name__


class Path(Struct):
    """One way through an experiment. If it raised, `failure` says what, and it proves nothing."""

    experiment: Any
    claims: dict[str, str]
    failure: str | None = None
    name: str = ""


class Exploration:
    """Every path of one case, with what each theorem claims on it."""

    def __init__(self, case: Case, theorems: Sequence[Theorem]) -> None:
        self.case, self.unknowns = case, Unknowns()
        self._claims = {
            t.name: t.claims[case.experiment] for t in theorems if case.experiment in t.claims
        }
        with stand_ins():
            self.inputs = case.inputs(self.unknowns)
            self.solver = Solver(self.unknowns.declarations())
            with self.solver.scope():
                self.solver.run(self.unknowns.guide())
                explored = list(explore(self.solver, self._run))
            self._premises = self.unknowns.assumptions() + _name_paths(explored)
        self.paths = [path for _, path in explored]
        self.solver.run(self._premises)

    def _run(self) -> Path:
        experiment, failure = guarded(self.case.experiment, self.unknowns.every, *self.inputs)
        if failure:
            return Path(None, {TOTAL: "false"}, failure)
        path = Path(experiment, {})
        for name, claim in self._claims.items():
            text, failure = guarded(_stated, claim, experiment)
            if failure or text:
                # A claim that cannot even be stated about the engine's answer is not true of it.
                path.claims[name] = text or "false"
        return path

    def obligations(self) -> dict[str, list[str]]:
        """For each theorem, how it could fail on each path that it speaks of."""
        failures: dict[str, list[str]] = {}
        for path in self.paths:
            for name, claim in path.claims.items():
                failures.setdefault(name, []).append(f"(and {path.name} (not {claim}))")
        return failures

    def uncovered(self) -> str:
        """The formula for an input that takes none of the paths."""
        return f"(not {disjunction([path.name for path in self.paths])})"

    def script(self, title: str, formula: str) -> str:
        """What the solver is asked about the formula, as an SMT-LIB file that stands alone."""
        return (
            f"; {title}\n; Case {self.case.name}. It holds if this file is unsatisfiable.\n"
            f"(set-info :smt-lib-version 2.6)\n{LOGIC}{self.unknowns.declarations()}"
            f"{self._premises}(assert {formula})\n(check-sat)\n(exit)\n"
        )


def _stated(claim: Claim, experiment: object) -> str | None:
    truth = claim(experiment)
    return None if truth is None else claim_text(truth)


def _name_paths(explored: list[tuple[Choices, Path]]) -> str:
    """Give each path a name, and define it in SMT-LIB by the branches that it takes."""
    conditions = dict.fromkeys(condition for choices, _ in explored for condition in choices)
    branches = {condition: f"if{number}" for number, condition in enumerate(conditions)}
    definitions = {name: condition for condition, name in branches.items()}
    for number, (choices, path) in enumerate(explored):
        path.name = f"path{number}"
        taken = [branches[c] if way else f"(not {branches[c]})" for c, way in choices.items()]
        definitions[path.name] = conjunction(taken)
    lines = (f"(define-fun {name} () Bool {body})\n" for name, body in definitions.items())
    return "; The engine's branches, and the paths through them.\n" + "".join(lines)


def guarded(function: Callable[..., Any], *arguments: object) -> tuple[Any, str | None]:
    try:
        return function(*arguments), None
    except Undecided:
        raise
    except (Exception, Unmodelled) as error:
        trace = error.__traceback__
        place = ""
        while trace:
            if (module := trace.tb_frame.f_globals["__name__"]).startswith("spoons."):
                place = f" in {module}, line {trace.tb_lineno}"
            trace = trace.tb_next
        said = error.args[0] if error.args and isinstance(error.args[0], str) else ""
        return None, f"{type(error).__name__}{place}: {said}"
