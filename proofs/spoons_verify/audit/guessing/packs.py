"""The whole pack that some cards come closest to."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from msgspec import Struct

from spoons import DECK
from spoons.cards import RANKS, SUITS
from spoons_verify.audit.guessing.notation import JOKER, Card
from spoons_verify.text import counted

Cards = Counter[Card]

_SUITS = frozenset(SUITS)

NEAR = 3
"""A state that is off by more cards than this may be no state of play at all."""


class Pack(Struct, frozen=True):
    """`unnamed` counts cards that a whole pack would have, but whose names cannot be guessed."""

    cards: Cards
    packs: int = 1
    jokers: int = 0
    unnamed: int = 0

    @property
    def size(self) -> int:
        return self.cards.total() + self.unnamed

    @property
    def ranks(self) -> int:
        return (self.size - self.jokers) // (len(SUITS) * self.packs)

    def distance(self, placed: Cards, loose: Cards) -> int:
        """How many cards are too many or too few. A loose card fills a gap, but is never extra."""
        wanted = self.cards
        if dict.__eq__(wanted, placed):
            return self.unnamed
        extra = sum(
            n - wanted.get(card, 0) for card, n in placed.items() if n > wanted.get(card, 0)
        )
        missing = wanted.total() - placed.total() + extra
        filled = sum(min(n, max(wanted[card] - placed[card], 0)) for card, n in loose.items())
        return extra + missing - filled + self.unnamed

    @property
    def oddness(self) -> float:
        """Of two readings that fit as well, the one with a usual pack is the likelier."""
        return (self.packs - 1) * 1.5 + (self.ranks != len(RANKS)) * 2.5

    def describe(self) -> str:
        parts = [f"{self.packs} packs"] * (self.packs > 1)
        parts += [counted(self.ranks, "rank")] * (self.ranks != len(RANKS))
        parts += [counted(self.jokers, "joker")] * bool(self.jokers)
        return f"the pack has {counted(self.size, 'card')}" + f" ({', '.join(parts)})" * bool(parts)


def closest_pack(placed: Cards, loose: Cards) -> Pack:
    seen = placed + Counter(card for card in loose if card not in placed)
    jokers = seen.pop(JOKER, 0)
    usual = Counter(seen.values()).most_common(1)[0][0] if seen else 1
    if sum(bool(suit) for _, suit in seen) * 2 > len(seen):
        packs = _with_suits(seen, usual)
    elif usual > 2 or (len(seen) <= len(RANKS) + 1 and seen.total() > len(seen) + 1):
        packs = _of_ranks(seen, max(round(usual / len(SUITS)), 1))
    else:
        packs = _of_distinct_values(seen, usual)
    best, least = Pack(Counter()), float("inf")
    for pack in packs:
        if (off := pack.distance(seen if jokers else placed, loose) + pack.oddness / 10) < least:
            best, least = pack, off
        if least <= NEAR * (pack is _usual(1)) and not pack.oddness:
            break
    if jokers:
        cards = best.cards + Counter({JOKER: jokers})
        return Pack(cards, best.packs, best.jokers + jokers, best.unnamed)
    return best


@lru_cache(maxsize=64)
def _usual(packs: int) -> Pack:
    return Pack(Counter({(card[0], card[1]): packs for card in DECK}), packs)


@lru_cache(maxsize=256)
def _numbered(start: int, length: int, packs: int) -> Pack:
    cards = Counter({(str(n), ""): packs for n in range(start, start + length)})
    jokers = length % len(DECK) * (length > len(DECK)) * packs
    return Pack(cards, packs * max(length // len(DECK), 1), jokers)


def _variants(cards: list[Card], seen: Cards, packs: int, copies: int) -> Iterator[Pack]:
    """These cards as a short pack if they nearly are one, and else as part of a full one."""
    whole = Counter(dict.fromkeys(cards, copies))
    lacking = max(len(DECK) * packs - whole.total(), 0)
    if not lacking or ((whole - seen).total() <= NEAR and whole.total() >= 2 * len(SUITS)):
        yield Pack(whole, packs)
    if lacking:
        yield Pack(whole, packs, unnamed=lacking)


def _with_unnamed_jokers(pack: Pack, seen: Cards) -> Pack:
    others = Counter({card: n for card, n in seen.items() if card not in pack.cards})
    if pack.ranks == len(RANKS) and others.total() == 2 * pack.packs:
        return Pack(pack.cards + others, pack.packs, others.total(), pack.unnamed)
    return pack


def _with_suits(seen: Cards, packs: int) -> Iterator[Pack]:
    named = sum(suit in _SUITS for _, suit in seen) * 2 > len(seen)
    if named:
        yield _with_unnamed_jokers(_usual(packs), seen) if len(seen) > len(DECK) else _usual(packs)
    common = Counter(suit for _, suit in seen if suit).most_common(len(SUITS))
    suits = list(SUITS) if named else [suit for suit, _ in common]
    ranks = Counter(rank for rank, suit in seen if suit in suits).most_common(len(RANKS))
    for least in (1, 2):
        cards = [(rank, suit) for rank, n in ranks if n >= least for suit in suits]
        for pack in _variants(cards, seen, packs, packs):
            if named and not pack.unnamed:
                yield pack
            elif not named and (pack.unnamed or len(suits) == len(SUITS)):
                yield _with_unnamed_jokers(pack, seen)


def _of_ranks(seen: Cards, packs: int) -> Iterator[Pack]:
    for least in (1, 2):
        ranks = [card for card, n in seen.most_common(len(RANKS)) if n >= least]
        for pack in _variants(ranks, seen, packs, packs * len(SUITS)):
            yield _with_unnamed_jokers(pack, seen)


def _of_distinct_values(seen: Cards, packs: int) -> Iterator[Pack]:
    numbers = [int(rank) for rank, _ in seen if rank.isdecimal() and len(rank) < 9]
    if len(numbers) * 2 <= len(seen):
        yield _as_they_are(seen, packs)
        return
    size = len(seen) + 1 - (len(seen) + 1) % len(SUITS)
    usual = (len(DECK), len(DECK) + 2, 2 * len(DECK), 2 * len(DECK) + 4)
    for length in (*usual, *[size] * (2 * len(SUITS) <= size < len(DECK))):
        for start in sorted({0, 1, min(numbers)}):
            pack = _numbered(start, length, packs)
            if length in usual[:1] or len(pack.cards.keys() - seen.keys()) <= NEAR + length // 9:
                yield pack
    for base in (10, 13, 14, 15, 16, 20, 100):  # As in 100 * suit + rank, or 10 * rank + suit.
        highs, lows = (
            Counter(side) for side in zip(*(divmod(n, base) for n in numbers), strict=True)
        )
        sides = [[value for value, n in side.items() if n > 1] for side in (highs, lows)]
        if sorted(map(len, sides)) == [len(SUITS), len(RANKS)]:
            grid = (high * base + low for high in sides[0] for low in sides[1])
            yield Pack(Counter({(str(n), ""): packs for n in grid}), packs)
    if max(numbers) - min(numbers) > 3 * len(DECK) and len(seen) == len(DECK):
        yield _as_they_are(seen, packs)


def _as_they_are(seen: Cards, packs: int) -> Pack:
    """Of values that follow no pattern, only their number says whether they are a pack."""
    size = len(seen)
    short = size < len(DECK) - len(SUITS) and size % len(SUITS) == 0 and size >= 5 * len(SUITS)
    unnamed = 0 if short else max(len(DECK) - size, 0) * packs
    jokers = max(size - len(DECK), 0) * packs if size < len(DECK) + NEAR else 0
    return Pack(Counter(dict.fromkeys(seen, packs)), packs, jokers, unnamed)
