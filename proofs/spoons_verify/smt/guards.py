"""Examples which show that the proofs are about something, and about everything."""

from collections.abc import Iterator

from spoons_verify.claims import Clause, trials, values
from spoons_verify.claims.experiments import Transition
from spoons_verify.claims.values import DECK, HAND_SIZE, OPTIONS, PLAYER_COUNTS
from spoons_verify.logic import Truth, all_of, same
from spoons_verify.logic.terms import truth_text
from spoons_verify.smt.cases import SMALL_TABLE
from spoons_verify.smt.obligations import Exploration
from spoons_verify.smt.obstacles import Undecided
from spoons_verify.smt.solver import Solver
from spoons_verify.smt.verdicts import ClauseKey


def outcomes_possible(seats: int) -> set[str]:
    """What can happen with that many seats. A lone winner counts with the table of two."""
    outcomes = {*values.RULE_OF_REFUSAL, *values.EVENTS}
    outcomes |= {f"{name} {value}" for name, choice in OPTIONS.items() for value in choice}
    if seats == PLAYER_COUNTS[0]:
        outcomes.remove("already_has_spoon")  # The only spoon ends the round.
    else:
        outcomes -= {"GameWon", "game_over"}
    if seats == PLAYER_COUNTS[-1]:
        outcomes.remove("player_out")
    return outcomes


def outcomes_reached(exploration: Exploration, known: set[str]) -> set[str]:
    """The further events, refusals and option values that the assumptions allow, now `known`."""
    case, found = exploration.case, set[str]()
    for outcomes, condition in _candidates(exploration):
        if not outcomes <= known and _is_possible(exploration, condition):
            found |= outcomes
            known |= outcomes
    # All cases at a table assume the same of its state, and the rest is the same at any table.
    is_telling = case.seats <= SMALL_TABLE or case.trial is trials.snapshot
    if is_telling and not (found or _is_possible(exploration, "true")):
        raise Undecided("the assumptions contradict each other")
    return found


def _candidates(exploration: Exploration) -> Iterator[tuple[set[str], str]]:
    for path in exploration.paths:
        if isinstance(step := path.experiment, Transition):
            events = {type(event).__name__ for event in step.events}
            yield {step.refusal} if step.refusal else events, path.condition
    if exploration.case.trial is trials.snapshot and exploration.case.phase == "play":
        rules = exploration.arguments[0].rules
        for turn in range(max(map(len, OPTIONS.values()))):
            chosen = {name: choice[turn % len(choice)] for name, choice in OPTIONS.items()}
            formula = all_of(getattr(rules, name, None) == value for name, value in chosen.items())
            yield {f"{name} {value}" for name, value in chosen.items()}, truth_text(formula)


def _is_possible(exploration: Exploration, formula: str) -> bool:
    """z3 is far quicker to find an example if it is told most of one."""
    every = exploration.inputs.every
    hints: list[Truth] = [every.cards[0] == DECK[0], every.players[0] == 0]
    for state in exploration.inputs.states:
        for place, seat in enumerate(state.seats):
            hints += [seat.player == place, *map(same, seat.hand, DECK[HAND_SIZE * place :])]
    hinted = Solver(exploration.inputs.declarations() + exploration.premises, once=True)
    hinted.assume(f"(and {truth_text(all_of(hints))} {formula})")
    return hinted.check() or exploration.solver.possible(formula)


def newly_met(exploration: Exploration, unmet: dict[ClauseKey, Clause]) -> Iterator[ClauseKey]:
    """Takes out of `unmet` the clauses whose guard holds of some input of this case."""
    at_stake = {clause for path in exploration.paths for clause in path.guards}
    for key in [key for key, clause in unmet.items() if clause in at_stake]:
        formula = exploration.tree.formula(lambda path: path.guards.get(unmet[key], "false"))  # noqa: B023
        if formula.text == "true" or exploration.possible(formula):
            del unmet[key]
            yield key
