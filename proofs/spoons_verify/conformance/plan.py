"""The games of a run: the vectors, the scenarios at every table, then unscripted play."""

from collections.abc import Iterator, Sequence
from itertools import count, cycle, product
from random import Random
from typing import Any, Self

from msgspec.structs import replace

from spoons import Rules
from spoons.rules import PLAYER_COUNTS, WORD_LENGTHS, Proposal
from spoons_verify.play.scenarios import SCENARIOS, longest_game
from spoons_verify.play.script import Script
from spoons_verify.play.wander import wander
from spoons_verify.protocol.exchange import Ask, Exchange, Game, answer_all, games_in
from spoons_verify.protocol.options import OPTIONS
from spoons_verify.protocol.rulebook import SPEC
from spoons_verify.protocol.wire import Greeting, Supports
from spoons_verify.traces.reading import read_trace

SHORT_WORDS = ("X", "NO", "AAA", "🥄", "ab")
ODD_WORDS = (
    "SPOONS",
    "LINGURIȚĂ",
    "MISSISSIPPI",
    "\U0001d54a🥄P\U0001d546",
    "x\u0301👍🏽\u200dß",  # letters that are shown together but count apart
    ' "\\\n\t ',
    "0",
    "null",
    "🥄" * WORD_LENGTHS[-1],
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdef",
)
FIELDS = Supports.__struct_fields__[:4]


class Plan:
    """Everything that is sent to a port which supports these rules. One seed gives one plan."""

    def __init__(self, supports: Supports, seed: int, *, asks: bool) -> None:
        self._supports, self._seed, self._asks = supports, seed, asks
        words = SHORT_WORDS + ODD_WORDS if supports.word is None else supports.word
        self.values: dict[str, Sequence[Any]] = {
            "players": PLAYER_COUNTS,
            "word": [word for word in words if len(word) in WORD_LENGTHS],
            "false_grab": OPTIONS["false_grab"].values,
            "next_dealer": OPTIONS["next_dealer"].values,
        }
        for field in FIELDS:
            self.values[field] = [v for v in self.values[field] if self._lists(field, v)]

    @classmethod
    def for_port(cls, greeting: Greeting, seed: int) -> Self:
        return cls(greeting.supports or Supports(), seed, asks=greeting.offers("legal"))

    def _lists(self, field: str, value: object) -> bool:
        listed = getattr(self._supports, field)
        return listed is None or value in listed

    def allows(self, request: object) -> bool:
        """Whether the port has said that it can be asked this."""
        if isinstance(request, Proposal):
            return all(self._lists(field, getattr(request, field)) for field in FIELDS)
        return self._asks or not isinstance(request, Ask)

    def games(self, steps: int) -> Iterator[Game]:
        """All the vectors, and then games until there have been that many steps."""
        for game in self.within_reach(vectors()):
            steps -= len(game)
            yield game
        for game in self.within_reach(self._steered(Random(self._seed))):
            if steps <= 0:
                return
            steps -= len(game)
            yield game

    def within_reach(self, exchanges: Iterator[Exchange]) -> Iterator[Game]:
        # What is left out of a game is only questions and refused rules, which change nothing.
        for game in games_in(exchanges):
            if self.allows(game[0].request):
                yield [exchange for exchange in game if self.allows(exchange.request)]

    def _steered(self, random: Random) -> Iterator[Exchange]:
        yield from self._scenarios(random)
        yield from self._extremes(random)
        for number in count():
            rules = Rules(*(random.choice(self.values[field]) for field in FIELDS))
            script = Script(rules, random)
            wander(script, steps=1500 if number % 50 == 10 else 150)
            yield from script.exchanges

    def _scenarios(self, random: Random) -> Iterator[Exchange]:
        values = self.values
        shortest = min(values["word"], key=len)
        words = cycle([word for word in values["word"] if len(word) <= 3] or [shortest])
        for players, scenario in product(values["players"], SCENARIOS):
            options = {field: random.choice(values[field]) for field in FIELDS[2:]}
            # A one-letter word gets a scenario to its eliminations soonest.
            word = shortest if len(scenario.vector.word) == 1 else next(words)
            rules = Rules(players, word, **options)
            if scenario.option is None:
                yield from scenario.play(rules, random)
                continue
            for value in values[scenario.option]:
                yield from scenario.play(replace(rules, **{scenario.option: value}), random)

    def _extremes(self, random: Random) -> Iterator[Exchange]:
        """Every word spelt out, the longest game there is, and one very long round."""
        players, words, *options = (self.values[field] for field in FIELDS)
        first = [values[0] for values in options]
        tables = [(players[0], word) for word in words] + [(players[-1], max(words, key=len))]
        for table in tables:
            script = Script(Rules(*table, *first), random)
            longest_game(script)
            yield from script.exchanges
        script = Script(Rules(players[len(players) // 2], words[0], *first), random)
        script.deal_shuffled()
        while len(script.exchanges) < 4500:
            for position in script.positions:
                script.drain(position)
            script.reshuffle()
        yield from script.exchanges


def vectors() -> Iterator[Exchange]:
    for path in sorted((SPEC / "vectors").glob("*.jsonl")):
        yield from answer_all(entry.request for entry in read_trace(str(path)))
