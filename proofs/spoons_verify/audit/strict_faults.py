"""What a strict audit says of a broken invariant, beyond the invariant's own explanation."""

import re
from collections import Counter
from collections.abc import Hashable
from itertools import chain

from spoons import DECK, State
from spoons_verify.audit.changes import changes_since
from spoons_verify.audit.partial import PILES
from spoons_verify.claims.invariants import looked_at
from spoons_verify.text import show

CARDS_RULE = "cards.conserved"

Completed = tuple[int, State, frozenset[str]]
"""A line, its completed state, and the fields that were made up for it."""


def piles_of(state: State, made_up: frozenset[str] = frozenset()) -> dict[str, list[str]]:
    piles = {"stock": state.stock, "discard": state.discard}
    named = {key: list(cards) for key, cards in piles.items() if key not in made_up}
    for index, seat in enumerate(state.seats):
        own = {"hand": seat.hand, "drawn": looked_at(seat), "waiting": seat.waiting}
        for key in own.keys() - made_up if made_up else own:
            named[f"seats[{index}].{key}"] = [card for card in own[key] if card]
    return named


def symptoms_of(rule: str, words: str, state: State) -> set[Hashable]:
    """What stays the same while a fault lasts: a card's count, or whom it concerns."""
    if rule == CARDS_RULE and state.phase == "play":
        counts = Counter(card for cards in piles_of(state).values() for card in cards)
        lost: set[Hashable] = {(card, 0) for card in DECK if not counts[card]}
        return lost | {(card, n) for card in counts for n in range(2, counts[card] + 1)} or {rule}
    players = re.findall(r"player \d+", words) if rule == "player.out" else []
    return {(rule, player) for player in players} or {rule}


def cards_among(symptoms: set[Hashable]) -> list[str]:
    named = {each[0] for each in symptoms if isinstance(each, tuple)}
    return [card for card in DECK if card in named]


def only_new(symptoms: set[Hashable], words: str, state: State) -> str:
    """The cause of a new fault of the cards, without those that were reported before."""
    parts, lost = [], []
    for card in cards_among(symptoms):
        places = [f"`{at}`" for at, pile in piles_of(state).items() for x in pile if x == card]
        if places:
            both = "both " if len(places) == 2 else ""
            parts.append(f"{card} is {both}in {' and in '.join(places[:4])}")
        else:
            lost.append(card)
    return "; ".join(parts[:3] + ([_nowhere(lost)] if lost else [])) or words


def _nowhere(cards: list[str]) -> str:
    return f"{', '.join(cards)} {'are' if cards[1:] else 'is'} nowhere"


def displaced(before: Completed | None, now: Completed) -> str:
    """Names the card that a double has replaced, which is unlikely to be in a pile left out."""
    if not before or now[2].isdisjoint(PILES):
        return ""
    old, new = ({*chain(*piles_of(*completed[1:]).values())} for completed in (before, now))
    gone = sorted(old - new, key=DECK.index) if len(old) == len(DECK) else []
    return f"; {_nowhere(gone)} to be seen" if gone else ""


def looks_like_a_convention(rule: str, state: State, causes: dict[str, str]) -> bool:
    """Cards that are doubled or lost are no convention, unless the round has yet to be dealt."""
    undealt = state.phase != "play" or not any(seat.hand for seat in state.seats)
    return undealt or CARDS_RULE not in causes


def changes(before: Completed, after: Completed) -> str:
    old, new = (_values(state, made_up) for _, state, made_up in (before, after))
    others = [
        f"`{key}` went from {show(old[key], 40)} to {show(new[key], 40)}"
        for key in new
        if key in old and old[key] != new[key]
    ]
    return changes_since(before[0], piles_of(*before[1:]), piles_of(*after[1:]), others)


def _values(state: State, made_up: frozenset[str]) -> dict[str, object]:
    values = {key: getattr(state, key) for key in ("phase", "spoons", "out") if key not in made_up}
    for index, seat in enumerate(state.seats):
        keys = (key for key in ("player", "letters", "spoon") if key not in made_up)
        values |= {f"seats[{index}].{key}": getattr(seat, key) for key in keys}
    return values
