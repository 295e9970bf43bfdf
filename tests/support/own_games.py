"""Games as programs with their own shape print them."""

import json
from random import Random

from spoons import DECK


def turns(many=12, *, pack=DECK, players=3, seed=0):
    """A turn-based game, printed after each player's swap. The passed card waits in `passing`."""
    rng = Random(seed)
    deck, trash, passing = rng.sample(pack, len(pack)), [], []
    hands = [[deck.pop() for _ in range(4)] for _ in range(players)]
    states = []
    for turn in range(many):
        states.append({"hands": hands, "passing": passing, "deck": deck, "trash": trash})
        states[-1] = json.loads(json.dumps(states[-1]))
        hand = hands[turn % players]
        if not passing and not deck:
            deck, trash = rng.sample(trash, len(trash)), []
        hand.append((passing or deck).pop())
        (trash if hand is hands[-1] else passing).append(hand.pop(rng.randrange(5)))
    return states


def race(*steps, count="spoonsLeft", players=4, seed=0):
    """States of play, each with a count of spoons and how many players hold one."""
    return [
        state | {count: number, "hasSpoon": [seat < held for seat in range(players)]}
        for state, (number, held) in zip(turns(99, players=players, seed=seed), steps, strict=False)
    ]
