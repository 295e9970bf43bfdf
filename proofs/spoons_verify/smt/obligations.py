"""From one case to its obligations: formulas that are unsatisfiable if the theorems hold."""

import pathlib
from enum import IntEnum, auto
from functools import cached_property, partial
from itertools import product
from typing import Any

from msgspec import Struct

from spoons_verify.claims import Clause
from spoons_verify.claims.completeness import deciding_clauses
from spoons_verify.claims.experiments import Rivalry, Transition
from spoons_verify.claims.values import WORD_LENGTHS
from spoons_verify.logic import Every
from spoons_verify.logic.terms import DECIDE
from spoons_verify.smt import rivals
from spoons_verify.smt.cases import Case
from spoons_verify.smt.explorer import Choices, Formula, Tree, condition_of, disjunction, explore
from spoons_verify.smt.inputs import Inputs, asserted
from spoons_verify.smt.obstacles import ENDLESS, Obstacle, Unsettled, guarded
from spoons_verify.smt.pack import open_the_pack
from spoons_verify.smt.pruning import Pruner
from spoons_verify.smt.setting import Setting
from spoons_verify.smt.solver import Solver, logic_of
from spoons_verify.smt.stating import Stater
from spoons_verify.smt.verdicts import TOTAL

MOST_PATHS_FOR_A_SEAT = 1500
RLIMIT_FOR_A_SEAT, RLIMIT_OF_A_PROPERTY_FOR_A_SEAT = 5_000_000, 15_000_000
"""The hardest built-in obligation takes about 200,000 at three seats, and 8,000,000 at twelve."""


class SpeltOut(IntEnum):
    """What is assumed of single cards. Each level has those before it, and is slower."""

    NAMED = auto()
    """The invariants, of the cards in a claim's text."""
    COUNTED = auto()
    """Also of each card that a pile is searched for."""
    PACK = auto()
    """Also of each item that is read from a pile; and the facts of the pack."""
    HELD = auto()
    """Also of each card that a player holds."""


class Task(Struct, frozen=True):
    """Prove the theorems `names`, assuming every invariant but the `doubted`."""

    names: tuple[str, ...] = ()
    doubted: tuple[str, ...] = ()
    spelt_out: SpeltOut = SpeltOut.NAMED
    smtlib: pathlib.Path | None = None
    properties: str | None = None


class Path(Struct):
    """One way through a trial. If an `obstacle` stopped it, there is no experiment."""

    choices: Choices
    experiment: Any
    obstacle: Obstacle | None
    failures: dict[str, list[str]] = {}
    """For each theorem that speaks of this path, the ways in which it could fail."""
    guards: dict[Clause, str] = {}
    errors: list[tuple[str, str, Obstacle]] = []
    """A theorem, a condition, and what goes wrong in its claim under that condition."""

    @property
    def condition(self) -> str:
        return condition_of(self.choices)

    def failure_of(self, name: str) -> str:
        ways = [each for each in dict.fromkeys(self.failures.get(name, ())) if each != "false"]
        return ways[0] if len(ways) == 1 else disjunction(ways)


class Exploration:
    """Every path of one case, with what the task's theorems claim on it."""

    def __init__(self, setting: Setting, case: Case, task: Task, *, apart: bool = False) -> None:
        self.case, self.inputs, self.paths = case, Inputs(), list[Path]()
        self._setting, self._apart = setting, apart or setting.has_own_claims
        theorems, inputs = setting.theorems, self.inputs
        clauses = ((name, clause) for name in task.names for clause in theorems[name].clauses)
        self._clauses = [each for each in clauses if each[1].about is case.experiment]
        self._applying: dict[bool, list[tuple[str, Clause]]] = {}
        self._assumed = [t for t in theorems.values() if t.invariant and t.name not in task.doubted]
        self.arguments = case.arguments(inputs)
        inputs.spell_out({each for name in task.names for each in setting.constants_in(name)})
        if setting.has_own_claims:  # The built-in theorems hold of longer words too.
            inputs.ranges += [word.size <= WORD_LENGTHS[-1] for word in inputs.words]
        with setting.stand_ins():
            self._ways = Pruner(inputs, self._assumed).ways
            self._stater = Stater(self._ways, setting.given_up)
            self.premises = self._premises()
            inputs.counted.clear()  # Only what the step and the claims count is of interest.
            if case.experiment is Rivalry:
                deciding = deciding_clauses(theorems.values())
                self.premises += rivals.premises(deciding, self._ways, inputs.every, self.arguments)
            self._explore()
            if task.spelt_out > SpeltOut.NAMED:
                self._assume_more(task.spelt_out)
        self.tree = Tree((path.choices, path) for path in self.paths)

    @cached_property
    def solver(self) -> Solver:
        """Many a case holds on the face of it, and needs none."""
        solver = Solver(self.inputs.declarations(), apart=self._apart)
        is_own = self._setting.has_own_claims
        rlimit = RLIMIT_OF_A_PROPERTY_FOR_A_SEAT if is_own else RLIMIT_FOR_A_SEAT
        solver.limit_to(rlimit * max(self.case.seats, 1))
        solver.run(self.premises)
        return solver

    def _premises(self) -> str:
        """Everything that a proof may take for granted about the inputs."""
        inputs = self.inputs
        every = Every(inputs.cards, inputs.players)
        parts = [asserted("Inputs are in range", inputs.ranges + inputs.card_ranges)]
        parts.append(asserted("A count fits its pile", inputs.counts_fit()))
        for state, theorem in product(inputs.states, self._assumed):
            facts = self._stater.assumption(theorem, state, every)
            parts += [f"; Invariant {theorem.name}.\n", *(f"(assert {fact})\n" for fact in facts)]
        return "".join(parts)

    def _assume_more(self, spelt_out: SpeltOut) -> None:
        self.inputs.spell_out_what_is_counted()
        facts = []
        if spelt_out >= SpeltOut.PACK:
            facts = open_the_pack(self.inputs, self.arguments, spelt_out is SpeltOut.HELD)
        self.premises = self._premises() + asserted("The facts of the pack", facts)

    def _explore(self) -> None:
        run = partial(guarded, self.case.trial, self.inputs.every, *self.arguments)
        most = MOST_PATHS_FOR_A_SEAT * max(self.case.seats, 1)
        for choices, forks, result in explore(run, self._ways, most):
            self.paths.append(path := Path(choices, *result))
            if not path.obstacle:
                self._state_claims(path, forks)
                continue
            path.failures[TOTAL] = ["true"]
            if path.obstacle.what == ENDLESS:
                return

    def _state_claims(self, path: Path, forks: Choices) -> None:
        experiment, choices, state = path.experiment, path.choices, self._stater.claim

        def recall(condition: str) -> bool:
            if condition not in choices:
                raise Unsettled
            return choices[condition]

        refused = isinstance(experiment, Transition) and experiment.refusal is not None
        if refused not in self._applying:
            self._applying[refused] = [(n, c) for n, c in self._clauses if c.applies_to(experiment)]
        token = DECIDE.set(recall)
        try:
            for name, clause in self._applying[refused]:
                guard, failure, errors = state(name, clause, experiment, choices, forks)
                if guard != "false":
                    path.guards[clause] = guard
                    path.failures.setdefault(name, []).append(failure)
                for condition, error in errors:
                    path.errors.append((name, condition, error))
        finally:
            DECIDE.reset(token)

    def obligations(self) -> dict[str, Formula]:
        """For each theorem that speaks of this case, the formula for an input on which it fails."""
        names = dict.fromkeys(name for path in self.paths for name in path.failures)
        return {name: self.tree.formula(partial(Path.failure_of, name=name)) for name in names}

    def possible(self, formula: Formula) -> bool:
        if formula.text == "false":
            return False
        self.solver.run(formula.definitions)
        return self.solver.possible(formula.text)

    def script(self, title: str, formula: Formula) -> str:
        """What the solver is asked about the formula, as an SMT-LIB file that stands alone."""
        logic = logic_of(self.premises + formula.definitions + formula.text)
        return (
            f"; {title}\n; Case {self.case.name}. It holds if this file is unsatisfiable.\n"
            f"(set-info :smt-lib-version 2.6)\n{logic}{self.inputs.declarations()}{self.premises}"
            f"; The engine's branches, each leading to the way that the theorem could fail there.\n"
            f"{formula.definitions}(assert {formula.text})\n(check-sat)\n(exit)\n"
        )
