"""Each fault once, at the line where it arises, with how long it lasts."""

from collections.abc import Collection, Hashable, Iterable
from typing import Any

from msgspec import Struct

from spoons_verify.reports.failure import Failure
from spoons_verify.text import counted

_MOST_WAITING = 1000
"""How many faults may wait to learn how long they last, so that memory stays level."""


class Violation(Struct, eq=False):
    """`details` are further fields of its failure. It may go on until it is `mended`."""

    line: int
    rule: str
    message: str
    hints: list[str] = []
    details: dict[str, Any] = {}
    states: int = 1
    last_line: int = 0
    mended: bool = False

    def goes_on(self, line: int) -> None:
        self.states, self.last_line = self.states + 1, line

    def failure(self, file: str, *, at_the_end: bool) -> Failure:
        length = f"{counted(self.states, 'state')}, to line {self.last_line}"
        if self.mended:
            lasts = f"for {length}" if self.states > 1 else "for this 1 state"
        else:
            lasts = f"to the end of the log: {length}" if at_the_end else f"for at least {length}"
        hints = [f"It lasts {lasts}.", *self.hints]
        fields = {"states": self.states, "last_line": self.last_line}
        where: dict[str, Any] = {"file": file, "line": self.line, **self.details}
        return Failure(self.rule, self.message, hints=hints, fields=fields, **where)


class Track:
    """The faults of one table that still last. A fault lasts while any of its symptoms does."""

    def __init__(self, waiting: list[Violation], table: str | None) -> None:
        self._waiting, self._table = waiting, table
        self.lasting: dict[Hashable, Violation] = {}

    def update(self, line: int, symptoms: Collection[Hashable]) -> None:
        """Take in a state. A symptom that is not in `lasting` afterwards is a new one."""
        before = {*self.lasting.values()}
        self.lasting = {key: fault for key, fault in self.lasting.items() if key in symptoms}
        for fault in (still := {*self.lasting.values()}):
            fault.goes_on(line)
        for fault in before - still:
            fault.mended = True

    def start(self, fault: Violation, symptoms: Iterable[Hashable], *, told: bool = True) -> None:
        fault.last_line, fault.details["table"] = fault.last_line or fault.line, self._table
        self.lasting.update(dict.fromkeys(symptoms, fault))
        if told:
            self._waiting.append(fault)


def take_due(waiting: list[Violation], *, closing: bool = False) -> list[Violation]:
    """Faults wait until it is known how long they all last, and leave in the order of lines."""
    if closing or all(fault.mended for fault in waiting):
        many = len(waiting)
    elif len(waiting) > _MOST_WAITING:
        many = len(waiting) // 2
    else:
        return []
    waiting.sort(key=lambda fault: fault.line)
    due, waiting[:] = waiting[:many], waiting[many:]
    return due
