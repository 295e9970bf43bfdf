"""Follows one table through states of a program's own shape, which have no phase to go by.

Between rounds a program may drop its cards, build a deck or deal in any order. What is amiss then
counts only if it is still amiss once the cards move again.
"""

from collections import Counter

from msgspec import Struct

from spoons.cards import HAND_SIZE, SUITS
from spoons_verify.audit.layouts import Layout, cards_in
from spoons_verify.audit.reading import Cards, Reading
from spoons_verify.recognition.notation import Card, rank_and_suit

Hand = tuple[Card, ...]

ANY_CARD: Card = ""
"""What is lost or extra where only the total is known."""

_NONE: Cards = Counter()


class Stage(Struct, gc=False):
    """One state, as seen after those before it."""

    layout: Layout
    before: Layout | None
    hands: list[Hand]
    placed: Cards
    size: int
    loose: Cards
    pack: Cards
    out: set[int]
    """How many of the listed players are out, by each key that may say so."""
    lost: Cards = _NONE
    extra: Cards = _NONE
    in_play: bool = False
    dealt_anew: bool = False
    moved: bool = False
    """Whether cards have moved, in play, since the state before."""
    round: int = 0
    moves: int = 0
    """How often cards have moved in this round."""
    dealing: bool = False
    nearly_all: int = 0
    """About as many cards as the pack has."""

    @property
    def line(self) -> int:
        return self.layout.line

    @property
    def new_deck(self) -> bool:
        sizes = [self.layout.unseen, *(len(pile.cards) for pile in self.layout.piles)]
        return bool(self.placed or self.loose) and max(sizes) >= self.nearly_all

    @property
    def hand_gone(self) -> bool:
        """Whether a player who is not out has no hand."""
        return self.layout.listed - len(self.hands) not in {0, *self.out}

    def spoons_due(self) -> set[int]:
        """How many spoons the game may have, by each way of telling who is still in."""
        if len(self.hands) <= 1:
            return set()
        return {len(self.hands) - 1, *[self.layout.listed - out - 1 for out in self.out]}


class Rounds:
    """Makes a stage of each state of one table."""

    def __init__(self, reading: Reading) -> None:
        self._reading, self._has_hands = reading, bool(reading.hand_piles)
        self._shows_all = reading.shows_all
        self._pack, self._size = reading.whole_pack(_NONE), reading.pack
        self._faces = {*self._pack}
        self._last: Stage | None = None
        self._stale: list[Hand] = []
        self._players = 0
        """How many hands were dealt from the present pack."""
        self._everyone = 0
        """How many players were listed while nobody was out."""

    def see(self, layout: Layout) -> Stage:
        last = self._last
        hands = [pile.cards for pile in layout.piles if pile.is_hand]
        loose = cards_in(layout.loose_piles) if layout.loose_piles else _NONE
        piles, before = [pile.cards for pile in layout.piles], last.layout if last else None
        size = sum(map(len, piles))
        # Quicker than counting, for a pack that has each card once.
        whole = size == self._size == len(self._faces) and not self._faces.difference(*piles)
        placed = self._pack if whole else cards_in(layout.piles)
        now = Stage(layout, before, hands, placed, size, loose, self._pack, self._out(layout))
        now.dealt_anew = bool(hands) and (not last or _dealt_anew(last.hands, hands))
        if placed or loose:
            self._count(now)
            if now.extra and now.out:
                self._set_aside_stale_hands(now)
            if (now.lost or now.extra) and self._is_another_pack(now):
                self._pack, now.pack, self._faces = placed, placed, {*placed}
                self._size, now.lost, now.extra = placed.total(), _NONE, _NONE
            now.nearly_all = self._size - self._reading.slack
            self._place_in_round(now, last)
        if now.in_play and not (now.lost or now.extra):
            self._players = len(now.hands)
        if last:
            now.round, now.moves = last.round, last.moves + now.moved
        if now.dealt_anew:
            now.round, now.moves = now.round + 1, 0
        self._last = now
        return now

    def _out(self, layout: Layout) -> set[int]:
        """Players who have moved to a list of their own must not be taken off a second time."""
        if not self._reading.out:
            return set()
        numbers = [(meter, meter.read(layout.record) or 0) for meter in self._reading.out]
        if not any(number for _, number in numbers):
            self._everyone = layout.listed
        return {
            number
            for meter, number in numbers
            if 0 < number < layout.listed
            and (self._reading.is_plural(meter.path) or layout.listed + number != self._everyone)
        }

    def _count(self, now: Stage) -> None:
        last = self._last
        if not self._shows_all:
            self._count_the_total(now)
        elif now.placed is now.pack or dict.__eq__(now.placed, now.pack):
            now.lost = now.extra = _NONE
        else:
            missing, now.extra = now.pack - now.placed, now.placed - now.pack
            # A card that is already lost is not found again by a field that only names its like.
            still = missing & last.lost if last and not now.dealt_anew else _NONE
            now.lost = (missing - now.loose) | still
        if last and last.extra and now.loose:  # Nor is a double mended by moving to such a field.
            now.extra = now.extra | ((now.placed + now.loose - now.pack) & last.extra & now.loose)

    def _count_the_total(self, now: Stage) -> None:
        now.pack = self._reading.whole_pack(now.placed + now.loose)
        now.extra, now.lost = now.placed - now.pack, _NONE
        if self._reading.hidden:
            return
        least = now.placed.total() + now.layout.unseen - now.extra.total()
        most = least + (now.loose & (now.pack - now.placed)).total()
        now.extra += Counter({ANY_CARD: least - self._size})
        now.lost = +Counter({ANY_CARD: self._size - most})

    def _set_aside_stale_hands(self, now: Stage) -> None:
        """A player who is out may go on showing a hand from a deck that has since been rebuilt."""
        layout, last, spare = now.layout, self._last, now.extra + now.loose
        in_round = last is not None and last.in_play and not now.dealt_anew
        old = self._stale if in_round else [*self._stale, *(last or now).hands]
        self._stale = []
        for pile in [pile for pile in layout.piles if pile.is_hand]:
            cards = Counter(pile.cards)
            # Later in the round, the new copy of one of its cards may be out of sight.
            doubled = in_round or cards <= spare
            stale = len(pile.cards) >= HAND_SIZE - 1 and pile.cards in old and doubled
            if stale and len(self._stale) < max(now.out):
                spare = spare - cards
                layout.piles = [each for each in layout.piles if each is not pile]
                layout.shown = layout.piles + layout.loose_piles
                now.hands.remove(pile.cards)
                self._stale.append(pile.cards)
        now.placed = cards_in(layout.piles)
        self._count(now)

    def _is_another_pack(self, now: Stage) -> bool:
        """The pack may change at a deal: with the number of players, or to as many other ranks."""
        last, players, size = self._last, len(now.hands), now.placed.total()
        if not (self._shows_all and players) or (last and last.in_play and not now.dealt_anew):
            return False
        follows = (size - self._size) * (players - self._players) > 0 and self._players > 0
        had_no_stock = not self._players or self._size == HAND_SIZE * self._players
        all_dealt = had_no_stock and size == HAND_SIZE * players == sum(map(len, now.hands))
        return (follows or all_dealt or size == self._size) and _has_whole_ranks(now.placed)

    def _place_in_round(self, now: Stage, last: Stage | None) -> None:
        changed = last is not None and last.layout.shown != now.layout.shown
        if not self._has_hands:
            now.in_play = len(now.layout.piles) > 1 or len(self._reading.piles) == 1
            now.moved = bool(last and last.in_play and changed)
            return
        now.dealing = _is_dealing(now, last)
        if not now.dealing:
            as_many = last is not None and len(last.hands) == len(now.hands)
            went_on = bool(last and as_many and changed and not (last.dealing or now.dealt_anew))
            now.in_play = not (now.lost or now.extra) or _is_play(now, last, went_on)
            now.moved = now.in_play and went_on


def _has_whole_ranks(cards: Cards) -> bool:
    """Whether each rank has every suit equally often, or the cards are numbered without a gap."""
    if len(times := {*cards.values()}) > 1 or cards.total() % len(SUITS):
        return False
    ranks, suits = (Counter(side) for side in zip(*map(rank_and_suit, cards), strict=True))
    if {*suits} != {""}:
        return len(suits) == len(SUITS) and {*ranks.values()} == {len(SUITS)}
    if min(times) % len(SUITS) == 0:
        return True
    return any({*cards} == {str(first + n) for n in range(len(cards))} for first in (0, 1))


def _is_dealing(now: Stage, last: Stage | None) -> bool:
    """In play a hand may have three cards, if the program passes before it draws."""
    sizes = [*map(len, now.hands)]
    if not sizes or max(sizes) < HAND_SIZE - 1:
        return True
    if last and last.in_play and not now.dealt_anew:
        return False
    earlier = sum(map(len, last.hands)) if last and not now.dealt_anew else 0
    return min(sizes) < HAND_SIZE - 1 or earlier < sum(sizes) < HAND_SIZE * len(sizes)


def _is_play(now: Stage, last: Stage | None, moved: bool) -> bool:
    """Whether a state with hands but no whole pack is a fault in play, and no pause before it."""
    as_many = last is not None and len(last.hands) == len(now.hands)
    if last and last.in_play and as_many:
        return not now.new_deck or last.new_deck
    if now.dealt_anew or (last and last.dealing):
        return not now.hand_gone or (as_many and not (last and last.dealing))
    return moved


def _dealt_anew(before: list[Hand], hands: list[Hand]) -> bool:
    """Whether most hands are new, by their cards and not their keys, since seats may turn."""
    most = min(len(hands), len(before))
    if sum(map(before.__contains__, hands)) * 2 >= most > 0:
        return False
    kept = sum(any(_grew_from(old, hand) for old in before) for hand in hands)
    return kept * 2 < most or not before


def _grew_from(old: Hand, hand: Hand) -> bool:
    """Repeated cards count, or without suits one nine would make a hand the heir of four nines."""
    shared = (Counter(old) & Counter(hand)).total()
    if len(hand) < HAND_SIZE - 1:
        return shared == len(hand)
    return shared >= max(min(len(old) - 1, HAND_SIZE - 1), 1)
