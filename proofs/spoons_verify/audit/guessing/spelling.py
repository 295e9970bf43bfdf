"""Learns from some records how their program writes a card.

A name, or a suit by name, speaks for itself. Failing those, the cards are the values that look most
like a pack: about 52 of them in each record, and nearly the same number in all.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from typing import Any

from spoons import DECK
from spoons.cards import HAND_SIZE, RANKS, SUITS
from spoons_verify.audit.columns import parts_of, walk
from spoons_verify.audit.guessing.guess import ENOUGH, JOKERS, mostly
from spoons_verify.audit.guessing.survey import Survey
from spoons_verify.audit.options import NONE, AuditOptions
from spoons_verify.audit.piles import Stranger
from spoons_verify.recognition.names import card_named, parts_named, rank_named, suit_named
from spoons_verify.recognition.notation import Notation, is_blank, part, plain

_SUITS_SEEN = range(len(SUITS) - 1, len(SUITS) + JOKERS + 1)
"""A suit may be missing from a few hands, and jokers may have suits of their own."""
_MOST_RANKS = len(RANKS) + JOKERS + 1
"""With jokers and a blank. A field with more values is an ID."""
_MOST_SORTS = 6
"""How many of the commonest sorts of object are tried as cards."""


def guess_notation(sample: list[Any], options: AuditOptions) -> Notation | None:
    """None if no object has the keys that the options name."""
    longer = sorted(sample, key=lambda record: -len(repr(record)))[: len(sample) // 2 + 1]
    records = longer[:: len(longer) // ENOUGH + 1]  # States are among the longer records.
    values = [value for record in (*sample[:ENOUGH], *records) for _, value in walk(record)]
    candidates = list(_of_parts(values, options))
    if not (options.rank or options.suit):
        by_name = Notation(from_zero=_counts_from_zero(values))
        candidates += [by_name, Notation("numbers"), Notation("words")]
    likeness = {each: _likeness(each, records) for each in filter(_speaks, candidates)}
    if not any(spread for spread, *_ in likeness.values()):
        likeness = {each: _likeness(each, records) for each in candidates}
    return max(likeness, key=likeness.__getitem__, default=None)


def _speaks(notation: Notation) -> bool:
    return notation.named_suits and not notation.bare and bool(notation.suit or not notation.rank)


def _counts_from_zero(values: list[Any]) -> bool:
    """`0H` is a ten, unless there is a `1H` too."""
    texts = {value for value in values if isinstance(value, str)}
    ranks = Counter(parts[0] for text in texts if (parts := parts_named(text)))
    return ranks["0"] > 1 and ranks["1"] > 1


def _fields(value: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, each in parts_of(value):
        if type(each) is dict and key != "next":
            yield from _fields(each, f"{prefix}{key}.")
        if type(each := plain(each)) in (int, str):
            yield f"{prefix}{key}", each


def _could_be_a_card(value: Any) -> bool:
    if type(value) is list:
        return len(value) in (2, 3) and not any(type(each) in (list, dict) for each in value)
    return type(value) is dict and not any(type(each) is list for each in value.values())


def _of_parts(values: list[Any], options: AuditOptions) -> Iterator[Notation]:
    """Notations for each common sort of object or tuple, with the rare sorts that lack a key."""
    sorts: dict[frozenset[str], dict[str, Any]] = defaultdict(dict)
    for item in filter(_could_be_a_card, values):
        sorts[frozenset(str(key) for key, _ in parts_of(item))][repr(item)] = item
    for keys in sorted(sorts, key=lambda each: -len(sorts[each]))[:_MOST_SORTS]:
        smaller = [item for less in sorts if less < keys for item in sorts[less].values()]
        if len(sorts[keys]) > 1:
            yield from _Sort(keys, list(sorts[keys].values()), smaller).notations(options)


class _Sort:
    """Different objects or tuples with the same keys."""

    def __init__(self, keys: frozenset[str], items: list[Any], smaller: list[Any]) -> None:
        self._keys, self._items, self._smaller = tuple(sorted(keys)), items, smaller
        self._values: dict[str, list[Any]] = defaultdict(list)
        for field, value in (pair for x in items if not is_blank(x) for pair in _fields(x)):
            self._values[field].append(value)
        self._different = {field: len({*values}) for field, values in self._values.items()}

    def _mostly(self, field: str, test: Callable[[Any], object]) -> bool:
        return mostly(map(test, self._values[field]))

    def notations(self, options: AuditOptions) -> Iterator[Notation]:
        fields = list(self._values)
        ranks = [field for field in fields if options.rank in (None, field)]
        named = [f for f in fields if self._mostly(f, suit_named) and self._different[f] > 1]
        by_name = any(self._mostly(field, lambda x: card_named(str(x))) for field in fields)
        few = [field for field in fields if self._different[field] in _SUITS_SEEN and not by_name]
        suits = [f for f in fields if f == options.suit] if options.suit else named or few
        pairs = [(r, s) for s in suits for r in ranks if r != s and r not in named]
        if not (options.rank and options.suit):
            pairs = [pair for pair in pairs if self._tells_apart(*pair, named=bool(named))]
        if pairs:
            rank, suit = max(pairs, key=self._merit)
            yield self._paired(rank, suit, named=suit in named)
        may_lack_suits = options.rank or (type(self._items[0]) is dict and (pairs or not by_name))
        if may_lack_suits and options.suit in (None, NONE):
            ranks = [field for field in ranks if options.rank or self._different[field] >= ENOUGH]
            ranks.sort(key=lambda field: -min(self._different[field], len(DECK)))
            yield from (Notation(rank=rank, keys=self._keys) for rank in ranks[:ENOUGH])

    def _pairs(self, rank: str, suit: str) -> int:
        return len({(repr(part(item, rank)), repr(part(item, suit))) for item in self._items})

    def _tells_apart(self, rank: str, suit: str, *, named: bool) -> bool:
        most = max(self._different[rank], self._different[suit])
        return self._different[rank] <= _MOST_RANKS and (named or self._pairs(rank, suit) > most)

    def _merit(self, pair: tuple[str, str]) -> tuple[int, bool, bool, int]:
        """Jokers aside, no two cards are alike in the right fields."""
        rank, suit = pair
        by_name = self._mostly(rank, lambda value: isinstance(value, str) and rank_named(value))
        wider = self._different[rank] >= self._different[suit]
        return min(self._pairs(rank, suit), len(DECK)), by_name, wider, "suit" in suit.lower()

    def _paired(self, rank: str, suit: str, *, named: bool) -> Notation:
        zeros = sum(str(value) == "0" for value in self._values[rank]) > JOKERS
        no_zero_rank = self._lacks(rank, suit) and not zeros
        return Notation(
            rank=rank,
            suit=suit,
            keys=self._keys,
            named_suits=named,
            from_zero=no_zero_rank or (zeros and "1" in map(str, self._values[rank])),
            omits_zero=no_zero_rank or (self._lacks(suit, rank) and not named),
        )

    def _lacks(self, field: str, other: str) -> bool:
        """Whether the field is left out when it is zero, as Go's `omitempty` does."""
        objects = (item for item in self._smaller if type(item) is dict)
        return sum(field not in item and other in item for item in objects) >= ENOUGH


def _likeness(notation: Notation, records: list[Any]) -> tuple[bool, int, bool]:
    """Whether the cards speak for themselves, how much of a pack there is, and if it has suits."""
    sizes, spread, speaks = [], False, _speaks(notation)
    for record in records:
        found = [pile for piles in Survey([record], notation).lists.values() for pile in piles]
        piles = [[card for card in pile if _is_its_own(card, notation)] for pile in found]
        piles = [pile for pile in piles if len(pile) >= (1 if speaks else HAND_SIZE)]
        spread = spread or len(piles) > 1
        copies = Counter(card for pile in piles for card in pile).values()
        sizes.append(min(sum(min(n, len(SUITS)) for n in copies), len(DECK)))
    # One list of all the cards, with numbers for them everywhere else, shows nothing by itself.
    return speaks and spread, sum(sizes) * (2 if spread else 1), bool(notation.suit)


def _is_its_own(card: str, notation: Notation) -> bool:
    """Names are read in every notation, and speak for none but their own."""
    nameless = notation.bare or (notation.rank and not (notation.suit and notation.named_suits))
    return not isinstance(card, Stranger) and not (nameless and card_named(card) == card)
