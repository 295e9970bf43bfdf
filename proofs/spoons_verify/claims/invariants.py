"""What is true of every state of every game: stated once, for z3, Hypothesis and audits alike."""

from collections.abc import Callable, Iterator
from typing import get_args

from msgspec import Struct

from spoons import DECK, Seat, State
from spoons.cards import HAND_SIZE
from spoons.rules import PLAYER_COUNTS
from spoons.state import DEALER, Phase
from spoons_verify.logic import (
    Every,
    Truth,
    all_of,
    any_of,
    both,
    counts,
    implies,
    no,
    size,
    total,
    truth,
)

Property = Callable[[State, Every], Truth]


class Invariant(Struct, frozen=True):
    """A helper is there to carry the induction or a later theorem, rather than for its own sake."""

    name: str
    rule: str
    holds: Property
    helper: bool


INVARIANTS: list[Invariant] = []


def invariant(name: str, rule: str, *, helper: bool = False) -> Callable[[Property], Property]:
    def register(holds: Property) -> Property:
        INVARIANTS.append(Invariant(name, rule, holds, helper))
        return holds

    return register


def everything_in(state: State) -> Every:
    """All the cards, and all the numbers that a real state could be right or wrong about."""
    named = (*state.out, *(seat.player for seat in state.seats))
    return Every(DECK, sorted({*range(PLAYER_COUNTS[-1]), *named}))


def broken_invariants(state: State) -> Iterator[Invariant]:
    every = everything_in(state)
    return (each for each in INVARIANTS if not each.holds(state, every))


def looked_at(seat: Seat) -> tuple[str | None, ...]:
    """The drawn card or None. The type allows no more, but a faulty program may have several."""
    drawn: object = seat.drawn
    return drawn if isinstance(drawn, tuple) else (seat.drawn,)


@invariant("one_spoon_too_few", "spoons.count")
def one_spoon_too_few(state: State, every: Every) -> Truth:
    """The spoons equal the players still in, minus one."""
    return state.spoons == len(state.seats) - 1


@invariant("each_card_once", "cards.conserved")
def each_card_once(state: State, every: Every) -> Truth:
    """Each of the 52 cards is in exactly one place during play, and nowhere outside it."""
    places: list[tuple[str | None, ...]] = [state.stock, state.discard]
    for seat in state.seats:
        places += [seat.hand, looked_at(seat), seat.waiting]
    expected = 1 if state.phase == "play" else 0
    return all_of(found == expected for found in counts(places, every.cards))


@invariant("four_in_hand", "cards.hand")
def four_in_hand(state: State, every: Every) -> Truth:
    """During play every hand has four cards."""
    full = all_of(size(seat.hand) == HAND_SIZE for seat in state.seats)
    return implies(state.phase == "play", full)


@invariant("one_card_at_a_time", "draw.single")
def one_card_at_a_time(state: State, every: Every) -> Truth:
    """Nobody looks at more than one card."""
    return all_of(len(looked_at(seat)) <= 1 for seat in state.seats)


@invariant("no_queue_at_dealer", "pass.discard")
def no_queue_at_dealer(state: State, every: Every) -> Truth:
    """No card queues before the dealer."""
    return all_of(size(dealer.waiting) == 0 for dealer in state.seats[: DEALER + 1])


@invariant("spoon_on_table", "round.end")
def spoon_on_table(state: State, every: Every) -> Truth:
    """During play at least one spoon is on the table; outside it nobody holds one."""
    if state.phase == "play":
        return total(seat.spoon for seat in state.seats) < state.spoons
    return no(any_of(seat.spoon for seat in state.seats))


@invariant("seated_or_out", "table.seating")
def seated_or_out(state: State, every: Every) -> Truth:
    """Every player is either seated or out, once, and nobody else is."""
    seated = tuple(seat.player for seat in state.seats)
    return all_of(
        found == both(player >= 0, player < state.rules.players)
        for player, found in zip(
            every.players, counts((seated, state.out), every.players), strict=True
        )
    )


@invariant("word_not_spelled", "player.out")
def word_not_spelled(state: State, every: Every) -> Truth:
    """A seated player has zero or more letters, but fewer than the word."""
    word = size(state.rules.word)
    return all_of(both(seat.letters >= 0, seat.letters < word) for seat in state.seats)


@invariant("over_when_one_left", "game.win")
def over_when_one_left(state: State, every: Every) -> Truth:
    """The game is over exactly when one player is left."""
    left = len(state.seats)
    return left == 1 if state.phase == "over" else left > 1 and state.phase in get_args(Phase)


@invariant("seats_in_order", "table.seating", helper=True)
def seats_in_order(state: State, every: Every) -> Truth:
    """Leftwards round the table, the numbers rise except for one drop."""
    players = [seat.player for seat in state.seats]
    return total(players[place - 1] >= player for place, player in enumerate(players)) <= 1


@invariant("players_add_up", "table.seating", helper=True)
def players_add_up(state: State, every: Every) -> Truth:
    """The seated and those who are out add up to the number of players."""
    return size(state.out) + len(state.seats) == state.rules.players


@invariant("cards_add_up", "cards.conserved", helper=True)
def cards_add_up(state: State, every: Every) -> Truth:
    """The piles add up to 52 cards during play, and to none outside it."""
    sizes = [size(state.stock), size(state.discard)]
    for seat in state.seats:
        sizes += [size(seat.hand), size(seat.waiting), *map(truth, looked_at(seat))]
    return total(sizes) == (len(DECK) if state.phase == "play" else 0)
