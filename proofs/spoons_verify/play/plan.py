"""The games of a run: the vectors, the scenarios at every table, then unscripted play."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import count, cycle, product
from random import Random
from typing import Any, Self

from msgspec import Struct

from spoons import Rules
from spoons.rules import PLAYER_COUNTS, WORD_LENGTHS
from spoons_verify.logs.resending import games_to_send
from spoons_verify.play.builder import GoalMissed, Table
from spoons_verify.play.capabilities import Capabilities
from spoons_verify.play.scenarios import SCENARIOS, Scenario, longest_game
from spoons_verify.play.scenarios.cards import long_round, queues
from spoons_verify.play.scenarios.scenario import Writer
from spoons_verify.play.script import Script
from spoons_verify.play.wander import wander
from spoons_verify.protocol.exchange import Exchange, Game, games_in
from spoons_verify.protocol.options import FIELDS, OPTIONS
from spoons_verify.protocol.rulebook import SPEC
from spoons_verify.protocol.wire import Greeting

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

ATTEMPTS = 3
"""How often a scenario is begun, where the luck of a shuffle keeps it from its goal."""


class PlannedScript(Struct, frozen=True):
    """A script to play. Only a scenario has a `name`."""

    write: Writer
    rules: Rules
    name: str | None = None
    brief: bool = False


class Plan:
    """Everything that is sent to a port with these capabilities. One seed gives one plan."""

    def __init__(self, capabilities: Capabilities, seed: int = 0) -> None:
        self.capabilities, self.seed, self._random = capabilities, seed, Random(seed)
        self.by_play = not capabilities.takes_decks
        """Whether the port takes no deck."""
        self.stacks_decks = not self.by_play
        """Whether hands come from the deck. A port may take one, and turn out to ignore it."""
        listed = capabilities.supports
        words: Iterable[Any] = listed.get("word", SHORT_WORDS + ODD_WORDS)
        every: dict[str, Sequence[Any]] = {
            "players": PLAYER_COUNTS,
            "word": [word for word in words if len(word) in WORD_LENGTHS],
            **{name: option.values for name, option in OPTIONS.items()},
        }
        self.values = {f: [v for v in every[f] if v in listed.get(f, (v,))] for f in FIELDS}
        self._missed: dict[str, str] = {}
        self._reached: set[str] = set()
        self._in_full: set[str | None] = set()
        self._in_full_everywhere = False

    @classmethod
    def for_port(cls, greeting: Greeting, seed: int) -> Self:
        unlisted = {name: (each.default,) for name, each in OPTIONS.items() if each.added}
        supports = unlisted | greeting.listed()
        features, avoid = greeting.features or (), greeting.avoid or ()
        return cls(Capabilities(features, avoid, supports, unasked=greeting.unasked or ()), seed)

    @property
    def missed(self) -> dict[str, str]:
        """The scenarios that were begun but never got to their end, each with the goal missed."""
        return {name: goal for name, goal in self._missed.items() if name not in self._reached}

    @property
    def cut_short(self) -> list[str]:
        """The scenarios of which only a few cases have been played so far, or none."""
        return [
            s.name for s in SCENARIOS if s.suits(self.capabilities) and s.name not in self._in_full
        ]

    @property
    def is_played_out(self) -> bool:
        """Whether every scenario was played in full: at every table, or by play at one."""
        return self._in_full_everywhere if self.stacks_decks else not self.cut_short

    def games(self, steps: int) -> Iterator[Game]:
        """With stacked decks: all the vectors, then games until there have been that many steps."""
        for game in self.vector_games():
            steps -= len(game)
            yield game
        yield from self.scripted_games(steps)

    def vector_games(self) -> Iterator[Game]:
        return filter(None, map(self.capabilities.fitted, games_in(vectors())))

    def scripted_games(self, steps: int) -> Iterator[Game]:
        for planned in self.scripts():
            if steps <= 0:
                return
            for game in games_in(self.play(planned)):
                if steps > 0:
                    steps -= len(game)
                    yield game

    def sample(self) -> Iterator[Exchange]:
        """Every kind of step that the scenarios have for this port, without asking it."""
        capabilities = self.capabilities
        features = {*capabilities.features} - {"shuffles", "arrange"}
        stacking = Plan(Capabilities(features, capabilities.avoid, capabilities.supports))
        for planned in stacking._scenarios(stacking._tables()[:1], brief=False, plain=True):
            yield from filter(capabilities.allows, stacking.play(planned))

    def play(self, planned: PlannedScript, table: Table | None = None) -> list[Exchange]:
        """Write the script's games. With a table, they are played on a port at the same time."""
        exchanges: list[Exchange] = []
        for _ in range(ATTEMPTS if planned.name else 1):
            script = Script(planned.rules, self._random, self.capabilities, table)
            script.brief, missed = planned.brief, None
            try:
                with script.at_the_ports_table():
                    planned.write(script)
            except GoalMissed as goal:
                missed = str(goal)
            with suppress(GoalMissed):
                script.finish()
            exchanges += script.exchanges
            if planned.name and missed:
                self._missed[planned.name] = missed
            elif planned.name:
                self._reached.add(planned.name)
                break
        if not planned.brief:
            self._in_full.add(planned.name)
        return exchanges

    def scripts(self) -> Iterator[PlannedScript]:
        """Without end. What finds the most for its steps comes first."""
        if not self.stacks_decks:
            home, *others = self._tables()
            yield from self._first_deals()
            yield from self._scenarios([home], brief=True, plain=True)
            yield from self._scenarios([home], brief=False, once=True)
            yield from self._extremes()
            # By play there are steps for only a share of the rest, so no table may wait long.
            rest = list(self._scenarios(others, brief=True, once=True))
            self._random.shuffle(rest)
            for planned in rest:
                yield from (planned, self._unscripted(150))
        else:
            smallest, *others = self.values["players"]
            yield from self._scenarios([smallest], brief=False, plain=True)
            yield from self._scenarios(others, brief=False)
            yield from self._extremes()
            self._in_full_everywhere = True
        yield from (self._unscripted(1500 if number % 50 == 10 else 150) for number in count())

    def _tables(self) -> list[int]:
        """First the smallest at which every rule is in play."""
        return sorted(self.values["players"], key=lambda players: (players < 3, players))

    def _first_deals(self) -> Iterator[PlannedScript]:
        """By play, scenarios get to some tables late. A deal at each takes only a step or two."""
        plainest = {field: self.values[field][0] for field in FIELDS}
        for players in self.values["players"]:
            yield PlannedScript(Script.deal_shuffled, Rules(**plainest | {"players": players}))

    def _unscripted(self, steps: int) -> PlannedScript:
        rules = Rules(**{field: self._random.choice(self.values[field]) for field in FIELDS})
        return PlannedScript(partial(wander, steps=steps), rules)

    def _scenarios(
        self, tables: Sequence[int], *, brief: bool, plain: bool = False, once: bool = False
    ) -> Iterator[PlannedScript]:
        """`plain` takes each option's first value, and `once` only one variant of a scenario."""
        values, choose = self.values, self._random.choice
        shortest = min(values["word"], key=len)
        words = cycle([word for word in values["word"] if len(word) <= 3] or [shortest])
        suitable: list[Scenario] = [each for each in SCENARIOS if each.suits(self.capabilities)]
        for players, scenario in product(tables, suitable):
            options = {name: values[name][0] if plain else choose(values[name]) for name in OPTIONS}
            # A one-letter word gets a scenario to its eliminations soonest.
            word = shortest if len(scenario.vector.word) == 1 else next(words)
            variants = list(scenario.variants(Rules(players, word, **options), values))
            for rules in [choose(variants)] if once else variants:
                yield PlannedScript(scenario.write, rules, scenario.name, brief)

    def _extremes(self) -> Iterator[PlannedScript]:
        """Every word spelt out, the longest game and queue there are, and one very long round."""
        players, words = self.values["players"], self.values["word"]
        options = {name: self.values[name][0] for name in OPTIONS}
        tables = [(players[0], word) for word in words]
        if self.stacks_decks:
            tables.append((players[-1], max(words, key=len)))
        elif "queues" not in self.capabilities.avoid:
            yield PlannedScript(queues, Rules(*tables[0], **options), queues.__name__)
        for table in tables:
            yield PlannedScript(longest_game, Rules(*table, **options), longest_game.__name__)
        rules = Rules(players[len(players) // 2], words[0], **options)
        yield PlannedScript(long_round, rules, long_round.__name__)


@cache
def vectors() -> Sequence[Exchange]:
    """The traditional game's, and then those of the additions."""
    folder = SPEC / "vectors"
    paths = (*sorted(folder.glob("*.jsonl")), *sorted(folder.glob("*/*.jsonl")))
    return tuple(exchange for path in paths for exchange in games_to_send(str(path))[0])
