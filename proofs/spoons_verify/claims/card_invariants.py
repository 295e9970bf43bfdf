"""Where the cards are, in every state of every game."""

from collections.abc import Iterator

from spoons import State
from spoons.state import Table
from spoons_verify.claims.invariants import explains, invariant, looked_at
from spoons_verify.claims.values import DEALER, DECK, HAND_SIZE
from spoons_verify.logic import Every, Truth, all_equal, all_of, counts, implies, size, sizes, truth
from spoons_verify.text import counted


@invariant("each_card_once", "cards.conserved")
def each_card_once(state: State, every: Every) -> Truth:
    """Each of the 52 cards is in exactly one place during play, and nowhere outside it."""
    places: list[tuple[str | None, ...]] = [state.stock, state.discard]
    for seat in state.seats:
        places += [seat.hand, looked_at(seat), seat.waiting]
    return all_equal(counts(places, every.cards), 1 if state.phase == "play" else 0)


def places_of(state: Table, card: str) -> Iterator[str]:
    yield from ["in the stock"] * state.stock.count(card)
    yield from ["in the discard pile"] * state.discard.count(card)
    for seat in state.seats:
        yield from [f"in player {seat.player}'s hand"] * seat.hand.count(card)
        yield from [f"drawn by player {seat.player}"] * looked_at(seat).count(card)
        yield from [f"in player {seat.player}'s queue"] * seat.waiting.count(card)


@explains(each_card_once)
def _misplaced_cards(state: State) -> Iterator[str]:
    lost = []
    for card in (card for card in DECK if not each_card_once(state, Every((card,), ()))):
        places = list(places_of(state, card))
        distinct = list(dict.fromkeys(places))
        if not places:
            lost.append(card)
        elif state.phase != "play":
            yield f"{card} is {places[0]}, though the phase is {state.phase}"
        elif len(distinct) == 1:
            yield f"{card} is {places[0]} {len(places)} times"
        elif len(distinct) == 2:
            yield f"{card} is both {distinct[0]} and {distinct[1]}"
        else:
            yield f"{card} is {' and '.join(distinct[:4])}"
    if lost:
        yield f"{', '.join(lost)} {'is' if len(lost) == 1 else 'are'} nowhere"


@invariant("four_in_hand", "cards.hand")
def four_in_hand(state: State, every: Every) -> Truth:
    """During play every hand has four cards."""
    return state.phase != "play" or all_equal([size(seat.hand) for seat in state.seats], HAND_SIZE)


@explains(four_in_hand)
def _odd_hands(state: State) -> Iterator[str]:
    for seat in state.seats:
        if len(seat.hand) != HAND_SIZE:
            yield f"player {seat.player} has {counted(len(seat.hand), 'card')} in hand"


@invariant("one_card_at_a_time", "draw.single")
def one_card_at_a_time(state: State, every: Every) -> Truth:
    """Nobody looks at more than one card."""
    return all_of([len(looked_at(seat)) <= 1 for seat in state.seats])


@explains(one_card_at_a_time)
def _several_drawn(state: State) -> Iterator[str]:
    for seat in state.seats:
        if len(looked_at(seat)) > 1:
            yield f"player {seat.player} is looking at {len(looked_at(seat))} cards"


@invariant("no_queue_at_dealer", "pass.discard")
def no_queue_at_dealer(state: State, every: Every) -> Truth:
    """No card queues before the dealer."""
    return not state.seats or size(state.seats[DEALER].waiting) == 0


@explains(no_queue_at_dealer)
def _dealers_queue(state: State) -> Iterator[str]:
    dealer = state.seats[DEALER]
    yield f"{dealer.waiting[0]} waits before the dealer, player {dealer.player}"


@invariant("no_pile_under_stock", "pass.under_stock")
def no_pile_under_stock(state: State, every: Every) -> Truth:
    """Under `discards: stock` the discard pile stays empty."""
    return implies(state.rules.discards == "stock", size(state.discard) == 0)


@explains(no_pile_under_stock)
def _stray_discard(state: State) -> Iterator[str]:
    yield f"{state.discard[0]} is in the discard pile, though discards go under the stock"


@invariant("cards_add_up", "cards.conserved", helper=True)
def cards_add_up(state: State, every: Every) -> Truth:
    """The piles add up to 52 cards during play, and to none outside it."""
    piles: list[tuple[str, ...]] = [state.stock, state.discard]
    drawn: list[str | None] = []
    for seat in state.seats:
        piles += seat.hand, seat.waiting
        drawn += looked_at(seat)
    cards = sum(sizes(piles)) + sum(map(truth, drawn))
    return cards == (len(DECK) if state.phase == "play" else 0)


@explains(cards_add_up)
def _wrong_total(state: State) -> Iterator[str]:
    yield "the piles do not add up"
