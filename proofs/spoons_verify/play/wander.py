"""Unscripted games: uneven tempos, stacked decks, and wrong moves between right ones."""

import spoons
from spoons import DECK, Deal, Draw, Grab, Leave, Pass, Reshuffle
from spoons.cards import RANKS
from spoons_verify.play import planner
from spoons_verify.play.capabilities import holders, race_is_on
from spoons_verify.play.decks import four, near_misses, shuffled, stacked
from spoons_verify.play.probes import cards_elsewhere, near_shuffles, strangers
from spoons_verify.play.script import Script
from spoons_verify.protocol.exchange import Ask

ROUND_LENGTHS = (0, 0, 3, 8, 8, 20, 20, 50, 300)


def wander(script: Script, steps: int) -> None:
    """Play on until the game is over or the script is about `steps` long."""
    chance = script.random.random
    while script.state.phase != "over" and len(script.exchanges) < steps:
        if chance() < 0.3:
            meddle(script)
        deal(script)
        move_cards(script, script.pick(ROUND_LENGTHS))
        if not (chance() < 0.05 and script.offer(Leave(script.pick(script.seats).player))):
            end_round(script)
    meddle(script)


def deal(script: Script) -> None:
    """A shuffle that often gives one or two seats four of a kind, or nearly that."""
    random, rank = script.random, script.pick(RANKS)
    hands = {}
    if random.random() < 0.8:
        hand = four(rank) if random.random() < 0.6 else script.pick(near_misses(rank))
        hands[script.pick(script.positions)] = shuffled(hand, random)
        if random.random() < 0.2:
            free = [other for other in RANKS if all(card[0] != other for card in hand)]
            hands[script.pick(script.positions)] = four(script.pick(free))
    top = [card for card in four(rank) if all(card not in hand for hand in hands.values())]
    script.open_round(stacked(len(script.seats), hands, top, shuffled(DECK, random)))


def move_cards(script: Script, count: int) -> None:
    """Make about `count` steps, with some seats far quicker than others."""
    chance = script.random.random
    turns = [place for place in script.positions for _ in range(script.pick((1, 2, 9)))]
    swapping = script.pick((0.0, 0.2, 0.8))
    for _ in range(count):
        if chance() < 0.15:
            meddle(script)
        elif not script.state.stock and spoons.can_reshuffle(script.state) and chance() < 0.3:
            script.ask_for_reshuffle()
        elif not move_a_card(script, script.pick(turns), swap=chance() < swapping):
            return


def move_a_card(script: Script, first: int, *, swap: bool) -> bool:
    """The seat at `first` draws or passes, or else the nearest on its right that can and may."""
    seats = script.seats
    for position in range(first, first - len(seats), -1):
        seat = seats[position]
        if seat.drawn:
            return script.offer(Pass(seat.player, script.pick(seat.hand) if swap else seat.drawn))
        if (seat.waiting if position else script.state.stock) and script.offer(Draw(seat.player)):
            return True
    return spoons.can_reshuffle(script.state) and script.ask_for_reshuffle()


def end_round(script: Script) -> None:
    """Grab until the round is over, most often starting with a seat that has the right to."""
    chance = script.random.random
    grabber, rounds = script.pick(script.positions), script.rounds_ended
    if script.collects_fours and not holders(script.state) and chance() < 0.7:
        grabber = collect(script)
    if not holders(script.state) or chance() < 0.3:
        script.grab(grabber if chance() < 0.8 else script.pick(script.positions))
    if script.rounds_ended > rounds:
        return
    if not (race_is_on(script.state) or holders(script.state)):
        planner.reach_four(script, script.positions)
    if not race_is_on(script.state):
        script.do(Grab(script.pick(holders(script.state))))
    while script.rounds_ended == rounds:
        if pause := script.pick((0, 0, 0, 0, 0, 2, 12)):
            move_cards(script, pause)
        script.expect(race_is_on(script.state), "the race goes on")
        script.do(Grab(script.pick([seat.player for seat in script.seats if not seat.spoon])))


def collect(script: Script) -> int:
    """Do by play what a stacked deck would: give a seat four of a kind, or nearly. Say which."""
    positions = script.pick((script.positions, [script.pick(script.positions)]))
    position, rank = planner.nearest_four(script.state, positions)
    *three, fourth = shuffled(four(rank), script.random)
    goal = script.pick(("four", "three", "looking at the fourth"))
    planner.hold(script, position, four(rank) if goal == "four" else three)
    if goal == "looking at the fourth" and fourth not in script.seats[position].hand:
        planner.send(script, position, fourth)
        script.draw(position)
    return position


def meddle(script: Script) -> None:
    """Ask a question, or try something at random. It never starts or ends a round."""
    state, pick = script.state, script.pick
    seat = pick(state.seats)
    player = seat.player if script.random.random() < 0.8 else pick(strangers(state))
    match pick(("ask", "ask", "ask", "draw", "draw", "pass", "pass", "reshuffle", "deal", "grab")):
        case "ask":
            script.offer(Ask(player))
        case "draw":
            script.offer(Draw(player))
        case "pass":
            script.offer(Pass(player, pick([*seat.hand[:2], *cards_elsewhere(state, player)])))
        case "reshuffle":
            script.offer(Reshuffle(pick([state.discard, *near_shuffles(state.discard)])))
        case "deal":
            script.probe(Deal(pick((DECK, DECK[1:], DECK[1:] + DECK[-1:]))))
        case _:
            script.probe(Grab(player) if pick((True, True, False)) else Leave(player))
