"""The right table for each kind of port."""

from contextlib import suppress

from spoons_verify.conformance.arranging import ArrangingTable
from spoons_verify.conformance.live import Astray, LiveTable
from spoons_verify.conformance.oracle import Played
from spoons_verify.conformance.port.conversation import Port
from spoons_verify.play.capabilities import Capabilities
from spoons_verify.protocol.exchange import Game


def table_for(port: Port, capabilities: Capabilities, *, lockstep: bool = False) -> LiveTable:
    kind = ArrangingTable if capabilities.arranges else LiveTable
    return kind(port, capabilities, lockstep=lockstep)


def play_recorded(
    port: Port, capabilities: Capabilities, game: Game, *, lockstep: bool = False
) -> Played:
    table = table_for(port, capabilities, lockstep=lockstep)
    with suppress(Astray):
        table.replay(game)
        table.flush()
    table.take()
    return table.played
