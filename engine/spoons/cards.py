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
    """Whether four cards of the hand share a rank [grab.first]."""
    rank = hand[0][0]
    return sum(card[0] == rank for card in hand) == HAND_SIZE


def same_cards(one: Cards, other: Cards) -> bool:
    """Whether one pile is a shuffle of the other [deal.deck, reshuffle.order]."""
    return sorted(one) == sorted(other)
