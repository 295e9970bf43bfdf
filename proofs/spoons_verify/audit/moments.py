"""Follows one table through states of a program's own shape, which have no phase to go by.

Between rounds a program may drop its cards, build a deck or deal in any order. What is amiss then
counts only if it is still amiss once the cards move again.
"""

from collections import Counter

from msgspec import Struct

from spoons import DECK
from spoons.cards import HAND_SIZE, RANKS
from spoons_verify.audit.guessing.hidden import Hidden
from spoons_verify.audit.guessing.keys import EACH
from spoons_verify.audit.guessing.layout import Layout, Placing, cards_in
from spoons_verify.audit.guessing.notation import JOKER, Card
from spoons_verify.audit.guessing.packs import NEAR, Cards, Pack, closest_pack
from spoons_verify.audit.guessing.sighting import Sighting

Hand = tuple[Card, ...]

ANY_CARD: Card = ("", "")
"""What is lost or extra where piles are only counted."""

_LARGEST_HAND = len(DECK)


class Moment(Struct):
    """One state, as seen after those before it."""

    seen: Sighting
    placing: Placing
    pack: Pack
    hands: list[Hand]
    listed: int
    """How many hands there are, the empty ones too."""
    lost: Cards
    extra: Cards
    out: set[int] = set()
    """How many of the listed players are out, by each key that may say so."""
    in_play: bool = False
    dealt_anew: bool = False
    moved: bool = False
    """Whether cards have moved, in play, since the state before."""
    dealing: bool = False
    spare: int = 0
    """Where piles are only counted, how many loose cards the total can do without."""
    new_deck: bool = False
    """Whether one pile has about as many cards as the pack."""
    before: "tuple[int, Placing] | None" = None
    """The line and the cards of the table's previous state."""

    @property
    def line(self) -> int:
        return self.seen.line


class Moments:
    """Makes a moment of each state of one table."""

    def __init__(self, layout: Layout, pack: Pack, hidden: Hidden | None) -> None:
        self._layout, self._pack, self._hidden = layout, pack, hidden
        self._last: Moment | None = None
        self._stale: list[Hand] = []
        self._players = 0
        """How many hands were dealt from the present pack."""
        self._everyone = 0
        """How many players were listed while nobody was out."""

    def see(self, seen: Sighting) -> Moment:
        placing, last = self._layout.placing(seen), self._last
        hands = self._layout.hands_in(placing)
        listed = max(sum(seen.lists.get(column, 0) for column in self._layout.hands), len(hands))
        now = Moment(seen, placing, self._pack, hands, listed, Counter(), Counter())
        now.out = self._out(seen, listed)
        now.before = (last.line, last.placing) if last else None
        now.dealt_anew = bool(hands) and (not last or _dealt_anew(last.hands, hands))
        if placing.placed or placing.loose:
            self._count(now)
            if now.extra and now.out:
                self._set_aside_stale_hands(now)
            if now.lost.total() + now.extra.total() > NEAR and not self._hidden:
                self._allow_for_another_pack(now)
            unseen = self._hidden.counted(seen) if self._hidden else 0
            longest = max((len(pile.cards) for pile in placing.piles), default=0)
            size = (self._hidden.size or len(DECK)) if self._hidden else now.pack.size
            now.new_deck = max(longest, unseen) >= size - NEAR
            self._place_in_round(now, last)
        if now.in_play and not (now.lost or now.extra):
            self._players = len(now.hands)
        if now.in_play and not any(seen.marks.out.values()):
            self._everyone = listed
        self._last = now
        return now

    def _out(self, seen: Sighting, listed: int) -> set[int]:
        """Players who have moved to a list of their own must not be taken off a second time."""
        return {
            number
            for column, number in seen.marks.out.items()
            if 0 < number < listed and (EACH in column or listed + number != self._everyone)
        }

    def _count(self, now: Moment) -> None:
        placed, loose = now.placing.placed, now.placing.loose
        if self._hidden:
            now.lost, now.extra = _against_counts(now, self._hidden)
        elif dict.__eq__(placed, now.pack.cards):
            now.lost, now.extra = Counter(), Counter()
        else:
            missing, now.extra = now.pack.cards - placed, placed - now.pack.cards
            # A card that is already lost is not found again by a field that only names its like.
            still = missing & self._last.lost if self._last and not now.dealt_anew else Counter()
            now.lost = (missing - loose) | still
        if self._last and self._last.extra and loose:
            copies = Counter(dict.fromkeys(loose, self._hidden.copies)) if self._hidden else None
            now.extra |= (placed + loose - (copies or now.pack.cards)) & self._last.extra & loose
        if now.pack.unnamed and not self._hidden:
            strangers = Counter(card for card in now.extra if card not in now.pack.cards)
            strangers = Counter(dict(strangers.most_common(now.pack.unnamed)))
            now.extra -= strangers
            now.lost += Counter({ANY_CARD: now.pack.unnamed - strangers.total()})

    def _set_aside_stale_hands(self, now: Moment) -> None:
        """A player who is out may go on showing a hand from a deck that has since been rebuilt."""
        placing, last = now.placing, self._last
        spare = now.extra + now.placing.loose
        in_round = last is not None and last.in_play and not now.dealt_anew
        old = self._stale if in_round else [pile.cards for pile in (last or now).seen.piles]
        self._stale = []
        for pile in [pile for pile in placing.piles if pile.column in self._layout.hands]:
            cards = Counter(pile.cards)
            # Later in the round, the new copy of one of its cards may be out of sight.
            doubled = in_round or cards <= spare
            stale = len(pile.cards) >= HAND_SIZE - 1 and pile.cards in old and doubled
            if stale and len(self._stale) < max(now.out):
                spare = spare - cards
                placing.piles.remove(pile)
                now.hands.remove(pile.cards)
                self._stale.append(pile.cards)
        placing.placed = cards_in(placing.piles)
        self._count(now)

    def _allow_for_another_pack(self, now: Moment) -> None:
        """The pack may change with the number of players. A pack that only doubles is a fault."""
        placing, players = now.placing, len(now.hands)
        pack = closest_pack(placing.placed, placing.loose)
        off = pack.distance(placing.placed, placing.loose)
        if off > (NEAR if now.dealt_anew else 0) or pack.unnamed:
            return
        growth = pack.size - self._pack.size
        fits = growth * (players - self._players) > 0 and (self._players or not self._last)
        new_game = now.dealt_anew or players != self._players
        fits = fits or (new_game and pack.ranks == players and pack.packs == 1)
        sure = not off or pack.ranks in (players, len(RANKS))
        if players and sure and (fits or (growth == 0 and now.dealt_anew)):
            self._pack = now.pack = pack
            self._count(now)

    def _place_in_round(self, now: Moment, last: Moment | None) -> None:
        if not self._layout.hands:
            now.in_play = len(now.placing.piles) > 1
            now.moved = bool(last and last.in_play and last.placing.piles != now.placing.piles)
            return
        now.dealing = _is_dealing(now, last)
        if not now.dealing:
            as_many = last is not None and len(last.hands) == len(now.hands)
            went_on = last is not None and as_many and not (last.dealing or now.dealt_anew)
            changed = last is not None and last.placing != now.placing
            now.in_play = not (now.lost or now.extra) or _is_play(now, last, went_on and changed)
            now.moved = now.in_play and went_on and changed


def _is_dealing(now: Moment, last: Moment | None) -> bool:
    """In play a hand may have three cards, if the program passes before it draws."""
    sizes = [len(hand) for hand in now.hands]
    if max(sizes, default=0) < HAND_SIZE - 1:
        return True
    if last and last.in_play and not now.dealt_anew:
        return False
    earlier = sum(map(len, last.hands)) if last and not now.dealt_anew else 0
    return min(sizes) < HAND_SIZE - 1 or earlier < sum(sizes) < HAND_SIZE * len(sizes)


def _is_play(now: Moment, last: Moment | None, moved: bool) -> bool:
    """Whether a state with hands but no whole pack is a fault in play, and no pause before it."""
    as_many = last is not None and len(last.hands) == len(now.hands)
    if last and last.in_play and as_many:
        return not now.new_deck or last.new_deck
    if now.dealt_anew or (last and last.dealing):
        everyone = now.listed - len(now.hands) in {0, *now.out}
        return everyone or (as_many and not (last and last.dealing))
    return moved


def _dealt_anew(before: list[Hand], hands: list[Hand]) -> bool:
    """Whether most hands are new, by their cards and not their keys, since seats may turn."""
    kept = sum(hand in before or any(_grew_from(old, hand) for old in before) for hand in hands)
    return kept * 2 < min(len(hands), len(before)) or not before


def _grew_from(old: Hand, hand: Hand) -> bool:
    """Repeated cards count, or without suits one nine would make a hand the heir of four nines."""
    shared = sum(min(old.count(card), hand.count(card)) for card in set(old[:_LARGEST_HAND]))
    if len(hand) < HAND_SIZE - 1:
        return shared == len(hand)
    return shared >= max(min(len(old) - 1, HAND_SIZE - 1), 1)


def _against_counts(now: Moment, hidden: Hidden) -> tuple[Cards, Cards]:
    """The lost cards and the extra ones, where some piles are not shown."""
    placing = now.placing
    extra = Counter(
        {card: n - hidden.copies for card, n in placing.placed.items() if card != JOKER}
    )
    strangers = (p.cards[-p.strangers :] for p in placing.piles if p.strangers)
    extra = +extra | Counter(card for cards in strangers for card in cards)
    if hidden.size is None:
        return Counter(), extra
    least = placing.placed.total() + hidden.counted(now.seen) - extra.total()
    most = least + (placing.loose if hidden.copies > 1 else placing.loose - placing.placed).total()
    now.spare = most - hidden.size
    extra += Counter({ANY_CARD: least - hidden.size})
    return +Counter({ANY_CARD: hidden.size - most}), extra
