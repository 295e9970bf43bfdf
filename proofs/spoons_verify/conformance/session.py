"""One plan played on a port from start to end, on a fresh process after each of a few crashes."""

from collections import Counter, deque
from collections.abc import Callable, Iterable
from contextlib import suppress

from msgspec.structs import replace

from spoons import Deal, Rules
from spoons.rules import Proposal
from spoons_verify.conformance.coverage import Coverage
from spoons_verify.conformance.failures import PortFailure, broken_off, failures_in
from spoons_verify.conformance.hints import RULES_OF_THE_WORD, hints_for
from spoons_verify.conformance.live import Astray, LiveTable, Surprised
from spoons_verify.conformance.luck import Luck
from spoons_verify.conformance.merge import merged
from spoons_verify.conformance.options import RunOptions
from spoons_verify.conformance.oracle import Played
from spoons_verify.conformance.own_word import own_word
from spoons_verify.conformance.port.breakdowns import Breakdown
from spoons_verify.conformance.port.conversation import Port
from spoons_verify.conformance.suspects import Suspects
from spoons_verify.conformance.tables import table_for
from spoons_verify.play.capabilities import Kind, deals_four
from spoons_verify.play.plan import Plan
from spoons_verify.play.shrinking.budget import Budget
from spoons_verify.protocol.exchange import Exchange, Game, Request
from spoons_verify.protocol.wire import Greeting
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
        self, port: Port, settings: RunOptions, progress: Callable[[int], None] = lambda steps: None
    ) -> None:
        self._port, self.greeting, self._progress = port, port.greeting, progress
        self.plan = Plan.for_port(self.greeting, settings.seed)
        known = KnownFailures(settings.known)
        self.coverage = Coverage(self.greeting, known)
        self.suspects = Suspects(port.launcher, self.plan, known)
        self._games: deque[Game] = deque()
        self._scripts, self._steps = self.plan.scripts(), settings.steps
        self._history: deque[list[Request]] = deque(maxlen=HISTORY)
        self._fatal: Counter[Kind] = Counter()
        self._deals, self._luck = RepeatedDeals(), Luck()
        self._news, self._spoilt, self._wrong = (0, 0), 0, 0
        self.misplayed: set[Kind] = set()
        self.breakdowns: list[Breakdown] = []
        self.restarts, self.gave_up, self.steered = 0, False, False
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
                self.restarts += 1
                port = Port(port.launcher)
        except Breakdown as breakdown:
            self.gave_up = True
            self.suspects.add(broken_off(breakdown), [])
        self.plan.capabilities = capabilities
        if failure := self._luck.failure():
            self.suspects.add(failure, [])
        if message := self._deals.warning("port"):
            self.warnings.append(Caution(message))

    def diagnosed(self, budget: Budget) -> tuple[list[PortFailure], list[list[str]], Greeting]:
        """One failure for each fault, the hints for each, and the `hello` that they add up to."""
        found = [*self.suspects.examined(budget, gave_up=self.gave_up)]
        spells = self.finished and any(each.finding.rule in RULES_OF_THE_WORD for each in found)
        word = own_word(self._port.launcher, self.plan) if spells else None
        faults = merged(found)
        return faults, *hints_for(faults, found, self.greeting, word)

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
            self.gave_up = breakdown.slow or breakdown.general or self.restarts == RESTARTS
            self.breakdowns.append(breakdown)
            self._history.clear()
        return bool(breakdown)

    def _replay(self, table: LiveTable) -> None:
        while self._games and not table.played.breakdown:
            game, capabilities = self._games.popleft(), self.plan.capabilities
            with suppress(Astray):
                table.replay(capabilities.fitted(game) if capabilities.shunned else game)
            self._take(table)
        self._flush(table)

    def _improvise(self, table: LiveTable) -> None:
        """After a wrong state, the written games have tested little, so they do not count."""
        plan, self._spoilt, self._wrong = self.plan, 0, 0
        counted = self.coverage.steps if self.restarts or not self.misplayed else 0
        table.steps_left = self._steps - counted
        if plan.capabilities.avoid.isdisjoint(_SPARED_SOME_PASSES):
            table.draws_until_trusted = _DRAWS_UNTIL_TRUSTED
        while table.steps_left > 0 and not (table.played.breakdown or self.learns_nothing):
            if plan.stacks_decks and any(k[0] in (Deal, Proposal, Rules) for k in self.misplayed):
                plan.stacks_decks = False
                self._scripts = plan.scripts()
            script = next(self._scripts)
            with suppress(Astray):
                try:
                    plan.play(script, table)
                except Surprised:
                    plan.play(script, table)
            self._take(table)

    def _flush(self, table: LiveTable) -> None:
        with suppress(Astray):
            table.flush()
        self._take(table)

    def _take(self, table: LiveTable) -> None:
        for played in table.take():
            later = [[*each.pending] for each in table.unanswered][1:] if played.breakdown else []
            self._games.extendleft(reversed(later))
            self._note(played, [step for game in later for step in game])

    def _note(self, played: Played, later: Game) -> None:
        self.coverage.add(played)
        self._progress(self.coverage.steps)
        for failure in failures_in(played):
            if failure.breakdown:
                fatal, *in_flight = *played.pending, *later
                failure = replace(failure, in_flight=in_flight)
                cause = failure.mistake.asked if failure.mistake else fatal
                self.steered |= self._shun(cause, after=1 if cause.after is cause.before else 2)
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
            self._shun(step, after=_SPOILT_BY_A_REFUSAL)

    def _shun(self, step: Exchange, after: int) -> bool:
        """Send no more of this kind of step, once it has ended so many games. Say if it has."""
        self._fatal[step.kind] += 1
        if shunned := self._fatal[step.kind] >= after and not step.starts_game:
            self.plan.capabilities = self.plan.capabilities.stricter(shunned=[step.kind])
        return shunned
