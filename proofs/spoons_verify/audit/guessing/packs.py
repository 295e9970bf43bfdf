"""The whole pack that some cards come closest to."""

from collections import Counter
from collections.abc import Iterator

from msgspec import Struct

from spoons import DECK
from spoons.cards import RANKS, SUITS
from spoons_verify.audit.guessing.guess import LARGEST_HAND, mostly
from spoons_verify.audit.piles import Stranger
from spoons_verify.audit.reading import SLACK, Cards
from spoons_verify.recognition.names import JOKER
from spoons_verify.recognition.notation import Card, rank_and_suit

JOKERS = 2
"""How many come with one pack."""


class Pack(Struct, frozen=True):
    """It has no `faces` if their names cannot be guessed."""

    size: int
    copies: int
    faces: tuple[Card, ...] = ()
    jokers: tuple[Card, ...] = ()

    @property
    def is_short(self) -> bool:
        return self.size < len(DECK) * max(round(self.size / len(DECK)), 1)

    def distance(self, placed: Cards, loose: Cards) -> int:
        """How many cards are too many or too few. A loose card fills a gap, but is never extra."""
        wanted = Counter(dict.fromkeys(self.faces or placed + loose, self.copies))
        wanted += Counter(self.jokers)
        extra, there = (placed - wanted).total(), (placed & wanted).total()
        filled = (loose & (wanted - placed)).total()
        return extra + max(self.size - there - filled, there - self.size, 0)


def likeliest(packs: list[tuple[Pack, int]]) -> tuple[Pack, int]:
    """Each comes with its distance. A short pack counts only if no full one is near."""
    return min(packs, key=lambda each: (each[0].is_short or each[1] > SLACK, each[1]))


def closest_pack(placed: Cards, loose: Cards, copies: int, size: int | None) -> tuple[Pack, int]:
    """With its distance. `size` is the user's word."""
    seen = placed | Counter(card for card in loose if card not in placed)
    packs = max(copies // len(SUITS), 1) if copies >= len(SUITS) else copies
    found = [_with_jokers(faces, copies, seen, JOKERS * packs) for faces in _faces(seen, copies)]
    found = [pack for pack in found if pack.size == size or not size]
    near = [(pack, pack.distance(placed, loose)) for pack in found]
    near = [(p, n) for p, n in near if size or not p.is_short or _is_nearly_there(p, seen)]
    nameless = Pack(size or len(DECK) * packs, copies)
    return likeliest(near or [(nameless, nameless.distance(placed, loose))])


def _is_nearly_there(pack: Pack, seen: Cards) -> bool:
    lacking = Counter(dict.fromkeys(pack.faces, pack.copies)) - seen
    return lacking.total() <= SLACK and pack.size >= LARGEST_HAND


def _with_jokers(faces: list[Card], copies: int, seen: Cards, usual: int) -> Pack:
    """Two further cards beside a full pack are jokers, whatever they are called."""
    others = [card for card in seen.elements() if card not in faces]
    if len(others) != usual or len(faces) * copies % len(DECK):
        others = [card for card in others if card == JOKER]
    jokers = tuple(sorted(map(str, others)))
    return Pack(len(faces) * copies + len(jokers), copies, tuple(faces), jokers)


def _faces(seen: Cards, copies: int) -> Iterator[list[Card]]:
    cards = [card for card in seen if card != JOKER and not isinstance(card, Stranger)]
    if mostly(rank_and_suit(card)[1] for card in cards):
        yield from _with_suits(cards)
    elif copies >= len(SUITS):
        ranks = sorted(cards, key=lambda rank: -seen[rank])[: len(RANKS)]
        yield sorted(ranks)
        yield sorted(rank for rank in ranks if seen[rank] > 1)
    elif mostly(map(_is_number, cards)):
        numbers = [*map(int, filter(_is_number, cards))]
        yield from ([*map(str, each)] for each in _numbered(numbers))
    elif len(cards) % len(SUITS) == 0 or len(cards) == len(DECK) + JOKERS:
        yield sorted(cards)  # Of names that follow no pattern, only their number says anything.


def _is_number(card: Card) -> bool:
    return card.isdecimal() and len(card) < 9


def _with_suits(cards: list[Card]) -> Iterator[list[Card]]:
    """Each rank has every suit. A rank that is seen once may be a stranger."""
    parts = [*map(rank_and_suit, cards)]
    suits = [suit for suit, _ in Counter(suit for _, suit in parts if suit).most_common(len(SUITS))]
    if named := suits[0] in SUITS:
        suits = list(SUITS)
        yield list(DECK)
    ranks = Counter(rank for rank, suit in parts if suit in suits).most_common(len(RANKS))
    for least in (1, 2) if len(suits) == len(SUITS) else ():
        joint = "" if named else " of "
        yield sorted(f"{rank}{joint}{suit}" for rank, n in ranks if n >= least for suit in suits)


def _numbered(numbers: list[int]) -> Iterator[list[int]]:
    nearest = len(numbers) + 1 - (len(numbers) + 1) % len(SUITS)
    for length in (len(DECK), nearest):
        for start in sorted({0, 1, min(numbers)}):
            yield list(range(start, start + length))
    if len(numbers) == len(DECK) and max(numbers) - min(numbers) > len(DECK):
        yield sorted(numbers)  # A code with gaps, such as 100 * suit + rank.
