"""One plan played on a port from start to end, on a fresh process after each of a few crashes."""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain

from msgspec.structs import replace

from spoons import Deal, Rules
from spoons.rules import Proposal
from spoons_verify.conformance.coverage import Coverage
from spoons_verify.conformance.failures import broken_off, failures_in
from spoons_verify.conformance.live import Astray, Enough
from spoons_verify.conformance.luck import Luck
from spoons_verify.conformance.oracle import Oracle, Played
from spoons_verify.conformance.port.breakdowns import Breakdown
from spoons_verify.conformance.port.connection import Launcher
from spoons_verify.conformance.port.conversation import Port
from spoons_verify.conformance.suspects import Suspects
from spoons_verify.conformance.tables import play_recorded, table_for
from spoons_verify.play.capabilities import Kind, deals_four
from spoons_verify.play.plan import Plan
from spoons_verify.protocol.exchange import Exchange, Game, Request
from spoons_verify.referee.deals import RepeatedDeals
from spoons_verify.reports.verdict import Caution
from spoons_verify.text import counted

BACKLOG = 600
"""How many requests are kept ahead of their replies."""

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


class Session:
    """Plays the `games`, if there are any, and otherwise `steps` steps of the plan.

    Games are written beforehand for as long as the port keeps to them, which is quickest.
    """

    def __init__(
        self,
        plan: Plan,
        steps: int,
        suspects: Suspects,
        coverage: Coverage,
        progress: Callable[[int], None],
        games: Iterable[Game] | None = None,
    ) -> None:
        self._plan, self._steps, self._progress = plan, steps, progress
        self._suspects, self._coverage = suspects, coverage
        self._games = self._written_games() if games is None else iter(games)
        self._scripts, self._live_steps = plan.scripts(), 0.0
        self._history: deque[list[Request]] = deque(maxlen=HISTORY)
        self._fatal: Counter[Kind] = Counter()
        self._deals = RepeatedDeals()
        self._luck, self._given_capabilities = Luck(), plan.capabilities
        self._news, self._spoilt, self._wrong = (0, 0), 0, 0
        self.restarts, self.gave_up, self.steered = 0, False, False
        self.misplayed: set[Kind] = set()
        self.warnings: list[Caution] = []
        self.last_breakdown: Breakdown | None = None

    @property
    def learns_nothing(self) -> bool:
        return self._spoilt >= SPOILT_GAMES or self._wrong >= WRONG_REPLIES

    def hold(self, port: Port, launcher: Launcher) -> None:
        """Begin with this port, which has only said hello."""
        try:
            self._with_restarts(port, launcher)
        except Breakdown as breakdown:
            self.gave_up = True
            self._suspects.add(broken_off(breakdown), [])
        finally:
            self._plan.capabilities = self._given_capabilities
        if failure := self._luck.failure():
            self._suspects.add(failure, [])
        if message := self._deals.warning("port"):
            self.warnings.append(Caution(message))

    def limits(self) -> Iterator[str]:
        if self.restarts:
            times = counted(self.restarts, "time")
            yield f"The port was started again {times}, leaving a game unfinished each time."
        if self.gave_up:
            yield "The run stopped early, since the port could not go on."
        elif self.steered:
            yield "The kinds of step that the port died of were then no longer sent."
        elif self.learns_nothing:
            yield "The run stopped early, since it only met the same failures again."
        elif missed := self._plan.missed:
            goals = ", ".join(f"{name} ({goal})" for name, goal in missed.items())
            yield f"These scenarios never got to their end, each for want of a goal: {goals}."

    def _with_restarts(self, port: Port, launcher: Launcher) -> None:
        while True:
            with port:
                breakdown = self._play_written(port) or self._play_live(port)
            self.warnings += port.warnings
            if not breakdown:
                return
            self.last_breakdown = breakdown
            # A hang takes a whole timeout each time, and a general fault would only recur.
            if breakdown.slow or breakdown.general or self.restarts == RESTARTS:
                self.gave_up = True
                return
            self.restarts += 1
            self._history.clear()
            port = Port(launcher)

    def _written_games(self) -> Iterator[Game]:
        """The vectors, and more until the rest has to be played live."""
        plan, steps = self._plan, self._steps
        for game in () if plan.by_play else plan.vector_games():
            steps -= len(game)
            yield game
        for game in () if plan.capabilities.takes_own_steps else plan.scripted_games(steps):
            if self.misplayed:
                break
            yield game
        if plan.capabilities.takes_own_steps:
            self._live_steps = steps
        elif self.misplayed:
            self._live_steps = self._steps
            plan.stacks_decks = not any(
                kind[0] in (Deal, Proposal, Rules) for kind in self.misplayed
            )

    def _next_game(self) -> Game | None:
        for game in self._games:
            capabilities = self._plan.capabilities
            if fitted := capabilities.fitted(game) if capabilities.shunned else game:
                return fitted
        return None

    def _play_written(self, port: Port) -> Breakdown | None:
        if self._plan.capabilities.takes_own_steps:
            while game := self._next_game():
                self._note(played := play_recorded(port, self._plan.capabilities, game))
                if played.breakdown:
                    return played.breakdown
            return None
        oracle = Oracle(port, self._plan.capabilities)
        while True:
            while port.backlog < BACKLOG and (game := self._next_game()):
                oracle.send(game)
            if not oracle.unanswered:
                return None
            played = oracle.collect()
            later = list(oracle.unanswered)[1:] if played.breakdown else []
            self._note(played, later)
            if played.breakdown:
                self._games = chain(later, self._games)
                return played.breakdown

    def _play_live(self, port: Port) -> Breakdown | None:
        table = table_for(port, self._plan.capabilities)
        table.misplayed = self.misplayed
        table.steps_left, self._spoilt, self._wrong = self._live_steps, 0, 0
        while table.steps_left > 0 and not (table.played.breakdown or self.learns_nothing):
            with suppress(Astray, Enough):
                self._plan.play(next(self._scripts), table)
                table.flush()
            for played in table.take():
                self._note(played)
        self._live_steps = table.steps_left
        return table.played.breakdown

    def _note(self, played: Played, later: Iterable[Game] = ()) -> None:
        self._coverage.add(played)
        self._progress(self._coverage.steps)
        self.misplayed |= played.misplayed()
        for failure in failures_in(played):
            if failure.breakdown:
                sent = [*played.pending, *(step for game in later for step in game)]
                failure = replace(failure, in_flight=sent[1:])
                self._steer_round(failure.mistake.asked if failure.mistake else sent[0])
            self._suspects.add(failure, self._history)
        if self._plan.capabilities.shuffles:
            self._note_deals(played)
        if not self._plan.by_play:
            self._history.append([step.request for step in played.game])
        self._note_what_was_learnt(played)

    def _note_deals(self, played: Played) -> None:
        self._luck.add(played)
        right = (step for at, step in enumerate(played.game) if at not in played.wrong)
        for step in right if self._plan.by_play else played.arranged:
            if isinstance(step.request, Deal) and not deals_four(step):
                self._deals.add(step.request)

    def _note_what_was_learnt(self, played: Played) -> None:
        known = self._suspects.known
        if not all(known.entry_for(each.finding) for each in played.mistakes.values()):
            self._wrong += len(played.wrong)
        if played.astray or (len(played.game) - 1 in played.wrong and played.strayed_by):
            self._spoilt += 1
        elif any(step.events for step in played.game):
            self._spoilt = 0
        if (news := (len(self._coverage.unseen), len(self._suspects))) != self._news:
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
        self._plan.capabilities = self._plan.capabilities.stricter(shunned=[step.kind])
