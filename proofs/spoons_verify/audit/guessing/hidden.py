"""Logs whose states do not show every pile: some give a count in its place, and some nothing."""

from collections.abc import Iterator
from itertools import combinations
from statistics import median

from msgspec import Struct

from spoons import DECK
from spoons.cards import RANKS, SUITS
from spoons_verify.audit.guessing import keys
from spoons_verify.audit.guessing.keys import Column, name_of
from spoons_verify.audit.guessing.layout import Placing
from spoons_verify.audit.guessing.packs import NEAR
from spoons_verify.audit.guessing.sighting import Sighting

_USUAL_SIZES = (len(DECK), len(DECK) + 2, 2 * len(DECK), 2 * len(DECK) + 4)

States = list[tuple[Sighting, Placing]]


class Hidden(Struct, frozen=True):
    """No card is shown more than `copies` times. With the `counts` they make `size`, if known."""

    copies: int
    size: int | None = None
    counts: tuple[Column, ...] = ()

    def counted(self, state: Sighting) -> int:
        return state.face_down + sum(state.numbers.get(column, 0) for column in self.counts)


def hidden_piles(states: States, *, lacking: bool) -> Hidden | None:
    """For states that are mostly far from a whole pack. None if their piles should make one.

    `lacking` says that there are other signs of a pile that is not shown.
    """
    cards = {card for _, placing in states for card in placing.placed}
    ranks_only = len(cards) <= len(RANKS) + 1 and not any(suit for _, suit in cards)
    copies = len(SUITS) if ranks_only else 1
    best, exact = None, 0
    for counts in _choices(states):
        unseen = [Hidden(copies, None, counts).counted(state) for state, _ in states]
        totals = [
            (x.placed.total() + n, x.loose.total())
            for (_, x), n in zip(states, unseen, strict=True)
        ]
        for size in _USUAL_SIZES if median(unseen) > NEAR else ():
            off = [max(least - size, size - least - loose, 0) for least, loose in totals]
            # A total that drifts, as when the discards are not counted, passes 52 on its way.
            steady = off[0] == 0 or off.count(0) * 4 >= len(off)
            if steady and median(off) <= NEAR and off.count(0) > exact:
                best, exact = Hidden(copies * (size // len(DECK)), size, counts), off.count(0)
    if best:
        return best
    one_pile = all(len(placing.piles) == 1 for _, placing in states)
    return Hidden(copies) if one_pile or lacking else None


def _choices(states: States) -> Iterator[tuple[Column, ...]]:
    numbers = [c for c in {c: 0 for state, _ in states for c in state.numbers} if _counts_cards(c)]
    return (choice for many in range(4) for choice in combinations(numbers[:8], many))


def _counts_cards(column: Column) -> bool:
    words = name_of(column) | name_of(column[:-1])
    return bool(words & (keys.PILE | {"remaining"})) and not words & {"per", "spoons", "max"}
