"""The machine that holds a port in the same process to the engine."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from hypothesis.stateful import RuleBasedStateMachine

from spoons_verify.conformance.plan import Plan
from spoons_verify.conformance.port.breakdowns import Breakdown
from spoons_verify.conformance.port.conversation import Launcher, Port
from spoons_verify.conformance.port.transport import Handler as Handler
from spoons_verify.protocol import codec
from spoons_verify.protocol.exchange import Exchange
from spoons_verify.protocol.rulebook import rulebook
from spoons_verify.referee.findings import Finding
from spoons_verify.referee.narration import narrate_game
from spoons_verify.stateful.machine import QUICK, GameMachine
from spoons_verify.text import show


def port_machine(start: Callable[[], Handler]) -> type[RuleBasedStateMachine]:
    """A machine that holds a Python port to the engine. `start` gives a fresh port's handler.

    In a pytest file: `TestMyPort = port_machine(lambda: MyPort().handle).TestCase`.
    """

    class PortMachine(GameMachine):
        def __init__(self) -> None:
            super().__init__()
            self._game: list[Exchange] = []
            with _as_test_failure():
                self._port = Port(Launcher(lambda: _with_ids(start())))
            self.plan = Plan.for_port(self._port.greeting, seed=0)

        def check(self, exchanges: list[Exchange]) -> None:
            for exchange in (each for each in exchanges if self.plan.allows(each.request)):
                with _as_test_failure():
                    reply = self._port.ask(exchange.request)
                self._game.append(exchange)
                if finding := self._port.judge(exchange, reply):
                    raise AssertionError(_complaint(finding, self._game))

    PortMachine.TestCase.settings = QUICK
    return PortMachine


def _with_ids(handle: Handler) -> Handler:
    """A call is its own answer's address, so a handler need not echo the id."""

    def handle_with_id(request: codec.Json) -> codec.Json:
        number = request["id"]
        reply = codec.as_json(handle(request))
        assert isinstance(reply, dict), f"the reply must be a dict, not {show(reply)}"
        return reply | {"id": number}

    return handle_with_id


@contextmanager
def _as_test_failure() -> Iterator[None]:
    """Raise the handler's own exception, if it had one, for the sake of its traceback."""
    try:
        yield
    except Breakdown as breakdown:
        raise breakdown.error or AssertionError(f"{breakdown.rule}: {breakdown}") from None


def _complaint(finding: Finding, game: list[Exchange]) -> str:
    expected, actual = finding.shown()
    lines = [f"{finding.rule}: {rulebook()[finding.rule].sentence}", *narrate_game(game)]
    return "\n".join([*lines, finding.message, f"expected: {expected}", f"actual: {actual}"])
