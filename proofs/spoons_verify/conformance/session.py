"""One plan played on a port from start to end, on a fresh process after each of a few crashes."""

from collections import Counter, deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain

from msgspec.structs import replace

from spoons import Deal
from spoons_verify.conformance.failures import broken_off, failures_in
from spoons_verify.conformance.live import Astray, Enough, LiveTable
from spoons_verify.conformance.oracle import Oracle, Played
from spoons_verify.conformance.port.breakdowns import Breakdown
from spoons_verify.conformance.port.connection import Launcher
from spoons_verify.conformance.port.conversation import Port
from spoons_verify.conformance.suspects import Suspects
from spoons_verify.play.capabilities import Kind
from spoons_verify.play.plan import Plan
from spoons_verify.protocol.exchange import Exchange, Game, Request
from spoons_verify.reports.verdict import Caution
from spoons_verify.text import counted

BACKLOG = 600
"""How many requests are kept ahead of their replies."""

HISTORY = 5000
"""How many games are remembered, for failures that need an earlier one."""

RESTARTS = 5
"""How often a port is started again after it broke down."""


class Session:
    """Plays the `games`, if there are any, and otherwise `steps` steps of the plan."""

    def __init__(
        self,
        plan: Plan,
        steps: int,
        suspects: Suspects,
        record: Callable[[Played], None],
        games: Iterator[Game] | None = None,
        misread: tuple[type, ...] = (),
    ) -> None:
        self._plan, self._steps_left, self._misread = plan, float(steps), misread
        self._suspects, self._record = suspects, record
        self._games, self._parts = games or plan.games(steps), plan.parts()
        self._history: deque[list[Request]] = deque(maxlen=HISTORY)
        self._fatal: Counter[Kind] = Counter()
        self._given_capabilities = plan.capabilities
        self.restarts, self.gave_up, self.steered = 0, False, False
        self.warnings: list[Caution] = []
        self.last_breakdown: Breakdown | None = None

    def hold(self, port: Port, launcher: Launcher) -> None:
        """Begin with this port, which has only said hello."""
        try:
            while breakdown := self._on(port):
                self.last_breakdown = breakdown
                # A hang takes a whole timeout each time, and a general fault would only recur.
                if breakdown.slow or breakdown.general or self.restarts == RESTARTS:
                    self.gave_up = True
                    return
                self.restarts += 1
                self._history.clear()
                port = Port(launcher)
        except Breakdown as breakdown:
            self.gave_up = True
            self._suspects.add(broken_off(breakdown), [])
        finally:
            self._plan.capabilities = self._given_capabilities

    def limits(self) -> Iterator[str]:
        if self.restarts:
            times = counted(self.restarts, "time")
            yield f"The port was started again {times}, leaving a game unfinished each time."
        if self.gave_up:
            yield "The run stopped early, since the port could not go on."
        elif self.steered:
            yield "The kinds of step that the port died of were then no longer sent."
        else:
            for name, goal in self._plan.missed.items():
                yield f"The scenario {name} never got to its end; it missed the goal: {goal}."

    def _on(self, port: Port) -> Breakdown | None:
        with port:
            breakdown = self._live(port) if self._plan.by_play else self._recorded(port)
        self.warnings += port.warnings
        return breakdown

    def _recorded(self, port: Port) -> Breakdown | None:
        marker = Oracle(port, self._plan.capabilities)
        while True:
            while port.backlog < BACKLOG and (game := next(self._games, None)):
                if game := self._plan.capabilities.fitted(game) if self.steered else game:
                    marker.send(game)
            if not marker.unanswered:
                return None
            played = marker.collect()
            self._note(played, marker.unanswered)
            if played.breakdown:
                self._games = chain(list(marker.unanswered)[1:], self._games)
                return played.breakdown

    def _live(self, port: Port) -> Breakdown | None:
        table = LiveTable(port, self._plan.capabilities, self._misread)
        table.steps_left = self._steps_left
        deals: Counter[object] = Counter()
        breakdown = None
        while table.steps_left > 0 and not breakdown:
            with suppress(Astray, Enough):
                self._plan.play(next(self._parts), table)
                table.flush()
            for played in table.take():
                self._note(played)
                right = (
                    e for i, e in enumerate(played.game[: played.compared]) if i not in played.wrong
                )
                deals.update(hash(e.request) for e in right if isinstance(e.request, Deal))
                breakdown = played.breakdown
        self._steps_left = table.steps_left
        if self._plan.capabilities.shuffles and (again := deals.total() - len(deals)):
            message = f"{again:,} of the port's {counted(deals.total(), 'deal')} repeat an earlier "
            self.warnings.append(Caution(message + "one; is it seeded anew, or never shuffled?"))
        return breakdown

    def _note(self, played: Played, unanswered: deque[Game] | None = None) -> None:
        self._record(played)
        for fault in failures_in(played):
            if fault.breakdown:
                sent = [exchange for game in unanswered or () for exchange in game]
                fault = replace(fault, in_flight=sent[len(fault.script) :])
                self._steer_round(fault.mistake.exchange if fault.mistake else fault.script[-1])
            self._suspects.add(fault, self._history)
        if not self._plan.by_play:
            self._history.append([exchange.request for exchange in played.game])

    def _steer_round(self, fatal: Exchange) -> None:
        """Send no more of a kind of step that the port dies of: at once, if no game needs it."""
        self._fatal[fatal.kind] += 1
        if not fatal.starts_game and (fatal.after is fatal.before or self._fatal[fatal.kind] > 1):
            self._plan.capabilities = self._plan.capabilities.stricter(shunned=[fatal.kind])
            self.steered = True
