"""From one case to its obligations: formulas that are unsatisfiable if the theorems hold."""

from collections.abc import Collection
from enum import IntEnum, auto
from functools import cached_property, partial
from itertools import product
from typing import Any

from msgspec import Struct

from spoons_verify.claims import Clause
from spoons_verify.claims.completeness import deciding_clauses
from spoons_verify.claims.experiments import Rivalry, Transition
from spoons_verify.claims.foundations import step_is_total
from spoons_verify.claims.values import WORD_LENGTHS
from spoons_verify.logic import Every
from spoons_verify.logic.terms import DECIDE
from spoons_verify.smt import rivals
from spoons_verify.smt.cases import Case
from spoons_verify.smt.decisions import Formula, Tree
from spoons_verify.smt.explorer import (
    Choices,
    conjunction,
    disjunction,
    explore,
    literals,
)
from spoons_verify.smt.inputs import Inputs, asserted
from spoons_verify.smt.obstacles import ENDLESS, Obstacle, Unsettled, guarded
from spoons_verify.smt.pack import open_the_pack
from spoons_verify.smt.pruning import Pruner
from spoons_verify.smt.setting import Setting
from spoons_verify.smt.solver import Solver, logic_of
from spoons_verify.smt.stating import Stater

TOTAL = step_is_total.name
MOST_PATHS_FOR_A_SEAT = 1500
RLIMIT_FOR_A_SEAT = 15_000_000
"""For a user's property, so that a first try at a small table is soon over."""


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
        return conjunction(literals(self.choices))


class Exploration:
    """Every path of one case, with what some theorems claim on it.

    All the invariants in the setting are assumed, except those that are `doubted`.
    """

    def __init__(
        self,
        setting: Setting,
        case: Case,
        names: Collection[str],
        doubted: Collection[str] = (),
        *,
        spelt_out: SpeltOut = SpeltOut.NAMED,
        apart: bool = False,
    ) -> None:
        self.case, self.inputs = case, Inputs()
        theorems = [setting.theorems[name] for name in names]
        experiment = case.experiment
        self._clauses = [(t.name, c) for t in theorems for c in t.clauses if c.about is experiment]
        self._assumed = [
            t for t in setting.theorems.values() if t.invariant and t.name not in doubted
        ]
        self.arguments = case.arguments(self.inputs)
        self.inputs.spell_out({each for name in names for each in setting.named[name]})
        self._is_a_question = setting.has_own_claims
        self._apart = apart or self._is_a_question
        if setting.has_own_claims:  # The built-in theorems hold of longer words too.
            self.inputs.ranges += [word.size <= WORD_LENGTHS[-1] for word in self.inputs.words]
        self.paths: list[Path] = []
        self._applying: dict[bool, list[tuple[str, Clause]]] = {}
        with setting.stand_ins():
            ways = Pruner(self.inputs, self._assumed).ways
            self._stater = Stater(ways, setting.given_up)
            self.premises = self._premises()
            self.inputs.counted.clear()  # Only what the step and the claims count is of interest.
            if experiment is Rivalry:
                clauses = deciding_clauses(setting.theorems.values())
                self.premises += rivals.premises(clauses, ways, self.inputs.every, self.arguments)
            run = partial(guarded, case.trial, self.inputs.every, *self.arguments)
            most = MOST_PATHS_FOR_A_SEAT * max(case.seats, 1)
            for choices, forks, result in explore(run, ways, most, {}, {}):
                self.paths.append(path := Path(choices, *result))
                if path.obstacle:
                    path.failures[TOTAL] = ["true"]
                    if path.obstacle.what == ENDLESS:
                        break
                else:
                    self._state_claims(path, forks)
            if spelt_out > SpeltOut.NAMED:
                self._assume_more(spelt_out)
        self.tree = Tree((path.choices, path) for path in self.paths)

    @cached_property
    def solver(self) -> Solver:
        """Many a case holds on the face of it, and needs none."""
        solver = Solver(self.inputs.declarations(), apart=self._apart)
        if self._is_a_question:
            solver.limit_to(RLIMIT_FOR_A_SEAT * self.case.seats)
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

    def _state_claims(self, path: Path, forks: Choices) -> None:
        experiment, choices, state = path.experiment, path.choices, self._stater.claim

        def recall(condition: str) -> bool:
            if condition not in choices:
                raise Unsettled
            return choices[condition]

        token = DECIDE.set(recall)
        try:
            for name, clause in self._clauses_for(experiment):
                guard, failure, errors = state(name, clause, experiment, choices, forks)
                if guard != "false":
                    path.guards[clause] = guard
                    path.failures.setdefault(name, []).append(failure)
                for condition, error in errors:
                    path.errors.append((name, condition, error))
        finally:
            DECIDE.reset(token)

    def _clauses_for(self, experiment: object) -> list[tuple[str, Clause]]:
        refused = isinstance(experiment, Transition) and experiment.refusal is not None
        if refused not in self._applying:
            self._applying[refused] = [(n, c) for n, c in self._clauses if c.applies_to(experiment)]
        return self._applying[refused]

    def obligations(self) -> dict[str, Formula]:
        """For each theorem that speaks of this case, the formula for an input on which it fails."""
        return {
            name: self.tree.formula(partial(_failure_on, name))
            for name in dict.fromkeys(name for path in self.paths for name in path.failures)
        }

    def uncovered(self) -> Formula:
        """The formula for an input that takes none of the paths."""
        return self.tree.formula(lambda path: "false", in_gap="true")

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


def _failure_on(name: str, path: Path) -> str:
    formulas = path.failures.get(name, [])
    real = [each for each in dict.fromkeys(formulas) if each != "false"]
    return real[0] if len(real) == 1 else disjunction(real)
