"""The facts of a pack of cards. This is trusted code, and no built-in theorem needs it.

A proof knows a pile by its size, its items and its counts, and a card's rank and suit by name only.
These premises tie them together, for each card and each item that the code has spoken of.
"""

from collections.abc import Collection, Iterator
from itertools import pairwise
from typing import Any

from spoons import Deal, Reshuffle
from spoons_verify.claims.values import DECK, RANKS, SUITS
from spoons_verify.logic import Truth, all_of, any_of, both, implies, is_shuffle, rank, total
from spoons_verify.logic.piles import Pile
from spoons_verify.logic.symbols import Symbol, symbol_for, true_face
from spoons_verify.logic.terms import Bool, Int
from spoons_verify.smt.inputs import Inputs


def open_the_pack(inputs: Inputs, arguments: list[Any], of_each_held: bool) -> list[Truth]:
    """The facts. Their cards join `inputs.cards`, of which the invariants are assumed."""
    named = [*inputs.cards]
    items = [(pile, inputs.indexes_read(pile)) for pile in inputs.piles]
    seats = [seat for state in inputs.states for seat in state.seats]
    held: list[Any] = [card for seat in seats for card in (*seat.hand, seat.drawn)]
    faces = [Symbol(card.text, DECK) for card in held]
    inputs.cards += faces if of_each_held else []
    for pile, indexes in items:
        (inputs.cards if pile.values else inputs.players).extend(map(pile.at, indexes))
    facts = [
        *map(_is_a_real_card, (*inputs.cards, *faces)),
        *_a_rank_has_four(held, {card.text for card in named}),
    ]
    for number, (pile, indexes) in enumerate(items):
        facts += (_an_item_is_counted(pile, number, index) for index in indexes)
        facts += (_a_counted_card_has_a_place(pile, number, c) for c in named if pile.values)
    return [*facts, *_a_shuffle_keeps_each_card(arguments, inputs.cards)]


def _is_a_real_card(card: Any) -> Truth:
    """An item beyond the end of a pile is never used, and so may be taken for any card."""
    number: Any = Int(card.text)
    face: Any = Bool(true_face(card))
    # z3 is far quicker to choose a rank than to solve for one.
    runs = zip(RANKS, pairwise(range(0, len(DECK) + 1, len(SUITS))), strict=True)
    ranks = (both(rank(card) == each, number >= low, number < high) for each, (low, high) in runs)
    return both(face, any_of(ranks))


def _a_rank_has_four(held: list[Any], terms: Collection[str]) -> Iterator[Truth]:
    """No card is held twice, by `each_card_once`."""
    for each in RANKS if held else ():
        yield total(rank(card) == each for card in held) <= len(SUITS)
        four = [each + suit for suit in SUITS]
        if all(symbol_for(card, DECK).text in terms for card in four):  # They may be added up.
            yield all_of(total([rank(x) == each]) == total(x == c for c in four) for x in held)


def _place(pile_number: int, item: Any) -> Any:
    """An index at which the pile has the item, if there is one."""
    return Int(f"(place {pile_number} {item.text})")


def _an_item_is_counted(pile: Pile, number: int, index: Any) -> Truth:
    item = pile.at(index)
    is_only_there = implies(pile.count(item) == 1, _place(number, item) == index)
    return implies(both(index >= 0, index < pile.size), both(pile.count(item) > 0, is_only_there))


def _a_counted_card_has_a_place(pile: Pile, number: int, card: Any) -> Truth:
    index = _place(number, card)
    is_there = both(index >= 0, index < pile.size, pile.at(index) == card)
    return implies(pile.count(card) > 0, is_there)


def _a_shuffle_keeps_each_card(arguments: list[Any], cards: list[Any]) -> Iterator[Truth]:
    match arguments:
        case [_, Deal(deck)]:
            yield implies(is_shuffle(deck, DECK), all_of(deck.count(card) == 1 for card in cards))
        case [state, Reshuffle(order)]:
            kept = all_of(order.count(card) == state.discard.count(card) for card in cards)
            yield implies(is_shuffle(order, state.discard), kept)
