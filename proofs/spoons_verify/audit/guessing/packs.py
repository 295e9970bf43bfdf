"""The pack that some states come closest to, and the numbers that stand for its unseen cards."""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations, pairwise, product

from msgspec.structs import replace

from spoons import DECK
from spoons.cards import RANKS, SUITS
from spoons_verify.audit.guessing import words
from spoons_verify.audit.guessing.guess import EARLY, JOKERS, LARGEST_HAND, mostly
from spoons_verify.audit.layouts import Layout, cards_in
from spoons_verify.audit.piles import Stranger
from spoons_verify.audit.reading import SLACK, Cards, Meter, Reading
from spoons_verify.recognition.names import JOKER
from spoons_verify.recognition.notation import Card, rank_and_suit

_USUAL_SIZES = [packs * size for packs in (1, 2) for size in (len(DECK), len(DECK) + JOKERS)]
_MOST_COUNTS = 3
"""A stock, the discards and the other players' cards."""
_MOST_NUMBERS = 16
"""Every three of them are tried, which takes cubic time."""


def with_its_pack(reading: Reading, states: list[Layout], size: int | None) -> tuple[Reading, int]:
    """With how many cards the states are off that pack. `size` is the user's word."""
    early = states[:EARLY]
    found = [(x, _off(x, s)) for s in early for x in [*_packs_near(reading, s, size)] or [reading]]
    # A short pack counts only if no full one is near.
    pack, off = min(found, key=lambda each: (_is_short(each[0]) or each[1] > SLACK, each[1]))
    near = 0 if _is_short(pack) and not has_a_stock(states) else SLACK
    steady = mostly(_off(pack, state) <= near for state in early)
    # A deck and discards alone must not pass for a short pack, and nor must a few hands.
    if _is_short(pack) and not (reading.hands and (steady or has_a_stock(states))):
        return reading, _off(reading, early[0])
    # Without its deck, a state is whole in the end.
    return pack, off if steady else _off(pack, early[0])


def has_a_stock(states: list[Layout]) -> bool:
    return any(len(pile.cards) > LARGEST_HAND for pile in states[0].piles)


def _is_short(reading: Reading) -> bool:
    return reading.pack < len(DECK) * max(round(reading.pack / len(DECK)), 1)


def _off(reading: Reading, state: Layout) -> int:
    """How many cards are too many or too few. A loose card fills a gap, but is never extra."""
    placed, loose = cards_in(state.piles), cards_in(state.loose_piles)
    wanted = reading.whole_pack(placed + loose)
    there, filled = (placed & wanted).total(), (loose & (wanted - placed)).total()
    return (placed - wanted).total() + max(reading.pack - there - filled, there - reading.pack, 0)


def _packs_near(reading: Reading, state: Layout, size: int | None) -> Iterator[Reading]:
    """Two further cards beside a full pack are jokers, whatever they are called."""
    placed, copies = cards_in(state.piles), reading.copies_of_each
    seen = placed | Counter(card for card in cards_in(state.loose_piles) if card not in placed)
    for faces in _faces(seen, copies):
        others = [card for card in seen.elements() if card not in faces]
        full = len(faces) * copies
        if full % len(DECK) or len(others) != JOKERS * full // len(DECK):
            others = [card for card in others if card == JOKER]
        jokers = tuple(sorted(map(str, others)))
        pack = replace(reading, pack=full + len(jokers), faces=tuple(faces), jokers=jokers)
        lacking = Counter(dict.fromkeys(faces, copies)) - seen
        nearly_there = lacking.total() <= SLACK and pack.pack >= LARGEST_HAND
        if pack.pack == size or (not size and (nearly_there or not _is_short(pack))):
            yield replace(pack, copies=None)


def _faces(seen: Cards, copies: int) -> Iterator[list[Card]]:
    cards = [card for card in seen if card != JOKER and not isinstance(card, Stranger)]
    if mostly(rank_and_suit(card)[1] for card in cards):
        yield from _with_suits(cards)
    elif copies >= len(SUITS):
        ranks = sorted(cards, key=lambda rank: -seen[rank])[: len(RANKS)]
        yield sorted(ranks)
        yield sorted(rank for rank in ranks if seen[rank] > 1)
    elif mostly(map(str.isdecimal, cards)):
        numbers = [int(card) for card in cards if card.isdecimal()]
        nearest = len(numbers) + 1 - (len(numbers) + 1) % len(SUITS)
        for length, start in product((len(DECK), nearest), sorted({0, 1, min(numbers)})):
            yield [str(start + n) for n in range(length)]
        if len(numbers) == len(DECK) < max(numbers) - min(numbers):
            yield [*map(str, sorted(numbers))]  # A code with gaps, such as 100 * suit + rank.
    elif len(cards) % len(SUITS) == 0 or len(cards) == len(DECK) + JOKERS:
        yield sorted(cards)  # Of names that follow no pattern, only their number says anything.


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


def counted_packs(
    reading: Reading, states: list[Layout], numbers: list[str], size: int | None
) -> Iterator[tuple[tuple[bool, int], Reading]]:
    """Each way for some numbers to make the cards up to a pack from the start, with its merit."""
    series = {path: [Meter(path).read(state.record) or 0 for state in states] for path in numbers}
    named = {path for path in numbers if words.name_of(path) & words.COUNT}
    # A setting may make up the pack by chance, but does not move with the cards.
    paths = [p for p in series if min(series[p]) >= 0 and (len({*series[p]}) > 1 or p in named)]
    paths = sorted(paths, key=lambda path: path not in named)[:_MOST_NUMBERS]
    shown = [cards_in(state.piles).total() + state.unseen for state in states]
    loose = [cards_in(state.loose_piles).total() for state in states]
    for choice in (each for n in range(_MOST_COUNTS + 1) for each in combinations(paths, n)):
        totals = [sum(row) for row in zip(shown, *map(series.get, choice), strict=True)]
        if totals[0] - shown[0] + states[0].unseen <= SLACK:
            continue
        for pack in [size] if size else _USUAL_SIZES:
            exact = [0 <= pack - total <= n for total, n in zip(totals, loose, strict=True)]
            if exact[0] or mostly(exact[:EARLY]):
                merit = named.issuperset(choice) and mostly(exact), sum(exact)
                yield merit, replace(reading, counts=choice, pack=pack)


def shortfall(state: Layout, reading: Reading) -> int:
    return reading.pack - cards_in(state.shown).total() - state.unseen


def drops_its_discards(states: list[Layout], reading: Reading) -> bool:
    """Whether there is no pile for discards, and the first card to leave the players is gone."""
    piles = [p for p in reading.piles if not reading.is_plural(p) and p not in reading.hand_piles]
    sizes = [[sum(len(x.cards) for x in s.piles if x.column == p) for s in states] for p in piles]
    counts = [[Meter(path).read(state.record) or 0 for state in states] for path in reading.counts]
    # Discards heap up, whereas a stock shrinks, and a card that is being passed comes and goes.
    rises = ([new > old for old, new in pairwise(each) if new != old] for each in sizes + counts)
    heaps = (x for x in sizes if max(x) > LARGEST_HAND)
    if any(x and all(x[:2]) for x in rises) or any(x[0] == 0 < max(x) for x in (*counts, *heaps)):
        return False
    held = [cards_in(x for x in state.shown if len(x.cards) <= LARGEST_HAND) for state in states]
    first = next((at for at in range(1, len(states)) if held[at - 1] - held[at]), None)
    return first is not None and shortfall(states[first], reading) > 0
