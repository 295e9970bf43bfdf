"""The 52 cards, and the two questions that the rules ask about them."""

from typing import Annotated

from msgspec import Meta

RANKS = "A23456789TJQK"
SUITS = "CDHS"
HAND_SIZE = 4

Card = Annotated[str, Meta(extra_json_schema={"pattern": f"^[{RANKS}][{SUITS}]$"})]
"""A rank followed by a suit, such as `"AS"` or `"TD"`."""

Cards = tuple[Card, ...]

DECK: Cards = tuple(rank + suit for rank in RANKS for suit in SUITS)
"""Every card once, rank by rank [cards.conserved]."""


def four_of_a_kind(hand: Cards) -> bool:
    """Whether the hand is four cards of one rank [grab.first]."""
    return len(hand) == HAND_SIZE and all(card[0] == hand[0][0] for card in hand)


def same_cards(one: Cards, other: Cards) -> bool:
    """Whether one pile is a shuffle of the other [deal.deck, reshuffle.order]."""
    return sorted(one) == sorted(other)
