"""Checks that the proofs are about something, and about everything."""

from collections.abc import Iterator
from typing import get_args

from spoons import Event, GameWon
from spoons.refusals import GROUNDS
from spoons.rules import PLAYER_COUNTS
from spoons_verify.claims import Theorem
from spoons_verify.claims.experiments import Transition
from spoons_verify.smt.explorer import disjunction
from spoons_verify.smt.obligations import Exploration

GROUP = "Guards against empty proofs"

COVERED = Theorem(
    "paths_cover_all",
    GROUP,
    "Every input takes an explored path, and the engine has no branch that a proxy would miss.",
    rules=(),
    claims={},
)
REACHED = Theorem(
    "all_reached",
    GROUP,
    "The assumptions can be met, and at each table size every possible event and refusal occurs.",
    rules=(),
    claims={},
)


def outcomes_reached(exploration: Exploration) -> Iterator[str]:
    """The events and refusals that occur on a path which the full assumptions allow."""
    paths: dict[str, list[str]] = {}
    for path in exploration.paths:
        if isinstance(step := path.experiment, Transition):
            for outcome in (
                [step.refusal] if step.refusal else [type(e).__name__ for e in step.events]
            ):
                paths.setdefault(outcome, []).append(path.name)
    return (
        name for name, names in paths.items() if exploration.solver.possible(disjunction(names))
    )


def outcomes_possible(seats: int) -> set[str]:
    """What can happen with that many seats. A lone winner counts with the table of two."""
    outcomes = {*GROUNDS, *(kind.__name__ for kind in get_args(Event))}
    if seats == PLAYER_COUNTS[0]:
        outcomes.remove("already_has_spoon")  # The only spoon ends the round.
    else:
        outcomes -= {GameWon.__name__, "game_over"}
    if seats == PLAYER_COUNTS[-1]:
        outcomes.remove("player_out")
    return outcomes
