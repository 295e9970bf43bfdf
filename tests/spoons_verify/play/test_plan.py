from itertools import islice

import pytest

from spoons import Eliminated, FalseGrab, Grab, Reshuffled, SpoonTaken, four_of_a_kind
from spoons.cards import RANKS
from spoons_verify.conformance.options import RunOptions
from spoons_verify.play.plan import Plan
from spoons_verify.protocol.wire import FEATURES, Greeting
from spoons_verify.recognition.spelling import typed_word


def games(seed=0):
    return Plan.for_port(Greeting(1, 1, features=FEATURES), seed).games(RunOptions(()).steps)


@pytest.mark.slow
def test_the_default_run_goes_into_the_corners():
    steps, words, ranks, exits, queues = 0, set(), set(), set(), set()
    most_rounds = most_reshuffles = 0
    for game in games():
        rules = game[0].after.rules
        steps += len(game)
        words.add(rules.word)
        kinds = [type(event).__name__ for exchange in game for event in exchange.events or ()]
        most_rounds = max(most_rounds, kinds.count("Dealt"))
        if kinds.count("Dealt") == 1:
            most_reshuffles = max(most_reshuffles, kinds.count(Reshuffled.__name__))
        for exchange in (each for each in game if each.events):
            seats = exchange.after.seats
            queues |= {
                (len(seats), p)
                for p, s in enumerate(seats)
                if len(s.waiting) == 52 - 4 * len(seats)
            }
            if isinstance(exchange.request, Grab):
                ranks |= {
                    seat.hand[0][0] for seat in exchange.before.seats if four_of_a_kind(seat.hand)
                }
                gone = (event.player for event in exchange.events if isinstance(event, Eliminated))
                exits |= {(rules.players, player, type(exchange.events[0])) for player in gone}
    tables = range(2, 13)
    assert steps >= 100_000
    assert ranks == set(RANKS)
    assert exits == {
        (n, p, cause) for n in tables for p in range(n) for cause in (FalseGrab, SpoonTaken)
    }
    assert queues == {(n, position) for n in tables for position in range(1, n)}
    assert most_rounds == 12 * 32 - 1
    assert most_reshuffles >= 10
    assert {"X", "MISSISSIPPI", "🥄" * 32} <= words
    assert all(typed_word(word) == word for word in words)


def test_a_seed_fixes_the_games():
    one, again, other = (list(islice(games(seed), 200)) for seed in (1, 1, 2))
    assert one == again != other
