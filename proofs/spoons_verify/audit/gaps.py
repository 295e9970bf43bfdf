"""What a strict audit could not check, for want of fields that the states leave out."""

from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import Any

import spoons
from spoons import DECK, Rules
from spoons_verify.audit.columns import in_words
from spoons_verify.audit.partial import PILES
from spoons_verify.audit.shapes import unread_piles
from spoons_verify.claims.invariants import INVARIANTS, Invariant, everything_in
from spoons_verify.protocol import codec
from spoons_verify.protocol.options import OPTIONS, additions_in
from spoons_verify.text import counted

_FROM_A_HEADER = {"players": "--players", "word": "--word"}


class Gaps:
    def __init__(self) -> None:
        self._gaps: Counter[frozenset[str]] = Counter()
        self._rules: Rules | None = None
        self._options: set[str] = set()
        self._piles: set[str] = set()
        self._was_whole = self._came_back = False
        self._short_since: int | None = None

    def count(self, made_up: frozenset[str], rules: Rules) -> None:
        self._gaps[made_up] += 1
        if rules is not self._rules:
            self._rules = rules
            self._options.update(additions_in(rules))

    def look_for_unread(self, fields: codec.Json, made_up: frozenset[str]) -> None:
        if not (self._piles or made_up.isdisjoint(PILES)):
            self._piles.update(unread_piles(fields))

    def follow_cards(self, line: int, shown: int) -> None:
        """Take in how many cards a state of play shows."""
        if shown == len(DECK):
            self._came_back = self._came_back or self._short_since is not None
            self._was_whole, self._short_since = True, None
        elif self._was_whole and self._short_since is None:
            self._short_since = line

    def _at_stake(self) -> Iterator[Invariant]:
        """An invariant about a house rule that no game has is no check of anything."""
        unused = {name for name, option in OPTIONS.items() if option.added} - self._options
        return (each for each in INVARIANTS if not _reads(each) & unused)

    def leave_nothing(self) -> bool:
        return all(_reads(each) & gaps for gaps in self._gaps for each in self._at_stake())

    def unchecked(self) -> list[str]:
        """Each invariant that was not fully checked: in how many states, and for want of what."""
        lines = []
        for invariant in (each for each in self._at_stake() if not each.helper):
            if lacking := [gaps for gaps in self._gaps if gaps & _reads(invariant)]:
                fields = sorted(_reads(invariant) & frozenset().union(*lacking))
                states = counted(sum(self._gaps[gaps] for gaps in lacking), "state")
                names = ", ".join(_FROM_A_HEADER.get(field, field) for field in fields)
                lines.append(f"{invariant.rule}, in {states}: {names} not given")
        return lines

    def hints(self) -> Iterator[str]:
        """How more could be checked."""
        if any(gaps.intersection(PILES) for gaps in self._gaps):
            yield "lost cards may be in a pile that is left out; if there is none, add --all-piles"

    def warnings(self, found_faults: bool) -> Iterator[str]:
        if self._short_since and not (self._came_back or self._piles or found_faults):
            yield (
                f"all {len(DECK)} cards are shown until line {self._short_since}, and never from "
                "there on; if no pile is left out, they are lost, as --all-piles will show"
            )
        if self._piles:
            keys = in_words(sorted(self._piles))
            yield f"the cards under {keys} were not read; --any-shape reads them"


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
def _reads(invariant: Invariant) -> frozenset[str]:
    """The fields that an invariant depends on, by what it reads of a good state."""
    state = spoons.step(spoons.new_game(Rules(3)), spoons.Deal(spoons.DECK)).state
    read: set[str] = set()
    watched: Any = _Watched(state, read)
    invariant.holds(watched, everything_in(state))
    return frozenset(read)
