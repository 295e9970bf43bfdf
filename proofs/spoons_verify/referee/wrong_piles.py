"""A deal or a new stock that is no shuffle of the right cards, in plain words."""

from collections import Counter

from spoons import DECK
from spoons.cards import HAND_SIZE, Cards
from spoons.state import Table
from spoons_verify.claims.card_invariants import places_of
from spoons_verify.referee.breaches import Breach
from spoons_verify.referee.findings import some_cards
from spoons_verify.text import counted


def _places_of(card: str, table: Table) -> list[str]:
    """Each place that has the card, the players' first."""
    return sorted(dict.fromkeys(places_of(table, card)), key=lambda place: "player" not in place)


def wrong_deal(shown: Table) -> Breach | None:
    """What keeps the cards on the table from being a deal of any deck."""
    for seat in shown.seats:
        if len(seat.hand) != HAND_SIZE:
            words = f"the deal gives player {seat.player} {counted(len(seat.hand), 'card')}"
            return Breach("cards.hand", ("hand",), words=f"{words}, not {HAND_SIZE}")
    held = [card for s in shown.seats for card in (*s.hand, *s.waiting, s.drawn) if card]
    dealt = Counter([*held, *shown.stock, *shown.discard])
    surplus, lacks = dealt - Counter(DECK), Counter(DECK) - dealt
    faults = [f"lacks {some_cards(lacks)}"] if lacks else []
    if card := next(iter(surplus), None):
        places = _places_of(card, shown)
        where = f"both {places[0]} and {places[1]}" if places[1:] else f"twice {places[0]}"
        where = f" {where}" if card in DECK else ", which is no card"
        faults.insert(0, f"has {some_cards([card])}{where}{_others(surplus)}")
    words = f"the deal {', and '.join(faults)}"
    return Breach("cards.conserved", ("hand", "stock"), words=words) if faults else None


def wrong_stock(pile: Cards, stock: Cards, due_discard: Cards, shown: Table) -> Breach | None:
    """What keeps `stock` from being the discard `pile`, reshuffled and taken away."""
    surplus, lacks = Counter(stock) - Counter(pile), Counter(pile) - Counter(stock)
    kept = [card for card in Counter(shown.discard) - Counter(due_discard) if card in pile]
    faults = []
    if card := next(iter(surplus), None):
        why = _why_surplus(card, pile, shown)
        faults.append(f"the new stock has {some_cards([card])}{why}{_others(surplus)}")
    if lacks:
        faults.append(f"the new stock lacks {some_cards(lacks)} from the discard pile")
    if kept:
        faults.append(f"the discard pile still has {some_cards(kept)} after the reshuffle")
    piles = "stock", "discard", "drawn"
    return Breach("reshuffle.order", piles, words="; ".join(faults)) if faults else None


def _why_surplus(card: str, pile: Cards, shown: Table) -> str:
    places = [place for place in _places_of(card, shown) if "player" in place]
    if card not in shown.stock:  # It has just been drawn from the new stock.
        places = [place for place in places if not place.startswith("drawn")]
    if places:
        return f", which is {places[0]}"
    if card in pile:
        return " twice"
    return ", which was not in the discard pile" if card in DECK else ", which is no card"


def _others(surplus: Counter[str]) -> str:
    more = len(surplus) - 1
    return f", and {counted(more, 'more card')} that it should not" if more else ""
