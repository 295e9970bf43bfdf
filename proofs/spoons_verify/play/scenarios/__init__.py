"""Scripted games, each aimed at a few rules and playable under any `Rules`.

At one table they are the vectors. The kit also plays them at every table that a port supports.
"""

from collections.abc import Callable
from random import Random

from msgspec import Struct

from spoons import DECK, Deal, Draw, Pass, Reshuffle, Rules
from spoons.cards import HAND_SIZE, RANKS
from spoons.rules import Proposal
from spoons_verify.play.decks import four, near_misses, shuffled
from spoons_verify.play.probes import (
    cards_elsewhere,
    every_kind_of_action,
    near_shuffles,
    strangers,
)
from spoons_verify.play.script import Script
from spoons_verify.protocol.exchange import Ask, Exchange, answer


class Scenario(Struct, frozen=True):
    """`vector` is the rules of its vector; `option` is the one option that changes how it goes."""

    write: Callable[[Script], None]
    vector: Rules
    option: str | None

    def play(self, rules: Rules, random: Random) -> list[Exchange]:
        script = Script(rules, random)
        self.write(script)
        return script.exchanges


SCENARIOS: list[Scenario] = []
Writer = Callable[[Script], None]


def scenario(
    players: int, word: str = "SPOONS", option: str | None = None
) -> Callable[[Writer], Writer]:
    def register(write: Writer) -> Writer:
        SCENARIOS.append(Scenario(write, Rules(players, word), option))
        return write

    return register


@scenario(7)
def dealing(script: Script) -> None:
    """Decks that are not the 52 cards, then a sorted and a shuffled one."""
    for deck in near_shuffles(DECK):
        script.do(Deal(deck))
    script.do(Deal(DECK))
    script.restart()
    script.deal_shuffled()


@scenario(5)
def passing(script: Script) -> None:
    """Cards go round the table: the drawn card, then one from each place in the hand."""
    script.deal_shuffled()
    for place in (None, *range(HAND_SIZE)):
        for position in script.positions if script.state.stock else ():
            script.relay(position, place)


@scenario(3)
def cards_not_held(script: Script) -> None:
    """Each seat tries to pass cards that lie elsewhere."""
    script.deal_shuffled()
    script.bring_card_to(len(script.seats))
    for position in script.positions:
        if position:
            script.pass_on(position - 1)
        script.draw(position)
        if position == 1:
            script.relay(0)
            script.draw(0)
        player = script.seats[position].player
        for card in cards_elsewhere(script.state, player):
            script.do(Pass(player, card))


@scenario(11)
def queues(script: Script) -> None:
    """The whole stock queues before each player in turn, and is then reshuffled."""
    script.deal_shuffled()
    for position in script.positions:
        script.drain(position)
    script.reshuffle()
    script.draw(0)


@scenario(8)
def reshuffling(script: Script) -> None:
    """Three reshuffles in a round, with cards drawn and queued and four of a kind in hand."""
    script.deal({1: four("9")})
    script.drain(0)
    script.reshuffle()
    for position in (*script.positions[1:], *script.positions[1:]):
        script.relay(position)
    script.draw(1)
    for order in near_shuffles(script.state.discard):
        script.do(Reshuffle(order))
    script.reshuffle()
    for again in range(2):
        script.drain(0)
        script.pass_on(1)
        script.relay(1)
        for position in script.positions[2:]:
            script.drain(position)
        if again and len(script.seats) > 2:
            script.grab(1)
        script.reshuffle()
        script.draw(0)


def try_everything(script: Script) -> None:
    """Ask about every number, and try every action that will be refused."""
    seats = script.seats
    players = [*dict.fromkeys(s.player for s in (*seats[:2], seats[-1])), *strangers(script.state)]
    for action in every_kind_of_action(script.state, players):
        if answer(script.state, action).error:
            script.do(action)
    for player in players:
        script.do(Ask(player))


@scenario(3, "X")
def refusals(script: Script) -> None:
    """Every action that can be refused, in every phase, from players seated, out and unknown."""
    try_everything(script)
    script.deal({0: four("5")})
    try_everything(script)
    script.relay(0)
    script.draw(0)
    script.draw(1)
    if len(script.seats) > 2:
        script.grab(0)
    try_everything(script)
    script.restart()
    script.knock_out(1, false_grab=True)
    try_everything(script)
    if script.state.phase == "deal":
        script.deal()
        try_everything(script)
        script.grab(0)
        while len(script.seats) > 1:
            script.knock_out(script.seats[0].player, false_grab=True)
        try_everything(script)


@scenario(12)
def empty_stock(script: Script) -> None:
    """The stock runs out while nothing has been discarded."""
    script.deal_shuffled()
    while len(script.state.stock) > 1:
        script.relay(0)
    script.draw(0)
    try_everything(script)
    script.pass_on(0)
    try_everything(script)


@scenario(3, option="false_grab")
def four_of_a_kind(script: Script) -> None:
    """Four of a kind in every rank, held by each seat in turn."""
    for index, rank in enumerate(RANKS):
        position = index % len(script.seats)
        script.restart()
        script.deal({position: shuffled(four(rank), script.random)})
        script.grab(position)


@scenario(2, option="false_grab")
def nearly_four_of_a_kind(script: Script) -> None:
    """Grabs with three of a kind, two pairs, four of a suit and a run."""
    for hand in near_misses(script.pick(RANKS)):
        position = script.pick(script.positions)
        script.restart()
        script.deal({position: hand})
        script.grab(position)


@scenario(3, option="false_grab")
def the_fourth_card(script: Script) -> None:
    """The fourth card waits, is drawn, is taken into the hand, or is passed away again."""
    holder = script.pick(script.positions[1:])
    *three, fourth = four(script.pick(RANKS[1:]))
    for grabber in (holder, 0):
        for stage in range(5):
            script.restart()
            script.deal({holder: (*three, "AS")}, top=(fourth, "AH"))
            script.bring_card_to(holder)
            if stage >= 1:
                script.draw(holder)
            if stage >= 2:
                script.pass_on(holder, 3)
            if stage >= 3:
                script.bring_card_to(holder)
                script.draw(holder)
            if stage >= 4:
                script.pass_on(holder, 0)
            script.grab(grabber)


@scenario(3, option="false_grab")
def another_players_four(script: Script) -> None:
    """A first grab while only another seat has four of a kind, or had it in the round before."""
    for holder in script.positions:
        script.restart()
        script.deal({holder: four("J")})
        script.grab(holder - 1)
    script.restart()
    script.knock_out(1, false_grab=False)
    if script.state.phase == "deal":
        script.deal()
        script.grab(0)


@scenario(6)
def stealth(script: Script) -> None:
    """Cards move on after the first spoon, and the others follow when the four is long gone."""
    script.deal({1: four("3")})
    script.grab(1)
    if script.state.phase == "play":
        for position in script.positions:
            script.do(Ask(script.seats[position].player))
            script.relay(position, 0)
        script.draw(0)
        for position in script.positions[1:]:
            script.grab(position)
        script.deal()
        script.grab(1)


@scenario(3, "NO", option="next_dealer")
def eliminations(script: Script) -> None:
    """Each player goes out by a false grab and by being slow, and the others play on."""
    for player in range(script.rules.players):
        for false_grab in (True, False):
            script.restart()
            script.knock_out(player, false_grab=false_grab)
            if script.state.phase == "deal":
                script.deal_shuffled()
                script.do(Draw(player))
                script.bring_card_to(len(script.seats))


@scenario(9, "X", option="next_dealer")
def shortest_game(script: Script) -> None:
    """A whole game in which the winner never loses a round."""
    for player in shuffled_players(script)[1:]:
        script.knock_out(player, false_grab=script.pick((True, True, False)))


@scenario(3, "ȚĂ🥄Ă", option="next_dealer")
def longest_game(script: Script) -> None:
    """A whole game in which everyone comes within a letter of going out."""
    players = shuffled_players(script)
    for player in players * (len(script.rules.word) - 1) + players[1:]:
        script.lose_round(player, false_grab=True)


@scenario(2, "x\u0301👍🏽Țß" + "🥄" * 26)
def spelling(script: Script) -> None:
    """One player spells the whole word, a code point at a time."""
    script.knock_out(0, false_grab=True)


def shuffled_players(script: Script) -> tuple[int, ...]:
    return shuffled(range(script.rules.players), script.random)


@scenario(2)
def bad_rules(script: Script) -> None:
    """Rules out of range are refused, and the game goes on by its own."""
    rules = script.rules
    options = rules.false_grab, rules.next_dealer
    proposals = [Proposal(count, rules.word, *options) for count in (1, 13, 0, -2, 258)]
    proposals += [Proposal(rules.players, word, *options) for word in ("", "Z" * 33, "🥄" * 33)]
    for proposal in proposals:
        script.restart()
        script.deal()
        script.do(proposal)
        script.draw(0)
        script.grab(1)
