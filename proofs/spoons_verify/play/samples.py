"""A few seeded games that between them have every kind of step."""

from collections.abc import Iterator, Sequence
from functools import partial
from random import Random
from typing import Any

from msgspec import Struct

from spoons import Rules
from spoons_verify.claims.facts import spoon_is_gone
from spoons_verify.claims.values import OPTIONS
from spoons_verify.play.decks import shuffled
from spoons_verify.play.scenarios import SCENARIOS
from spoons_verify.play.scenarios.scenario import Writer
from spoons_verify.play.wander import wander
from spoons_verify.protocol.exchange import Game

WORDS = "X", "NO", "🥄AA"
UNSCRIPTED_STEPS = 100


class Sample(Struct, frozen=True):
    """Each scenario, for at most `max_players`, and unscripted play at each of the `tables`."""

    max_players: int
    tables: Sequence[int]
    seed: int


def sample_games(sample: Sample, random: Random) -> Iterator[tuple[Rules, Writer]]:

    def any_rules(players: int, word: str) -> Rules:
        options: dict[str, Any] = {name: random.choice(each) for name, each in OPTIONS.items()}
        return Rules(players, word, **options)

    for scenario in SCENARIOS:
        rules = any_rules(min(scenario.players, sample.max_players), scenario.word)
        variants = scenario.variants(rules, OPTIONS)  # The seeds share these out.
        yield variants[sample.seed % len(variants)], scenario.write
    for players in sample.tables:
        yield any_rules(players, random.choice(WORDS)), partial(wander, steps=UNSCRIPTED_STEPS)


def one_step_of_each_kind(game: Game, random: Random) -> list[int]:
    """Playing a step takes a hundredth of the time that trying every clause on it does."""
    in_scramble = [bool(step.before and spoon_is_gone(step.before)) for step in game]
    places = shuffled(range(len(game)), random)
    return sorted({(game[n].kind, in_scramble[n]): n for n in places}.values())
