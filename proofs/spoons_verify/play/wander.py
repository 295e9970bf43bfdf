"""Unscripted games: uneven tempos, stacked decks, and wrong moves between right ones."""

import spoons
from spoons import DECK, Deal, Draw, Grab, Pass, Reshuffle
from spoons.cards import RANKS
from spoons_verify.play.decks import four, near_misses, shuffled, stacked
from spoons_verify.play.probes import cards_elsewhere, near_shuffles, strangers
from spoons_verify.play.script import Script
from spoons_verify.protocol.exchange import Ask, answer

ROUND_LENGTHS = (0, 0, 3, 8, 8, 20, 20, 50, 300)


def wander(script: Script, steps: int) -> None:
    """Play on until the game is over or the script is about `steps` long."""
    while script.state.phase != "over" and len(script.exchanges) < steps:
        if script.random.random() < 0.3:
            meddle(script)
        deal(script)
        move_cards(script, script.pick(ROUND_LENGTHS))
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
    script.do(Deal(stacked(len(script.seats), hands, top, shuffled(DECK, random))))


def move_cards(script: Script, count: int) -> None:
    """Make about `count` steps, with some seats far quicker than others."""
    chance = script.random.random
    turns = [place for place in script.positions for _ in range(script.pick((1, 2, 9)))]
    swapping = script.pick((0.0, 0.2, 0.8))
    for _ in range(count):
        if chance() < 0.15:
            meddle(script)
        elif not script.state.stock and spoons.can_reshuffle(script.state) and chance() < 0.3:
            script.reshuffle()
        else:
            move_a_card(script, script.pick(turns), swap=chance() < swapping)


def move_a_card(script: Script, first: int, *, swap: bool) -> None:
    """The seat at `first` draws or passes; if it cannot, the nearest on its right that can."""
    seats = script.seats
    for position in range(first, first - len(seats), -1):
        seat = seats[position]
        if seat.drawn:
            return script.do(Pass(seat.player, script.pick(seat.hand) if swap else seat.drawn))
        if seat.waiting if position else script.state.stock:
            return script.do(Draw(seat.player))
    return script.reshuffle()


def end_round(script: Script) -> None:
    """Grab until the round is over, most often starting with a seat that has the right to."""
    holders = [seat.player for seat in script.seats if spoons.four_of_a_kind(seat.hand)]
    if holders and script.random.random() < 0.7:
        script.do(Grab(script.pick(holders)))
    else:
        script.grab(script.pick(script.positions))
    while script.state.phase == "play":
        if pause := script.pick((0, 0, 0, 0, 0, 2, 12)):
            move_cards(script, pause)
        script.do(Grab(script.pick([seat.player for seat in script.seats if not seat.spoon])))


def meddle(script: Script) -> None:
    """Ask a question, or try something at random. It never starts or ends a round."""
    state, pick = script.state, script.pick
    seat = pick(state.seats)
    player = seat.player if script.random.random() < 0.8 else pick(strangers(state))
    match pick(("ask", "ask", "ask", "draw", "draw", "pass", "pass", "reshuffle", "deal", "grab")):
        case "ask":
            script.do(Ask(player))
        case "draw":
            script.do(Draw(player))
        case "pass":
            script.do(Pass(player, pick([*seat.hand[:2], *cards_elsewhere(state, player)])))
        case "reshuffle":
            script.do(Reshuffle(pick([state.discard, *near_shuffles(state.discard)])))
        case "deal":
            wrong = pick((DECK[1:], DECK[1:] + DECK[-1:]))
            script.do(Deal(wrong if state.phase == "deal" else pick((DECK, wrong))))
        case _:
            refused = answer(state, Grab(player)).error
            script.do(Grab(player) if refused else Ask(player))
