"""A whole run of the kit against one port."""

from collections.abc import Callable
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace

from spoons_verify.conformance.coverage import Coverage, rules_for
from spoons_verify.conformance.failures import PortFailure, broken_off
from spoons_verify.conformance.hints import RULES_OF_THE_WORD, hints_for, whole_hello
from spoons_verify.conformance.leaks import LeakTest, find_leaks, leaks_in_file
from spoons_verify.conformance.options import RunOptions
from spoons_verify.conformance.own_word import own_word
from spoons_verify.conformance.port.breakdowns import Breakdown
from spoons_verify.conformance.port.connection import Launcher
from spoons_verify.conformance.port.conversation import Port
from spoons_verify.conformance.port.process import DoesNotStart
from spoons_verify.conformance.port.transport import Startable
from spoons_verify.conformance.saved import games_to_replay
from spoons_verify.conformance.session import Session
from spoons_verify.conformance.shrinking.merge import merged
from spoons_verify.conformance.suspects import Suspects
from spoons_verify.conformance.tables import play_recorded
from spoons_verify.logs.resending import games_to_send
from spoons_verify.play.plan import Plan
from spoons_verify.protocol import wire
from spoons_verify.protocol.exchange import Game
from spoons_verify.referee.compare import scope_of
from spoons_verify.referee.known import KnownFailures
from spoons_verify.reports.failure import Failure
from spoons_verify.reports.verdict import Caution
from spoons_verify.text import counted, printable

_TRIALS, _STEPS_OF_A_TRIAL = 5, 8000


class RunResult(Struct):
    """What a run found. `limits` has only those that depend on how it went."""

    settings: RunOptions
    greeting: wire.Greeting | None = None
    steps: int = 0
    games: int = 0
    finished: bool = False
    untested: set[str] = set()
    faults: list[PortFailure] = []
    leaks: list[Failure] = []
    stale: list[str] = []
    notes: list[str] = []
    limits: list[str] = []
    warnings: list[Caution] = []
    not_started: DoesNotStart | None = None
    caveats: list[str] = []
    hints: list[list[str]] = []
    """For each of the `faults`."""


class Run:
    """`port` stands in for the command of the settings: it may be one in this process."""

    def __init__(
        self,
        settings: RunOptions,
        progress: Callable[[int], None] = lambda steps: None,
        port: Startable | None = None,
    ) -> None:
        self._settings, self._progress = settings, progress
        self._report = RunResult(settings, untested={*rules_for(None)})
        self._launcher = Launcher(port or settings.command, settings.timeout, self._note_chatter)
        self._chatter: str | None = None
        self._saw_every_case = False
        self._hinted: wire.Greeting | None = None

    def _note_chatter(self, line: str) -> None:
        self._chatter = self._chatter or line

    def report(self) -> RunResult:
        report, file = self._report, self._settings.replay_file
        try:
            if file and (found := leaks_in_file(self._launcher, file)):
                report.greeting, report.steps, report.games = (
                    found.greeting,
                    found.steps,
                    found.games,
                )
                report.untested, report.finished = {*rules_for(found.greeting)}, True
                self._take_leaks(found)
            else:
                self._play(file)
            self._settle_known(replayed=bool(file))
        except Breakdown as breakdown:
            report.faults.append(broken_off(breakdown))
        except DoesNotStart as error:
            report.not_started = error
            report.faults.append(broken_off(Breakdown("protocol.hello", printable(str(error)))))
        if self._chatter:
            message = f"ignoring output that is not a JSON object, such as {self._chatter}"
            report.warnings.insert(0, Caution(message))
        return report

    def _play(self, file: str | None) -> None:
        report, settings = self._report, self._settings
        exchanges, report.limits, skipped = games_to_send(file) if file else ([], [], None)
        if skipped and (warning := skipped.warning()):
            self._warn([Caution(warning)])
        with Port(self._launcher) as port:
            report.greeting = port.greeting
            plan, games = Plan.for_port(port.greeting, settings.seed), None
            if file:
                games, left_out = games_to_replay(file, exchanges, plan.capabilities)
                report.limits += left_out
            self._test(port, plan, games)
        if port.greeting.offers("view") and report.finished and report.steps and not file:
            seed, steps, budget = settings.seed, settings.steps, settings.budget
            faulty = bool(report.faults)
            self._take_leaks(
                find_leaks(
                    self._launcher,
                    plan,
                    seed=seed,
                    steps=steps,
                    budget=budget,
                    faulty=faulty,
                    every_field="view.secrets" in settings.known,
                )
            )

    def _take_leaks(self, found: LeakTest) -> None:
        report, excused = self._report, {"view.secrets"} & {*self._settings.known}
        report.leaks = [replace(each, known=each.rule in excused) for each in found.failures]
        report.finished &= not found.breakdown
        report.untested -= {"view.secrets"} if found.tested else set()
        report.notes += found.notes
        report.limits += found.limits
        report.caveats += found.caveats
        self._warn(found.warnings)

    def _warn(self, warnings: list[Caution]) -> None:
        for warning in warnings:
            if all(warning.message != each.message for each in self._report.warnings):
                self._report.warnings.append(warning)

    def _test(self, port: Port, plan: Plan, games: list[Game] | None) -> None:
        report, settings = self._report, self._settings
        known = KnownFailures(settings.known)
        suspects, coverage = Suspects(known), Coverage(port.greeting, known)
        session = Session(plan, settings.steps, suspects, coverage, self._progress, games)
        session.hold(port, self._launcher)
        report.finished = not (session.gave_up or session.steered)
        report.steps, report.games = coverage.steps, coverage.games
        report.untested = coverage.untested
        report.limits += session.limits()
        self._warn(session.warnings)
        found = suspects.examined(self._launcher, plan, settings.budget(), gave_up=session.gave_up)
        self._take_failures([*found], plan, port.greeting)
        if session.last_breakdown and not any(fault.breakdown for fault in report.faults):
            message = f"after its state had gone wrong, {session.last_breakdown}"
            report.warnings.append(Caution(message, session.last_breakdown.stderr))
        if games is None:
            self._admit_gaps(plan, coverage, stopped=session.learns_nothing)
        if any(fault.known for fault in report.faults):
            planned = plan.sample() if session.misplayed and games is None else ()
            self._admit_hidden(coverage.passed_over() | coverage.out_of_reach(planned))
            self._admit_impossible_states(coverage.impossible)
        report.untested |= coverage.in_doubt.intersection(settings.known)
        # By play, what a port with wrong states gets to depends on the luck of its shuffles.
        self._saw_every_case = not plan.by_play or (plan.is_played_out and not session.misplayed)

    def _take_failures(self, found: list[PortFailure], plan: Plan, greeting: wire.Greeting) -> None:
        report = self._report
        report.faults = merged(found)
        spells = report.finished and any(f.finding.rule in RULES_OF_THE_WORD for f in found)
        word = own_word(self._launcher, plan) if spells else None
        report.hints, self._hinted = hints_for(report.faults, found, greeting, word)
        if self._hinted != greeting and not self._launcher.assumed:
            last = max(sum(not fault.known for fault in report.faults) - 1, 0)
            report.hints[last].append(whole_hello(self._tried_out(greeting, self._hinted)))

    def _tried_out(self, own: wire.Greeting, hello: wire.Greeting) -> wire.Greeting:
        """A program's own steps hide its other differences, so short runs look behind them."""
        hangs = any(fault.breakdown and fault.breakdown.slow for fault in self._report.faults)
        # Such a port would be sent the one refusable draw that comes with `shuffles`.
        unsafe = own.avoids("refusals") and hello.features != own.features
        if hangs or unsafe or scope_of(hello).unasked == scope_of(own).unasked:
            return hello
        steps = min(self._settings.steps, _STEPS_OF_A_TRIAL)
        short = replace(self._settings, steps=steps, shrink_steps=0, replay_file=None)
        for _ in range(_TRIALS):
            trial = Run(short)
            trial._launcher = replace(self._launcher, assumed=hello)
            with suppress(Breakdown), Port(trial._launcher) as port:
                trial._test(port, Plan.for_port(hello, short.seed), None)
            if trial._hinted in (None, hello):
                break
            hello = trial._hinted or hello
        return hello

    def _admit_gaps(self, plan: Plan, coverage: Coverage, *, stopped: bool) -> None:
        """Say what the run did not get to."""
        report = self._report
        if coverage.unjudged:
            steps = counted(coverage.unjudged, "step")
            report.limits.append(f"Not judged: {steps} after a state that no game can be in.")
        if coverage.chose_a_loser:
            report.limits.append("The port's own grabs kept the kit from choosing who loses.")
        if stopped:
            report.caveats.append("stopped early at a fault that the port cannot get past")
        if stopped or not report.finished:
            return
        if unplayed := [str(n) for n in plan.values["players"] if n not in coverage.tables]:
            report.limits.append(f"No game was played at a table of {', '.join(unplayed)} players.")
        if not plan.is_played_out:
            report.caveats.append("too short to play every scenario")
        if plan.by_play and not report.faults and (short := ", ".join(plan.cut_short)):
            report.limits.append(f"The steps ran out before every case was played of: {short}.")

    def _admit_hidden(self, hidden: set[str]) -> None:
        report = self._report
        hidden = hidden.difference(*(fault.rules for fault in report.faults))
        if rules := [rule for rule in rules_for(report.greeting) if rule in hidden]:
            report.untested |= hidden
            message = f"known failures kept these rules from being tested: {' '.join(rules)}"
            report.warnings.append(Caution(message))

    def _admit_impossible_states(self, causes: dict[str, str]) -> None:
        """That may be the known failure's doing, or a second fault in the same step."""
        report = self._report
        for rule, cause in causes.items() if all(fault.known for fault in report.faults) else ():
            if rule not in self._settings.known:
                report.untested.add(rule)
                message = f"a step with a known failure also left a state that breaks {rule}"
                report.warnings.append(
                    Caution(f"{message}: {cause}; a second fault may hide there")
                )

    def _settle_known(self, *, replayed: bool) -> None:
        """An entry is stale only if its rule was put to the test in a whole run, and held."""
        report = self._report
        failing = [*(f.rules for f in report.faults), *({leak.rule} for leak in report.leaks)]
        report.untested.difference_update(*failing)
        idle = [rule for rule in self._settings.known if not any(rule in each for each in failing)]
        tested = {*rules_for(report.greeting)} - report.untested
        if report.finished and report.steps and self._saw_every_case and not replayed:
            report.stale = [rule for rule in idle if rule in tested]
        elif not replayed:
            report.untested.update(idle)
        if unsure := [rule for rule in idle if rule not in report.stale]:
            report.limits.append(
                f"This run cannot tell whether these still fail: {' '.join(unsure)}."
            )


def finds_a_fault(port: Startable, steps: int = RunOptions(()).steps) -> bool:
    """Whether a port that takes decks gives a wrong reply. It stops at the first, and is quick."""
    try:
        with Port(Launcher(port)) as running:
            plan = Plan.for_port(running.greeting, seed=0)
            games = (play_recorded(running, plan.capabilities, game) for game in plan.games(steps))
            return any(played.mistakes or played.breakdown for played in games)
    except Breakdown:
        return True
