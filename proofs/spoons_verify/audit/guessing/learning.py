"""Learns from some records how their program writes a card.

A name, or a suit by name, speaks for itself. Failing those, the cards are the values that look most
like a pack: about 52 of them in each record, and nearly the same number in all.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from spoons import DECK
from spoons_verify.audit.guessing import keys
from spoons_verify.audit.guessing.notation import (
    Field,
    Notation,
    is_bracketed,
    is_hole,
    part,
    unwrapped,
    whole,
)
from spoons_verify.recognition.names import (
    card_named,
    parts_named,
    rank_named,
    suit_named,
    words_of,
)

_MOST_ITEMS = 250
_MOST_LISTS = 500
_MOST_PLAYERS = 14
_DEEPEST = 20
_RANK_WORDS = ("rank", "face", "number", "num", "value", "val", "pip", "denomination", "kind")
_SUIT_WORDS = frozenset({"suit", "suite"})

Lists = list[tuple[frozenset[str], list[Any]]]
"""The lists of one record, each with the words of its key."""


def learn_notation(records: Iterable[Any]) -> Notation:
    found = [list(islice(_lists(record, (), 0), _MOST_LISTS)) for record in records]
    found = [lists for lists in found if lists]
    names = Notation(from_zero=_counts_from_zero(found), bracketed=_has_brackets(found))
    candidates = [names, *_of_parts(found), Notation("numbers"), Notation("words")]
    return max(candidates, key=lambda notation: _likeness(notation, found))


def _lists(value: Any, column: keys.Column, depth: int) -> Iterator[tuple[frozenset[str], Any]]:
    """Each list of values, cut down to what is needed to tell a card."""
    if depth > _DEEPEST or not isinstance(value, dict | list | str):
        return
    words = keys.name_of(column)
    if isinstance(value, str):
        if (inner := unwrapped(value)) is not None:
            yield from _lists(inner, column, depth + 1)
        elif words & keys.PILE and not card_named(value):
            pieces = value.split(",") if "," in value else value.split()
            yield from [(words, [*map(str.strip, pieces[:_MOST_ITEMS])])] * (len(pieces) > 3)
    elif isinstance(value, dict):
        if words & keys.PILE and keys.EACH not in column[-1:]:
            if len(value) > 3:
                yield words, [_flat(each) for each in islice(value.values(), _MOST_ITEMS)]
                yield words, [key for key in islice(value, _MOST_ITEMS) if card_named(key)]
            if "next" in value:
                yield words, [_flat(node) for node in _nodes(value)]
        for key, each in value.items():
            if key != "next" or not words & keys.PILE:
                yield from _lists(each, column if key == "head" else (*column, key), depth + 1)
    elif value:
        yield words, [_flat(each) for each in value[:_MOST_ITEMS] if each is not None]
        tuples = len(value) > 3 and all(type(x) is list and _is_tuple(x) for x in value[:4])
        for each in value[: 0 if tuples else _MOST_PLAYERS]:
            yield from _lists(each, (*column, keys.EACH), depth + 1)


def _nodes(node: Any) -> Iterator[Any]:
    while isinstance(node, dict):
        rest = [value for key, value in node.items() if key != "next"]
        yield rest[0] if len(rest) == 1 else node
        node = node.get("next")


def _is_tuple(value: list[Any]) -> bool:
    return 2 <= len(value) <= 3 and not any(isinstance(each, dict | list) for each in value)


def _flat(value: Any, depth: int = 0) -> Any:
    """Only what a card could be made of. Whatever holds a pile is no card."""
    if isinstance(value, list):
        short = depth == 0 and (_is_tuple(value) or is_bracketed(value))
        return [*map(whole, value)] if short else None
    if isinstance(value, dict):
        if depth > 2 or len(value) > 40:
            return None
        if any(isinstance(each, list) and words_of(key) & keys.PILE for key, each in value.items()):
            return None
        if isinstance(value.get("card"), dict):
            return _flat(value["card"], depth + 1)
        return {key: _flat(each, depth + 1) for key, each in value.items() if key != "next"}
    return value[:200] if isinstance(value, str) else whole(value)


def _counts_from_zero(found: list[Lists]) -> bool:
    """`0H` is a ten, unless there is a `12H` too."""
    texts = {x for lists in found for _, items in lists for x in items if isinstance(x, str)}
    ranks = Counter(parts[0] for text in texts if (parts := parts_named(text)))
    return ranks["0"] > 1 and ranks["1"] > 1


def _has_brackets(found: list[Lists]) -> bool:
    """More lists of one card than there could be players."""
    piles = (items for lists in found for _, items in lists)
    return any(len(items) > _MOST_PLAYERS and all(map(is_bracketed, items)) for items in piles)


def _fields(value: Any, field: Field = ()) -> Iterator[tuple[Field, Any]]:
    for key, each in value.items() if isinstance(value, dict) else enumerate(value):
        if isinstance(each, dict):
            yield from _fields(each, (*field, key))
        elif type(each) in (int, str):
            yield (*field, key), each


def _of_parts(found: list[Lists]) -> Iterator[Notation]:
    """A notation for each common sort of object or tuple, with the rare sorts that lack a key."""
    sorts: dict[frozenset[Any], dict[str, Any]] = defaultdict(dict)
    for item in (x for lists in found for _, items in lists for x in items):
        if isinstance(item, dict | list):
            alike = sorts[frozenset(item if isinstance(item, dict) else range(len(item)))]
            if len(alike) < _MOST_ITEMS:
                alike[repr(item)] = item
    for sort in sorted(sorts, key=lambda each: -len(sorts[each]))[:6]:
        items = list(sorts[sort].values())
        smaller = [x for less in sorts if less < sort for x in sorts[less].values()]
        if len(items) > 1 and (notation := _reading(sort, items, smaller)):
            yield notation


def _reading(sort: frozenset[Any], items: list[Any], smaller: list[Any]) -> Notation | None:
    values: dict[Field, list[Any]] = defaultdict(list)
    for field, value in (pair for item in items if not is_hole(item) for pair in _fields(item)):
        values[field].append(value)
    different = {field: len(set(each)) for field, each in values.items()}

    def mostly(field: Field, test: Any) -> bool:
        return sum(bool(test(value)) for value in values[field]) > 0.75 * len(values[field])

    def words(field: Field) -> frozenset[str]:
        return words_of(" ".join(map(str, field)))

    def label(field: Field) -> int:
        return max((9 - n for n, word in enumerate(_RANK_WORDS) if word in words(field)), default=0)

    def pairs(*fields: Field) -> int:
        return len({tuple(repr(part(item, field)) for field in fields) for item in items})

    named = [field for field in values if mostly(field, suit_named) and different[field] > 1]
    suits = named or [field for field in values if words(field) & _SUIT_WORDS]
    by_name = any(mostly(field, lambda x: card_named(str(x))) for field in values)
    if not suits and not by_name:
        suits = [field for field in values if 3 <= different[field] <= 6]
        suits = [field for field in suits if not words(field) & (keys.PLAYERS | {"owner"})]
    options = [
        (min(pairs(rank, suit), 48), mostly(rank, _is_rank_word), label(rank), rank, suit)
        for suit in suits[:4]
        for rank in list(values)[:20]
        if rank != suit and rank not in named and different[rank] <= 16
        if named or label(rank) or words(suit) & _SUIT_WORDS or pairs(rank, suit) >= 16
        if named or pairs(rank, suit) > max(different[rank], different[suit])
    ]
    if options and (named or not by_name):
        *_, rank, suit = max(options, key=lambda option: option[:3])
        zeros = sum(str(value) == "0" for value in values[rank]) > 2
        omitted = type(rank[0]) is str and _lacks(smaller, rank, suit) and not zeros
        omits = omitted or (type(rank[0]) is str and _lacks(smaller, suit, rank) and not named)
        from_zero = omitted or (zeros and "1" in map(str, values[rank]))
        numeric = all(mostly(field, lambda value: type(value) is int) for field in (rank, suit))
        return Notation(None, rank, suit, sort, bool(named), from_zero, omits, numeric)
    if by_name or isinstance(items[0], list):
        return None
    fields = [f for f in values if different[f] >= 16 or (label(f) and different[f] > 2)]
    best = max(fields, key=lambda f: (different[f] <= 108, min(different[f], 52)), default=None)
    return Notation(None, best, None, sort) if best else None


def _is_rank_word(value: Any) -> bool:
    return isinstance(value, str) and rank_named(value) is not None


def _lacks(smaller: list[Any], field: Field, other: Field) -> bool:
    """Whether the field is left out when it is zero, as Go's `omitempty` does."""
    return sum(isinstance(x, dict) and field[0] not in x and other[0] in x for x in smaller) > 2


def _likeness(notation: Notation, found: list[Lists]) -> float:
    """How much of a pack this notation finds in the records, steadily."""
    speaks = notation.named_suits or (notation.bare is None and notation.rank is None)
    sizes: Counter[int] = Counter()
    spread = False
    for lists in found:
        piles = []
        for words, items in lists:
            if speaks or words & keys.PILE or not words & (keys.NO_CARDS | keys.COPY):
                cards = [card for item in items if (card := _card_in(notation, item))]
                if cards and (speaks or len(cards) > 3 or words & keys.PILE):
                    piles.append(cards)
        spread = spread or len(piles) > 1
        counts = Counter(card for pile in piles for card in pile)
        sizes[min(sum(min(count, 4) for count in counts.values()), len(DECK))] += 1
    best = max((size * (times / len(found)) ** 0.25 for size, times in sizes.items()), default=0)
    # One list of all the cards, with numbers for them everywhere else, shows nothing by itself.
    weight = (
        (3 if spread else 0.25) if speaks else (1.2 if notation.rank else 1) * (0.5 + spread / 2)
    )
    return float(best * weight * (1.01 if notation.named_suits else 1))


def _card_in(notation: Notation, item: Any) -> Any:
    if notation.rank is None and notation.bare is None and isinstance(item, dict):
        return next((card for _, each in _fields(item) if (card := notation.card(each))), None)
    if notation.rank and not isinstance(item, dict | list):
        return None
    if notation.bare == "numbers" and not (type(item) is int and item < 10_000):
        return None
    return notation.card(item)
