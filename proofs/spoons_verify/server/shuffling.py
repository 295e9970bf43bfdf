"""The randomness that the engine leaves to its caller."""

from random import Random

from spoons import DECK, Deal, Reshuffle, State, can_reshuffle


def due_shuffle(state: State, random: Random) -> Deal | Reshuffle | None:
    """The deal or reshuffle that the rules would accept now, if any, shuffled by `random`."""
    if not isinstance(random, Random):
        raise TypeError(f"random must be a random.Random or SystemRandom, not {random!r}")
    if can_reshuffle(state):
        return Reshuffle(random.sample(state.discard, len(state.discard)))
    return Deal(random.sample(DECK, len(DECK))) if state.phase == "deal" else None
