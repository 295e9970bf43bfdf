"""The test by twin games, which finds a leak in any encoding."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice

from spoons_verify.conformance.leaks.outcome import FOR_EVERY_TABLE, RULE, LeakTest, requests_for
from spoons_verify.conformance.leaks.watcher import Leak, Watcher
from spoons_verify.conformance.port.breakdowns import Breakdown
from spoons_verify.conformance.port.conversation import Port
from spoons_verify.play.renaming import renamed, swaps
from spoons_verify.play.twins.pair import TwinGames, state_after
from spoons_verify.play.twins.scenes import cards_on_the_move, the_dealer, the_last_seat
from spoons_verify.play.twins.schedule import Schedule
from spoons_verify.play.twins.secrets import ANY_CARDS, SECRETS
from spoons_verify.reports.verdict import Caution
from spoons_verify.text import counted, some

_MOST_NAMED = 12
_ONLOOKER = -1


class TwinTest:
    def __init__(self, port: Port, result: LeakTest) -> None:
        self._watcher, self._result = Watcher(port), result

    def run(self, schedule: Schedule, steps: int) -> list[Leak]:
        """Play twins until one leaks, or they have had their share of a run of that many steps."""
        result, leaks = self._result, list[Leak]()
        with self._accounted():
            shows_hand = self._shows_own_hand(schedule)
            for leak in islice(
                self._leaks(schedule, steps), _MOST_NAMED if result.every_field else 1
            ):
                leaks.append(leak)  # One by one, so that a breakdown loses none.
            if not (leaks or self._watcher.astray):
                self._tell_of_a_pass(schedule, shows_hand=shows_hand)
        if len(leaks) == _MOST_NAMED:
            result.limits.append(f"The search for leaks stopped at {_MOST_NAMED} fields.")
        result.tested |= bool(leaks)
        return leaks

    def replay(self, twins: TwinGames) -> Leak | None:
        """One game as its own twin tests only whether the port breaks down."""
        leak, (first, second) = None, twins.games
        with self._accounted():
            leak = self._watcher.confirm(twins)
            self._result.tested = bool(leak) or (first != second and not self._watcher.astray)
        return leak

    def _leaks(self, schedule: Schedule, steps: int) -> Iterator[Leak]:
        watcher = self._watcher
        for family in filter(None, schedule.families()):
            for twins in watcher.suspects(family):
                while leak := watcher.confirm(twins):
                    yield leak
                    watcher.leaking.append(leak.part.path)
            # Until each secret has had its turn, a clock's replays do not count against the twins.
            spent = watcher.steps - (0 if schedule.complete else watcher.repeated)
            if spent >= requests_for(steps) and (schedule.complete or steps < FOR_EVERY_TABLE):
                return

    def _shows_own_hand(self, schedule: Schedule) -> bool:
        """Whether the viewer's value changes if they are dealt the bottom of the stock instead."""
        for viewer in the_dealer, the_last_seat, the_last_seat:
            if original := schedule.original(schedule.tables[0], viewer, cards_on_the_move):
                original.observer, dealt = _ONLOOKER, state_after(original.game[original.deal])
                hand = next(seat.hand for seat in dealt.seats if seat.player == original.viewer)
                names = swaps(zip(hand, dealt.stock[::-1], strict=False))
                pair = original.twin(renamed(original.round[:4], names), "their own hand")
                if pair and self._watcher.confirm(pair):
                    return True
        return False

    def _tell_of_a_pass(self, schedule: Schedule, *, shows_hand: bool) -> None:
        result, watcher = self._result, self._watcher
        if not (shows_hand and watcher.pairs):
            why = "does not change with the player's own hand, so it shows nothing"
            why = why if watcher.pairs else "could not be compared in any game"
            result.limits.append(f"The value of view {why}: {RULE} was not tested.")
            return
        result.tested, values = True, counted(watcher.compared, "value")
        result.notes.append(f"Views: {values} compared in {watcher.pairs:,} pairs of twins.")
        if not schedule.complete:
            needed = f"that takes --steps {FOR_EVERY_TABLE} or more"
            result.limits.append(
                f"Twin games did not vary each secret alone at every table: {needed}."
            )
        elif never := "; ".join(s for s in SECRETS if s not in (*watcher.varied, ANY_CARDS)):
            result.limits.append(f"Within what the port plays, no twin games could vary {never}.")

    @contextmanager
    def _accounted(self) -> Iterator[None]:
        result, watcher = self._result, self._watcher
        try:
            yield
        except Breakdown as breakdown:
            played = watcher.played
            if played.strayed_by:  # That is only more of the same fault.
                result.limits.append(f"The test of views stopped early: {breakdown}.")
            else:
                unanswered = islice(played.pending, 1) if played.breakdown else ()
                result.broke_down(breakdown, [*played.game, *unanswered], watcher.viewer)
        result.wrong_step = watcher.wrong_step
        result.steps, result.games = watcher.steps, watcher.games
        if noises := sorted(watcher.noises):
            ignored = "Whatever differs between two plays of one game was ignored, in"
            result.limits.append(f"{ignored} {some(noises, _MOST_NAMED)}.")
        if watcher.astray:
            games = counted(watcher.astray, "twin game")
            cause = f"in {games} the state went wrong, and later views were left out"
            result.warnings.append(Caution(f"{RULE} was not tested in full: {cause}"))
