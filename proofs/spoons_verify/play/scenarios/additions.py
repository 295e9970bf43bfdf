"""Scenarios of the house rules, and of players who leave."""

from itertools import product

from spoons import Draw, Leave, Pass, Reshuffle, can_reshuffle
from spoons_verify.play import planner
from spoons_verify.play.decks import four
from spoons_verify.play.probes import near_shuffles, strangers
from spoons_verify.play.scenarios.refusals import try_everything
from spoons_verify.play.scenarios.scenario import Scenarios
from spoons_verify.play.script import Script
from spoons_verify.protocol.exchange import Ask

SCENARIOS = Scenarios()


@SCENARIOS.add(3, option="false_grab", situation="false_grabs", early_grab="refused")
def too_early(script: Script) -> None:
    """Grabs are refused until the fourth card is in hand, and then a second spoon is."""
    *three, fourth = four("7")
    script.deal({1: (*three, "KS")}, top=(fourth,))
    try_everything(script)
    planner.send(script, 1, fourth)
    script.draw(1)
    try_everything(script)
    script.do(Pass(script.seats[1].player, "KS"))
    try_everything(script)
    script.take_spoon(1)
    try_everything(script)


@SCENARIOS.add(12, discards="stock")
def under_the_stock(script: Script) -> None:
    """A discard goes under a full stock and an empty one, and comes round again."""
    script.deal_shuffled()
    script.bring_card_to(len(script.seats))
    script.drain(0)
    try_everything(script)
    script.settle()
    script.probe(Reshuffle(script.state.stock))
    for position in script.positions:
        script.relay(position, 0)


@SCENARIOS.add(12, situation="slow_grabs", reshuffle="when_no_four", discards="pile")
def no_reshuffle_with_four(script: Script) -> None:
    """Four of a kind holds up the reshuffle, also after a spoon, until it is broken up."""
    for holder in script.some((1, 0, len(script.seats) - 1), few=1):
        script.restart()
        script.deal_four(holder, "8")
        # The holder is left looking at the stock's last card, with which to break up the four.
        script.expect(script.state.stock, "a card is left to draw")
        for _ in script.state.stock[1:]:
            script.bring_card_to(len(script.seats))
        script.draw(holder)
        for order in (script.state.discard, *near_shuffles(script.state.discard)[:2]):
            script.probe(Reshuffle(order))
        if holder == 1 and len(script.seats) > 2 and script.may("stealth"):
            script.take_spoon(holder)
            script.probe(Reshuffle(script.state.discard))
        script.probe(Draw(script.seats[0].player))
        script.pass_on(holder, 0)
        script.expect(script.state.stock or can_reshuffle(script.state), "a reshuffle is allowed")
        script.draw(0)


@SCENARIOS.add(3, "NO", option="next_dealer", feature="leave")
def leaving(script: Script) -> None:
    """Each seat leaves between rounds, in mid-round and during the scramble, until one is left."""
    moments = ("between rounds", "in mid-round", "in the scramble")
    for position, moment in script.some(list(product(script.positions, moments)), few=3):
        script.restart()
        if len(script.rules.word) > 1:
            script.lose_round(0, false_grab=True)
        if moment == "in mid-round":
            script.deal()
            script.bring_card_to(len(script.seats))
            script.draw(1)
        elif moment == "in the scramble" and len(script.seats) > 2:
            script.deal_four(1, "4")
            script.take_spoon(1)
        player = script.seats[position].player
        script.do(Leave(player))
        for stranger in strangers(script.state):
            script.probe(Leave(stranger))
        script.do(Ask(player))
        if script.state.phase != "over":
            script.deal()
            script.bring_card_to(len(script.seats))
    for _ in script.seats[1:]:
        script.do(Leave(script.pick(script.seats).player))
    for player in script.seats[0].player, -1:
        script.probe(Leave(player))
