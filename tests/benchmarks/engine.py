"""Random card moves, beside OpenSpiel's C++ crazy_eights with its copying `child`."""

from random import Random

import pyspiel

from spoons import DECK, Deal, Grab, Reshuffle, Rules, can_reshuffle, legal_moves, new_game, step
from tests.benchmarks.measure import Row, seconds_for

STEPS = 200_000
PLAYERS = (0, 1, 2, 3)


def ours():
    """Asking a player who turns out to have no card move costs time, and counts for nothing."""
    choice = Random(0).choice
    state, steps = step(new_game(Rules(4)), Deal(DECK)).state, 0
    while steps < STEPS:
        moves = legal_moves(state, choice(PLAYERS))
        if type(moves[0]) is not Grab:
            state = step(state, choice(moves[:-1])).state
            steps += 1
        elif can_reshuffle(state):
            state = step(state, Reshuffle(state.discard)).state


def theirs():
    choice, game = Random(0).choice, pyspiel.load_game("crazy_eights", {"players": 4})
    state, steps = game.new_initial_state(), 0
    while steps < STEPS:
        if actions := state.legal_actions():
            state = state.child(choice(actions))
            steps += 1
        else:
            state = game.new_initial_state()


def engine(folder):
    rounds = [(seconds_for(ours), seconds_for(theirs)) for _ in range(7)]
    our_rate, their_rate = (STEPS / min(times) for times in zip(*rounds, strict=True))
    ratio = our_rate / their_rate
    measured = f"{our_rate:,.0f} steps/s; OpenSpiel {their_rate:,.0f}: ratio {ratio:.2f}"
    yield Row("`legal_moves` and `step`, 4 players", measured, "ratio at least 0.5", ratio >= 0.5)
