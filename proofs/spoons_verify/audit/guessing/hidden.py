"""Logs whose states do not show every pile: some give a count in its place, and some nothing."""

from collections import Counter
from itertools import combinations, pairwise

from spoons import DECK
from spoons_verify.audit.guessing import words
from spoons_verify.audit.guessing.guess import EARLY, LARGEST_HAND, mostly
from spoons_verify.audit.guessing.packs import JOKERS
from spoons_verify.audit.layouts import Layout, cards_in
from spoons_verify.audit.reading import SLACK, Cards, Meter, Reading

_USUAL_SIZES = [packs * size for packs in (1, 2) for size in (len(DECK), len(DECK) + JOKERS)]
_MOST_COUNTS = 3
"""A stock, the discards and the other players' cards."""
_MOST_NUMBERS = 16
"""Every three of them are tried, which takes cubic time."""


def counts_of(
    states: list[Layout], numbers: list[str], size: int | None
) -> tuple[tuple[str, ...], int] | None:
    """The numbers that make the cards shown up to a pack from the start, and that pack's size."""
    series = {path: [s.number(Meter(path)) or 0 for s in states] for path in numbers}
    named = {path for path in numbers if words.name_of(path) & words.COUNT}
    # A setting may make up the pack by chance, but does not move with the cards.
    paths = [p for p in series if min(series[p]) >= 0 and (len({*series[p]}) > 1 or p in named)]
    paths = sorted(paths, key=lambda path: path not in named)[:_MOST_NUMBERS]
    shown = [(_total(state), cards_in(state.loose_piles).total()) for state in states]
    found = {}
    for choice in (each for n in range(_MOST_COUNTS + 1) for each in combinations(paths, n)):
        unseen = [sum(row) for row in zip([0] * len(states), *map(series.get, choice), strict=True)]
        if unseen[0] + states[0].counted <= SLACK:
            continue
        for pack in [size] if size else _USUAL_SIZES:
            exact = [
                0 <= pack - n - x <= loose for n, (x, loose) in zip(unseen, shown, strict=True)
            ]
            if exact[0] or mostly(exact[:EARLY]):
                found[choice, pack] = named.issuperset(choice) and mostly(exact), sum(exact)
    return max(found, key=found.__getitem__, default=None)


def _total(state: Layout) -> int:
    return sum(len(pile.cards) for pile in state.piles) + state.counted


def shortfalls(states: list[Layout], reading: Reading) -> list[int]:
    """How many cards each state lacks."""
    return [reading.pack - _total(state) - cards_in(state.loose_piles).total() for state in states]


def drops_its_discards(states: list[Layout], reading: Reading) -> bool:
    """Whether there is no pile for discards, and the first card to leave the players is gone."""
    piles = [p for p in reading.piles if not reading.is_plural(p) and p not in reading.hand_piles]
    sizes = [[sum(len(x.cards) for x in s.piles if x.column == p) for s in states] for p in piles]
    sizes += ([state.number(Meter(path)) or 0 for state in states] for path in reading.counts)
    if any(map(_heaps_up, sizes)):
        return False
    held, short = [_held(state) for state in states], shortfalls(states, reading)
    first = next((at for at in range(1, len(states)) if held[at - 1] - held[at]), None)
    return first is not None and short[first] > 0


def _heaps_up(sizes: list[int]) -> bool:
    """Discards do, whereas a stock shrinks, and a card that is being passed comes and goes."""
    changes = [new > old for old, new in pairwise(sizes) if new != old]
    return bool(changes) and all(changes[:2])


def _held(state: Layout) -> Cards:
    piles = (*state.piles, *state.loose_piles)
    return Counter(card for pile in piles if len(pile.cards) <= LARGEST_HAND for card in pile.cards)
