"""States with fields left out, completed in the way most favourable to the program.

An invariant that fails on the completed state fails however the gaps are filled. One that holds
counts as checked only if it read nothing that was made up.
"""

from itertools import islice
from typing import Any

import msgspec
from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import asdict

from spoons import DECK, Rules, Seat, State
from spoons.cards import HAND_SIZE
from spoons.rules import PLAYER_COUNTS, WORD_LENGTHS
from spoons.state import DEALER, Phase
from spoons_verify.protocol import codec
from spoons_verify.text import show

PILES = ("hand", "drawn", "waiting", "stock", "discard")

_MOST_PLAYERS = 100

_MaybePile = tuple[str, ...] | UnsetType


class _PartialSeat(Struct):
    player: int | UnsetType = UNSET
    letters: int | UnsetType = UNSET
    hand: _MaybePile = UNSET
    drawn: str | _MaybePile | None = UNSET
    waiting: _MaybePile = UNSET
    spoon: bool | UnsetType = UNSET


class _PartialState(Struct):
    seats: tuple[_PartialSeat, ...]
    phase: Phase | UnsetType = UNSET
    spoons: int | UnsetType = UNSET
    out: tuple[int, ...] | UnsetType = UNSET
    stock: _MaybePile = UNSET
    discard: _MaybePile = UNSET


class Known(Struct, frozen=True):
    """What is known beside the state. With `all_piles`, a pile that is left out is empty."""

    players: int | None = None
    word: str | None = None
    all_piles: bool = False
    rules: Rules | None = None

    def given_rules(self) -> dict[str, Any]:
        if self.rules:
            return asdict(self.rules)
        given = {"players": self.players, "word": self.word}
        return {field: value for field, value in given.items() if value}


def complete(record: codec.Json, known: Known) -> tuple[State, frozenset[str]]:
    """The completed state, and the names of the fields that were made up."""
    table = asdict(msgspec.convert(record, _PartialState))
    seats = [asdict(seat) for seat in table.pop("seats")]
    if len(seats) + len(table["out"] or ()) > _MOST_PLAYERS:
        raise ValueError(f"a state with more than {_MOST_PLAYERS} players cannot be audited")
    made_up = {key for part in (table, *seats) for key, value in part.items() if value is UNSET}
    shown = [card for part in (table, *seats) for key in PILES for card in _cards(part.get(key))]
    if strangers := set(shown).difference(DECK):
        raise ValueError(
            f"{show(min(strangers), 40)} is not a card: write one as in TH, 10h or 10♥"
        )
    if "phase" in made_up:
        table["phase"] = "play" if shown else _idle_phase(seats)
        made_up -= {"phase"} if shown else set()
    if known.rules and known.rules.discards == "stock":
        _default(table, discard=())  # No card can be there [pass.under_stock].
        made_up -= {"discard"}
    if made_up.intersection(PILES):
        unseen = (
            sorted({*DECK} - {*shown}) if table["phase"] == "play" and not known.all_piles else []
        )
        _hide_cards(table, seats, unseen)
        if known.all_piles or (not unseen and shown):
            made_up -= {*PILES}  # No card can be in them.
    players = _number_players(table, seats, known.players)
    for seat in seats:
        _default(seat, letters=0, spoon=False)
    _default(table, spoons=len(seats) - 1)
    made_up |= {key for key in ("players", "word") if getattr(known, key) is None}
    rules = known.rules or Rules(players, known.word or "?" * WORD_LENGTHS[-1])
    state = State(**table, seats=tuple(Seat(**seat) for seat in seats), rules=rules)
    return state, frozenset(made_up)


def _idle_phase(seats: list[codec.Json]) -> Phase:
    if len(seats) == 1:
        return "over"
    hands_shown = any(seat["hand"] is not UNSET for seat in seats)
    return "play" if not hands_shown and any(seat["spoon"] for seat in seats) else "deal"


def _cards(value: Any) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) else value or ()


def _default(part: codec.Json, **values: object) -> None:
    part.update((key, value) for key, value in values.items() if part[key] is UNSET)


def _hide_cards(table: codec.Json, seats: list[codec.Json], unseen: list[str]) -> None:
    """Put the cards that are nowhere to be seen into the places that were left out."""
    spare = iter(unseen)
    for seat in seats:
        if seat["hand"] is UNSET:
            seat["hand"] = tuple(islice(spare, HAND_SIZE))
    for seat in seats[DEALER : DEALER + 1]:
        _default(seat, waiting=())
    for part, key in ((table, "stock"), (table, "discard"), *((seat, "waiting") for seat in seats)):
        if part[key] is UNSET:
            part[key] = tuple(spare)
    for seat in seats:
        if seat["drawn"] is UNSET:
            seat["drawn"] = next(spare, None)


def _number_players(table: codec.Json, seats: list[codec.Json], players: int | None) -> int:
    """Fill in the numbers of the seats and of those who are out, and say how many there are."""
    unnumbered = [seat["player"] is UNSET for seat in seats]
    if any(unnumbered) and not all(unnumbered):
        raise ValueError('only some seats have a "player": give it for all or for none')
    out = table["out"] or ()
    free = (number for number in range(len(seats) + len(out)) if number not in out)
    for seat in seats:
        if seat["player"] is UNSET:
            seat["player"] = next(free)
    named = [*out, *(seat["player"] for seat in seats)]
    likely = max(max(named, default=0) + 1, PLAYER_COUNTS[0])
    players = players or min(likely, PLAYER_COUNTS[-1])
    _default(table, out=tuple(number for number in range(players) if number not in named))
    return players
