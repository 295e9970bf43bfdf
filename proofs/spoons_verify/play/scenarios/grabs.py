"""Scenarios of who may take a spoon."""

from itertools import product

from spoons import Pass
from spoons.cards import RANKS
from spoons_verify.play import planner
from spoons_verify.play.decks import four, near_misses, shuffled
from spoons_verify.play.scenarios.scenario import Scenarios
from spoons_verify.play.script import Script
from spoons_verify.protocol.exchange import Ask

SCENARIOS = Scenarios()


@SCENARIOS.add(3, option="false_grab")
def four_of_a_kind(script: Script) -> None:
    """Four of a kind in every rank, held by each seat in turn."""
    for index, rank in script.some(list(enumerate(RANKS)), few=1):
        position = index % len(script.seats)
        script.restart()
        script.deal({position: shuffled(four(rank), script.random)})
        script.take_spoon(position)


@SCENARIOS.add(2, option="false_grab", situation="false_grabs")
def nearly_four_of_a_kind(script: Script) -> None:
    """Grabs with three of a kind, two pairs, four of a suit and a run."""
    for hand in script.some(near_misses(script.pick(RANKS)), few=1):
        position = script.pick(script.positions)
        script.restart()
        script.deal({position: hand})
        script.grab(position)


@SCENARIOS.add(3, option="false_grab")
def the_fourth_card(script: Script) -> None:
    """The fourth card waits, is drawn, is taken into the hand, or is passed away again."""
    holder = script.pick(script.positions[1:])
    *three, fourth = four(script.pick(RANKS[1:]))
    stages = range(5 if script.may("slow_grabs") else 3)
    cases = list(product((holder, 0), stages))
    for grabber, stage in [(holder, 1), *script.some(cases, few=1)] if script.brief else cases:
        script.restart()
        script.deal({holder: (*three, "AS")}, top=(fourth, "AH"))
        planner.send(script, holder, fourth)
        player = script.seats[holder].player
        if stage >= 1:
            script.draw(holder)
        if stage >= 2:
            script.do(Pass(player, "AS"))
        if stage >= 3:
            script.draw(holder)
        if stage >= 4:
            script.pass_on(holder, 0)
        script.grab(grabber)


@SCENARIOS.add(3, option="false_grab")
def another_players_four(script: Script) -> None:
    """A first grab while only another seat has four of a kind, or had it in the round before."""
    for holder in script.some(script.positions, few=1):
        script.restart()
        script.deal_four(holder, "J")
        script.grab(holder - 1)
    script.restart()
    lose = script.lose_round if script.brief else script.knock_out
    lose(1, false_grab=False)
    if script.state.phase != "over":
        script.deal()
        script.grab(0)


@SCENARIOS.add(2)
def dead_heat(script: Script) -> None:
    """Two seats have four of a kind at once, and only the order of their grabs decides."""
    for quick, slow in script.some(((0, 1), (1, 0)), few=1):
        script.restart()
        if script.collects_fours and (len(script.seats) > 2 or not script.may("slow_grabs")):
            script.deal_four(quick, "2")  # By play, a second four is worth it only head to head.
        else:
            script.deal({quick: four("2"), slow: four("T")})
        script.scramble(quick, slow)


@SCENARIOS.add(6, situation="stealth")
def stealth(script: Script) -> None:
    """Cards move on after the first spoon, and the others follow when the four is long gone."""
    script.deal_four(1, "3")
    script.take_spoon(1)
    if len(script.seats) > 2:
        for position in script.positions:
            script.do(Ask(script.seats[position].player))
            script.relay(position, 0)
        script.draw(0)
        script.grab(1)
        for position in script.positions[2:]:
            script.take_spoon(position)
        script.deal()
        script.grab(1)


def while_all_look_at_a_card(script: Script) -> None:
    """The race starts with cards drawn and queued, which a port's own grabs must leave alone."""
    last = script.positions[-1]
    for rank in RANKS[:6]:
        *three, fourth = four(rank)
        script.restart()
        script.deal({last: (*three, "KS")}, top=(fourth,))
        planner.send(script, last, fourth)
        for position in reversed(script.positions):
            script.draw(position)
            for _ in range(2 if position >= last - 1 else 0):
                script.bring_card_to(position)
        script.do(Pass(script.seats[last].player, "KS"))
        script.scramble(last, 0)
