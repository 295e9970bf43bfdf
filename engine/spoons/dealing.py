"""The start of a game, and the start of a round."""

from msgspec.structs import replace

from spoons.cards import DECK, HAND_SIZE, Cards, same_cards
from spoons.events import Dealt
from spoons.refusals import IllegalAction
from spoons.rules import Rules
from spoons.state import DEALER, State, Step, empty_handed


def new_game(rules: Rules) -> State:
    """Seat everyone, player 0 to deal [game.start], with a spoon too few [spoons.count]."""
    if not isinstance(rules, Rules):
        raise TypeError(f"new_game needs a Rules, such as Rules(players=4), not {rules!r}")
    seats = tuple(empty_handed(player, letters=0) for player in range(rules.players))
    return State("deal", rules.players - 1, out=(), seats=seats, stock=(), discard=(), rules=rules)


def deal(state: State, deck: Cards) -> Step:
    """Deal four cards each [cards.hand], one at a time, from the dealer's left [deal.order]."""
    if not same_cards(deck, DECK):
        raise IllegalAction("bad_deck", deck, DECK)
    seated = len(state.seats)

    def hand(position: int) -> Cards:
        turn = (position - 1) % seated
        return tuple(deck[lap * seated + turn] for lap in range(HAND_SIZE))

    seats = tuple(replace(seat, hand=hand(position)) for position, seat in enumerate(state.seats))
    after = replace(state, phase="play", seats=seats, stock=deck[HAND_SIZE * seated :])
    return Step(after, (Dealt(seats[DEALER].player),))
