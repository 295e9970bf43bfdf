"""What changed from one state to the next, in words."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from spoons_verify.text import counted

Piles = Mapping[str, Sequence[str]]

_MOST_CARDS = 5
_MOST_CHANGES = 6


def some(items: Iterable[str], most: int, joint: str = ", ") -> str:
    items = list(items)
    more = f"{joint}and {len(items) - most:,} more" if len(items) > most + 1 else ""
    return joint.join(items[:most] if more else items) + more


def changes_since(line: int, before: Piles, after: Piles) -> str:
    changes = _of_piles(before, after)
    return f"Since line {line}: {some(changes, _MOST_CHANGES, '; ') or 'no card has moved'}."


def _of_piles(before: Piles, after: Piles) -> Iterator[str]:
    for place in {**before, **after}:
        old, new = Counter(before.get(place, ())), Counter(after.get(place, ()))
        changes = [
            f"{verb} {_cards(cards)}"
            for verb, cards in (("lost", old - new), ("gained", new - old))
            if cards
        ]
        if changes:
            yield f"`{place}` {' and '.join(changes)}"


def _cards(cards: Counter[str]) -> str:
    many = cards.total()
    return ", ".join(cards.elements()) if many <= _MOST_CARDS else counted(many, "card")
