"""Finds a secret card that a view gives as a number or another code, with no twin games.

A field holds such a code if each of its values goes with one card, or one rank, in a secret place,
whatever the deal. Shuffles are independent, so nothing that a player may know does that.
"""

from collections import defaultdict
from typing import Any

from msgspec import Struct

from spoons import DECK, Discarded, Drew, Passed, State
from spoons_verify.protocol.exchange import Game
from spoons_verify.recognition.mentions import Mention, Path
from spoons_verify.recognition.secrets import Holdings

_DEALS = 3
"""A value is evidence once it has been shown in this many different deals."""

_NAMES_KEPT = 8
"""So many cards or ranks must each keep to a value. By chance, at most one value in 40 has one."""

_SHARE = 3 / 4
"""Of a field's values, those that must stand for a card. The others may stand for none."""

_MOST_VALUES = 2 * len(DECK)
"""A field with more values, such as a clock, is no code for one card."""

_SIGHTINGS_OF_A_DEAL = 4

_CARDS = frozenset(DECK)
_EVERY_CARD = [Mention(card, (), card) for card in DECK]

Place = tuple[str | int, ...]
Meaning = tuple[Place, str]
"""What a value may stand for: a card, or only its rank, in some place."""


class Sighting(Struct, frozen=True):
    """What `viewer` was shown after so many `steps` of a game."""

    view: Any
    viewer: int
    game: Game
    steps: int
    state: State


class Code(Struct, frozen=True):
    """In the `sighting`, the `value` at `path` stands for `card` or for its rank."""

    path: Path
    value: object
    sighting: Sighting
    card: str


class _Value(Struct):
    """`meanings` are those that held whenever the value was shown."""

    meanings: set[Meaning]
    sightings: dict[object, list[tuple[Sighting, dict[Meaning, str]]]] = {}
    """A few for each deal, with the cards that were then a secret to the viewer."""

    def secret_in(self, meaning: Meaning) -> list[tuple[Sighting, str]]:
        """One sighting, with the card, from each deal in which the meaning gave a secret away."""
        firsts = (
            next(((each, secrets[meaning]) for each, secrets in deal if meaning in secrets), None)
            for deal in self.sightings.values()
        )
        return list(filter(None, firsts))


class CodeFinder:
    def __init__(self) -> None:
        self._fields: defaultdict[Path, dict[object, _Value]] = defaultdict(dict)

    def add(self, sighting: Sighting, deal: object, held: Holdings) -> None:
        """`deal` tells one deck from another."""
        lying: dict[Meaning, str] = {}
        for path, value in _fields_of(sighting.view, (), []):
            values = self._fields[path]
            seen = values.get(value)
            if seen and not seen.meanings:  # So it is with nearly all, which spares the slow part.
                seen.sightings.setdefault(deal, [])
            elif len(values) <= _MOST_VALUES:
                if not lying:
                    lying = _lying(sighting)
                    unseen = {each.card for each in held.unseen(_EVERY_CARD, sighting.viewer)}
                seen = seen or values.setdefault(value, _Value({*lying}))
                seen.meanings.intersection_update(lying)
                if len(in_deal := seen.sightings.setdefault(deal, [])) < _SIGHTINGS_OF_A_DEAL:
                    secrets = {
                        meaning: lying[meaning]
                        for meaning in seen.meanings
                        if lying[meaning] in unseen
                    }
                    in_deal.append((sighting, secrets))

    def found(self) -> Code | None:
        return next(filter(None, (_code_in(*field) for field in self._fields.items())), None)


def _code_in(path: Path, values: dict[object, _Value]) -> Code | None:
    often = {value: seen for value, seen in values.items() if len(seen.sightings) >= _DEALS}
    places: defaultdict[Place, dict[str, tuple[object, Sighting, str]]] = defaultdict(dict)
    for value, seen in often.items():
        for place, name in sorted(seen.meanings, key=repr):
            if len(sightings := seen.secret_in((place, name))) >= _DEALS:
                places[place][name] = value, *sightings[0]
    for place, names in places.items():
        keeping = sum(any(where == place for where, _ in seen.meanings) for seen in often.values())
        if len(names) >= _NAMES_KEPT and keeping >= _SHARE * len(often):
            return Code(path, *min(names.values(), key=lambda example: example[1].steps))
    return None


def _fields_of(
    value: Any, path: Path, found: list[tuple[Path, object]]
) -> list[tuple[Path, object]]:
    if isinstance(value, dict | list):
        for key, part in value.items() if isinstance(value, dict) else enumerate(value):
            if type(part) is int or (type(part) is str and part not in _CARDS):
                found.append((path + (key,), part))
            elif part:
                _fields_of(part, path + (key,), found)
    return found


def _lying(sighting: Sighting) -> dict[Meaning, str]:
    """The card behind each meaning. Seats may be listed from the dealer, viewer or player 0."""
    step, state = sighting.game[sighting.steps - 1], sighting.state
    piles = {"stock": state.stock, "discard": state.discard}
    lone: dict[Place, str] = {(n, end): p[end] for n, p in piles.items() if p for end in (0, -1)}
    for event in step.events or ():
        if isinstance(event, Drew | Passed | Discarded):
            lone["moved",] = event.card
    in_hands: dict[Meaning, str] = {}
    players = [seat.player for seat in state.seats]
    own = players.index(sighting.viewer) if sighting.viewer in players else 0
    for position, seat in enumerate(state.seats):
        for where in enumerate((position, (position - own) % len(players), seat.player)):
            in_hands |= {(("hand", *where), card): card for card in seat.hand}
            lone |= {("drawn", *where): seat.drawn} if seat.drawn else {}
            lone |= {("waiting", end, *where): seat.waiting[end] for end in (0, -1) if seat.waiting}
    # One of four cards has a given rank too often by chance, so only a lone card's rank counts.
    ranks = {((*place, "rank"), card[0]): card for place, card in lone.items()}
    return in_hands | ranks | {(place, card): card for place, card in lone.items()}
