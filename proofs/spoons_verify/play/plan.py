"""The games of a run: the vectors, the scenarios at every table, then unscripted play."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import count, cycle, product
from random import Random
from typing import Any, Self

from msgspec import Struct, json
from msgspec.structs import replace

from spoons import Action, Leave, Rules
from spoons.rules import PLAYER_COUNTS, WORD_LENGTHS, Proposal
from spoons_verify.play.builder import GoalMissed, Table
from spoons_verify.play.capabilities import Capabilities
from spoons_verify.play.scenarios import SCENARIOS, cards, grabs, refusals, rounds
from spoons_verify.play.scenarios.scenario import Writer
from spoons_verify.play.script import Script
from spoons_verify.play.wander import wander
from spoons_verify.protocol.exchange import Ask, Exchange, Game, answer_all, games_in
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
        every: dict[str, Sequence[Any]] = {name: option.values for name, option in OPTIONS.items()}
        every |= {"players": PLAYER_COUNTS, "word": [w for w in words if len(w) in WORD_LENGTHS]}
        self.values = {f: [v for v in every[f] if v in listed.get(f, (v,))] for f in FIELDS}
        self.missed: dict[str, str] = {}
        """The scenarios that were begun but never got to their end, each with the goal missed."""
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
    def cut_short(self) -> list[str]:
        """The scenarios of which only a few cases have been played so far, or none."""
        names = (each.name for each in SCENARIOS if each.suits(self.capabilities))
        return [name for name in names if name not in self._in_full]

    @property
    def is_played_out(self) -> bool:
        """Whether every scenario was played in full: at every table, or by play at one."""
        return self._in_full_everywhere if self.stacks_decks else not self.cut_short

    def games(self, steps: int) -> Iterator[Game]:
        """With stacked decks: all the vectors, then games until there have been that many steps."""
        for game in self.vector_games():
            steps -= len(game)
            yield game
        scripted = (game for planned in self.scripts() for game in games_in(self.play(planned)))
        while steps > 0:
            yield (game := next(scripted))
            steps -= len(game)

    def vector_games(self) -> Iterator[Game]:
        return filter(None, map(self.capabilities.fitted, games_in(vectors())))

    def sample(self) -> Iterator[Exchange]:
        """Every kind of step that the scenarios have for this port, without asking it."""
        own = self.capabilities
        stacking = Plan(Capabilities({*own.features} - {"shuffles"}, own.avoid, own.supports))
        for planned in stacking._scenarios(stacking._tables()[:1], plain=True):
            yield from filter(own.allows, stacking.play(planned))

    def play(self, planned: PlannedScript, table: Table | None = None) -> list[Exchange]:
        """Write the script's games. With a table, they are played on a port at the same time."""
        name, exchanges = planned.name, []
        for _ in range(ATTEMPTS if name else 1):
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
            if name and not missed:
                self._reached.add(name)
                self.missed.pop(name, None)
                break
            if name and missed and name not in self._reached:
                self.missed[name] = missed
        if not planned.brief:
            self._in_full.add(name)
        return exchanges

    def scripts(self) -> Iterator[PlannedScript]:
        """Without end. What finds the most for its steps comes first."""
        if self.stacks_decks:
            smallest, *others = self.values["players"]
            yield from self._for_own_steps()
            yield from self._scenarios([smallest], plain=True)
            yield from self._scenarios(others)
            yield from self._extremes()
            self._in_full_everywhere = True
        else:
            # Scenarios get to some tables late. A deal at each takes only a step or two.
            home, *others = tables = self._tables()
            yield from (PlannedScript(Script.deal_shuffled, self._plain(n)) for n in tables)
            yield from self._scenarios([home], brief=True, plain=True)
            yield from self._for_own_steps()
            yield from self._scenarios([home], once=True)
            yield from self._extremes()
            # There are steps for only a share of the rest, so no table may wait long.
            rest = list(self._scenarios(others, brief=True, once=True))
            self._random.shuffle(rest)
            for planned in rest:
                yield from (planned, self._unscripted(150))
        yield from (self._unscripted(1500 if number % 50 == 10 else 150) for number in count())

    def _tables(self) -> list[int]:
        """First the smallest at which every rule is in play."""
        return sorted(self.values["players"], key=lambda players: (players < 3, players))

    def _plain(self, players: int, **others: str) -> Rules:
        """The rules with the first value of every other field."""
        firsts = {field: self.values[field][0] for field in FIELDS}
        return replace(Rules(**firsts), players=players, **others)

    def _unscripted(self, steps: int) -> PlannedScript:
        rules = Rules(**{field: self._random.choice(self.values[field]) for field in FIELDS})
        return PlannedScript(partial(wander, steps=steps), rules)

    def _for_own_steps(self) -> Iterator[PlannedScript]:
        """The rare moments at which a port's unasked steps are likeliest to go wrong."""
        own, tables = self.capabilities, self.values["players"]
        if own.shuffles and "refusals" not in own.avoid:
            yield PlannedScript(refusals.while_a_reshuffle_is_due, self._plain(tables[-1]))
        if "grabs" in own.unasked and "queues" not in own.avoid:
            middling = min(tables, key=lambda players: abs(players - 7))
            yield PlannedScript(grabs.while_all_look_at_a_card, self._plain(middling))

    def _scenarios(
        self, tables: Sequence[int], *, brief: bool = False, plain: bool = False, once: bool = False
    ) -> Iterator[PlannedScript]:
        """`plain` takes each option's first value, and `once` only one variant of a scenario."""
        values, choose = self.values, self._random.choice
        shortest = min(values["word"], key=len)
        words = cycle([word for word in values["word"] if len(word) <= 3] or [shortest])
        suitable = [each for each in SCENARIOS if each.suits(self.capabilities)]
        for players, scenario in product(tables, suitable):
            options = {} if plain else {name: choose(values[name]) for name in OPTIONS}
            # A one-letter word gets a scenario to its eliminations soonest.
            word = shortest if len(scenario.word) == 1 else next(words)
            variants = scenario.variants(self._plain(players, word=word, **options), values)
            for rules in [choose(variants)] if once else variants:
                yield PlannedScript(scenario.write, rules, scenario.name, brief)

    def _extremes(self) -> Iterator[PlannedScript]:
        """Every word spelt out, the longest game and queue there are, and one very long round."""
        players, words, plain = self.values["players"], self.values["word"], self._plain
        games = [(rounds.longest_game, plain(players[0], word=word)) for word in words]
        if self.stacks_decks:
            games.append((rounds.longest_game, plain(players[-1], word=max(words, key=len))))
        elif "queues" not in self.capabilities.avoid:
            games.insert(0, (cards.queues, plain(players[0])))
        games.append((cards.long_round, plain(players[len(players) // 2])))
        return (PlannedScript(write, rules, write.__name__) for write, rules in games)


class _VectorLine(Struct):
    """Only the request. A general reader of traces would take four times as long."""

    rules: Proposal | None = None
    action: Action | Leave | None = None
    legal: int = 0


@cache
def vectors() -> Sequence[Exchange]:
    """The traditional game's, and then those of the additions."""
    paths = (*sorted(SPEC.glob("vectors/*.jsonl")), *sorted(SPEC.glob("vectors/*/*.jsonl")))
    lines = json.Decoder(_VectorLine).decode_lines(b"".join(path.read_bytes() for path in paths))
    return tuple(answer_all(line.rules or line.action or Ask(line.legal) for line in lines))
