"""What the machine holds to account: the engine, or a port in the same process."""

from collections.abc import Callable, Iterator
from itertools import count

from hypothesis.stateful import RuleBasedStateMachine

from spoons import Draw, Grab, Move, Pass, State
from spoons.rules import Proposal
from spoons_verify.claims import THEOREMS
from spoons_verify.claims.experiments import Glance, Listing, Sighting, Snapshot, Start, Transition
from spoons_verify.conformance.plan import Plan
from spoons_verify.conformance.port.conversation import read_greeting
from spoons_verify.invariants import broken_invariants, everything_in
from spoons_verify.protocol import wire
from spoons_verify.protocol.exchange import Ask, Exchange, message_for
from spoons_verify.protocol.rulebook import rulebook
from spoons_verify.referee.compare import scope_of
from spoons_verify.referee.findings import Finding, judge
from spoons_verify.referee.narration import narrate, narrate_game
from spoons_verify.stateful.machine import QUICK, GameMachine
from spoons_verify.text import show

Handler = Callable[[wire.Json], wire.Json]
"""Takes a request of the protocol as a dict, and returns the reply as one."""


class EngineMachine(GameMachine):
    """Checks the invariants after every step, and the other theorems once for each kind of step."""

    def check(self, exchanges: list[Exchange]) -> None:
        kinds = {e.kind: e for e in exchanges}
        for state in {id(e.after): e.after for e in exchanges}.values():
            assert state is not None
            broken = [invariant.name for invariant in broken_invariants(state)]
            assert not broken, f"{broken} fail in {state}"
        for exchange in kinds.values():
            for experiment in _experiments(exchange):
                for theorem in THEOREMS.values():
                    holds = theorem.holds_of(experiment)
                    assert holds, f"{theorem.name} fails where {narrate(exchange)}"


def _experiments(exchange: Exchange) -> Iterator[object]:
    request, after = exchange.request, exchange.after
    assert isinstance(after, State)
    every = everything_in(after)
    if isinstance(request, Proposal) or exchange.before is None:
        yield Start(every, after.rules)
    elif isinstance(request, Ask):
        player = request.player
        moves: list[Move] = [
            Draw(player),
            Grab(player),
            *(Pass(player, s.hand[-1]) for s in after.seats if s.hand),
        ]
        yield from (Listing(every, after, move) for move in (*moves, *(exchange.moves or ())))
        yield Glance(every, after, player)
    else:
        yield Transition(every, exchange.before, request)
        if not exchange.error:
            yield Snapshot(every, after)
        for event in exchange.events or ():
            yield from (Sighting(every, event, event, seat.player) for seat in after.seats[:2])


EngineMachine.TestCase.settings = QUICK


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

        def _ask(self, message: wire.AnyMessage) -> wire.Json:
            # Through JSON both ways, so that a tuple is as good as a list, as on the wire.
            reply: wire.Json = wire.as_json(self._handle(wire.as_json(message)))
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
