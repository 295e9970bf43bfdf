"""A whole run of the kit against one port."""

from collections.abc import Callable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from spoons_verify.conformance.coverage import Coverage, rules_for
from spoons_verify.conformance.detour import detour
from spoons_verify.conformance.excuses import Excuses
from spoons_verify.conformance.failures import PortFailure, broken_off
from spoons_verify.conformance.hints import RULES_OF_THE_WORD
from spoons_verify.conformance.leaks import LeakTest, find_leaks, leaks_in_file
from spoons_verify.conformance.options import RunOptions
from spoons_verify.conformance.oracle import Oracle, Played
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
from spoons_verify.logs.resending import games_to_send
from spoons_verify.play.plan import Plan
from spoons_verify.protocol import wire
from spoons_verify.protocol.exchange import Game
from spoons_verify.reports.failure import Failure
from spoons_verify.reports.verdict import Caution
from spoons_verify.text import printable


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
    own_word: str | None = None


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
        self._excuses = Excuses(settings.known)
        self._chatter: str | None = None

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
        if report.finished and any(f.finding.rule in RULES_OF_THE_WORD for f in report.faults):
            report.own_word = own_word(self._launcher, plan)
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
        self._warn(found.warnings)

    def _warn(self, warnings: list[Caution]) -> None:
        for warning in warnings:
            if all(warning.message != each.message for each in self._report.warnings):
                self._report.warnings.append(warning)

    def _test(self, port: Port, plan: Plan, games: list[Game] | None) -> None:
        report, settings = self._report, self._settings
        self._tally = Coverage(port.greeting, keeps_kinds=bool(settings.known))
        known = self._sit(port, plan, settings.steps, None if games is None else iter(games))
        masking = any(not fault.finding.in_step for samples in known for fault in samples)
        if games is None and report.finished and (way_round := detour(plan, known)):
            self._sit(Port(self._launcher), way_round[0], settings.steps, None, way_round[1])
        report.steps, report.games = self._tally.steps, self._tally.games
        report.faults = merged(report.faults)
        report.untested = self._tally.untested
        self._admit_gaps(plan if games is None else None, masking=masking)

    def _admit_gaps(self, plan: Plan | None, *, masking: bool) -> None:
        """Say what the run did not get to. A replayed file has no `plan` to fall short of."""
        report, tally = self._report, self._tally
        if tally.masked:
            report.untested |= tally.masked
            report.limits.append(
                "In some kinds of step the port never took the course that the rules do, so its "
                "replies could not be compared in full. The rules at stake there are untested."
            )
        if plan is None:
            return
        unplayed = ", ".join(str(n) for n in plan.values["players"] if n not in tally.tables)
        if unplayed and report.finished:
            report.limits.append(f"No game was played at a table of {unplayed} players.")
        # With stacked decks, the vectors have every case, however few the steps are.
        if plan.by_play and not report.faults and (short := ", ".join(plan.cut_short)):
            report.limits.append(f"The steps ran out before every case was played of: {short}.")
        if masking:
            report.untested |= {*tally.never_reached(plan.sample())}
            report.limits.append(
                "A game is not compared beyond a known failure that leaves its state wrong. "
                "The rules that no other game reached are untested."
            )

    def _sit(
        self,
        port: Port,
        plan: Plan,
        steps: int,
        games: Iterator[Game] | None,
        misread: tuple[type, ...] = (),
    ) -> list[list[PortFailure]]:
        """Play a plan, look into what went wrong, and return samples of each known failure."""
        report, suspects = self._report, Suspects(self._excuses, self._report.faults)
        sitting = Session(plan, steps, suspects, self._record, games, misread)
        sitting.hold(port, self._launcher)
        report.finished = not (sitting.gave_up or sitting.steered)
        self._warn(sitting.warnings)
        report.limits += [each for each in sitting.limits() if each not in report.limits]
        budget = self._settings.budget()
        found = list(suspects.examined(self._launcher, plan, budget, gave_up=sitting.gave_up))
        report.faults += [fault for fault, _ in found]
        if sitting.last_breakdown and not any(fault.breakdown for fault, _ in found):
            message = f"after its state had gone wrong, {sitting.last_breakdown}"
            report.warnings.append(Caution(message, sitting.last_breakdown.stderr))
        return [samples for fault, samples in found if fault.known]

    def _record(self, played: Played) -> None:
        self._tally.add(played)
        self._progress(self._tally.steps)

    def _settle_known(self, *, replayed: bool) -> None:
        """An entry is stale only if its rule was put to the test in a whole run, and held."""
        report = self._report
        failing = [*(f.rules for f in report.faults), *({leak.rule} for leak in report.leaks)]
        report.untested.difference_update(*failing)
        idle = [rule for rule in self._settings.known if not any(rule in each for each in failing)]
        tested = {*rules_for(report.greeting)} - report.untested
        if report.finished and report.steps and not replayed:
            report.stale = [rule for rule in idle if rule in tested]
        if unsure := [rule for rule in idle if rule not in report.stale]:
            report.limits.append(
                f"This run cannot tell whether these still fail: {' '.join(unsure)}."
            )


def finds_a_fault(port: Startable, steps: int = RunOptions(()).steps) -> bool:
    """Whether a port that takes decks gives a wrong reply. It stops at the first, and is quick."""
    try:
        with Port(Launcher(port)) as running:
            plan = Plan.for_port(running.greeting, seed=0)
            games = map(Oracle(running, plan.capabilities).play, plan.games(steps))
            return any(played.mistakes or played.breakdown for played in games)
    except Breakdown:
        return True
