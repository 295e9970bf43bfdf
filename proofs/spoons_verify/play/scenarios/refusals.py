"""Scenarios of what the rules turn away."""

from typing import Any

from msgspec.structs import asdict

from spoons import Draw, Pass
from spoons.rules import Proposal
from spoons_verify.play.probes import every_kind_of_action, strangers
from spoons_verify.play.scenarios.scenario import Scenarios
from spoons_verify.play.script import Script
from spoons_verify.protocol.exchange import Ask

SCENARIOS = Scenarios()


def try_everything(script: Script) -> None:
    """Ask about every number, and try every action that will be refused."""
    seats = script.seats
    players = [*dict.fromkeys(s.player for s in (*seats[:2], seats[-1])), *strangers(script.state)]
    for action in every_kind_of_action(script.state, players):
        script.probe(action)
    for player in players:
        script.do(Ask(player))


@SCENARIOS.add(3, "X")
def refusals(script: Script) -> None:
    """Every action that can be refused, in every phase, from players seated, out and unknown."""
    try_everything(script)
    if script.may("slow_grabs"):
        script.deal_four(0, "5")
    else:
        script.deal()
    try_everything(script)
    script.relay(0)
    if script.may("queues"):
        script.draw(0)
    script.draw(1)
    if len(script.seats) > 2:
        script.deal_four(0, "5")
        script.take_spoon(0)
    try_everything(script)
    script.restart()
    script.knock_out(1, false_grab=True)
    try_everything(script)
    if script.state.phase != "over":
        script.deal()
        try_everything(script)
        for _ in script.seats[1:]:
            if len(script.seats) > 1:
                script.knock_out(script.seats[0].player, false_grab=True)
        try_everything(script)


@SCENARIOS.add(12)
def empty_stock(script: Script) -> None:
    """The stock runs out while nothing has been discarded."""
    script.deal_shuffled()
    for _ in script.state.stock[1:]:
        script.relay(0)
    script.draw(0)
    try_everything(script)
    script.pass_on(0)
    try_everything(script)


@SCENARIOS.add(2, situation="refusals")
def bad_rules(script: Script) -> None:
    """Rules out of range are refused, and the game goes on by its own."""
    changes: list[dict[str, Any]] = [{"players": count} for count in (1, 13, 0, -2, 258)]
    changes += [{"word": word} for word in ("", "Z" * 33, "🥄" * 33)]
    for change in changes:
        script.restart()
        script.deal()
        script.probe(Proposal(**asdict(script.rules) | change))
        script.draw(0)
        script.grab(1)


def while_a_reshuffle_is_due(script: Script) -> None:
    """No unasked reshuffle may go with a refusal. A port that tosses a coin gets many chances."""
    script.deal_shuffled()
    for _ in range(6):
        script.drain(0)
        for position in script.positions[1:]:
            script.relay(position)
        script.probe(Pass(script.seats[-1].player, script.seats[0].hand[0]))
        script.probe(Draw(script.pick(strangers(script.state))))
        script.draw(0)
