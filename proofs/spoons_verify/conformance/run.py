"""A whole run of the kit against one port, which tells the verdict what it finds."""

from collections.abc import Callable, Iterable
from contextlib import suppress

from msgspec.structs import replace

from spoons_verify.conformance import report, saved
from spoons_verify.conformance.coverage import rules_for
from spoons_verify.conformance.failures import PortFailure, broken_off
from spoons_verify.conformance.hints import RULES_OF_THE_WORD, hints_for, whole_hello
from spoons_verify.conformance.leaks import LeakTest, find_leaks, leak_trace, leaks_in_file
from spoons_verify.conformance.merge import merged
from spoons_verify.conformance.options import RunOptions
from spoons_verify.conformance.own_word import own_word
from spoons_verify.conformance.port.breakdowns import Breakdown
from spoons_verify.conformance.port.conversation import Launcher, Port
from spoons_verify.conformance.port.transport import DoesNotStart, Startable
from spoons_verify.conformance.session import Session
from spoons_verify.logs.known_failures import read_known_failures
from spoons_verify.logs.resending import games_to_send
from spoons_verify.play.shrinking.budget import Budget
from spoons_verify.protocol.wire import Greeting
from spoons_verify.referee.compare import scope_of
from spoons_verify.reports.failure import Failure
from spoons_verify.reports.verdict import Caution, CheckVerdict
from spoons_verify.text import printable, shorten

_TRIALS, _STEPS_OF_A_TRIAL = 5, 8000


class Run:
    """`port` stands in for the command of the settings: it may be one in this process."""

    def __init__(
        self, settings: RunOptions, verdict: CheckVerdict, port: Startable | None = None
    ) -> None:
        self._settings, self._verdict = settings, verdict
        self._launcher = Launcher(port or settings.command, settings.timeout, self._note_chatter)
        self._greeting: Greeting | None = None
        self._failures: list[Failure] = []
        self._traces: dict[str, bytes] = {}
        self._warnings: dict[str, Caution] = {}
        self._untested = {*rules_for(None)}
        self._counts = {"steps": 0, "games": 0}
        self._finished = self._saw_every_case = False
        verdict.fields = {"port": None, "seed": settings.seed, **self._counts, "finished": False}
        verdict.rerun = settings.as_command()
        verdict.cover(rules_for(None), self._untested)

    def make(self, progress: Callable[[int], None] = lambda steps: None) -> None:
        file = self._settings.replay_file
        if listed := self._settings.known_file:
            self._settings = replace(self._settings, known=read_known_failures(listed))
        try:
            if file and (found := leaks_in_file(self._launcher, file)):
                self._greeting, self._finished = found.greeting, True
                self._counts = {"steps": found.steps, "games": found.games}
                self._untested = {*rules_for(found.greeting)}
                self._take_leaks(found)
            else:
                self._play(progress)
        except Breakdown as breakdown:
            self._fail(broken_off(breakdown))
        except DoesNotStart as error:
            self._verdict.error(str(error))
            self._fail(broken_off(Breakdown("protocol.hello", printable(str(error)))))
        self._conclude()
        if self._settings.save:
            saved.save(self._traces, self._settings.save, self._settings.inputs)

    def _note_chatter(self, line: str) -> None:
        message = f"ignoring output that is not a JSON object, such as {line}"
        self._warnings.setdefault("chatter", Caution(message))

    def _warn(self, warnings: Iterable[Caution]) -> None:
        for warning in warnings:
            self._warnings.setdefault(warning.message, warning)

    def _play(self, progress: Callable[[int], None]) -> None:
        settings, verdict, file = self._settings, self._verdict, self._settings.replay_file
        exchanges, limits, skipped = games_to_send(file) if file else ([], [], None)
        if skipped and (warning := skipped.warning()):
            verdict.warn(warning)
        with Port(self._launcher) as port:
            self._greeting = port.greeting
            session = Session(port, self._launcher, settings, progress)
            plan, games = session.plan, None
            if file:
                games, left_out = saved.games_to_replay(file, exchanges, plan.capabilities)
                for limit in limits + left_out:
                    verdict.limit(limit)
            session.hold(games)
        self._take_session(session)
        if port.greeting.offers("view") and self._finished and session.coverage.steps and not file:
            found = find_leaks(
                self._launcher,
                plan,
                seed=settings.seed,
                steps=settings.steps,
                budget=settings.budget,
                faulty=bool(self._failures),
                every_field="view.secrets" in settings.known,
            )
            self._take_leaks(found)

    def _take_session(self, session: Session) -> None:
        plan, coverage, replayed = session.plan, session.coverage, bool(self._settings.replay_file)
        self._counts = {"steps": coverage.steps, "games": coverage.games}
        self._finished, self._untested = session.finished, coverage.untested
        faults, hints, hello = _diagnosed(session, self._settings.budget())
        if hello != session.greeting:
            last = max(sum(not fault.known for fault in faults) - 1, 0)
            hints[last].append(whole_hello(self._tried_out(session, hello)))
        for fault, its_hints in zip(faults, hints, strict=True):
            self._fail(fault, its_hints)
        self._warn(session.warnings)
        if session.breakdowns and not any(fault.breakdown for fault in faults):
            last_one = session.breakdowns[-1]
            self._warn([Caution(f"after its state had gone wrong, {last_one}", last_one.stderr)])
        report.tell_gaps(self._verdict, session, faulty=bool(faults), replayed=replayed)
        if any(fault.known for fault in faults):
            planned = plan.sample() if session.misplayed and not replayed else ()
            for rules, warning in coverage.hidden_by(faults, planned):
                self._untested |= rules
                self._warn([Caution(warning)])
        # By play, what a port with wrong states gets to depends on the luck of its shuffles.
        lucky = plan.by_play and (session.misplayed or not plan.is_played_out)
        self._saw_every_case = not (replayed or lucky)

    def _tried_out(self, session: Session, hello: Greeting) -> Greeting:
        """A program's own steps hide its other differences, so short runs look behind them."""
        own, hangs = session.greeting, any(each.slow for each in session.breakdowns)
        # Such a port would be sent the one refusable draw that comes with `shuffles`.
        unsafe = own.avoids("refusals") and hello.features != own.features
        if hangs or unsafe or scope_of(hello).unasked == scope_of(own).unasked:
            return hello
        short = replace(self._settings, steps=min(self._settings.steps, _STEPS_OF_A_TRIAL))
        with suppress(Breakdown):
            for _ in range(_TRIALS):
                launcher = replace(self._launcher, assumed=hello)
                with Port(launcher) as port:
                    (trial := Session(port, launcher, short)).hold()
                if (hello := _diagnosed(trial, Budget(0))[-1]) == launcher.assumed:
                    break
        return hello

    def _fail(self, fault: PortFailure, hints: Iterable[str] = ()) -> None:
        self._failures.append(report.as_failure(fault, hints, self._settings))
        if fault.script:
            self._traces.setdefault(fault.finding.rule, saved.trace_of(fault))

    def _take_leaks(self, found: LeakTest) -> None:
        for leak in found.failures:
            known = leak.rule == "view.secrets" and leak.rule in self._settings.known
            rerun = report.rerun(leak.rule, self._settings, replayable=bool(leak.game))
            self._failures.append(replace(leak, known=known, rerun=rerun))
            if leak.game:
                self._traces.setdefault(leak.rule, leak_trace(leak))
        self._finished &= not found.breakdown
        if found.tested:
            self._untested.discard("view.secrets")
        for note in found.notes:
            self._verdict.note(note)
        for limit in found.limits:
            self._verdict.limit(limit)
        for caveat in found.caveats:
            self._verdict.caveat(caveat)
        self._warn(found.warnings)

    def _stale_entries(self) -> list[str]:
        """An entry is stale only if its rule was put to the test in a whole run, and held."""
        failing = {rule for each in self._failures for rule in (each.rule, *each.also)}
        self._untested -= failing if self._greeting else set()
        idle, stale = [rule for rule in self._settings.known if rule not in failing], []
        if self._finished and self._counts["steps"] and self._saw_every_case:
            stale = [rule for rule in idle if rule in {*rules_for(self._greeting)} - self._untested]
        elif not self._settings.replay_file:
            self._untested.update(idle)
        if unsure := " ".join(rule for rule in idle if rule not in stale):
            self._verdict.limit(f"This run cannot tell whether these still fail: {unsure}.")
        return stale

    def _conclude(self) -> None:
        verdict, counts, stale = self._verdict, self._counts, self._stale_entries()
        name, rules = self._greeting and self._greeting.name, rules_for(self._greeting)
        verdict.fields |= {"port": name, **counts, "finished": self._finished}
        verdict.cover(rules, self._untested, stale)
        for failure in self._failures:
            verdict.fail(failure)
        for warning in self._warnings.values():
            verdict.warn(warning.message, warning.stderr)
        if self._greeting:
            report.tell_limits_of_hello(verdict, self._greeting)
        summary = report.summary(verdict, self._failures, rules, stale)
        name = printable(shorten(name or "the port", 60))
        verdict.conclude(name, summary, checked=counts["steps"], counts=counts)


def _diagnosed(
    session: Session, budget: Budget
) -> tuple[list[PortFailure], list[list[str]], Greeting]:
    """One failure for each fault, the hints for each, and the `hello` that they add up to."""
    found = [*session.suspects.examined(budget, gave_up=session.gave_up)]
    spells = session.finished and any(each.finding.rule in RULES_OF_THE_WORD for each in found)
    word = own_word(session.launcher, session.plan) if spells else None
    faults = merged(found)
    return faults, *hints_for(faults, found, session.greeting, word)
