"""Stacked decks: shuffles that deal chosen hands."""

from collections.abc import Mapping, Sequence
from functools import cache
from random import Random
from typing import TypeVar

from spoons import DECK, Deal, Rules, new_game, step
from spoons.cards import HAND_SIZE, RANKS, SUITS, Cards

T = TypeVar("T")


def four(rank: str) -> Cards:
    return tuple(rank + suit for suit in SUITS)


def shuffled(items: Sequence[T], random: Random) -> tuple[T, ...]:
    # Only `random()` is promised to give the same numbers in every version of Python.
    return tuple(sorted(items, key=lambda _: random.random()))


def stacked(
    seats: int, hands: Mapping[int, Sequence[str]], top: Sequence[str] = (), rest: Cards = DECK
) -> Cards:
    """A deck that deals `hands` to those positions and leaves `top` on top of the stock.

    The other cards keep their order in `rest`. Taken from `DECK`, they are spread so that nobody
    else is dealt four of a kind.
    """
    chosen = {card for hand in (*hands.values(), top) for card in hand}
    spare = iter([card for card in (_MIXED if rest is DECK else rest) if card not in chosen])
    full = [hands.get(place) or [next(spare) for _ in range(HAND_SIZE)] for place in range(seats)]
    table = [*(card for hand in full for card in hand), *top, *spare]
    return tuple(table[place] for place in _destinations(seats))


@cache
def _destinations(seats: int) -> tuple[int, ...]:
    """Where the engine deals each card of a deck, counting through the hands and then the stock."""
    dealt = step(new_game(Rules(seats)), Deal(DECK)).state
    table = [*(card for seat in dealt.seats for card in seat.hand), *dealt.stock]
    return tuple(map(table.index, DECK))


# Any four cards in a row differ in rank and in suit: AC 2D 3H 4S 5C …
_MIXED = tuple(RANKS[i % len(RANKS)] + SUITS[i % len(SUITS)] for i in range(len(DECK)))


def near_misses(rank: str) -> list[Cards]:
    """Hands that a careless test takes for four of a kind."""
    kind = four(rank)
    others = [RANKS[(RANKS.index(rank) + step) % len(RANKS)] for step in (1, 2, 3, -1)]
    hands = [
        (*kind[:place], other + SUITS[place], *kind[place + 1 :])
        for place, other in enumerate((others[0], others[3], others[0], others[3]))
    ]
    hands.append((*kind[:2], *four(others[0])[2:]))
    hands.append((kind[0], others[0] + "D", others[0] + "H", kind[3]))
    hands.append(tuple(each + SUITS[RANKS.index(rank) % 4] for each in (rank, *others[:3])))
    hands.append(tuple(each + suit for each, suit in zip((rank, *others), SUITS, strict=False)))
    return hands
