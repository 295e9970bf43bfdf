"""From a wrong answer in a long run to the smallest script that shows it on a fresh process."""

from collections.abc import Sequence
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from spoons.rules import Proposal
from spoons_verify.conformance.explanations import explanation
from spoons_verify.conformance.failures import PortFailure, failures_in
from spoons_verify.conformance.port.breakdowns import Breakdown
from spoons_verify.conformance.port.conversation import Launcher, Port
from spoons_verify.conformance.tables import play_recorded
from spoons_verify.play.plan import Plan
from spoons_verify.play.shrinking.budget import Budget
from spoons_verify.play.shrinking.order import Games
from spoons_verify.play.shrinking.shrinker import Shrinker
from spoons_verify.protocol.exchange import Ask, Exchange, Request, answer_all, games_in
from spoons_verify.referee.known import KnownFailures

# What is slow is charged to the budget by its kind. These keep a hang's report within 15 s.
_FRESH_PROCESS = 1000
_HANG = 3000
_CONFIRMED_HANG = 65_000


class Diagnosis(Struct):
    """Looks into one fault, with processes of its own."""

    launcher: Launcher
    plan: Plan
    fault: PortFailure
    known: KnownFailures
    budget: Budget
    _port: Port | None = None

    def run(self, history: Sequence[list[Request]]) -> PortFailure:
        """`history` is the games that the failing process had played before."""
        fault = self.fault
        if fault.breakdown and fault.breakdown.slow:
            self.budget.charge(_CONFIRMED_HANG)
        try:
            start = self._reproduce(history)
            confirmed = start and self._shrink(start)
        finally:
            self._retire()
        return _classified(confirmed) if confirmed else replace(fault, repeats="no", minimal=False)

    def _shrink(self, start: PortFailure) -> PortFailure | None:
        # One process serves all trials if it can, but a fault that lingers would mislead them.
        for fresh in (True,) if _games(start) > 1 else (False, True):
            trial = partial(self._failing, fresh=fresh)
            shrinker = Shrinker((start.script,), trial, self.plan, self.budget)
            minimal = shrinker.shrink()
            if confirmed := self._trial(shrinker.games[0], fresh=True, patient=True):
                return replace(confirmed, minimal=minimal)
        unshrunk = self._trial(self.fault.script, fresh=True, patient=True)
        return unshrunk and replace(unshrunk, minimal=False)

    def _reproduce(self, history: Sequence[list[Request]]) -> PortFailure | None:
        """The fault on a fresh process: alone, or after ever more of the games before it."""
        own = [exchange.request for exchange in (*self.fault.script, *self.fault.in_flight)]
        counts = dict.fromkeys(min(count, len(history)) for count in (0, 1, 16, 256, len(history)))
        for count in counts:
            earlier = [request for game in history[len(history) - count :] for request in game]
            if found := self._trial(list(answer_all(earlier + own)), fresh=True):
                return found
        return None

    def _failing(self, games: Games, *, fresh: bool) -> Games | None:
        found = self._trial(games[0], fresh=fresh)
        return (found.script,) if found else None

    def _trial(
        self, script: list[Exchange], *, fresh: bool, patient: bool = False
    ) -> PortFailure | None:
        if fresh:
            self._retire()
        if not self._port:
            self.budget.charge(_FRESH_PROCESS)
        try:
            port = self._port = self._port or Port(self.launcher)
        except Breakdown:
            return None
        sought = self.fault.breakdown
        if sought and sought.slow and not patient:
            port.hurry()
        done, capabilities = 0, self.plan.capabilities
        for game in games_in(script):
            # Only the closing grab can be added here, which a port may need before its next game.
            whole = capabilities.fitted(game) if "slow_grabs" in capabilities.avoid else game
            played = play_recorded(port, capabilities, whole, lockstep=sought is not None)
            if played.breakdown:
                self._retire()
                if played.breakdown.slow:
                    self.budget.charge(_HANG if sought and sought.slow else _CONFIRMED_HANG)
            found = next(filter(self._same_fault, failures_in(played, script[:done])), None)
            if found or played.breakdown:
                return found
            done += len(game)
        return None

    def _retire(self) -> None:
        if self._port:
            self._port.stop()
        self._port = None

    def _same_fault(self, other: PortFailure) -> bool:
        """Loosely, since one fault can break several rules, and all should shrink to one report."""
        one = self.fault
        same_rule = one.finding.rule == other.finding.rule
        if one.breakdown or other.breakdown:
            return same_rule and bool(one.breakdown and other.breakdown)
        if self.known.entry_for(one.finding) != self.known.entry_for(other.finding):
            return False
        same_request = len({type(each.step and each.step.request) for each in (one, other)}) == 1
        # A wrong move says more than a wrong code or event would, and no hint may be lost.
        telling = same_request and (one.finding.in_step or not other.finding.in_step)
        return same_rule or bool(telling and explanation(one) <= explanation(other))


def _games(fault: PortFailure) -> int:
    return sum(exchange.starts_game for exchange in fault.script)


def _classified(fault: PortFailure) -> PortFailure:
    """If the fault needs an earlier step that should have changed nothing, blame that step."""
    idle = [each.request for each in fault.script[:-1] if each.after is each.before]
    if _games(fault) > 1:
        fault, rule = replace(fault, repeats="after_earlier_game"), "protocol.games"
    elif idle and fault.minimal and not fault.after_a_mistake:
        rule = "moves.legal" if isinstance(idle[0], Ask) else "refusal.unchanged"
        rule = "protocol.games" if isinstance(idle[0], Proposal) else rule
    else:
        return fault
    finding = replace(fault.finding, rule=rule)
    return fault if fault.breakdown else replace(fault, finding=finding)
