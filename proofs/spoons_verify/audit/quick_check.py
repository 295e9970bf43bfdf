"""Which fields an invariant reads, found by watching it, and the work which that saves."""

from collections.abc import Hashable
from typing import Any

from msgspec import Struct

from spoons import State
from spoons_verify.claims.invariants import INVARIANTS, Invariant, everything_in
from spoons_verify.logic import Every

_SETTING = frozenset({"phase", "spoons", "out", "seats", "player", "letters", "spoon", "rules"})
"""The fields in `_setting`. They change only a few times in a round."""

_MOST_SETTINGS = 256


class _Watched:
    def __init__(self, record: Struct, read: set[str]) -> None:
        self._record, self._read = record, read

    def __getattr__(self, field: str) -> Any:
        self._read.add(field)
        value = getattr(self._record, field)
        if field == "seats":
            return tuple(_Watched(seat, self._read) for seat in value)
        return _Watched(value, self._read) if field == "rules" else value


def watch(invariant: Invariant, state: State, every: Every) -> tuple[bool, frozenset[str]]:
    """Whether it holds, and the names of the fields that it read to find out."""
    read: set[str] = set()
    watched: Any = _Watched(state, read)
    return bool(invariant.holds(watched, every)), frozenset(read)


def _setting(state: State) -> Hashable:
    seats = [(seat.player, seat.letters, seat.spoon) for seat in state.seats]
    return state.phase, state.spoons, state.out, state.rules, *seats


class QuickCheck:
    """An invariant that held without reading a card holds again while only the cards differ."""

    def __init__(self) -> None:
        self._open: dict[Hashable, tuple[Every, list[Invariant]]] = {}
        self._about_cards: set[str] = set()

    def all_hold(self, state: State) -> bool:
        every, invariants = self._open.get(setting := _setting(state)) or self._meet(state, setting)
        for invariant in invariants:  # noqa: SIM110 (a generator costs more than most of them)
            if not invariant.holds(state, every):
                return False
        return True

    def _meet(self, state: State, setting: Hashable) -> tuple[Every, list[Invariant]]:
        if len(self._open) == _MOST_SETTINGS:
            self._open.clear()
        every = everything_in(state)
        self._open[setting] = every, [x for x in INVARIANTS if not self._settled(x, state, every)]
        return self._open[setting]

    def _settled(self, invariant: Invariant, state: State, every: Every) -> bool:
        if invariant.name in self._about_cards:
            return False
        holds, read = watch(invariant, state, every)
        if read - _SETTING - {*state.rules.__struct_fields__}:
            self._about_cards.add(invariant.name)
            return False
        return holds
