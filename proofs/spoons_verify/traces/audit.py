"""Checks bare states against the proved invariants."""

from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import Any

from msgspec import Struct
from msgspec.structs import astuple, replace

import spoons
from spoons import BadRules, Rules
from spoons_verify.invariants import INVARIANTS, Invariant, broken_invariants, everything_in
from spoons_verify.protocol import codec
from spoons_verify.text import counted, show
from spoons_verify.traces.causes import cause
from spoons_verify.traces.partial import PILES, Known, complete
from spoons_verify.traces.reading import explained, is_header, read_header
from spoons_verify.traces.records import BadFile, read_records
from spoons_verify.traces.spelling import respell

_FROM_A_HEADER = {"players": "--players", "word": "--word"}
_FIELDS = {*spoons.State.__struct_fields__, *spoons.Seat.__struct_fields__}


class Violation(Struct, frozen=True):
    line: int
    rule: str
    cause: str


class Audit:
    """The audit of one file. The counts are complete once `violations` has been run through."""

    def __init__(self, name: str, known: Known) -> None:
        self._name, self._known = name, known
        self._gaps: Counter[frozenset[str]] = Counter()
        self._ignored: list[str] = []

    @property
    def states(self) -> int:
        return self._gaps.total()

    def violations(self) -> Iterator[Violation]:
        found = False
        for line, record in read_records(self._name):
            try:
                if (fields := self._state_in(record)) is None:
                    continue
                respell(fields)
                state, made_up = complete(fields, self._known)
            except ValueError as error:
                raise BadFile(self._name, line, explained(error)) from None
            self._gaps[frozenset(made_up)] += 1
            if made_up.difference(_FROM_A_HEADER) and not self._ignored:
                self._ignored = sorted(set(fields).union(*fields["seats"]) - _FIELDS)[:8]
            by_rule: dict[str, Invariant] = {}
            for invariant in broken_invariants(state):
                by_rule.setdefault(invariant.rule, invariant)
            found |= bool(by_rule)
            yield from (Violation(line, rule, cause(each, state)) for rule, each in by_rule.items())
        if not self.states:
            raise BadFile(self._name, None, "nothing was checked: no line has a state")
        if not found and all(_reads(i) & gaps for gaps in self._gaps for i in INVARIANTS):
            reasons = ["every invariant needs a field that is left out", *self.hints()]
            raise BadFile(self._name, None, f"nothing was checked: {'; '.join(reasons)}")

    def unchecked(self) -> list[str]:
        """Each invariant that was not fully checked: in how many states, and for want of what."""
        lines = []
        for invariant in (each for each in INVARIANTS if not each.helper):
            if lacking := [gaps for gaps in self._gaps if gaps & _reads(invariant)]:
                fields = sorted(_reads(invariant) & frozenset().union(*lacking))
                states = counted(sum(self._gaps[gaps] for gaps in lacking), "state")
                names = ", ".join(_FROM_A_HEADER.get(field, field) for field in fields)
                lines.append(f"{invariant.rule}, in {states}: {names} not given")
        return lines

    def hints(self) -> Iterator[str]:
        """How more could be checked."""
        if self._ignored:
            keys = ", ".join(show(key, 30) for key in self._ignored)
            yield f"ignored keys: {keys}; the piles are named {', '.join(PILES)}"
        if any(gaps.intersection(PILES) for gaps in self._gaps):
            yield "lost cards may be in a pile that is left out; if there is none, add --all-piles"

    def _state_in(self, record: codec.Json) -> codec.Json | None:
        """The record if it is a bare state, or else the state in a trace's line or a reply."""
        if "seats" in record:
            if "rules" in record:
                self._learn({"format": record.get("format", 1), "rules": record["rules"]})
            return record
        if is_header(record):
            self._learn({key: value for key, value in record.items() if key != "state"})
        elif not {"state", "action", "legal", "id"} & {*record}:
            raise ValueError('this is neither a state, which needs "seats", nor a line of a trace')
        state = record.get("state")
        if not isinstance(state, dict | None):
            raise ValueError('"state" must be an object')
        return state

    def _learn(self, record: codec.Json) -> None:
        header = read_header(record)
        if header.error != BadRules.code:
            rules = Rules(*astuple(header.rules))
            self._known = replace(self._known, players=rules.players, word=rules.word)


@cache
def _reads(invariant: Invariant) -> frozenset[str]:
    """The fields that an invariant depends on, found by watching it read a good state."""
    fields: set[str] = set()

    class Watched:
        def __init__(self, record: Struct) -> None:
            self._record = record

        def __getattr__(self, field: str) -> Any:
            fields.add(field)
            value = getattr(self._record, field)
            if field == "seats":
                return tuple(map(Watched, value))
            return Watched(value) if field == "rules" else value

    state = spoons.step(spoons.new_game(Rules(3)), spoons.Deal(spoons.DECK)).state
    watched: Any = Watched(state)
    invariant.holds(watched, everything_in(state))
    return frozenset(fields)
