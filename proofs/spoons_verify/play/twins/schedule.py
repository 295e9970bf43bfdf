"""Which twins are played, in which order. One seed gives one schedule."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from random import Random
from typing import Any

from msgspec.structs import replace

from spoons import Rules
from spoons_verify.play.builder import GoalMissed
from spoons_verify.play.capabilities import Capabilities
from spoons_verify.play.script import Script
from spoons_verify.play.twins.pair import Original, TwinGames
from spoons_verify.play.twins.scenes import (
    Scene,
    cards_on_the_move,
    race_for_spoons,
    staged,
    stock_runs_out,
    to_the_last_letter,
)
from spoons_verify.play.twins.secrets import (
    ANY_CARDS,
    NEARNESS,
    ORDER,
    SECRETS,
    TAKER,
    alone,
    together,
)
from spoons_verify.protocol.options import OPTIONS

Family = tuple[Original, Iterator[TwinGames]]

_WHERE: dict[str, Scene] = {ORDER: stock_runs_out, TAKER: race_for_spoons}
_TRIES = 8
"""How many games are tried for a secret that a table has not had yet. Some cannot have it."""


class Schedule:
    """`values` are those that the port plays, for each field of the rules."""

    def __init__(
        self, values: Mapping[str, Sequence[Any]], capabilities: Capabilities, seed: int
    ) -> None:
        self._values, self.capabilities, self.random = values, capabilities, Random(f"twins {seed}")
        self.tables: Sequence[int] = sorted(values["players"])
        self.varied: set[tuple[int, str]] = set()
        """Each number of players with each secret that has been varied at such a table."""
        self._leaves = True  # Viewers go out by spelling the word and by leaving, in turn.
        self.complete = False
        """Whether every secret has had its turn at every table."""

    def pick(self, choices: Sequence[Any]) -> Any:
        return choices[int(self.random.random() * len(choices))]

    def rules(self, players: int, *, shortest_word: bool) -> Rules:
        """Any supported options, and a word that is rather short."""
        chosen = {field: self.pick(values) for field, values in self._values.items()}
        words = self._values["word"]
        word = min(words if shortest_word else (chosen["word"], self.pick(words)), key=len)
        return replace(Rules(**chosen), players=players, word=word)

    def rules_for_a_long_game(self) -> Rules:
        """The smallest table, and the word that is nearest in length to the usual one."""
        rules = self.rules(self.tables[0], shortest_word=True)
        usual = len(Rules(rules.players).word)
        return replace(rules, word=min(self._values["word"], key=lambda w: abs(len(w) - usual)))

    def original(
        self, players: int, scene: Scene, position: int | None, *, later: bool = False
    ) -> Original | None:
        """The scene for a viewer at that position, or out; if `later`, after a lost round."""
        rules = self.rules(players, shortest_word=position is None)
        if scene is stock_runs_out and not self.complete:  # An option may rule out a reshuffle.
            defaults = {
                o.name: o.default for o in OPTIONS.values() if o.default in self._values[o.name]
            }
            rules = replace(rules, **defaults)
        script = Script(rules, self.random, self.capabilities)
        if later and (len(rules.word) > 1 or players > 3):
            with suppress(GoalMissed):
                script.lose_round(self.pick(range(players)), false_grab=True)
        if script.state.phase != "deal" or (position is None and len(script.seats) < 3):
            return None
        self._leaves = self._leaves if position is not None else not self._leaves
        position = position and min(position, len(script.seats) - 1)
        return staged(script, scene, position, leaves=self._leaves)

    def families(self) -> Iterator[Family]:
        """The quickest ways to find a leak come first, and in each the smallest table."""
        for part in self._first_look, self._late_and_out, self._each_alone:
            for players in self.tables:
                yield from part(players)
        yield from self._late_in_a_game()
        self.complete = True
        while self.varied:
            players = self.pick(self.tables)
            scene = self.pick([cards_on_the_move, race_for_spoons] * 3 + [stock_runs_out])
            position = self.pick([None, 0, players - 1, self.pick(range(players))])
            secrets = [self.pick(list(SECRETS)), TAKER, ORDER]
            yield from self._family(players, scene, position, secrets, self.random.random() < 0.5)

    def _family(
        self,
        players: int,
        scene: Scene,
        position: int | None,
        secrets: list[str],
        later: bool = False,
    ) -> Iterator[Family]:
        if original := self.original(players, scene, position, later=later):
            twins = chain(together(original, self.random), alone(original, secrets, self.random))
            yield original, self._noted(players, twins)

    def _noted(self, players: int, family: Iterator[TwinGames]) -> Iterator[TwinGames]:
        for twins in family:
            self.varied.add((players, twins.secret))
            yield twins

    def _first_look(self, players: int) -> Iterator[Family]:
        yield from self._family(players, cards_on_the_move, 0, [NEARNESS])
        yield from self._family(players, cards_on_the_move, players - 1, [ANY_CARDS])
        for position in 0, self.pick(range(1, players)):
            yield from self._family(players, race_for_spoons, position, [TAKER])

    def _late_and_out(self, players: int) -> Iterator[Family]:
        yield from self._family(players, stock_runs_out, self.pick(range(1, players)), [ORDER])
        yield from self._family(players, cards_on_the_move, None, [])
        for _ in range(2):
            yield from self._family(players, race_for_spoons, None, [TAKER, NEARNESS])
        yield from self._family(players, race_for_spoons, self.pick(range(players)), [TAKER], True)

    def _late_in_a_game(self) -> Iterator[Family]:
        script = Script(self.rules_for_a_long_game(), self.random, self.capabilities)
        with suppress(GoalMissed):
            to_the_last_letter(script)
            position = [seat.player for seat in script.seats].index(0)
            if original := staged(script, cards_on_the_move, position, leaves=False):
                yield original, together(original, self.random)

    def _each_alone(self, players: int) -> Iterator[Family]:
        for secret in SECRETS:
            scene = _WHERE.get(secret, cards_on_the_move)
            for _ in range(_TRIES):
                due = [each for each in SECRETS if (players, each) not in self.varied]
                if secret not in due:
                    break
                original = self.original(players, scene, self.pick(range(players)))
                if original and (twins := list(alone(original, due, self.random))):
                    yield original, self._noted(players, iter(twins))
