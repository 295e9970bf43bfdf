"""The right way to play on each kind of port."""

from collections import deque
from contextlib import suppress

from spoons_verify.conformance.arranging import ArrangingTable
from spoons_verify.conformance.live import Astray, LiveTable
from spoons_verify.conformance.oracle import Oracle, Played
from spoons_verify.conformance.port.conversation import Port
from spoons_verify.play.capabilities import Capabilities
from spoons_verify.play.following import follow
from spoons_verify.protocol.exchange import Game


def table_for(port: Port, capabilities: Capabilities, *, lockstep: bool = False) -> LiveTable:
    kind = ArrangingTable if capabilities.arranges else LiveTable
    return kind(port, capabilities, lockstep=lockstep)


def play_recorded(
    port: Port, capabilities: Capabilities, game: Game, *, lockstep: bool = False
) -> Played:
    """Play one game that is written already, as nearly as the port's own steps let it be."""
    if not (lockstep or capabilities.takes_own_steps):
        oracle = Oracle(port, capabilities)
        oracle.send(game)
        return oracle.collect()
    if not capabilities.takes_own_steps:
        return _one_by_one(Oracle(port, capabilities), game)
    table = table_for(port, capabilities, lockstep=lockstep)
    with suppress(Astray):
        list(follow(game, table, capabilities))
        table.flush()
    table.take()
    return table.played


def _one_by_one(oracle: Oracle, game: Game) -> Played:
    played = Played(deque())
    for step in game:
        if not played.breakdown:
            played.pending.append(step)
            oracle.port.post((step.request,))
            oracle.read(played, 1)
    return played
