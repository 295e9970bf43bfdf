"""The audit of one file: decides which shape its states have, and has them checked."""

import json
from collections.abc import Iterator
from itertools import chain
from typing import Any

from spoons_verify.audit.guessing.tape import Tape
from spoons_verify.audit.ledger import Account, Fault, Ledger
from spoons_verify.audit.mixed_states import MixedStates
from spoons_verify.audit.settings import Settings
from spoons_verify.audit.shapes import Shape, holds_a_table, shape_of, wire_states
from spoons_verify.audit.strict import StrictAudit
from spoons_verify.logs.records import BadFile, Record, Skipped, read_records
from spoons_verify.logs.tables import table_of
from spoons_verify.text import show

EXAMPLE = '{"players":[{"hand":["7H","2C","KD","AS"]},…],"deck":["3C","9D",…],"discard":[]}'


class Audit:
    """Its `account` is complete once `faults` has been run through, even if that raised."""

    def __init__(self, name: str, settings: Settings) -> None:
        self._name, self._settings = name, settings
        self._skipped, self._ledger, self._mixing = Skipped(), Ledger(), MixedStates()
        self._broken: BadFile | None = None
        self._keyed = False
        self.account = Account()

    def faults(self) -> Iterator[Fault]:
        """A file that is broken further down still has the faults before that reported."""
        found = False
        try:
            for fault in self._checked():
                found = True
                yield fault
        except BadFile as error:
            self._broken = self._broken or error
        for fault in self._ledger.close(whole=not self._broken):
            found = True
            yield fault
        if (key := self._settings.game_key) and not self._keyed:
            self.account.warnings.append(f"no line has the key {show(key, 40)} of --game-key")
        if found and self._mixing.hint:
            self.account.warnings.append(self._mixing.hint)
        if self.account.states and (warning := self._skipped.warning()):
            self.account.warnings.append(warning)
        if self._broken:
            raise self._broken

    def _records(self) -> Iterator[Record]:
        try:
            for line, record in read_records(self._name, self._skipped, is_state=holds_a_table):
                if not (key := self._settings.game_key):
                    self._mixing.follow(record)
                elif not self._keyed:
                    self._keyed = table_of(record, key) is not None
                yield line, record
        except BadFile as error:
            self._broken = error

    def _checked(self) -> Iterator[Fault]:
        records, read = self._records(), Tape[Record]()
        shapes = {Shape.OWN} if self._settings.any_shape else set()
        for record in records:
            read.append(record)
            undecided = Shape.PERHAPS_OWN not in shapes or wire_states(record[1])
            if Shape.OWN not in shapes and undecided:
                shapes.add(shape_of(record[1], self._settings.ignored))
            if Shape.WIRE in shapes:
                break
        if Shape.WIRE in shapes or shapes - {Shape.OTHER} == {Shape.WIRE_WITHOUT_CARDS}:
            strict = StrictAudit(self._name, self._settings, self.account, self._ledger)
            yield from strict.faults(chain(read, records), self._skipped)
        elif shapes:
            yield from self._in_own_shape(read)

    def _in_own_shape(self, read: Tape[Record]) -> Iterator[Fault]:
        from spoons_verify.audit.own import OwnAudit

        own = OwnAudit(read, self._settings, self.account, self._ledger)
        if own.has_cards():
            yield from own.faults(self._skipped)
        elif first := next(iter(read), None):
            raise BadFile(self._name, None, _no_cards(*first, own.elided))


def _no_cards(line: int, record: dict[str, Any], elided: str) -> str:
    found = elided or f"line {line} is {show(record, 100)}"
    advice = "print what is in each object, as JSON" if elided else "print the whole game"
    if not elided and "{}" in json.dumps(record):
        advice += " ({} may be an object whose fields are private, or a Map)"
    return f"nothing was checked: no cards were found; {found}; {advice}, as in {EXAMPLE}"
