"""The machine that holds a port in the same process to the engine."""

from collections.abc import Callable
from itertools import count

from hypothesis.stateful import RuleBasedStateMachine

from spoons_verify.conformance.plan import Plan
from spoons_verify.conformance.port.conversation import read_greeting
from spoons_verify.protocol import codec, wire
from spoons_verify.protocol.exchange import Exchange, message_for
from spoons_verify.protocol.rulebook import rulebook
from spoons_verify.referee.compare import scope_of
from spoons_verify.referee.findings import Finding, judge
from spoons_verify.referee.narration import narrate_game
from spoons_verify.stateful.machine import QUICK, GameMachine
from spoons_verify.text import show

Handler = Callable[[codec.Json], codec.Json]
"""Takes a request of the protocol as a dict, and returns the reply as one."""


def port_machine(start: Callable[[], Handler]) -> type[RuleBasedStateMachine]:
    """A machine that holds a Python port to the engine. `start` gives a fresh port's handler.

    In a pytest file: `TestMyPort = port_machine(lambda: MyPort().handle).TestCase`.
    """

    class PortMachine(GameMachine):
        def __init__(self) -> None:
            super().__init__()
            self._handle, self._ids = start(), count(1)
            self._game: list[Exchange] = []
            greeting = read_greeting(self._ask(wire.Hello(next(self._ids))))
            self._scope = scope_of(greeting)
            self.plan = Plan.for_port(greeting, seed=0)

        def _ask(self, message: wire.AnyMessage) -> codec.Json:
            # Through JSON both ways, so that a tuple is as good as a list, as on the wire.
            reply: codec.Json = codec.as_json(self._handle(codec.as_json(message)))
            assert isinstance(reply, dict), f"the reply must be a dict, not {show(reply)}"
            return reply

        def check(self, exchanges: list[Exchange]) -> None:
            for exchange in (each for each in exchanges if self.plan.allows(each.request)):
                reply = self._ask(message_for(exchange.request, next(self._ids)))
                self._game.append(exchange)
                if finding := judge(exchange, reply, self._scope):
                    raise AssertionError(_complaint(finding, self._game))

    PortMachine.TestCase.settings = QUICK
    return PortMachine


def _complaint(finding: Finding, game: list[Exchange]) -> str:
    expected, actual = finding.shown()
    lines = [f"{finding.rule}: {rulebook()[finding.rule].sentence}", *narrate_game(game)]
    return "\n".join([*lines, finding.message, f"expected: {expected}", f"actual: {actual}"])
