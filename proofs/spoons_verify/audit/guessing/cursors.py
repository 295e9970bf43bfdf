"""Finds the index that moves along a deck which keeps the cards that it has dealt."""

from collections import Counter, defaultdict

from msgspec.structs import replace

from spoons.cards import HAND_SIZE
from spoons_verify.audit.guessing import keys
from spoons_verify.audit.guessing.keys import Column, name_of
from spoons_verify.audit.guessing.layout import FROM_THE_END, Cursor, Layout, Role
from spoons_verify.audit.guessing.packs import NEAR
from spoons_verify.audit.guessing.sighting import Sighting

_MOST_NUMBERS = 30
_STATES_TRIED = 6


def likeliest_cursor(states: list[Sighting], layout: Layout) -> Cursor | None:
    """One that at least halves what is wrong with the states."""
    if (array := _array(states, layout)) is None:
        return None
    tried = [s for s in states if len(s.piles) > 1 and any(p.column == array for p in s.piles)]
    tried = tried[:: max(len(tried) // _STATES_TRIED, 1)]

    def misfit(cursor: Cursor | None) -> float:
        """Without the worst third, which may lie between rounds."""
        each = sorted(replace(layout, cursor=cursor).placing(state).misfit() for state in tried)
        return sum(each[: len(each) - len(each) // 3])

    numbers = [c for c in states[-1].numbers if keys.EACH not in c][:_MOST_NUMBERS]
    moving = [c for c in numbers if len({state.numbers.get(c) for state in states}) > 1]
    unlikely = keys.HAND | keys.PLAYERS | keys.NO_CARDS
    cursors = [
        Cursor(array, number, offset, keeps_end)
        for number in moving or [c for c in numbers if not name_of(c) & unlikely]
        for offset in (0, 1, FROM_THE_END)
        for keeps_end in (True, False)
    ]
    cursors = [cursor for cursor in cursors if _leaves_a_deck(cursor, states)]
    best = min(cursors, key=misfit, default=None)
    return best if tried and misfit(best) + 1 <= misfit(None) / 2 else None


def _leaves_a_deck(cursor: Cursor, states: list[Sighting]) -> bool:
    """Any small number can cut a list of all the cards down to nothing, which explains nothing."""
    arrays = ((pile, s) for s in states for pile in s.piles if pile.column == cursor.pile)
    return any(len(cursor.cut(pile, state).cards) > NEAR for pile, state in arrays)


def _array(states: list[Sighting], layout: Layout) -> Column | None:
    """The largest pile, if it is never small and often of one length."""
    lengths: dict[Column, list[int]] = defaultdict(list)
    for pile in (pile for state in states for pile in state.piles):
        if layout.roles.get(pile.column) is Role.PLACE and keys.EACH not in pile.column:
            lengths[pile.column].append(len(pile.cards))
    large = [c for c, each in lengths.items() if len(each) > 1 and min(each) > 2 * HAND_SIZE]
    array = max(large, key=lambda column: sum(lengths[column]), default=None)
    if array is None or max(Counter(lengths[array]).values()) * 3 < len(lengths[array]):
        return None
    return array
