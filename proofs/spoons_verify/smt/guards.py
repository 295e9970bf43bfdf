"""Checks that the proofs are about something, and about everything."""

from collections.abc import Iterator

from spoons_verify.claims import Clause, Theorem, trials
from spoons_verify.claims.experiments import Transition
from spoons_verify.claims.values import (
    DECK,
    EVENTS,
    HAND_SIZE,
    OPTIONS,
    PLAYER_COUNTS,
    RULE_OF_REFUSAL,
)
from spoons_verify.logic import Truth, all_of, same
from spoons_verify.logic.terms import truth_text
from spoons_verify.smt.obligations import Exploration, Path
from spoons_verify.smt.solver import Solver

GROUP = "Guards against empty proofs"

COVERED = Theorem(
    "paths_cover_all",
    GROUP,
    "Every input takes an explored path, and no code that runs has a branch that no proxy sees.",
    foundation=True,
)
REACHED = Theorem(
    "all_reached",
    GROUP,
    "The assumptions and every guard can be met, and at each table size every option value and "
    "every possible event and refusal occurs.",
    foundation=True,
)


def is_possible(exploration: Exploration, formula: str = "true") -> bool:
    """z3 is far quicker to find an example if it is told most of one."""
    every = exploration.inputs.every
    hints: list[Truth] = [every.cards[0] == DECK[0], every.players[0] == 0]
    for state in exploration.inputs.states:
        for place, seat in enumerate(state.seats):
            hints += [seat.player == place, *map(same, seat.hand, DECK[HAND_SIZE * place :])]
    hinted = Solver(exploration.inputs.declarations() + exploration.premises, once=True)
    hinted.assume(f"(and {truth_text(all_of(hints))} {formula})")
    return hinted.check() or exploration.solver.possible(formula)


def _outcomes(path: Path) -> list[str]:
    if not isinstance(step := path.experiment, Transition):
        return []
    return [step.refusal] if step.refusal else [type(event).__name__ for event in step.events]


def outcomes_reached(exploration: Exploration, known: set[str]) -> Iterator[str]:
    """The further events, refusals and option values that the full assumptions allow."""
    paths: dict[str, list[Path]] = {}
    for path in exploration.paths:
        for outcome in _outcomes(path):
            paths.setdefault(outcome, []).append(path)
    found = set(known)
    for outcome, candidates in paths.items():
        for path in () if outcome in found else candidates:
            if is_possible(exploration, path.condition):
                found.update(_outcomes(path))
                break
    yield from found - known
    if exploration.case.trial is trials.snapshot and exploration.case.phase == "play":
        rules = exploration.arguments[0].rules
        for turn in range(max(map(len, OPTIONS.values()))):
            chosen = {name: values[turn % len(values)] for name, values in OPTIONS.items()}
            formula = all_of(getattr(rules, name, None) == value for name, value in chosen.items())
            if is_possible(exploration, truth_text(formula)):
                yield from (f"{name} {value}" for name, value in chosen.items())


def outcomes_possible(seats: int) -> set[str]:
    """What can happen with that many seats. A lone winner counts with the table of two."""
    outcomes = {*RULE_OF_REFUSAL, *EVENTS}
    outcomes |= {f"{name} {value}" for name, values in OPTIONS.items() for value in values}
    if seats == PLAYER_COUNTS[0]:
        outcomes.remove("already_has_spoon")  # The only spoon ends the round.
    else:
        outcomes -= {"GameWon", "game_over"}
    if seats == PLAYER_COUNTS[-1]:
        outcomes.remove("player_out")
    return outcomes


def guards_met(exploration: Exploration, sought: set[Clause]) -> Iterator[Clause]:
    """Those of the clauses whose guard holds of some input of this case."""
    for clause in sought & {clause for path in exploration.paths for clause in path.guards}:
        formula = exploration.tree.formula(lambda path: path.guards.get(clause, "false"))  # noqa: B023
        if formula.text == "true" or exploration.possible(formula):
            yield clause
