"""Hands a leak to the shrinker, and finds out which one secret it gives away."""

from collections.abc import Iterable, Iterator
from itertools import chain, product

from msgspec.structs import replace

from spoons import Deal
from spoons_verify.conformance.leaks.watcher import Leak, Watcher
from spoons_verify.play.plan import Plan
from spoons_verify.play.shrinking.budget import Budget
from spoons_verify.play.shrinking.order import Games
from spoons_verify.play.shrinking.shrinker import Shrinker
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

_PLAYS = 4
"""Enough while shrinking, if nothing in the view is noise. The result is confirmed in full."""


class Narrowing:
    """`leak` is always the smallest that is known."""

    def __init__(
        self, leak: Leak, watcher: Watcher, schedule: Schedule, plan: Plan, budget: Budget
    ) -> None:
        self.leak = leak
        self._watcher, self._schedule, self._plan, self._budget = watcher, schedule, plan, budget

    def run(self) -> bool:
        """Whether it got to the end. It may also raise `BudgetSpent`."""
        self._first_of(self._at_simpler_tables())
        self._name_the_secret()  # Or the steps that set it apart from another might be dropped.
        self._shrink()
        named, length = self._name_the_secret(), len(self.leak.twins.other)
        minimal = self._shrink()
        if not named or length > len(self.leak.twins.other):
            twins = replace(self.leak.twins, secret=secret_at_the_end(self.leak.twins))
            self.leak = replace(self.leak, twins=twins)
        return minimal

    def _shrink(self) -> bool:
        return Shrinker(self.leak.twins.games, self._trial, self._plan, self._budget).shrink()

    def _trial(self, games: Games) -> Games | None:
        old, (first, second) = self.leak.twins, games
        if not any(isinstance(step.request, Deal) for step in first):
            return None
        twins = twins_of(first, second, old.original.viewer, old.original.capabilities, old.secret)
        return self.leak.twins.games if self._first_of([twins]) else None

    def _name_the_secret(self) -> bool:
        """Whether one secret, varied alone at the last step, is enough to show the leak there."""
        length = len(self.leak.twins.other)
        found = self._first_of(self._with_one_secret())
        return found and (length == len(self.leak.twins.other) or self._name_the_secret())

    def _first_of(self, candidates: Iterable[TwinGames | None]) -> bool:
        watcher = self._watcher
        plays = _PLAYS * (3 if watcher.noises else 1)
        for twins in filter(None, candidates):
            self._budget.check()
            steps = watcher.steps
            leak = watcher.confirm(twins, plays, like=self.leak.part)
            self._budget.charge(watcher.steps - steps)
            if leak:
                self.leak = leak
                return True
        return False

    def _at_simpler_tables(self) -> Iterator[TwinGames]:
        """Fresh twins with fewer players or no earlier round, where the old moves would not fit."""
        found, random = self.leak.twins, self._schedule.random
        last = state_after(found.other[-1])
        most = last.rules.players - (found.original.deal == 1)
        scenes = [cards_on_the_move, race_for_spoons]
        if any(not state_after(step).stock for step in found.other[found.original.deal :]):
            scenes = [stock_runs_out]
        for players in (count for count in self._schedule.tables if count <= most):
            positions: list[int | None] = [0, 1, players - 1]
            if found.original.viewer in last.out and players < last.rules.players:
                positions.append(None)
            for position, scene in product(positions, scenes):
                if original := self._schedule.original(players, scene, position):
                    named = alone(original, [found.secret], random)
                    yield from chain(together(original, random), named)

    def _with_one_secret(self) -> Iterator[TwinGames | None]:
        original, random = self.leak.twins.original, self._schedule.random
        # A leak of one bit shows in only some twins, so each way is tried often, if that is quick.
        tries = range(max(4, 120 // len(original.game)))
        for secret, ways in SECRETS.items():
            for vary, _ in product(ways if secret != ANY_CARDS else (), tries):
                yield varied(original, secret, vary, original.looks[-1], random)
