"""One plan played on a port from start to end, on a fresh process after each of a few crashes."""

from collections import Counter, deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import chain

from msgspec.structs import replace

from spoons import Deal, Rules
from spoons.rules import Proposal
from spoons_verify.conformance.coverage import Coverage
from spoons_verify.conformance.failures import broken_off, failures_in
from spoons_verify.conformance.live import Astray, LiveTable, Surprised
from spoons_verify.conformance.luck import Luck
from spoons_verify.conformance.options import RunOptions
from spoons_verify.conformance.oracle import Played
from spoons_verify.conformance.port.breakdowns import Breakdown
from spoons_verify.conformance.port.conversation import Launcher, Port
from spoons_verify.conformance.suspects import Suspects
from spoons_verify.conformance.tables import table_for
from spoons_verify.play.capabilities import Kind, deals_four
from spoons_verify.play.plan import Plan
from spoons_verify.protocol.exchange import Exchange, Game, Request
from spoons_verify.referee.deals import RepeatedDeals
from spoons_verify.referee.known import KnownFailures
from spoons_verify.reports.verdict import Caution

HISTORY = 5000
"""How many games are remembered, for failures that need an earlier one."""

RESTARTS = 5
"""How often a port is started again after it broke down."""

SPOILT_GAMES, WRONG_REPLIES = 300, 2000
"""The run stops after so many of either in a row with no further rule tested or broken.

A game is spoilt if it cannot go on from a wrong state. Known failures are not counted among
the wrong replies.
"""

_SPOILT_BY_A_REFUSAL = 10
"""After so many games, a kind of request that must be refused is no longer sent."""

_DRAWS_UNTIL_TRUSTED = 200

_SPARED_SOME_PASSES = {"refusals", "stealth", "slow_grabs"}
"""A pass that is sent on a wrong guess might bring these about."""


class Session:
    """Plays games that are written already, and then the plan's scripts."""

    def __init__(
        self,
        port: Port,
        launcher: Launcher,
        settings: RunOptions,
        progress: Callable[[int], None] = lambda steps: None,
    ) -> None:
        self._port, self.launcher, self.greeting = port, launcher, port.greeting
        self.plan, known = (
            Plan.for_port(port.greeting, settings.seed),
            KnownFailures(settings.known),
        )
        self.coverage = Coverage(port.greeting, known)
        self.suspects, self._progress = Suspects(launcher, self.plan, known), progress
        self._games: deque[Game] = deque()
        self._scripts, self._steps, self._written = self.plan.scripts(), float(settings.steps), 0
        self._history: deque[list[Request]] = deque(maxlen=HISTORY)
        self._fatal: Counter[Kind] = Counter()
        self._deals, self._luck = RepeatedDeals(), Luck()
        self._news, self._spoilt, self._wrong = (0, 0), 0, 0
        self.misplayed: set[Kind] = set()
        self.breakdowns: list[Breakdown] = []
        self.gave_up = self.steered = False
        self.warnings: list[Caution] = []

    @property
    def learns_nothing(self) -> bool:
        return self._spoilt >= SPOILT_GAMES or self._wrong >= WRONG_REPLIES

    @property
    def finished(self) -> bool:
        return not (self.gave_up or self.steered)

    def hold(self, games: Iterable[Game] | None = None) -> None:
        """Play just these games, if any are given."""
        port, capabilities = self._port, self.plan.capabilities
        if games is not None:
            self._games, self._steps = deque(games), 0
        elif not self.plan.by_play:
            self._games += self.plan.vector_games()
        try:
            while self._breaks_down(port) and not self.gave_up:
                port = Port(self.launcher)
        except Breakdown as breakdown:
            self.gave_up = True
            self.suspects.add(broken_off(breakdown), [])
        self.plan.capabilities = capabilities
        if failure := self._luck.failure():
            self.suspects.add(failure, [])
        if message := self._deals.warning("port"):
            self.warnings.append(Caution(message))

    def _breaks_down(self, port: Port) -> bool:
        table = table_for(port, self.plan.capabilities)
        table.oracle.misplayed = self.misplayed
        with port:
            self._replay(table)
            self._improvise(table)
            self._flush(table)
        self.warnings += port.warnings
        if breakdown := table.played.breakdown:
            # A hang takes a whole timeout each time, and a general fault would only recur.
            self.gave_up = breakdown.slow or breakdown.general or len(self.breakdowns) == RESTARTS
            self.breakdowns.append(breakdown)
            self._history.clear()
        return bool(breakdown)

    def _replay(self, table: LiveTable) -> None:
        while self._games and not table.played.breakdown:
            game, capabilities = self._games.popleft(), self.plan.capabilities
            self._written += len(game)
            with suppress(Astray):
                table.replay(capabilities.fitted(game) if capabilities.shunned else game)
            self._take(table)
        self._flush(table)

    def _improvise(self, table: LiveTable) -> None:
        """After a wrong state, the written games have tested little, so they do not count."""
        plan, script = self.plan, None
        table.steps_left = self._steps if self.misplayed else self._steps - self._written
        if plan.capabilities.avoid.isdisjoint(_SPARED_SOME_PASSES):
            table.draws_until_trusted = _DRAWS_UNTIL_TRUSTED
        steps, self._spoilt, self._wrong = table.steps_left, 0, 0
        while table.steps_left > 0 and not (table.played.breakdown or self.learns_nothing):
            if plan.stacks_decks and any(k[0] in (Deal, Proposal, Rules) for k in self.misplayed):
                plan.stacks_decks = False
                self._scripts, script = plan.scripts(), None
            try:
                plan.play(script := script or next(self._scripts), table)
                script = None
            except Astray as cause:
                script = script if isinstance(cause, Surprised) else None
            self._take(table)
        self._steps -= steps - table.steps_left

    def _flush(self, table: LiveTable) -> None:
        with suppress(Astray):
            table.flush()
        self._take(table)

    def _take(self, table: LiveTable) -> None:
        for played in table.take():
            later = [[*each.pending] for each in table.unanswered][1:] if played.breakdown else []
            self._games.extendleft(reversed(later))
            self._note(played, chain.from_iterable(later))

    def _note(self, played: Played, later: Iterable[Exchange]) -> None:
        self.coverage.add(played)
        self._progress(self.coverage.steps)
        for failure in failures_in(played):
            if failure.breakdown:
                fatal, *in_flight = *played.pending, *later
                failure = replace(failure, in_flight=in_flight)
                self._steer_round(failure.mistake.asked if failure.mistake else fatal)
            self.suspects.add(failure, self._history)
        if self.plan.capabilities.shuffles:
            self._note_deals(played)
        if not self.plan.by_play:
            self._history.append([step.request for step in played.game])
        self._note_what_was_learnt(played)

    def _note_deals(self, played: Played) -> None:
        self._luck.add(played)
        right = (step for at, step in enumerate(played.game) if at not in played.wrong)
        for step in right if self.plan.by_play else (own[0] for own, _ in played.arranged):
            if isinstance(step.request, Deal) and not deals_four(step):
                self._deals.add(step.request)

    def _note_what_was_learnt(self, played: Played) -> None:
        known = self.suspects.known
        if not all(known.entry_for(each.finding) for each in played.mistakes.values()):
            self._wrong += len(played.wrong)
        if played.astray or (len(played.game) - 1 in played.wrong and played.strayed_by):
            self._spoilt += 1
        elif any(step.events for step in played.game):
            self._spoilt = 0
        if (news := (len(self.coverage.unseen), len(self.suspects))) != self._news:
            self._news, self._spoilt, self._wrong = news, 0, 0
        if played.astray and played.strayed_by and (step := played.strayed_by.asked).error:
            self._fatal[step.kind] += 1
            if self._fatal[step.kind] == _SPOILT_BY_A_REFUSAL:
                self._shun(step)

    def _steer_round(self, fatal: Exchange) -> None:
        """Send no more of a kind of step that the port dies of: at once, if no game needs it."""
        self._fatal[fatal.kind] += 1
        if not fatal.starts_game and (fatal.after is fatal.before or self._fatal[fatal.kind] > 1):
            self._shun(fatal)
            self.steered = True

    def _shun(self, step: Exchange) -> None:
        self.plan.capabilities = self.plan.capabilities.stricter(shunned=[step.kind])
