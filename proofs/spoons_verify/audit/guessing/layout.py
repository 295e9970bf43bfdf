"""Which of a program's keys are places for cards, and where the cards of one state are."""

from collections import Counter
from enum import Enum
from itertools import chain

from msgspec import Struct
from msgspec.structs import replace

from spoons_verify.audit.guessing.keys import Column, prefixes
from spoons_verify.audit.guessing.notation import Card
from spoons_verify.audit.guessing.packs import Cards, closest_pack
from spoons_verify.audit.guessing.sighting import Pile, Sighting
from spoons_verify.recognition.mentions import Path


class Role(Enum):
    PLACE = "place"
    MIRROR = "mirror"
    """A place, unless the same list also stands elsewhere, as when two objects share it."""
    LOOSE = "loose"
    """A place or a pointer to one. It can explain a loss, but never makes a duplicate."""
    COPY = "copy"


class Cursor(Struct, frozen=True):
    """An array that keeps its dealt cards, and the number that says which are still there."""

    pile: Column
    number: Column
    offset: int
    """What to add to the number to get an index, or `FROM_THE_END`."""
    keeps_end: bool
    """Whether the cards from that index on are left, rather than those before it."""

    def cut(self, pile: Pile, sighting: Sighting) -> Pile:
        if pile.column != self.pile or self.number not in sighting.numbers:
            return pile
        at = max(sighting.numbers[self.number] + self.offset, 0)
        if self.offset == FROM_THE_END:
            at = max(len(pile.cards) - sighting.numbers[self.number], 0)
        return replace(pile, cards=pile.cards[at:] if self.keeps_end else pile.cards[:at])


FROM_THE_END = 2
"""As an offset: the number counts from the other end of the array."""


class Placing(Struct):
    """Where the cards of one state are."""

    piles: list[Pile]
    loose_piles: list[Pile]
    placed: Cards
    loose: Cards

    def misfit(self) -> float:
        """How far this is from any whole pack."""
        if not self.placed:
            return 0
        pack = closest_pack(self.placed, self.loose)
        return pack.distance(self.placed, self.loose) + pack.oddness


class Layout(Struct, frozen=True):
    roles: dict[Column, Role]
    cursor: Cursor | None = None
    hands: frozenset[Column] = frozenset()
    alone: frozenset[Column] = frozenset()
    """The columns that hold one card rather than a list."""
    blank: Card | None = None
    """The zero with which a program fills its empty slots, if that is no card."""
    flagged: Column | None = None
    """The deck that keeps its dealt cards, and has a flag on each."""

    def with_role(self, column: Column, role: Role) -> "Layout":
        return replace(self, roles=self.roles | {column: role})

    def columns(self, *roles: Role) -> list[Column]:
        return [column for column, role in self.roles.items() if role in roles]

    def copied_objects(self) -> set[Column]:
        """Those whose piles all stand elsewhere too, as the current player's do."""
        copies = (c for c in self.columns(Role.COPY, Role.MIRROR) if c not in self.alone)
        return prefixes(copies) - prefixes(self.columns(Role.PLACE) or self.columns(Role.MIRROR))

    def hands_in(self, placing: Placing) -> list[tuple[Card, ...]]:
        """Those with cards. A player's `card1` to `card4` make one hand."""
        hands: dict[Path, tuple[Card, ...]] = {}
        for pile in placing.piles:
            if pile.column in self.hands and pile.cards:
                owner = pile.path[:-1] if pile.alone else pile.path
                hands[owner] = hands.get(owner, ()) + pile.cards
        return list(hands.values())

    def placing(self, sighting: Sighting) -> Placing:
        piles, mirrors, loose = [], [], []
        for pile in sighting.piles:
            role = self.roles.get(pile.column)
            if pile.undealt is not None and pile.column == self.flagged:
                pile = replace(pile, cards=pile.undealt)
            if self.cursor:
                pile = self.cursor.cut(pile, sighting)
            if self.blank and self.blank in pile.cards:
                pile = replace(pile, cards=tuple([c for c in pile.cards if c != self.blank]))
            if role is Role.PLACE:
                piles.append(pile)
            elif role is Role.MIRROR:
                mirrors.append(pile)
            elif role is Role.LOOSE:
                loose.append(pile)
        for pile in sorted(mirrors, key=lambda each: len(each.path)):
            if not any(is_mirror(pile, other) for other in piles):
                piles.append(pile)
            elif len(pile.cards) <= 2:  # Without suits, two short piles may be alike by chance.
                loose.append(pile)
        return Placing(piles, loose, cards_in(piles), cards_in(loose))


def cards_in(piles: list[Pile]) -> Cards:
    return Counter(chain.from_iterable([pile.cards for pile in piles]))


def is_mirror(pile: Pile, other: Pile) -> bool:
    if len(pile.cards) != len(other.cards) or pile is other:
        return False
    return pile.cards == other.cards or (
        pile.column != other.column and sorted(pile.cards) == sorted(other.cards)
    )
