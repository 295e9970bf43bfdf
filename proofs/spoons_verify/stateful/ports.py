"""The machine that holds a port in the same process to the engine."""

import warnings
from collections.abc import Callable, Sequence
from functools import cache

from hypothesis.stateful import RuleBasedStateMachine

from spoons_verify.conformance.failures import PortFailure, failures_in
from spoons_verify.conformance.leaks import find_leaks
from spoons_verify.conformance.leaks.outcome import FOR_EVERY_TABLE
from spoons_verify.conformance.live import Astray
from spoons_verify.conformance.luck import Luck
from spoons_verify.conformance.options import RunOptions
from spoons_verify.conformance.port.breakdowns import Breakdown
from spoons_verify.conformance.port.conversation import Launcher, Port
from spoons_verify.conformance.port.transport import Handler as Handler
from spoons_verify.conformance.tables import table_for
from spoons_verify.play.plan import Plan
from spoons_verify.protocol import codec
from spoons_verify.protocol.exchange import Exchange
from spoons_verify.reports.failure import Failure
from spoons_verify.reports.prose import describe
from spoons_verify.stateful.machine import FROM_THE_PROFILE, GameMachine
from spoons_verify.text import show


def port_machine(start: Callable[[], Handler]) -> type[RuleBasedStateMachine]:
    """A machine that holds a Python port to the engine. `start` gives a fresh port's handler.

    In a pytest file: `TestMyPort = port_machine(lambda: MyPort().handle).TestCase`.
    """
    launcher = Launcher(lambda: _with_ids(start()))

    # Twins need steering and many plays, so the kit's own test is made, once for all games.
    fault_in_views = cache(lambda: _fault_in_views(launcher))

    luck = Luck()

    class PortMachine(GameMachine):
        def __init__(self) -> None:
            super().__init__()
            if fault := fault_in_views():
                raise fault
            port = _started(launcher)
            self.plan = Plan.for_port(port.greeting, seed=0)
            self._live, self.table = table_for(port, self.plan.capabilities), self._play

        def teardown(self) -> None:
            super().teardown()
            luck.add(self._live.played)

        def _play(self, exchange: Exchange) -> Sequence[Exchange]:
            try:
                return self._live(exchange)
            except Astray:
                luck.add(self._live.played)
                if too_lucky := luck.failure():
                    raise _complaint(too_lucky) from None
                raise
            finally:
                self._fail_at_a_fault()

        def check(self, exchanges: list[Exchange]) -> None:
            try:
                self._live.flush()
            finally:
                self._fail_at_a_fault()

        def _fail_at_a_fault(self) -> None:
            for failure in failures_in(self._live.played):
                raise _as_error(failure.breakdown) if failure.breakdown else _complaint(failure)

    PortMachine.TestCase.settings = FROM_THE_PROFILE
    return PortMachine


def _started(launcher: Launcher) -> Port:
    try:
        return Port(launcher)
    except Breakdown as breakdown:
        raise _as_error(breakdown) from None


def _fault_in_views(launcher: Launcher) -> Exception | None:
    greeting, default = _started(launcher).greeting, RunOptions(())
    if not greeting.offers("view"):
        return None
    plan = Plan.for_port(greeting, default.seed)
    found = find_leaks(launcher, plan, seed=default.seed, steps=FOR_EVERY_TABLE)
    if found.breakdown:
        return _as_error(found.breakdown)
    if not (found.tested or found.failures):
        warnings.warn(" ".join(found.limits), stacklevel=1)
    return next(map(_complaint, found.failures), None)


def _with_ids(handle: Handler) -> Handler:
    """A call's result can only be its own answer, so a handler need not echo the id."""

    def handle_with_id(request: codec.Json) -> codec.Json:
        number = request["id"]
        reply = codec.as_json(handle(request))
        assert isinstance(reply, dict), f"the reply must be a dict, not {show(reply)}"
        return reply | {"id": number}

    return handle_with_id


def _as_error(breakdown: Breakdown) -> Exception:
    """The handler's own exception, if it had one, for the sake of its traceback."""
    return breakdown.error or AssertionError(f"{breakdown.rule}: {breakdown}")


def _complaint(failure: Failure | PortFailure) -> AssertionError:
    if isinstance(failure, PortFailure):
        failure = Failure.of(failure.finding, game=failure.script)
    return AssertionError(f"{failure.rule}: " + "\n".join(describe(failure)))
