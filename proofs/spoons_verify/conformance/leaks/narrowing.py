"""From a leak to its report: the shortest twins, the one secret that gets out, and where."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import product
from random import Random

from spoons import State
from spoons_verify.conformance.leaks.outcome import RULE
from spoons_verify.conformance.leaks.parts import ABSENT, value_of
from spoons_verify.conformance.leaks.watcher import Leak, Watcher
from spoons_verify.conformance.port.breakdowns import Breakdown
from spoons_verify.conformance.port.conversation import Launcher, Port
from spoons_verify.play.plan import Plan
from spoons_verify.play.shrinking.budget import Budget, BudgetSpent
from spoons_verify.play.shrinking.order import Games
from spoons_verify.play.shrinking.shrinker import Shrinker
from spoons_verify.play.twins.pair import Original, TwinGames, state_after, twins_of
from spoons_verify.play.twins.secrets import ANY_CARDS, SECRETS, varied
from spoons_verify.recognition.paths import path_text
from spoons_verify.reports.failure import Failure, Twin
from spoons_verify.text import some

_PLAYS, _PLAYS_WITH_NOISE = 4, 12
"""Enough while shrinking, since the result is confirmed in full."""

_MOST_DIFFERENCES = 6


def examined(leak: Leak, launcher: Launcher, plan: Plan, budget: Budget) -> Failure:
    """The leak as small as it gets, confirmed on a fresh process."""
    with suppress(Breakdown):
        with Port(launcher) as port:
            narrowing = _Narrowing(leak, Watcher(port), plan, budget)
            minimal = narrowing.run()
        with Port(launcher) as port:
            if again := Watcher(port).confirm(narrowing.leak.twins, like=leak.part):
                return as_failure(again, port.stderr(), None if minimal else budget.remark)
    return as_failure(leak, (), budget.remark)


class _Narrowing:
    """`leak` is always the smallest that is known."""

    def __init__(self, leak: Leak, watcher: Watcher, plan: Plan, budget: Budget) -> None:
        self.leak, self._watcher, self._plan, self._budget = leak, watcher, plan, budget
        self._random = Random(0)

    def run(self) -> bool:
        """Whether it got to the end within the budget."""
        with suppress(BudgetSpent):
            while True:
                length = len(self.leak.twins.other)
                # First, or the steps that set one secret apart from another might be dropped.
                self._take_first(self._with_one_secret())
                shrinker = Shrinker(self.leak.twins.games, self._trial, self._plan, self._budget)
                minimal = shrinker.shrink()
                if not minimal or length == len(self.leak.twins.other):
                    return minimal
        return False

    def _trial(self, games: Games) -> Games | None:
        old = self.leak.twins
        twins = twins_of(games, old.original.viewer, old.original.capabilities, old.secret)
        return self.leak.twins.games if twins and self._take_first([twins]) else None

    def _take_first(self, candidates: Iterable[TwinGames]) -> bool:
        watcher = self._watcher
        for twins in candidates:
            self._budget.check()
            steps, plays = watcher.steps, _PLAYS_WITH_NOISE if watcher.noises else _PLAYS
            leak = watcher.confirm(twins, plays, like=self.leak.part)
            self._budget.charge(watcher.steps - steps)
            if leak:
                self.leak = leak
                return True
        return False

    def _with_one_secret(self) -> Iterator[TwinGames]:
        old, games = self.leak.twins.original, self.leak.twins.games
        originals = [Original(game, old.viewer, old.capabilities) for game in games]
        # A leak of one bit shows in only some twins, so each way is tried often, if that is quick.
        steps = [len(games[0]) - 1] * max(2, 40 // len(games[0]))
        for secret, ways in SECRETS.items():
            for vary, original in product(ways if secret != ANY_CARDS else (), originals):
                yield from varied(original, secret, vary, steps, self._random)


def as_failure(leak: Leak, stderr: Sequence[str], unshrunk: str | None = None) -> Failure:
    """`unshrunk` is what to say if the twins were not cut down in full."""
    original, secret, path = (
        leak.twins.original,
        leak.twins.secret,
        path_text(leak.part.path, "view"),
    )
    viewer = original.viewer
    first, second = (
        twins_of(leak.as_played, viewer, original.capabilities, secret) or leak.twins
    ).games
    ends = state_after(first[-1]), state_after(second[-1])
    who = f"player {viewer}, who is out," if viewer in ends[0].out else f"player {viewer}"
    hint = f"Player {viewer} must not be able to tell these games apart. {_differences(*ends)}"
    return Failure(
        RULE,
        f"{who} learns {secret} from {path}",
        path,
        value_of(leak.part.first),
        value_of(leak.part.second),
        missing=leak.part.second == ABSENT,
        game=first,
        twin=Twin(second, viewer, (value_of(leak.views[0]), value_of(leak.views[1]))),
        hints=[hint, unshrunk] if unshrunk else [hint],
        stderr=stderr,
        fields={"secret": secret, "repeats": "alone", "minimal": not unshrunk},
    )


def _differences(one: State, other: State) -> str:
    ours, theirs = dict(_places(one)), dict(_places(other))
    found = [
        f"{at} is {it} in A and {theirs[at]} in B" for at, it in ours.items() if it != theirs[at]
    ]
    if not found:
        return "They end in the same state, and differ only in how they came to it."
    return f"At the end they differ only in this: {some(found, _MOST_DIFFERENCES, '; ')}."


def _places(state: State) -> Iterator[tuple[str, str | None]]:
    """Whatever twins may differ in, and what is there."""
    piles = {"the stock": state.stock, "the discards": state.discard}
    for seat in state.seats:
        whose = f"player {seat.player}'s"
        yield f"{whose} spoon", "taken" if seat.spoon else "not taken"
        yield f"{whose} hand", " ".join(seat.hand)
        yield f"{whose} drawn card", seat.drawn
        piles[f"{whose} queue"] = seat.waiting
    for name, pile in piles.items():
        yield from ((f"card {number} of {name}", card) for number, card in enumerate(pile, 1))
