"""Scripted games, each aimed at a few rules and playable under any options and capabilities.

At one table they are the vectors. The kit also plays them at every table that a port supports.
"""

from spoons_verify.play.scenarios import additions, cards, grabs, refusals, rounds

SCENARIOS = [s for each in (cards, refusals, rounds, additions, grabs) for s in each.SCENARIOS]
