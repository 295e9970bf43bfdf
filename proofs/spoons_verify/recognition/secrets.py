"""The weaker test of secrecy: whether a value names a card that a player has not held."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any

from msgspec.structs import replace

from spoons import DECK, Dealt, Drew, State
from spoons.cards import HAND_SIZE, RANKS
from spoons_verify.protocol.exchange import Exchange
from spoons_verify.recognition.mentions import PILE_WORDS, Mention, named_cards
from spoons_verify.recognition.names import rank_named, words_of
from spoons_verify.referee.wrong_piles import places_of


class Holdings:
    """The cards that each player has had in hand or drawn in this round."""

    def __init__(self) -> None:
        self._held: defaultdict[int, set[str]] = defaultdict(set)
        self.shifts = [0, 1, 2]
        """What may have to be added to a rank that is a number, by all that has been shown.

        A program may count its ranks from 0 or 1, and from the ace or the two, but in one way.
        """

    def unseen(self, named: list[Mention], player: int, *, learn: bool = True) -> list[Mention]:
        """Those of the `named` cards that the player has not held."""
        held = self._held.get(player, ())
        if not any(map(has_a_number, named)):
            return [mention for mention in named if mention.card not in held]
        readings = {
            shift: [each for one in named if (each := _shifted(one, shift)).card not in held]
            for shift in self.shifts
        }
        if learn:
            self.shifts = [shift for shift in self.shifts if not readings[shift]] or self.shifts
        return min(readings.values(), key=len)

    def follow(self, exchange: Exchange) -> None:
        """Give it every exchange, with a step for each shuffle."""
        event = exchange.events[0] if exchange.events else None
        if isinstance(event, Drew):
            self._held[event.player].add(event.card)
        elif exchange.after and (isinstance(event, Dealt) or exchange.starts_game):
            self._held.clear()
            for seat in exchange.after.seats:
                self._held[seat.player].update(filter(None, (*seat.hand, seat.drawn)))
        elif exchange.after and exchange.after.phase != "play":
            self._held.clear()


def cards_in(value: Any, word: str = "") -> list[Mention]:
    """The cards that a value names. The start of `word` may look like one, as `AS` does."""
    return [
        mention
        for mention in named_cards(value)
        if not word.startswith(str(mention.typed)) or _under_a_pile(mention)
    ]


def leak_in_words(unseen: list[Mention], player: int, state: State) -> str:
    """As in "player 1 is shown 7H, which is in player 2's hand"."""
    cards = list(dict.fromkeys(mention.card for mention in unseen))
    more = f", and {len(cards) - 1} more that they have not held in this round" * (len(cards) > 1)
    place = next(places_of(cards[0], state), "nowhere")
    return f"player {player} is shown {cards[0]}, which is {place}{more}"


def perhaps_passed_on(state: State, player: int, named: Collection[str]) -> set[str]:
    """The cards that a player may have held before `state`, when the round so far is unknown.

    They lie further round the table. A whole hand among the `named` is taken for a leak.
    """
    players = [seat.player for seat in state.seats]
    fresh = len(state.stock) == len(DECK) - HAND_SIZE * len(players)
    if player not in players or fresh:
        return set()
    cards = {*state.discard}
    for seat in state.seats[players.index(player) + 1 :]:
        cards.update(filter(None, (*seat.waiting, seat.drawn)))
        cards.update(() if {*seat.hand} <= {*named} else seat.hand)
    return cards


def _under_a_pile(mention: Mention) -> bool:
    keys = [step for step in mention.path if isinstance(step, str)]
    return bool(keys and words_of(keys[-1]) & PILE_WORDS)


def has_a_number(mention: Mention) -> bool:
    """Whether the card's rank is given as a number, and not by its name too."""
    if isinstance(typed := mention.typed, str):
        return False
    parts = typed.values() if isinstance(typed, dict) else typed
    return {type(part) for part in parts if rank_named(part) == mention.card[0]} == {int}


def _shifted(mention: Mention, shift: int) -> Mention:
    if not (shift and has_a_number(mention)):
        return mention
    rank, suit = mention.card[0], mention.card[1]
    return replace(mention, card=RANKS[(RANKS.index(rank) + shift) % len(RANKS)] + suit)
