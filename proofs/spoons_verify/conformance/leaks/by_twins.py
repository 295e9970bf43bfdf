"""The test by twin games, which finds a leak in any encoding."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice

from spoons_verify.conformance.leaks.narrowing import Narrowing
from spoons_verify.conformance.leaks.outcome import FOR_EVERY_TABLE, RULE, LeakTest, requests_for
from spoons_verify.conformance.leaks.saved import SavedLeak
from spoons_verify.conformance.leaks.telling import as_failure
from spoons_verify.conformance.leaks.watcher import Leak, Watcher
from spoons_verify.conformance.port.breakdowns import Breakdown
from spoons_verify.conformance.port.conversation import Launcher, Port
from spoons_verify.play.plan import Plan
from spoons_verify.play.renaming import renamed, swaps
from spoons_verify.play.shrinking.budget import Budget, BudgetSpent
from spoons_verify.play.twins.pair import Original, TwinGames, state_after
from spoons_verify.play.twins.scenes import cards_on_the_move
from spoons_verify.play.twins.schedule import Schedule
from spoons_verify.play.twins.secrets import ANY_CARDS, SECRETS
from spoons_verify.reports.failure import Failure
from spoons_verify.reports.verdict import Caution
from spoons_verify.text import counted

_OWN_HAND_TRIES = 3
_MOST_NAMED = 12
_ONLOOKER = -1


class TwinTest:
    def __init__(self, port: Port, schedule: Schedule, result: LeakTest) -> None:
        self._watcher, self._schedule = Watcher(port), schedule
        self._result, self._pairs = result, 0

    def run(self, steps: int, launcher: Launcher, plan: Plan, budget: Callable[[], Budget]) -> None:
        """Play twins until one leaks, or they have had their share of a run of that many steps."""
        result, leaks = self._result, list[Leak]()
        with self._accounted():
            shows_hand = self._shows_own_hand()
            for leak in islice(self._leaks(steps), _MOST_NAMED if result.every_field else 1):
                leaks.append(leak)  # One by one, so that a breakdown loses none.
            result.tested = bool(leaks or (shows_hand and self._pairs and not self._watcher.astray))
            if not (leaks or self._watcher.astray):
                self._tell_of_a_pass()
        if len(leaks) == _MOST_NAMED:
            result.limits.append(f"The search for leaks stopped at {_MOST_NAMED} fields.")
        if leaks:
            result.failures += self._examined(leaks, launcher, plan, budget())

    def _tell_of_a_pass(self) -> None:
        result = self._result
        if result.tested:
            values = counted(self._watcher.compared, "value")
            result.notes.append(f"Views: {values} compared in {self._pairs:,} pairs of twins.")
            result.limits += self._not_varied()
            return
        why = "does not change with the player's own hand, so it shows nothing"
        why = why if self._pairs else "could not be compared in any game"
        result.limits.append(f"The value of view {why}: view.secrets was not tested.")

    def replay(self, saved: SavedLeak) -> None:
        result, watcher = self._result, self._watcher
        twins = saved.as_twins(self._schedule.capabilities)
        with self._accounted():
            if leak := watcher.confirm(twins):
                result.failures.append(as_failure(leak, watcher.port.stderr()))
            result.tested = bool(leak) or (len(saved.games) > 1 and not watcher.astray)

    @contextmanager
    def _accounted(self) -> Iterator[None]:
        result, watcher = self._result, self._watcher
        try:
            yield
        except Breakdown as breakdown:
            if watcher.in_step:
                result.broke_down(breakdown, *watcher.last_played)
            else:  # That is only more of the same fault.
                result.limits.append(f"The test of views stopped early: {breakdown}.")
        result.wrong_step = watcher.wrong_step
        result.steps, result.games = watcher.steps, watcher.games
        if noises := sorted(watcher.noises):
            if len(noises) > _MOST_NAMED:
                noises[_MOST_NAMED:] = ["and more"]
            ignored = "Whatever differs between two plays of one game was ignored, in"
            result.limits.append(f"{ignored} {', '.join(noises)}.")
        if watcher.astray:
            games = counted(watcher.astray, "twin game")
            cause = f"in {games} the state went wrong, and later views were left out"
            result.warnings.append(Caution(f"{RULE} was not tested in full: {cause}"))

    def _leaks(self, steps: int) -> Iterator[Leak]:
        watcher, schedule = self._watcher, self._schedule
        for original, family in schedule.families():
            for twins, suspect in watcher.screen(original, family):
                self._pairs += 1
                while suspect and (leak := watcher.confirm(twins)):
                    yield leak
                    watcher.leaking.append(leak.part.path)
            # Until each secret has had its turn, a clock's replays do not count against the twins.
            if schedule.complete or steps < FOR_EVERY_TABLE:
                spent = watcher.steps - (0 if schedule.complete else watcher.repeated)
                if spent >= requests_for(steps):
                    return

    def _shows_own_hand(self) -> bool:
        """Whether two games get different values when they differ in the viewer's own cards."""
        for position in range(_OWN_HAND_TRIES):
            original = self._schedule.original(
                self._schedule.tables[0], cards_on_the_move, position
            )
            pair = original and _with_another_hand(original)
            if pair and pair.looks and self._watcher.confirm(pair):
                return True
        return False

    def _examined(
        self, leaks: list[Leak], launcher: Launcher, plan: Plan, budget: Budget
    ) -> list[Failure]:
        """Each leak as small as it gets, confirmed on a fresh process."""
        narrowings = [
            Narrowing(leak, self._watcher, self._schedule, plan, budget) for leak in leaks
        ]
        minimal = []
        with suppress(BudgetSpent, Breakdown):
            for narrowing in narrowings:
                if narrowing.run():
                    minimal.append(narrowing)
        self._watcher.port.stop()  # Two at once might contend for a file or an address.
        return [
            _confirmed(each.leak, launcher, None if each in minimal else budget.remark)
            or as_failure(leak, (), budget.remark)
            for leak, each in zip(leaks, narrowings, strict=True)
        ]

    def _not_varied(self) -> list[str]:
        schedule = self._schedule
        if not schedule.complete:
            needed = f"--steps {FOR_EVERY_TABLE} or more"
            return [
                f"Twin games did not vary each secret alone at every table: that takes {needed}."
            ]
        varied = self._watcher.varied | {ANY_CARDS}
        never = [secret for secret in SECRETS if secret not in varied]
        if not never:
            return []
        return [f"Within what the port plays, no twin games could vary {'; '.join(never)}."]


def _confirmed(leak: Leak, launcher: Launcher, unshrunk: str | None) -> Failure | None:
    with suppress(Breakdown), Port(launcher) as port:
        if again := Watcher(port).confirm(leak.twins, like=leak.part):
            return as_failure(again, port.stderr(), unshrunk)
    return None


def _with_another_hand(original: Original) -> TwinGames | None:
    """No twin: a game in which the viewer is dealt cards from the bottom of the stock."""
    original = original.up_to(original.looks[:4][-1])
    dealt = state_after(original.game[original.deal])
    hand = next(seat.hand for seat in dealt.seats if seat.player == original.viewer)
    requests = renamed(original.round, swaps(zip(hand, dealt.stock[::-1], strict=False)))
    other = original.game[: original.deal] + list(original.played_with(requests))
    original.observer = _ONLOOKER
    return TwinGames(original, other, "their own hand")
