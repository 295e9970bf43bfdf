"""A whole run of the kit against one port."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from itertools import chain

from msgspec import Struct
from msgspec.structs import replace

from spoons_verify.conformance.plan import Plan
from spoons_verify.conformance.port.conversation import Launcher, Played, Port
from spoons_verify.conformance.port.process import DoesNotStart
from spoons_verify.conformance.port.replies import Breakdown
from spoons_verify.conformance.settings import Settings
from spoons_verify.conformance.shrinking.diagnosis import (
    Diagnosis,
    Failure,
    broken_off,
    failures_in,
)
from spoons_verify.conformance.shrinking.merge import merged
from spoons_verify.files import CannotRun
from spoons_verify.protocol import wire
from spoons_verify.protocol.exchange import Exchange, Game, NoGame, Request, answer_all
from spoons_verify.protocol.rulebook import wire_rules
from spoons_verify.referee.coverage import rules_exercised
from spoons_verify.text import printable
from spoons_verify.traces.reading import read_trace
from spoons_verify.traces.records import BadFile

BACKLOG = 600
"""How many requests are kept ahead of their replies."""

HISTORY = 5000
"""How many games are remembered, for failures that need an earlier one."""

RESTARTS = 5
"""How often a port is started again after it went astray and then broke down."""

# Each compared reply tests these; and only a port with the feature can be tested on these.
_BY_ANY_REPLY = {"protocol.lines", "protocol.replies", "protocol.hello", "protocol.types"}
_NEEDS_FEATURE = {"refusal.order": "errors", "stock.exhausted": "events"}


class Report(Struct):
    settings: Settings
    greeting: wire.Greeting | None = None
    steps: int = 0
    games: int = 0
    finished: bool = False
    untested: list[str] = []
    failures: list[Failure] = []
    stale: list[str] = []
    chatter: str | None = None
    not_started: DoesNotStart | None = None

    @property
    def passed(self) -> bool:
        return self.finished and not self.stale and all(f.known for f in self.failures)


class _Suspect(Struct):
    """The failures under one rule: the first, with the games before it, and the smallest."""

    first: Failure
    history: list[list[Request]]
    smallest: Failure


class Run:
    def __init__(
        self, settings: Settings, progress: Callable[[int], None] = lambda steps: None
    ) -> None:
        self._settings, self._progress = settings, progress
        self._report = Report(settings)
        self._replay = _games_to_replay(settings.replay_file) if settings.replay_file else []
        self._plan: Plan | None = None
        self._launcher = Launcher(settings.command, settings.timeout, self._note_chatter)
        self._unseen = set(wire_rules()) - _BY_ANY_REPLY
        self._suspects: dict[str, _Suspect] = {}
        self._history: deque[list[Request]] = deque(maxlen=HISTORY)

    def _note_chatter(self, line: str) -> None:
        self._report.chatter = self._report.chatter or line

    def report(self) -> Report:
        report = self._report
        try:
            self._play()
        except Breakdown as breakdown:
            report.failures.append(broken_off(breakdown))
        except DoesNotStart as error:
            report.not_started = error
            report.failures.append(broken_off(Breakdown("protocol.hello", printable(str(error)))))
        if self._plan:
            self._diagnose(self._plan)
        if greeting := report.greeting:
            self._unseen |= {rule for rule, f in _NEEDS_FEATURE.items() if not greeting.offers(f)}
        self._unseen |= set() if report.steps else _BY_ANY_REPLY
        self._unseen.difference_update(*(failure.rules for failure in report.failures))
        report.untested = [rule for rule in wire_rules() if rule in self._unseen]
        return report

    def _play(self) -> None:
        games: Iterator[Game] | None = None
        for _ in range(1 + RESTARTS):
            with Port(self._launcher) as port:
                games = games or self._games_for(port.greeting)
                last = self._play_on(port, games)
            self._report.finished = last is None
            worth_restarting = last and last.astray and last.breakdown and not last.breakdown.slow
            if not worth_restarting:
                return
            games = chain(list(port.unanswered)[1:], games)
            self._history.clear()

    def _games_for(self, greeting: wire.Greeting) -> Iterator[Game]:
        self._report.greeting = greeting
        self._plan = Plan.for_port(greeting, self._settings.seed)
        if not self._replay:
            return self._plan.games(self._settings.steps)
        if not (games := list(self._plan.within_reach(iter(self._replay)))):
            raise CannotRun("nothing to replay: the port supports the rules of none of these games")
        return iter(games)

    def _play_on(self, port: Port, games: Iterator[Game]) -> Played | None:
        """Play until the games run out, or until the one in which the port breaks down."""
        while True:
            while port.backlog < BACKLOG and (game := next(games, None)):
                port.send(game)
            if not port.unanswered:
                return None
            played = port.collect()
            self._record(played, port)
            if played.breakdown:
                return played

    def _record(self, played: Played, port: Port) -> None:
        self._report.steps += played.compared
        self._report.games += played.compared > 0
        self._progress(self._report.steps)
        for exchange in played.game[: played.compared - played.astray] if self._unseen else ():
            self._unseen.difference_update(rules_exercised(exchange))
        for failure in failures_in(played):
            if failure.breakdown:
                sent = [exchange for game in port.unanswered for exchange in game]
                failure = replace(failure, in_flight=sent[len(failure.script) :])
            key = failure.finding.rule
            if key not in self._suspects:
                self._suspects[key] = _Suspect(failure, list(self._history), failure)
            elif failure.size < self._suspects[key].smallest.size:
                self._suspects[key].smallest = failure
        self._history.append([exchange.request for exchange in played.game])

    def _diagnose(self, plan: Plan) -> None:
        report, known = self._report, self._settings.known
        deadline = time.monotonic() + self._settings.shrink_time
        suspects = sorted(self._suspects.values(), key=lambda suspect: suspect.smallest.size)
        for failure in merged(self._examine(suspect, plan, deadline) for suspect in suspects):
            excused = not failure.breakdown and not failure.rules.isdisjoint(known)
            report.failures.append(replace(failure, known=excused))
        if report.finished and not self._replay:
            broken = {rule for failure in report.failures for rule in failure.rules}
            report.stale = [rule for rule in known if rule not in broken]

    def _examine(self, suspect: _Suspect, plan: Plan, deadline: float) -> Failure:
        failure = None
        if suspect.smallest is not suspect.first:
            failure = Diagnosis(self._launcher, plan, suspect.smallest).run([], deadline)
        if failure is None or failure.repeats == "no":
            failure = Diagnosis(self._launcher, plan, suspect.first).run(suspect.history, deadline)
        return replace(failure, also=suspect.first.rules)


def _games_to_replay(name: str) -> list[Exchange]:
    """The file's requests. Their answers are the engine's, whatever the file says."""
    try:
        return list(answer_all(entry.request for entry in read_trace(name)))
    except NoGame:
        raise BadFile(name, None, "no game has started: the first header is refused") from None
