"""A whole run of the kit against one port, which tells the verdict what it finds."""

from collections.abc import Callable, Iterable
from contextlib import suppress

from msgspec.structs import replace

from spoons_verify.conformance import leaks, report, saved
from spoons_verify.conformance.coverage import rules_for
from spoons_verify.conformance.failures import broken_off
from spoons_verify.conformance.hints import whole_hello
from spoons_verify.conformance.options import RunOptions
from spoons_verify.conformance.port.breakdowns import Breakdown
from spoons_verify.conformance.port.conversation import Launcher, Port
from spoons_verify.conformance.port.transport import DoesNotStart, Startable
from spoons_verify.conformance.session import Session
from spoons_verify.logs.known_failures import read_known_failures
from spoons_verify.logs.resending import games_to_send
from spoons_verify.play.shrinking.budget import Budget
from spoons_verify.protocol.wire import Greeting
from spoons_verify.referee.compare import scope_of
from spoons_verify.reports.verdict import Caution, CheckVerdict
from spoons_verify.text import printable

_TRIALS, _STEPS_OF_A_TRIAL = 5, 8000


class Run:
    """`port` stands in for the command of the settings: it may be one in this process."""

    def __init__(
        self, settings: RunOptions, verdict: CheckVerdict, port: Startable | None = None
    ) -> None:
        verdict.fields.update(port=None, seed=settings.seed, steps=0, games=0, finished=False)
        verdict.rerun = settings.as_command()
        verdict.cover(rules_for(None), untested=rules_for(None))
        if settings.known_file:
            settings = replace(settings, known=read_known_failures(settings.known_file))
        self._settings, self._verdict = settings, verdict
        self._launcher = Launcher(port or settings.command, settings.timeout)
        self._greeting: Greeting | None = None
        self._warned: set[str] = set()
        self._untested, self._saw_every_case = {*rules_for(None)}, False

    def make(self, progress: Callable[[int], None] = lambda steps: None) -> None:
        settings, verdict, file = self._settings, self._verdict, self._settings.replay_file
        try:
            if file and (found := leaks.leaks_in_file(self._launcher, file)):
                self._greeting, self._untested = found.greeting, {*rules_for(found.greeting)}
                verdict.fields.update(steps=found.steps, games=found.games, finished=True)
                self._take_leaks(found)
            else:
                self._play(progress)
        except Breakdown as breakdown:
            verdict.fail(report.as_failure(broken_off(breakdown), [], settings))
        except DoesNotStart as error:
            fault = broken_off(Breakdown("protocol.hello", printable(str(error))))
            verdict.fail(report.as_failure(fault, [], settings))
            verdict.error(str(error))
        stale = self._stale_entries() if self._greeting else []
        report.conclude(verdict, self._greeting, self._untested, stale)
        if settings.save:
            saved.save(verdict.failures(), settings.save, settings.inputs)

    def _warn(self, warnings: Iterable[Caution]) -> None:
        for warning in warnings:
            if warning.message not in self._warned:
                self._verdict.warn(warning.message, warning.stderr)
            self._warned.add(warning.message)

    def _play(self, progress: Callable[[int], None]) -> None:
        settings, verdict, file = self._settings, self._verdict, self._settings.replay_file
        exchanges, limits, skipped = games_to_send(file) if file else ([], [], None)
        if skipped and (warning := skipped.warning()):
            verdict.warn(warning)
        for limit in limits:
            verdict.limit(limit)
        with Port(self._launcher) as port:
            self._greeting, session = port.greeting, Session(port, settings, progress)
            capabilities = session.plan.capabilities
            session.hold(saved.playable(file, exchanges, capabilities, verdict) if file else None)
        self._take_session(session)
        if (
            port.greeting.offers("view")
            and session.finished
            and session.coverage.steps
            and not file
        ):
            found = leaks.find_leaks(
                self._launcher,
                session.plan,
                seed=settings.seed,
                steps=settings.steps,
                budget=settings.budget,
                faulty=bool(session.suspects),
                every_field="view.secrets" in settings.known,
            )
            self._take_leaks(found)

    def _take_session(self, session: Session) -> None:
        plan, coverage, verdict = session.plan, session.coverage, self._verdict
        verdict.fields.update(steps=coverage.steps, games=coverage.games, finished=session.finished)
        self._untested, replayed = coverage.untested, bool(self._settings.replay_file)
        faults, hints, hello = session.diagnosed(self._settings.budget())
        if hello != session.greeting:
            last = max(sum(not fault.known for fault in faults) - 1, 0)
            hints[last].append(whole_hello(self._tried_out(session, hello)))
        for fault, its_hints in zip(faults, hints, strict=True):
            verdict.fail(report.as_failure(fault, its_hints, self._settings))
        self._warn(session.warnings)
        if not any(fault.breakdown for fault in faults):
            for breakdown in session.breakdowns[-1:]:
                verdict.warn(f"after its state had gone wrong, {breakdown}", breakdown.stderr)
        report.tell_gaps(verdict, session, replayed=replayed)
        if any(fault.known for fault in faults):
            planned = plan.sample() if session.misplayed and not replayed else ()
            for rules, warning in coverage.hidden_by(faults, planned):
                self._untested |= rules
                verdict.warn(warning)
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
                with Port(replace(self._launcher, assumed=hello)) as port:
                    (trial := Session(port, short)).hold()
                if (hello := trial.diagnosed(Budget(0))[-1]) == trial.greeting:
                    break
        return hello

    def _take_leaks(self, found: leaks.LeakTest) -> None:
        verdict = self._verdict
        for leak in found.failures:
            known = leak.rule == "view.secrets" and leak.rule in self._settings.known
            rerun = report.rerun(leak.rule, self._settings, replayable=bool(leak.game))
            verdict.fail(replace(leak, known=known, rerun=rerun))
        verdict.fields["finished"] &= not found.breakdown
        if found.tested:
            self._untested.discard("view.secrets")
        for note in found.notes:
            verdict.note(note)
        for limit in found.limits:
            verdict.limit(limit)
        for caveat in found.caveats:
            verdict.caveat(caveat)
        self._warn(found.warnings)

    def _stale_entries(self) -> list[str]:
        """An entry is stale only if its rule was put to the test in a whole run, and held."""
        verdict, stale = self._verdict, []
        failing = {rule for each in verdict.failures() for rule in (each.rule, *each.also)}
        self._untested -= failing
        idle = [rule for rule in self._settings.known if rule not in failing]
        if verdict.fields["finished"] and verdict.fields["steps"] and self._saw_every_case:
            stale = [rule for rule in idle if rule in {*rules_for(self._greeting)} - self._untested]
        elif not self._settings.replay_file:
            self._untested.update(idle)
        if unsure := " ".join(rule for rule in idle if rule not in stale):
            verdict.limit(f"This run cannot tell whether these still fail: {unsure}.")
        return stale
