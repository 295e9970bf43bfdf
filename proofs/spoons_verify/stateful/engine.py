"""The machine that holds the engine to the theorems."""

from collections.abc import Iterator

from spoons import Draw, Grab, Move, Pass, State
from spoons.rules import Proposal
from spoons_verify.claims import THEOREMS
from spoons_verify.claims.experiments import Glance, Listing, Sighting, Snapshot, Start, Transition
from spoons_verify.invariants import broken_invariants, everything_in
from spoons_verify.protocol.exchange import Ask, Exchange
from spoons_verify.referee.narration import narrate
from spoons_verify.stateful.machine import QUICK, GameMachine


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
