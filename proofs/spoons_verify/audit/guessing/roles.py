"""Learns a layout from some states: the names of keys propose, and the cards decide.

A wrong guess must not hide a fault. So a key is taken for a copy only if the states are better off
without it from the first, and a key that is plainly a pile's only if it mirrors another.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from statistics import median

from msgspec.structs import replace

from spoons import DECK
from spoons.cards import HAND_SIZE
from spoons_verify.audit.guessing import keys
from spoons_verify.audit.guessing.cursors import likeliest_cursor
from spoons_verify.audit.guessing.keys import Column, name_of
from spoons_verify.audit.guessing.layout import Layout, Role, is_mirror
from spoons_verify.audit.guessing.notation import ZEROS, Notation
from spoons_verify.audit.guessing.packs import NEAR
from spoons_verify.audit.guessing.sighting import Pile, Sighting

_ENOUGH = 3
"""How many different contents, or cards at once, show a habit rather than one slip."""
_MOST_TRIED = 30
_MOST_LOOSE = 12
_NEARLY_WHOLE = 2.5
_FAR = 2 * NEAR
_HAND_SIZES = (HAND_SIZE, HAND_SIZE + 1)
_COUNTED = (Role.PLACE, Role.MIRROR)


class _Learner:
    def __init__(self, states: list[Sighting], notation: Notation) -> None:
        self._states, self._bare = states, notation.is_doubtful
        self._misfits: dict[Hashable, float] = {}
        self._piles: dict[Column, list[tuple[Sighting, list[Pile]]]] = defaultdict(list)
        for state in states:
            here = defaultdict(list)
            for pile in state.piles:
                here[pile.column].append(pile)
            for column, piles in here.items():
                self._piles[column].append((state, piles))
        self._size = {c: sum(len(p.cards) for p in self._all(c)) for c in self._piles}
        self._alone = {c for c in self._piles if all(pile.alone for pile in self._all(c))}
        self._alone -= {c for c in self._alone if _is_numbered_card(c)}
        self._first = max(states[:10], key=lambda s: (min(s.size, len(DECK)), len(s.piles)))

    def _all(self, column: Column) -> Iterator[Pile]:
        return (pile for _, piles in self._piles[column] for pile in piles)

    def layout(self) -> Layout:
        """Goes by the names first, and then changes what brings the states closer to a pack."""
        roles = {column: role for column in self._piles if (role := self._proposed(column))}
        proposed = Layout(roles, alone=frozenset(self._alone))
        places = proposed.columns(Role.PLACE)[:_MOST_TRIED]
        # The smaller or deeper of two goes first: `dealer.hand` repeats one of `players[].hand`.
        for column in sorted(places, key=lambda c: (self._size[c], -len(c))):
            if self._mirrors(column, proposed):
                proposed = proposed.with_role(column, Role.MIRROR)
        proposed = self._with_blank(self._with_flags(proposed))
        layout = self._settled(proposed)
        if self._misfit(proposed) >= 1 and (cursor := likeliest_cursor(self._states, proposed)):
            other = self._settled(replace(proposed, cursor=cursor))
            if self._misfit(other) <= min(self._misfit(layout), NEAR + 1):
                layout = other
        if self._misfit(layout) > _FAR:  # Some pile is not shown, so a copy may seem to fill a gap.
            for column in proposed.columns(Role.COPY):
                if not name_of(column) & keys.HAND or self._mirrors(column, proposed):
                    layout = layout.with_role(column, Role.COPY)
            for column in self._hands(proposed):
                layout = layout.with_role(column, proposed.roles[column])
        for column in layout.columns(Role.LOOSE):
            if column[:-1] in layout.copied_objects():
                layout = layout.with_role(column, Role.COPY)
        return replace(layout, hands=self._hands(layout))

    def _with_flags(self, layout: Layout) -> Layout:
        """A flag may also be left over on a card that is back in the deck, so it must help."""
        places = layout.columns(Role.PLACE)[:_MOST_TRIED]
        flagged = (c for c in places if any(pile.undealt is not None for pile in self._all(c)))
        return min([layout, *(replace(layout, flagged=c) for c in flagged)], key=self._misfit)

    def _with_blank(self, layout: Layout) -> Layout:
        """Takes a card of zeros for an empty slot, if the states are nearly whole without it."""
        piles = (pile for column in layout.columns(Role.PLACE) for pile in self._all(column))
        for zero in {card for pile in piles for card in pile.cards}.intersection(ZEROS):
            blanked = replace(layout, blank=zero)
            if self._misfit(blanked) < min(self._misfit(layout), _NEARLY_WHOLE):
                layout = blanked
        return layout

    def _proposed(self, column: Column) -> Role | None:
        """The role that a column's name suggests. None is for one that holds no cards."""
        words = name_of(column)
        if self._bare and words & {"spoon", "spoons", "name", "names"} and not words & keys.PILE:
            return None
        if column in self._alone:
            if words & keys.NAMES and not words & keys.ONE_CARD:
                return None  # A player may be called JD.
            one_card = words & keys.ONE_CARD and not words & keys.AMOUNT
            return Role.LOOSE if one_card or not self._bare else Role.COPY
        strangers = {
            card for p in self._all(column) for card in p.cards[len(p.cards) - p.strangers :]
        }
        if len(strangers) * 2 > len({card for pile in self._all(column) for card in pile.cards}):
            return Role.PLACE if self._is_emptied_pile(column) else None
        if self._bare and words & (keys.NO_CARDS | keys.PLAYERS) and not words & keys.PILE:
            return Role.COPY
        return Role.COPY if self._named_as_copy(column) else Role.PLACE

    def _is_emptied_pile(self, column: Column) -> bool:
        """A pile that has held nothing but a card or two that are no cards."""
        strangers = {card for pile in self._all(column) for card in pile.cards}
        plain = keys.is_plainly_a_pile(column) and not self._named_as_copy(column)
        return plain and len(strangers) == 1 and self._piles[column][0][0] is not self._states[0]

    def _named_as_copy(self, column: Column) -> bool:
        """A key that wraps most of the cards, as `snapshot` may, is no sign of a copy."""
        for depth, key in enumerate(column, 1):
            if keys.is_of_a_copy(key):
                inside = [p for p in self._first.piles if p.column[:depth] == column[:depth]]
                size = sum(len(pile.cards) for pile in inside)
                if len({p.column for p in inside}) < 2 or size * 2 <= self._first.size:
                    return True
        return False

    def _mirrors(self, column: Column, layout: Layout) -> bool:
        """Whether some pile of the column has been the same as another from the start."""
        shared = name_of(column) & (keys.STOCK | keys.DISCARD)  # Hands that are one list are a bug.
        history = defaultdict(list)
        for state, piles in self._piles[column]:
            others = [p for p in state.piles if layout.roles.get(p.column) is Role.PLACE]
            others = [p for p in others if shared or p.column != column]
            for pile in piles[:_MOST_TRIED]:
                history[pile.path].append((any(is_mirror(pile, p) for p in others), pile.cards))
        for seen in history.values():
            alike = [cards for mirrored, cards in seen if mirrored]
            habit = len(set(alike)) >= _ENOUGH or len(seen[0][1]) >= _ENOUGH
            if seen[0][0] and habit and len(alike) >= 0.8 * len(seen):
                return len(seen) > 1 or not self._bare
        return False

    def _misfit(self, layout: Layout) -> float:
        return median(self._off(layout, state) for state in self._states)

    def _off(self, layout: Layout, state: Sighting) -> float:
        roles = (layout.roles.get(pile.column) for pile in state.piles)
        key = id(state), layout.cursor, layout.blank, layout.flagged, *roles
        if key not in self._misfits:
            self._misfits[key] = layout.placing(state).misfit()
        return self._misfits[key]

    def _settled(self, layout: Layout) -> Layout:
        """Reconsiders each column in turn, the largest first, until none changes its role."""
        if not any(self._off(layout, state) for state in self._states):
            return layout
        lists = sorted(layout.roles.keys() - self._alone, key=lambda c: (-self._size[c], c))
        for _ in range(3):
            before = layout
            for column in lists[:_MOST_TRIED]:
                layout = layout.with_role(column, self._role(column, layout))
            if layout == before:
                break
        for column in [c for c in layout.columns(Role.COPY) if c in self._alone][:_MOST_TRIED]:
            if self._fills_gaps(column, layout):
                layout = layout.with_role(column, Role.LOOSE)
        return layout

    def _role(self, column: Column, layout: Layout) -> Role:
        """Compares the states with the column's cards and without them."""
        role, proposed = layout.roles[column], self._proposed(column)
        plain = keys.is_plainly_a_pile(column) and proposed is Role.PLACE
        sizes = [sum(len(p.cards) for p in piles) for _, piles in self._piles[column]]
        if role is Role.MIRROR or (plain and min(sizes) < self._first.size // 2 - 2):
            return role
        if proposed is Role.COPY and min(sizes) >= len(DECK) // 2 and self._never_changes(column):
            return Role.COPY
        with_it, without = (layout.with_role(column, each) for each in (Role.PLACE, Role.COPY))
        better, worse, rest = [], [], []
        for state, piles in self._piles[column]:
            others = sum(without.roles.get(p.column) in _COUNTED for p in state.piles)
            on, off = self._off(with_it, state), self._off(without, state)
            off = off if others else len(DECK)
            rest.append(off if others > 1 else len(DECK) * (on > NEAR + 1 or plain))
            contents = tuple(pile.cards for pile in piles)
            better += [(contents, on)] * (on < off)
            worse += [contents] * (on > off)
        if plain:  # Only a list of the whole pack, beside piles that hold it all.
            return Role.COPY if not better and median(rest) <= NEAR + 1 else Role.PLACE
        mixed = len({*better}) > 1 and len({*worse}) >= _ENOUGH and len(better) * 10 > len(worse)
        if mixed and max(sizes) <= _MOST_LOOSE and self._alternates(column):
            return Role.LOOSE
        if proposed is Role.COPY:
            return Role.PLACE if len(better) > len(worse) else Role.COPY
        needed = len(better) * 10 > len(worse) or any(on == 0 for _, on in better)
        habit = len({*worse}) >= _ENOUGH or sizes[0] >= _ENOUGH
        habit = habit or (self._bare and self._piles[column][0][0] is self._states[0])
        return Role.COPY if habit and not needed and median(rest) < len(DECK) else Role.PLACE

    def _never_changes(self, column: Column) -> bool:
        return len({pile.cards for pile in self._all(column)}) == 1 < len(self._piles[column])

    def _alternates(self, column: Column) -> bool:
        """Whether its name allows it to hold a card now, and a reminder of one later."""
        words = name_of(column)
        return bool(words & (keys.ONE_CARD | keys.COPY)) and not words & keys.DISCARD

    def _fills_gaps(self, column: Column, layout: Layout) -> bool:
        """Whether a number that stands alone is the missing card, too often for chance."""
        if not self._bare:
            return False
        loose, filled, gaps = layout.with_role(column, Role.LOOSE), [], 0
        for state, piles in self._piles[column]:
            if 0 < (misfit := self._off(layout, state)) <= _FAR + 2:
                gaps += 1
                filled += [piles[0].cards] * (self._off(loose, state) < misfit)
        return len({*filled}) >= _ENOUGH and len(filled) * 2 > gaps

    def _hands(self, layout: Layout) -> frozenset[Column]:
        places = layout.columns(Role.PLACE) + layout.columns(Role.MIRROR)
        if named := [column for column in places if name_of(column) & keys.HAND]:
            return frozenset(named)
        if slots := [c for c in places if _is_numbered_card(c) and len(c) > 1]:
            return frozenset(slots)
        shares = {}
        for column in (c for c in places if not name_of(c) & (keys.STOCK | keys.DISCARD)):
            dealt = sum(len(pile.cards) in _HAND_SIZES for pile in self._all(column))
            shares[column] = dealt / max(sum(s.lists.get(column, 0) for s in self._states), 1)
        least = max(0.7 * max(shares.values(), default=0), 0.25)
        return frozenset(column for column, share in shares.items() if share >= least)


def _is_numbered_card(column: Column) -> bool:
    return bool(column) and "#" in column[-1] and "card" in name_of(column)


def learn_layout(states: list[Sighting], notation: Notation) -> Layout:
    return _Learner(states, notation).layout()
