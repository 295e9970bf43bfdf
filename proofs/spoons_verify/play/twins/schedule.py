"""Which twins are played, in which order. One seed gives one schedule."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import product
from random import Random
from typing import Any

from msgspec.structs import replace

from spoons import Rules
from spoons_verify.play.builder import GoalMissed
from spoons_verify.play.capabilities import Capabilities
from spoons_verify.play.script import Script
from spoons_verify.play.twins import scenes
from spoons_verify.play.twins.pair import Original, TwinGames
from spoons_verify.play.twins.scenes import cards_on_the_move, race_for_spoons, stock_runs_out
from spoons_verify.play.twins.secrets import (
    ANY_CARDS,
    NEARNESS,
    ORDER,
    SECRETS,
    TAKER,
    alone,
    together,
)

Setting = tuple[scenes.Viewer, scenes.Scene, list[str]]
"""Who looks at what, and the secrets that are varied alone there."""

_FIRST_LOOK: list[Setting] = [
    (scenes.the_dealer, cards_on_the_move, [NEARNESS]),
    (scenes.the_last_seat, cards_on_the_move, [ANY_CARDS]),
    (scenes.the_dealer, race_for_spoons, [TAKER]),
    (scenes.the_last_seat, race_for_spoons, [TAKER]),
]
_LATE_AND_OUT: list[Setting] = [
    (scenes.the_last_seat, stock_runs_out, [ORDER]),
    (scenes.one_who_is_out, cards_on_the_move, []),
    *[(scenes.one_who_is_out, race_for_spoons, [TAKER, NEARNESS])] * 2,
    (scenes.after_a_lost_round, race_for_spoons, [TAKER]),
]
_VIEWERS = scenes.the_dealer, scenes.anyone, scenes.after_a_lost_round, scenes.one_who_is_out
_SCENE_FOR = {ORDER: stock_runs_out, TAKER: race_for_spoons}

_TRIES = 8
"""How many games are tried for a secret that a table has not had yet. Some cannot have it."""


class Schedule:
    """`values` are those that the port plays, for each field of the rules."""

    def __init__(
        self, values: Mapping[str, Sequence[Any]], capabilities: Capabilities, seed: int
    ) -> None:
        self._values, self.capabilities, self.random = values, capabilities, Random(f"twins {seed}")
        self.tables: Sequence[int] = sorted(values["players"])
        self.complete = False
        """Whether every secret has had its turn at every table."""

    def rules(self, players: int, *, shortest_word: bool) -> Rules:
        """Any supported options, and a word that is rather short."""
        chosen = {field: self.random.choice(values) for field, values in self._values.items()}
        words = self._values["word"]
        word = min(words if shortest_word else self.random.choices(words, k=2), key=len)
        return replace(Rules(**chosen), players=players, word=word)

    def rules_for_a_long_game(self) -> Rules:
        """The smallest table, and the word that is nearest in length to the usual one."""
        word = min(self._values["word"], key=lambda word: abs(len(word) - scenes.USUAL_LETTERS))
        return replace(self.rules(self.tables[0], shortest_word=True), word=word)

    def original(self, players: int, viewer: scenes.Viewer, scene: scenes.Scene) -> Original | None:
        """A scene is cut short where the cards run into something that the port is spared."""
        rules = self.rules(players, shortest_word=viewer is scenes.one_who_is_out)
        if viewer is scenes.to_the_last_letter:
            rules = self.rules_for_a_long_game()
        script, player = Script(rules, self.random, self.capabilities), None
        with suppress(GoalMissed):
            player = viewer(script)
            script.expect(script.state.phase == "deal", "another round is to come")
            scene(script, next((n for n, s in enumerate(script.seats) if s.player == player), 0))
        if player is None or script.state.phase != "play":
            return None
        original = Original(script.exchanges, player, self.capabilities)
        return original if original.looks else None

    def families(self) -> Iterator[list[TwinGames]]:
        """Twins of one original each. What is quickest to find a leak comes first."""
        varied: set[tuple[int, str]] = set()
        for sweep in _FIRST_LOOK, _LATE_AND_OUT:
            for players, setting in product(self.tables, sweep):
                yield (family := self._family(players, *setting))
                varied |= {(players, twins.secret) for twins in family}
        for players, secret, _ in product(self.tables, SECRETS, range(_TRIES)):
            due = [each for each in SECRETS if (players, each) not in varied]
            scene = _SCENE_FOR.get(secret, cards_on_the_move)
            if secret in due and (original := self.original(players, scenes.anyone, scene)):
                yield (family := [*alone(original, due, self.random)])
                varied |= {(players, twins.secret) for twins in family}
        yield self._family(self.tables[0], scenes.to_the_last_letter, cards_on_the_move, [])
        self.complete, choose = True, self.random.choice
        while varied:
            scene = choose([cards_on_the_move, race_for_spoons] * 3 + [stock_runs_out])
            secrets = [choose([*SECRETS]), TAKER, ORDER]
            yield self._family(choose(self.tables), choose(_VIEWERS), scene, secrets)

    def _family(
        self, players: int, viewer: scenes.Viewer, scene: scenes.Scene, secrets: list[str]
    ) -> list[TwinGames]:
        if not (original := self.original(players, viewer, scene)):
            return []
        return [*together(original, self.random), *alone(original, secrets, self.random)]
