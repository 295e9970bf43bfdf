"""States with fields left out, completed in the way most favourable to the program.

An invariant that fails on the completed state fails however the gaps are filled. One that holds
counts as checked only if it read nothing that was made up.
"""

from functools import cache
from itertools import islice
from typing import Any

import msgspec
from msgspec import UNSET, Struct, UnsetType

from spoons import DECK, Deal, Rules, Seat, State, new_game, step
from spoons.cards import HAND_SIZE
from spoons.rules import PLAYER_COUNTS, WORD_LENGTHS
from spoons.state import DEALER, Phase
from spoons_verify.audit.options import AuditOptions
from spoons_verify.claims.invariants import Invariant, everything_in
from spoons_verify.protocol import codec
from spoons_verify.text import show

PILES = ("hand", "drawn", "waiting", "stock", "discard")

_MOST_PLAYERS = 100
"""The invariants compare each seat with every other."""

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


def complete(
    record: codec.Json, rules: Rules | None, options: AuditOptions
) -> tuple[State, frozenset[str]]:
    """The completed state, and the names of the fields that were made up."""
    table = msgspec.to_builtins(msgspec.convert(record, _PartialState))
    seats = table.pop("seats")
    if len(seats) + len(table.get("out", ())) > _MOST_PLAYERS:
        raise ValueError(f"a state with more than {_MOST_PLAYERS} players cannot be audited")
    shown = {card for part in (table, *seats) for key in PILES for card in _cards(part.get(key))}
    if strangers := shown.difference(DECK):
        raise ValueError(f"{show(min(strangers), 40)} is not a card: write one as TH, 10h or 10♥")
    if shown:
        table.setdefault("phase", "play")
    if rules and rules.discards == "stock":
        table.setdefault("discard", ())  # No card can be there [pass.under_stock].
    made_up = {*_PartialState.__struct_fields__} - {*table, "seats"}
    made_up.update(key for seat in seats for key in Seat.__struct_fields__ if key not in seat)
    table.setdefault("phase", _idle_phase(seats))
    unseen = sorted({*DECK} - shown) if table["phase"] == "play" and not options.all_piles else []
    _hide_cards(table, seats, unseen)
    if options.all_piles or (shown and not unseen):
        made_up -= {*PILES}  # No card can be in them.
    given = rules or options
    made_up.update(key for key in ("players", "word") if getattr(given, key) is None)
    players = _number_players(table, seats, given.players)
    table.setdefault("spoons", len(seats) - 1)
    table["seats"] = tuple(Seat(**{"letters": 0, "spoon": False} | seat) for seat in seats)
    rules = rules or Rules(players, options.word or "?" * WORD_LENGTHS[-1])
    return State(**table, rules=rules), frozenset(made_up)


def _idle_phase(seats: list[codec.Json]) -> Phase:
    if len(seats) == 1:
        return "over"
    hands_shown = any("hand" in seat for seat in seats)
    return "play" if not hands_shown and any(seat.get("spoon") for seat in seats) else "deal"


def _cards(value: Any) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) else value or ()


def _hide_cards(table: codec.Json, seats: list[codec.Json], unseen: list[str]) -> None:
    """Put the cards that are nowhere to be seen into the places that were left out."""
    spare = iter(unseen)
    for seat in seats:
        if "hand" not in seat:
            seat["hand"] = tuple(islice(spare, HAND_SIZE))
    for seat in seats[DEALER : DEALER + 1]:
        seat.setdefault("waiting", ())
    for part, key in ((table, "stock"), (table, "discard"), *((seat, "waiting") for seat in seats)):
        if key not in part:
            part[key] = tuple(spare)
    for seat in seats:
        if "drawn" not in seat:
            seat["drawn"] = next(spare, None)


def _number_players(table: codec.Json, seats: list[codec.Json], players: int | None) -> int:
    """Fill in the numbers of the seats and of those who are out, and say how many there are."""
    if len({"player" in seat for seat in seats}) > 1:
        raise ValueError('only some seats have a "player": give it for all or for none')
    out = table.get("out", ())
    free = (number for number in range(len(seats) + len(out)) if number not in out)
    named = [*out, *(seat.setdefault("player", next(free)) for seat in seats)]
    likely = max(max(named, default=0) + 1, PLAYER_COUNTS[0])
    players = players or min(likely, PLAYER_COUNTS[-1])
    table.setdefault("out", tuple(number for number in range(players) if number not in named))
    return players


class _Watched:
    def __init__(self, record: object, read: set[str]) -> None:
        self._record, self._read = record, read

    def __getattr__(self, field: str) -> Any:
        self._read.add(field)
        value = getattr(self._record, field)
        if field == "seats":
            return tuple(_Watched(seat, self._read) for seat in value)
        return _Watched(value, self._read) if field == "rules" else value


@cache
def fields_read_by(invariant: Invariant) -> frozenset[str]:
    """What an invariant depends on, by what it reads of a good state."""
    state, read = step(new_game(Rules(3)), Deal(DECK)).state, set[str]()
    watched: Any = _Watched(state, read)
    invariant.holds(watched, everything_in(state))
    return frozenset(read)
