"""Simulated players, who collect a rank at their own speed and now and then lose their nerve."""

from collections.abc import Iterator
from random import Random

import spoons
from spoons import DECK, Action, Deal, Draw, Grab, Pass, Reshuffle, Rules, Seat, State
from spoons.passing import passable
from spoons_verify.play.capabilities import race_is_on
from spoons_verify.play.decks import shuffled
from spoons_verify.protocol.exchange import Exchange, answer

FALSE_GRAB = 1 / 2000
"""The chance, at each move, that a player grabs for no reason."""

NOTICING = 0.5
"""The chance, at each move, that a player sees that a spoon is gone."""

WHIM = 0.02
"""The chance of passing any card at all, without which two could hoard one rank for ever."""


def play_game(rules: Rules, random: Random) -> Iterator[Exchange]:
    """One whole game, move by move."""
    speeds = [1 + 2 * random.random() for _ in range(rules.players)]
    exchange = answer(None, rules)
    yield exchange
    while (state := exchange.after) and state.phase != "over":
        if action := _next_action(state, speeds, random):
            exchange = answer(state, action)
            yield exchange


def _next_action(state: State, speeds: list[float], random: Random) -> Action | None:
    if state.phase == "deal":
        return Deal(shuffled(DECK, random))
    (seat,) = random.choices(state.seats, [speeds[seat.player] for seat in state.seats])
    if seat is state.seats[0] and spoons.can_reshuffle(state):
        return Reshuffle(shuffled(state.discard, random))
    moves = spoons.legal_moves(state, seat.player)
    if Grab(seat.player) in moves and _wants_spoon(state, seat, random):
        return Grab(seat.player)
    if seat.drawn:
        return Pass(seat.player, _least_wanted(seat, random))
    return next((move for move in moves if isinstance(move, Draw)), None)


def _wants_spoon(state: State, seat: Seat, random: Random) -> bool:
    urge = NOTICING if race_is_on(state) else FALSE_GRAB
    return random.random() < urge or spoons.four_of_a_kind(seat.hand)


def _least_wanted(seat: Seat, random: Random) -> str:
    cards = shuffled(passable(seat), random)
    ranks = [card[0] for card in cards]
    return cards[0] if random.random() < WHIM else min(cards, key=lambda c: ranks.count(c[0]))
