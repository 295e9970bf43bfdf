"""Requests that a careless port would accept, or refuse for the wrong reason."""

from spoons import DECK, Action, Deal, Draw, Grab, Pass, Reshuffle, State
from spoons.cards import Cards


def near_shuffles(pile: Cards) -> list[Cards]:
    """Lists that pass for a shuffle of the pile if only their length, or their set, is checked."""
    stranger = next((card for card in DECK if card not in pile), pile[0] if pile else DECK[0])
    near = [pile[:-1], (*pile, *pile[:1]), (*pile[:-1], stranger), (*pile, stranger), ()]
    near += [(*pile[1:], *pile[-1:]), pile + pile]
    return [cards for cards in dict.fromkeys(near) if sorted(cards) != sorted(pile)]


def cards_elsewhere(state: State, player: int) -> list[str]:
    """A card from each place that the player cannot pass from, and one that looks like theirs."""
    piles = [state.stock, state.discard]
    held: list[str] = []
    for seat in state.seats:
        drawn = (seat.drawn,) if seat.drawn else ()
        if seat.player == player:
            held = [*drawn, *seat.hand]
            piles.insert(0, seat.waiting)
        elif len(piles) < 8:
            piles += [seat.hand, drawn, seat.waiting]
    piles.append(
        tuple(card for card in DECK if held and card[0] == held[0][0] and card not in held)
    )
    return [pile[0] for pile in piles if pile] or [DECK[0]]


def strangers(state: State) -> list[int]:
    """Numbers that have no seat."""
    return [*state.out, -1, state.rules.players, 256]


def every_kind_of_action(state: State, players: list[int]) -> list[Action]:
    """Right and wrong actions of each kind, for each of these players."""
    actions: list[Action] = [Deal(DECK), Deal(DECK[1:]), Reshuffle(state.discard)]
    actions.append(Reshuffle((*state.discard, DECK[0])))
    hands = {seat.player: seat.hand for seat in state.seats}
    for player in players:
        cards = (*hands.get(player, ())[:1], cards_elsewhere(state, player)[0])
        actions += [Draw(player), *(Pass(player, card) for card in cards), Grab(player)]
    return actions
