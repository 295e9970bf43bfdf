"""Each fault once, at the line where it arises, with how long it lasts."""

from collections.abc import Collection, Hashable, Iterable, Iterator
from typing import Any

from msgspec import Struct

from spoons.state import Table
from spoons_verify.audit.reading import Reading
from spoons_verify.text import counted

_MOST_WAITING = 1000
"""How many faults may wait to learn how long they last, so that memory stays level."""


class Violation(Struct):
    """`ending` is empty while the fault may still go on."""

    line: int
    rule: str
    message: str
    hints: list[str] = []
    state: Table | None = None
    given_rules: dict[str, Any] = {}
    """Those fields of the state's rules that a header or a flag gave."""
    cards: list[str] = []
    table: str | None = None
    states: int = 1
    last_line: int = 0
    ending: str = ""

    def duration(self) -> str:
        length = f"{counted(self.states, 'state')}, to line {self.last_line}"
        if self.ending == "mended":
            return f"It lasts for {length if self.states > 1 else 'this 1 state'}."
        if self.ending == "end":
            return f"It lasts to the end of the log: {length}."
        return f"It lasts for at least {length}."


class Account(Struct):
    """All that an audit has to say of a file, but for the faults."""

    states: int = 0
    cards: int = 0
    notes: list[str] = []
    limits: list[str] = []
    standing_limit: str = ""
    warnings: list[str] = []
    caveats: list[str] = []
    reading: Reading | None = None


class Track:
    """The faults of one table that still last. A fault lasts while any of its symptoms does."""

    def __init__(self, waiting: list[Violation], table: str | None) -> None:
        self._waiting, self._table = waiting, table
        self.lasting: dict[Hashable, Violation] = {}

    def update(self, line: int, symptoms: Collection[Hashable]) -> None:
        """Take in a state. A symptom that is not in `lasting` afterwards is a new one."""
        if not self.lasting:
            return
        before = {id(fault): fault for fault in self.lasting.values()}
        self.lasting = {key: fault for key, fault in self.lasting.items() if key in symptoms}
        still = {id(fault) for fault in self.lasting.values()}
        for identity, fault in before.items():
            if identity in still:
                fault.states, fault.last_line = fault.states + 1, line
            else:
                fault.ending = "mended"

    def arisen_at(self, line: int) -> Violation | None:
        return next((fault for fault in self.lasting.values() if fault.line == line), None)

    def start(self, fault: Violation, symptoms: Iterable[Hashable], *, told: bool = True) -> None:
        fault.last_line, fault.table = fault.last_line or fault.line, self._table
        self.lasting.update(dict.fromkeys(symptoms, fault))
        if told:
            self._waiting.append(fault)


class Ledger:
    """Holds faults until it is known how long they last."""

    def __init__(self) -> None:
        self.waiting: list[Violation] = []
        self._released = False

    @property
    def has_faults(self) -> bool:
        return self._released or bool(self.waiting)

    def track(self, table: str | None = None) -> Track:
        return Track(self.waiting, table)

    def due(self) -> Iterator[Violation]:
        if len(self.waiting) > _MOST_WAITING:
            yield from self._release(_MOST_WAITING // 2)
        elif self.waiting and self.waiting[0].ending and all(each.ending for each in self.waiting):
            yield from self._release(len(self.waiting))

    def close(self, *, whole: bool) -> Iterator[Violation]:
        for fault in self.waiting:
            fault.ending = fault.ending or ("end" if whole else "")
        yield from self._release(len(self.waiting))

    def _release(self, many: int) -> list[Violation]:
        self._released = self.has_faults
        self.waiting.sort(key=lambda fault: fault.line)
        released, self.waiting[:] = self.waiting[:many], self.waiting[many:]
        return released
