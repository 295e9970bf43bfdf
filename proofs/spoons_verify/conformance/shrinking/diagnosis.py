"""From a wrong answer in a long run to the smallest script that shows it on a fresh process."""

import time
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from spoons.rules import Proposal
from spoons_verify.conformance.plan import Plan
from spoons_verify.conformance.port.conversation import Launcher, Played, Port
from spoons_verify.conformance.port.replies import Breakdown
from spoons_verify.conformance.shrinking.shrink import Shrinker
from spoons_verify.protocol.exchange import Ask, Exchange, Request, answer_all, games_in
from spoons_verify.referee.findings import Finding

QUICK_TIMEOUT = 0.25
"""Seconds that pass for a hang while shrinking. The real timeout confirms the result."""


class Failure(Struct, frozen=True):
    """A script whose last step the port gets wrong. It is empty if no game is needed."""

    finding: Finding
    script: list[Exchange]
    breakdown: Breakdown | None = None
    repeats: Literal["alone", "after_earlier_game", "no"] = "alone"
    minimal: bool = True
    known: bool = False
    also: frozenset[str] = frozenset()
    in_flight: Sequence[Exchange] = ()
    """What had been sent beyond the script: a port that dies may lose replies that it had made."""

    @property
    def rules(self) -> frozenset[str]:
        return self.also | {self.finding.rule}

    @property
    def size(self) -> tuple[int, int]:
        state = self.script[-1].after if self.script else None
        return state.rules.players if state else 0, len(self.script)


def broken_off(breakdown: Breakdown, script: Sequence[Exchange] = ()) -> Failure:
    finding = Finding(breakdown.rule, str(breakdown), "", "one reply on one line", None)
    return Failure(finding, list(script), breakdown)


def failures_in(played: Played, earlier: Sequence[Exchange] = ()) -> Iterator[Failure]:
    for index, finding in played.findings.items():
        yield Failure(finding, [*earlier, *played.game[: index + 1]])
    # What a port does once its state has gone astray is only more of the same fault.
    if played.breakdown and not played.astray:
        yield broken_off(played.breakdown, [*earlier, *played.game[: played.compared + 1]])


class Diagnosis:
    """Looks into one failure, with processes of its own."""

    def __init__(self, launcher: Launcher, plan: Plan, failure: Failure) -> None:
        self._launcher, self._plan, self._failure = launcher, plan, failure
        self._port: Port | None = None

    def run(self, history: Sequence[list[Request]], deadline: float) -> Failure:
        """`history` is the games that the failing process had played before."""
        failure = self._failure
        if failure.breakdown and failure.breakdown.general:
            return replace(failure, script=[])
        if failure.breakdown and failure.breakdown.slow:
            # Confirming a hang takes a whole timeout, which comes out of the time for shrinking.
            deadline -= min(self._launcher.timeout, (deadline - time.monotonic()) / 2)
        try:
            start = self._reproduce(history)
            confirmed = start and self._shrink(start, deadline)
        finally:
            self._retire()
        return (
            _classified(confirmed) if confirmed else replace(failure, repeats="no", minimal=False)
        )

    def _shrink(self, start: Failure, deadline: float) -> Failure | None:
        # One process serves all trials if it can, but a fault that lingers would mislead them.
        for fresh in (True,) if _games(start) > 1 else (False, True):
            trial = partial(self._index, fresh=fresh)
            shrinker = Shrinker(start.script, trial, self._plan, deadline)
            minimal = shrinker.shrink()
            if confirmed := self._trial(shrinker.script, fresh=True, patient=True):
                return replace(confirmed, minimal=minimal)
        unshrunk = self._trial(self._failure.script, fresh=True, patient=True)
        return unshrunk and replace(unshrunk, minimal=False)

    def _reproduce(self, history: Sequence[list[Request]]) -> Failure | None:
        """The failure on a fresh process: alone, or after ever more of the games before it."""
        own = [exchange.request for exchange in (*self._failure.script, *self._failure.in_flight)]
        counts = dict.fromkeys(min(count, len(history)) for count in (0, 1, 16, 256, len(history)))
        for count in counts:
            earlier = [request for game in history[len(history) - count :] for request in game]
            if found := self._trial(list(answer_all(earlier + own)), fresh=True):
                return found
        return None

    def _index(self, script: list[Exchange], *, fresh: bool) -> int | None:
        found = self._trial(script, fresh=fresh)
        return len(found.script) - 1 if found else None

    def _trial(
        self, script: list[Exchange], *, fresh: bool, patient: bool = False
    ) -> Failure | None:
        if fresh:
            self._retire()
        try:
            port = self._port = self._port or Port(self._launcher)
        except Breakdown:
            return None
        sought = self._failure.breakdown
        if sought and sought.slow and not patient:
            port.timeout = min(port.timeout, QUICK_TIMEOUT)
        done = 0
        for game in games_in(script):
            played = port.play(game, lockstep=sought is not None)
            if played.breakdown:
                self._retire()
            found = next(filter(self._same_fault, failures_in(played, script[:done])), None)
            if found or played.breakdown:
                return found
            done += len(game)
        return None

    def _retire(self) -> None:
        port, self._port = self._port, None
        if port:
            port.stop()

    def _same_fault(self, other: Failure) -> bool:
        """Loosely, since one fault can break several rules, and all should shrink to one report."""
        one = self._failure
        same_rule = one.finding.rule == other.finding.rule
        if one.breakdown or other.breakdown:
            return same_rule and bool(one.breakdown and other.breakdown)
        return same_rule or type(one.script[-1].request) is type(other.script[-1].request)


def _games(failure: Failure) -> int:
    return sum(exchange.starts_game for exchange in failure.script)


def _classified(failure: Failure) -> Failure:
    """A step that should leave no trace, but that the failure cannot do without, is the culprit."""
    idle = [each.request for each in failure.script[:-1] if each.after is each.before]
    if _games(failure) > 1:
        failure, rule = replace(failure, repeats="after_earlier_game"), "protocol.games"
    elif idle and failure.minimal:
        rule = "moves.legal" if isinstance(idle[0], Ask) else "refusal.unchanged"
        rule = "protocol.games" if isinstance(idle[0], Proposal) else rule
    else:
        return failure
    finding = replace(failure.finding, rule=rule)
    return failure if failure.breakdown else replace(failure, finding=finding)
