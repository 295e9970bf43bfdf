"""Scripted games, each aimed at a few rules and playable under any options and capabilities.

At one table they are the vectors. The kit also plays them at every table that a port supports.
"""

from spoons_verify.play.scenarios import additions, cards, grabs, refusals, rounds
from spoons_verify.play.scenarios.rounds import longest_game, shortest_game
from spoons_verify.play.scenarios.scenario import Scenario

__all__ = ["SCENARIOS", "Scenario", "longest_game", "shortest_game"]

SCENARIOS: list[Scenario] = [
    *cards.SCENARIOS,
    *refusals.SCENARIOS,
    *rounds.SCENARIOS,
    *additions.SCENARIOS,
    *grabs.SCENARIOS,
]
