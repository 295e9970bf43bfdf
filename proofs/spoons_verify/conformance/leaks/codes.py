"""Finds a secret card that a view gives as a number or another code, with no twin games.

A field holds such a code if each of its values goes with one card in one secret place, whatever
the deal. Shuffles are independent, so nothing that a player may know does that.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any

from msgspec import Struct

from spoons import DECK, State
from spoons_verify.protocol.exchange import Game
from spoons_verify.traces.mentions import Mention, Path
from spoons_verify.traces.secrets import Holdings

_DEALS = 3
"""A value is evidence once it has been shown in this many different deals."""

_CARDS = 8
"""So many cards must each have kept to a value. By chance, one in 40 values has such a card."""

_SHARE = 3 / 4
"""Of a field's values, those that must stand for a card. The others may stand for none."""

_MOST_VALUES = 2 * len(DECK)
"""A field with more values, such as a clock, is no code for one card."""

_SIGHTINGS_OF_A_DEAL = 4

_NAMES = frozenset(DECK)
_EVERY_CARD = [Mention(card, (), card) for card in DECK]

Place = tuple[str | int, ...]
Lying = frozenset[tuple[Place, str]]
"""Cards, each with a place in which it lies."""


class Sighting(Struct, frozen=True):
    """What `viewer` was shown after so many `steps` of a game."""

    view: Any
    viewer: int
    game: Game
    steps: int
    state: State


class Code(Struct, frozen=True):
    """In the `sighting`, `value` stands for `card`. So many `cards` were seen to have a value."""

    path: Path
    card: str
    value: object
    sighting: Sighting
    cards: int


class _Value(Struct):
    """`lying` has the cards that lay in the same place whenever the value was shown."""

    lying: Lying
    sightings: dict[object, list[tuple[Sighting, Collection[str]]]] = {}
    """A few for each deal, with the cards that were then a secret to the viewer."""

    def secret_in(self, card: str) -> list[Sighting]:
        """One sighting from each deal in which the value was shown while the card was a secret."""
        firsts = (
            next((sighting for sighting, secrets in deal if card in secrets), None)
            for deal in self.sightings.values()
        )
        return list(filter(None, firsts))


class CodeFinder:
    def __init__(self) -> None:
        self._fields: defaultdict[Path, dict[object, _Value]] = defaultdict(dict)

    def add(self, sighting: Sighting, deal: object, held: Holdings) -> None:
        """`deal` tells one deck from another."""
        lying: Lying = frozenset()
        for path, value in _fields_of(sighting.view, (), []):
            values = self._fields[path]
            seen = values.get(value)
            settled = seen and not seen.lying and len(seen.sightings) >= _DEALS
            if settled or len(values) > _MOST_VALUES:
                continue
            if not lying:  # Most fields are soon settled, and then this slow part is spared.
                lying = frozenset(_lying(sighting.state, sighting.viewer))
                secrets = {each.card for each in held.unseen(_EVERY_CARD, sighting.viewer)}
            seen = seen or values.setdefault(value, _Value(lying))
            seen.lying &= lying
            if len(in_deal := seen.sightings.setdefault(deal, [])) < _SIGHTINGS_OF_A_DEAL:
                in_deal.append((sighting, secrets))

    def found(self) -> Code | None:
        return next(filter(None, (_code_in(*field) for field in self._fields.items())), None)


def _code_in(path: Path, values: dict[object, _Value]) -> Code | None:
    often = {value: seen for value, seen in values.items() if len(seen.sightings) >= _DEALS}
    places: defaultdict[Place, dict[str, tuple[object, Sighting]]] = defaultdict(dict)
    for value, seen in often.items():
        for place, card in sorted(seen.lying, key=repr):
            if len(sightings := seen.secret_in(card)) >= _DEALS:
                places[place][card] = value, sightings[0]
    for place, cards in places.items():
        keeping = sum(any(where == place for where, _ in seen.lying) for seen in often.values())
        if len(cards) >= _CARDS and keeping >= _SHARE * len(often):
            card = min(cards, key=lambda card: cards[card][1].steps)
            return Code(path, card, *cards[card], len(cards))
    return None


def _fields_of(
    value: Any, path: Path, found: list[tuple[Path, object]]
) -> list[tuple[Path, object]]:
    if isinstance(value, dict | list):
        for key, part in value.items() if isinstance(value, dict) else enumerate(value):
            if type(part) is int or (type(part) is str and part not in _NAMES):
                found.append((path + (key,), part))
            elif part:
                _fields_of(part, path + (key,), found)
    return found


def _lying(state: State, viewer: int) -> Iterator[tuple[Place, str]]:
    """A view may list seats from the dealer, by player, or from the viewer."""
    for name, pile in (("stock", state.stock), ("discard", state.discard)):
        yield from (((name, end), pile[end]) for end in (0, -1) if pile)
    players = [seat.player for seat in state.seats]
    own = players.index(viewer) if viewer in players else 0
    for position, seat in enumerate(state.seats):
        cards = [("hand", card) for card in seat.hand]
        cards += [("drawn", seat.drawn)] if seat.drawn else []
        cards += [("next", seat.waiting[0]), ("last", seat.waiting[-1])] if seat.waiting else []
        offset = (position - own) % len(players)
        for name, card in cards:
            yield (name, "position", position), card
            yield (name, "player", seat.player), card
            yield (name, "from the viewer", offset), card
            if name != "hand":
                yield (name,), card
