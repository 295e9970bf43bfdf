"""Why a state breaks an invariant, in plain words. The invariants decide; this only explains."""

from collections.abc import Callable, Iterator

from spoons import DECK, State
from spoons.cards import HAND_SIZE
from spoons_verify import invariants
from spoons_verify.invariants import Invariant, everything_in, looked_at
from spoons_verify.logic import Every
from spoons_verify.text import counted


def cause(invariant: Invariant, state: State) -> str:
    causes = list(_CAUSES[invariant.holds](state))
    return "; ".join(causes[:3]) + (f"; and {len(causes) - 3} more" if len(causes) > 3 else "")


def _places(state: State, card: str) -> Iterator[str]:
    yield from ["in the stock"] * state.stock.count(card)
    yield from ["in the discard pile"] * state.discard.count(card)
    for seat in state.seats:
        yield from [f"in player {seat.player}'s hand"] * seat.hand.count(card)
        yield from [f"drawn by player {seat.player}"] * looked_at(seat).count(card)
        yield from [f"in player {seat.player}'s queue"] * seat.waiting.count(card)


def _misplaced_cards(state: State) -> Iterator[str]:
    lost = []
    for card in DECK:
        if invariants.each_card_once(state, Every((card,), ())):
            continue
        places = list(_places(state, card))
        distinct = list(dict.fromkeys(places))
        if not places:
            lost.append(card)
        elif state.phase != "play":
            yield f"{card} is {places[0]}, though the phase is {state.phase}"
        elif len(distinct) == 1:
            yield f"{card} is {places[0]} {len(places)} times"
        else:
            yield f"{card} is {'both ' * (len(distinct) == 2)}{' and '.join(distinct[:4])}"
    if lost:
        yield f"{', '.join(lost)} {'is' if len(lost) == 1 else 'are'} nowhere"


def _misplaced_players(state: State) -> Iterator[str]:
    for player in everything_in(state).players:
        if invariants.seated_or_out(state, Every((), (player,))):
            continue
        seated, out = sum(seat.player == player for seat in state.seats), state.out.count(player)
        if player not in range(state.rules.players):
            yield f"there is no player {player}: numbers run from 0 to {state.rules.players - 1}"
        elif seated == out == 0:
            yield f"player {player} is neither seated nor out"
        elif seated and out:
            yield f"player {player} is both seated and out"
        else:
            yield f"player {player} is {'seated' if seated else 'out'} {seated + out} times"


def _held_spoons(state: State) -> Iterator[str]:
    if state.phase == "play":
        held = sum(seat.spoon for seat in state.seats)
        yield f"play goes on with no spoon on the table: {held} held, {state.spoons} in the game"
    else:
        holders = (seat.player for seat in state.seats if seat.spoon)
        yield from (f"player {p} holds a spoon, though the phase is {state.phase}" for p in holders)


def _spelled(state: State) -> Iterator[str]:
    for seat in state.seats:
        if seat.letters not in range(len(state.rules.word)):
            why = ", enough to be out" if seat.letters > 0 else ""
            yield f"player {seat.player} is seated with {counted(seat.letters, 'letter')}{why}"


_CAUSES: dict[object, Callable[[State], Iterator[str] | list[str]]] = {
    invariants.one_spoon_too_few: lambda state: [
        f"{counted(state.spoons, 'spoon')} for {counted(len(state.seats), 'player')} still in"
    ],
    invariants.each_card_once: _misplaced_cards,
    invariants.four_in_hand: lambda state: [
        f"player {seat.player} has {counted(len(seat.hand), 'card')} in hand"
        for seat in state.seats
        if len(seat.hand) != HAND_SIZE
    ],
    invariants.one_card_at_a_time: lambda state: [
        f"player {seat.player} is looking at {len(looked_at(seat))} cards"
        for seat in state.seats
        if len(looked_at(seat)) > 1
    ],
    invariants.no_queue_at_dealer: lambda state: [
        f"{state.seats[0].waiting[0]} waits before the dealer, player {state.seats[0].player}"
    ],
    invariants.spoon_on_table: _held_spoons,
    invariants.seated_or_out: _misplaced_players,
    invariants.word_not_spelled: _spelled,
    invariants.over_when_one_left: lambda state: [
        f"the phase is {state.phase} with {counted(len(state.seats), 'player')} still in"
    ],
    invariants.seats_in_order: lambda state: [
        f"the players sit out of order: {', '.join(str(s.player) for s in state.seats[:13])}"
    ],
    invariants.players_add_up: lambda state: [
        f"{len(state.seats)} seated and {len(state.out)} out do not make {state.rules.players}"
    ],
    invariants.cards_add_up: lambda state: ["the piles do not add up"],
}
