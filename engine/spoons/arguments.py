"""Checks at the door. A value that fails here is no part of any game, so it is not a refusal."""

from collections.abc import Iterable, Set

from spoons.cards import DECK, RANKS, SUITS, Cards

_CARDS = frozenset(DECK)


def check_integer(name: str, value: object) -> None:
    if type(value) is not int:
        raise TypeError(f"{name} must be an int, not {value!r}")


def check_text(name: str, value: object) -> None:
    if not isinstance(value, str):
        raise TypeError(f"{name} must be a str, not {value!r}")


def check_option(name: str, value: object, options: tuple[str, ...]) -> None:
    if value not in options:
        raise ValueError(f"{name} must be {' or '.join(map(repr, options))}, not {value!r}")


def check_card(value: object) -> None:
    if not isinstance(value, str) or value not in _CARDS:
        raise ValueError(
            f"{value!r} is not a card: write a rank from {RANKS} and a suit from {SUITS}"
        )


def checked_pile(name: str, cards: Iterable[str]) -> Cards:
    """The cards as a tuple, so that a list which changes later cannot change a state."""
    if isinstance(cards, str | Set) or not isinstance(cards, Iterable):
        raise TypeError(f"{name} must be a list or tuple of cards, not {cards!r}")
    pile = tuple(cards)
    for card in pile:
        check_card(card)
    return pile
