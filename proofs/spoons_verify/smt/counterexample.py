"""The real engine's word on the inputs for which z3 says that a theorem fails."""

from collections.abc import Iterable, Iterator
from itertools import islice, product
from typing import Any

from msgspec import Struct

from spoons import Deal, Reshuffle, State
from spoons_verify.claims import Clause, Theorem, trials
from spoons_verify.claims.experiments import Lookalikes
from spoons_verify.claims.invariants import broken_invariants, everything_in
from spoons_verify.claims.values import DECK
from spoons_verify.logic import Every, refilled
from spoons_verify.play.probes import near_shuffles
from spoons_verify.protocol.exchange import Game
from spoons_verify.smt.explorer import disjunction
from spoons_verify.smt.obligations import TOTAL, Exploration, Path
from spoons_verify.smt.obstacles import Obstacle, guarded
from spoons_verify.smt.realising import Realiser, wishes

ATTEMPTS = 6


class Counterexample(Struct):
    """Real arguments for a trial, what the real engine made of them, and the clause that is false.

    If the engine raised, there is an `obstacle` instead. A `game` leads there from the first deal.
    """

    arguments: list[Any]
    experiment: Any = None
    clause: Clause | None = None
    obstacle: Obstacle | None = None
    game: Game | None = None


def failing_paths(exploration: Exploration, name: str) -> Iterator[tuple[Path, str]]:
    """The paths on which the theorem can fail, each with the formula for that."""
    for path in exploration.paths:
        if ways := [each for each in path.failures.get(name, ()) if each != "false"]:
            formula = f"(and {path.condition} {disjunction(ways)})"
            if exploration.solver.possible(formula):
                yield path, formula


def counterexamples(
    exploration: Exploration, name: str, theorems: Iterable[Theorem]
) -> Iterator[tuple[str, Counterexample]]:
    """Each of the theorems that is really false where z3 says that the named one fails.

    The proofs abstract from what is in the piles, so a model counts only once it is run.
    """
    solver, case = exploration.solver, exploration.case
    for path, formula in islice(failing_paths(exploration, name), ATTEMPTS):
        arguments = exploration.arguments
        if isinstance(path.experiment, Lookalikes):  # Its twin has the player's own cards.
            arguments = [arguments[0], *path.experiment.states, arguments[-1]]
        with solver.scope():
            solver.assume(formula)
            solver.grant(wishes(arguments, exploration.inputs))
            real = Realiser(solver, exploration.inputs).arguments(arguments)
        for candidate in _variants(real, case.trial is trials.making_of_cards):
            yield from _confirmed(case.trial, candidate, theorems)


def _confirmed(
    trial: Any, arguments: list[Any], theorems: Iterable[Theorem]
) -> Iterator[tuple[str, Counterexample]]:
    """Run the trial with no proxy or stand-in, on states that satisfy the built-in invariants."""
    states = [each for each in arguments if isinstance(each, State)]
    if any(guarded(lambda s: any(broken_invariants(s)), state)[0] is not False for state in states):
        return
    every = everything_in(states[0]) if states else Every(DECK, range(-1, len(DECK)))
    experiment, obstacle = guarded(trial, every, *arguments)
    if obstacle:
        yield TOTAL, Counterexample(arguments, obstacle=obstacle)
        return
    for theorem in theorems:
        if clause := false_clause(theorem, experiment):
            yield theorem.name, Counterexample(arguments, experiment, clause)


def false_clause(theorem: Theorem, experiment: object) -> Clause | None:
    """A clause that raises is not false: it has an error."""
    return next((c for c in theorem.clauses if guarded(c.is_false_of, experiment)[0]), None)


def _variants(arguments: list[Any], of_a_list: bool) -> Iterator[list[Any]]:
    """The arguments, with some true and nearly true shuffles wherever a list of cards is due."""
    if of_a_list:
        yield arguments
        piles = DECK[::-1], *near_shuffles(DECK)
        yield from ([*arguments[:2], cards, len(cards)] for cards in piles)
        return

    def variants(value: Any) -> list[Any]:
        if not isinstance(value, Deal | Reshuffle):
            return [value]
        pile = DECK if isinstance(value, Deal) else arguments[0].discard
        field = value.__struct_fields__[0]
        others = pile, pile[::-1], *near_shuffles(pile)
        return [value, *(refilled(value, **{field: each}) for each in others)]

    yield from map(list, product(*map(variants, arguments)))
