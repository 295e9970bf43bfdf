from itertools import islice

import pytest
from msgspec.structs import replace

from spoons import Eliminated, FalseGrab, Grab, Reshuffled, SpoonTaken, four_of_a_kind
from spoons.cards import RANKS
from spoons_verify.conformance.options import RunOptions
from spoons_verify.play.plan import Plan
from spoons_verify.protocol.wire import FEATURES, Greeting
from spoons_verify.recognition.spelling import typed_word
from tests.support.eager_port import EagerPort
from tests.support.kit import rules_of, run_kit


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


class KeepsAReshuffleOnARefusal(EagerPort):
    def act(self, request):
        reply = super().act(request)
        if "error" in reply and not self.prompted and self.engine.can_reshuffle(self.state):
            self.shuffle("reshuffle")
        return reply | {"state": self.state}


class BotsDropTheirCards(EagerPort):
    def grab_spoons(self):
        events, state = super().grab_spoons(), self.state
        if events and state.phase == "play":
            dropped = tuple(seat.drawn for seat in state.seats if seat.spoon and seat.drawn)
            seats = tuple(replace(s, drawn=None) if s.spoon else s for s in state.seats)
            self.state = replace(state, seats=seats, discard=state.discard + dropped)
        return events


@pytest.mark.slow
def test_a_reshuffle_that_goes_with_a_refusal_is_found_in_a_short_run():
    style = {"deals": "unasked", "reshuffles": "before", "steps": 4000}
    assert run_kit(port=EagerPort, **style)["passed"]
    report = run_kit(port=KeepsAReshuffleOnARefusal, **style)
    assert rules_of(report["failures"]) == ["refusal.unchanged"]


@pytest.mark.slow
def test_an_unasked_grab_that_drops_a_drawn_card_is_found_in_a_short_run():
    style = {"deals": "unasked", "habits": "first bots", "chance": 0.6, "unasked": ["grabs"]}
    assert run_kit(port=EagerPort, steps=6000, **style)["passed"]
    assert not run_kit(port=BotsDropTheirCards, steps=6000, **style)["passed"]
