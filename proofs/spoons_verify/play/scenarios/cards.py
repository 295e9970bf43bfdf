"""Scenarios of dealing, passing and reshuffling."""

from spoons import DECK, Deal, Pass, Reshuffle
from spoons.cards import HAND_SIZE
from spoons_verify.play.probes import cards_elsewhere, near_shuffles
from spoons_verify.play.scenarios.scenario import Scenarios
from spoons_verify.play.script import Script

SCENARIOS = Scenarios()


@SCENARIOS.add(7)
def dealing(script: Script) -> None:
    """Decks that are not the 52 cards, then a sorted and a shuffled one."""
    for deck in near_shuffles(DECK):
        script.probe(Deal(deck))
    script.open_round(DECK)
    script.restart()
    script.deal_shuffled()


@SCENARIOS.add(5)
def passing(script: Script) -> None:
    """Cards go round the table: the drawn card, then one from each place in the hand."""
    script.deal_shuffled()
    for place in (None, *range(HAND_SIZE)):
        for position in script.positions:
            script.relay(position, place)


@SCENARIOS.add(3, situation="refusals")
def cards_not_held(script: Script) -> None:
    """Each seat tries to pass cards that lie elsewhere."""
    script.deal_shuffled()
    script.bring_card_to(len(script.seats))
    for position in script.positions:
        script.draw(position)
        if position == 1 and script.may("queues"):
            script.relay(0)
            script.draw(0)
        player = script.seats[position].player
        for card in cards_elsewhere(script.state, player):
            script.probe(Pass(player, card))


@SCENARIOS.add(11, situation="queues")
def queues(script: Script) -> None:
    """The whole stock queues before each player in turn, and is then reshuffled."""
    script.deal_shuffled()
    for position in script.positions:
        script.drain(position)
    if not script.state.stock:
        script.reshuffle()
    script.draw(0)


@SCENARIOS.add(8, discards="pile")
def reshuffling(script: Script) -> None:
    """Three reshuffles in a round, with cards drawn and queued and four of a kind in hand."""
    four_can_wait = script.may("slow_grabs") and script.capabilities.takes_dealt_four
    with_four = four_can_wait and script.rules.reshuffle == "when_empty"
    if with_four:
        script.deal_four(1, "9")
    else:
        script.deal()
    script.drain(0)
    script.probe(Reshuffle(script.state.discard))
    for position in (*script.positions[1:], *script.positions[1:]):
        script.relay(position)
    script.draw(1)
    for order in near_shuffles(script.state.discard):
        script.probe(Reshuffle(order))
    script.reshuffle()
    for again in range(2):
        script.drain(0)
        script.offer(Pass(script.seats[1].player, script.seats[1].drawn or DECK[0]))
        script.relay(1)
        for position in script.positions[2:]:
            script.drain(position)
        if again and with_four and len(script.seats) > 2 and script.may("stealth"):
            script.take_spoon(1)
        script.reshuffle()
        script.draw(0)


def long_round(script: Script) -> None:
    """One round of thousands of moves. It is too long for a vector."""
    script.deal_shuffled()
    while len(script.exchanges) < 4500:
        script.drain(0)
        script.settle()
        script.reshuffle()
