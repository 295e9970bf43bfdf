"""Cuts a pair of twins down, and finds out which one secret it gives away."""

import time
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, product

from msgspec.structs import replace

from spoons import Deal, Reshuffle, Rules
from spoons.cards import Cards
from spoons_verify.conformance.leaks.watcher import Leak, Watcher
from spoons_verify.play.shrinking.adapt import adapt
from spoons_verify.play.twins.pair import TwinGames, state_after, twins_of
from spoons_verify.play.twins.scenes import cards_on_the_move, race_for_spoons, stock_runs_out
from spoons_verify.play.twins.schedule import Schedule
from spoons_verify.play.twins.secrets import (
    ANY_CARDS,
    SECRETS,
    alone,
    secret_at_the_end,
    together,
    varied,
)
from spoons_verify.play.twins.variations import renamed, swaps
from spoons_verify.protocol.exchange import Game, Request, answer_all
from spoons_verify.protocol.options import OPTIONS

_PLAYS = 4
"""Enough while shrinking, if nothing in the view is noise. The result is confirmed in full."""


class OutOfTime(Exception):
    pass


def size(twins: TwinGames) -> tuple[int, int]:
    return state_after(twins.other[-1]).rules.players, len(twins.other)


class PairShrinker:
    """`leak` is always the smallest known: the fewest players, steps, and cards that differ."""

    def __init__(self, leak: Leak, watcher: Watcher, schedule: Schedule, deadline: float) -> None:
        self.leak = leak
        self._watcher, self._schedule, self._deadline = watcher, schedule, deadline

    def shrink(self) -> None:
        self._first_of(self._at_simpler_tables())
        self._name_the_secret()  # Or the steps that set it apart from another might be dropped.
        self._drop_steps()
        while self._first_of(self._with_default_options()):
            pass
        named = self._name_the_secret()
        length = len(self.leak.twins.other)
        while self._first_of(self._with_fewer_differences()):
            pass
        if not named or length > len(self.leak.twins.other):
            twins = replace(self.leak.twins, secret=secret_at_the_end(self.leak.twins))
            self.leak = replace(self.leak, twins=twins)

    def _name_the_secret(self) -> bool:
        """Whether one secret, varied alone at the last step, is enough to show the leak there."""
        length = len(self.leak.twins.other)
        found = self._first_of(self._with_one_secret())
        return found and (length == len(self.leak.twins.other) or self._name_the_secret())

    def _first_of(self, candidates: Iterable[TwinGames | None]) -> bool:
        plays = _PLAYS * (3 if self._watcher.noises else 1)
        for twins in candidates:
            if time.monotonic() > self._deadline:
                raise OutOfTime
            if twins and (leak := self._watcher.confirm(twins, plays, like=self.leak.part)):
                self.leak = leak
                return True
        return False

    def _pair(self, first: Sequence[Request], second: Sequence[Request]) -> TwinGames | None:
        old = self.leak.twins
        if not any(isinstance(request, Deal) for request in first):
            return None
        games = list(answer_all(first)), list(answer_all(second))
        return twins_of(*games, old.original.viewer, old.original.capabilities, old.secret)

    def _at_simpler_tables(self) -> Iterator[TwinGames]:
        """Fresh twins with fewer players or no earlier round, where the old moves would not fit."""
        found, random = self.leak.twins, self._schedule.random
        most = size(found)[0] - (found.original.deal == 1)
        is_out = found.original.viewer in state_after(found.other[-1]).out
        scenes = [cards_on_the_move, race_for_spoons]
        if any(not state_after(step).stock for step in found.other[found.original.deal :]):
            scenes = [stock_runs_out]
        for players in (count for count in self._schedule.tables if count <= most):
            positions = [0, 1, players - 1, *[None] * (is_out and players < size(found)[0])]
            for position, scene in product(positions, scenes):
                if original := self._schedule.original(players, scene, position):
                    named = alone(original, [found.secret], random)
                    yield from chain(together(original, random), named)

    def _drop_steps(self) -> None:
        """Drop runs of steps from both games: long runs first, from the end back."""
        length = len(self.leak.twins.other)
        while length := (length + 1) // 2 if length > 1 else 0:
            start = len(self.leak.twins.other) - length
            while start > 0:
                games = self.leak.twins.games
                shorter = [adapt(game[:start] + game[start + length :]) for game in games]
                self._first_of([self._pair(*shorter)])
                start = min(start - max(1, length // 2), len(self.leak.twins.other) - length)

    def _with_one_secret(self) -> Iterator[TwinGames | None]:
        original, random = self.leak.twins.original, self._schedule.random
        # A leak of one bit shows in only some twins, so each way is tried often, if that is quick.
        tries = range(max(4, 120 // len(original.game)))
        for secret, ways in SECRETS.items():
            for vary, _ in product(ways if secret != ANY_CARDS else (), tries):
                yield varied(original, secret, vary, original.looks[-1], random)

    def _with_fewer_differences(self) -> Iterator[TwinGames | None]:
        """Put one more card of a deck or an order where the first game has it."""
        games = self.leak.twins.games
        first, second = ([step.request for step in game] for game in games)
        for number in range(self.leak.twins.original.deal, len(first)):
            for ours, theirs in zip(*(_shuffle_at(game, number) for game in games), strict=True):
                if ours != theirs:
                    names = swaps([(ours, theirs)])
                    yield self._pair(first, second[:number] + renamed(second[number:], names))

    def _with_default_options(self) -> Iterator[TwinGames | None]:
        first, second = ([step.request for step in game] for game in self.leak.twins.games)
        rules = state_after(self.leak.twins.other[-1]).rules
        for name in ("word", *OPTIONS):
            if (plain := replace(rules, **{name: getattr(Rules(rules.players), name)})) != rules:
                yield self._pair([plain, *first[1:]], [plain, *second[1:]])


def _shuffle_at(game: Game, number: int) -> Cards:
    request = game[number].request
    if isinstance(request, Deal):
        return request.deck
    return request.order if isinstance(request, Reshuffle) else ()
