"""The audit of one file: decides which shape its states have, has them checked, and reports."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Literal

import msgspec

from spoons_verify.audit.ledger import Violation, take_due
from spoons_verify.audit.options import AuditOptions, corrected
from spoons_verify.audit.own import OwnAudit
from spoons_verify.audit.reading import Reading, save_reading
from spoons_verify.audit.shapes import MixedStates, Shape, holds_a_table, shape_so_far
from spoons_verify.audit.strict import StrictAudit
from spoons_verify.files import CannotRun
from spoons_verify.logs.records import BadFile, Record, Skipped, read_records
from spoons_verify.logs.tables import table_of
from spoons_verify.reports.verdict import CheckVerdict
from spoons_verify.spool import Spool
from spoons_verify.text import counted, place, show

_BATCH = 8
"""How many records wait in memory for the disk. Each may have a megabyte."""


class Audit:
    def __init__(self, verdict: CheckVerdict, name: str, options: AuditOptions) -> None:
        self._verdict, self._name, self._options = verdict, name, options
        self._skipped, self._mixing = Skipped(), MixedStates()
        self._check: OwnAudit | StrictAudit | None = None
        self._reading: Reading | None = None
        self._waiting: list[Violation] = []
        self._faults, self._keyed = 0, False
        self._error: CannotRun | None = None
        """A file that is broken further down still has the faults before that reported."""

    def run(self, reading_file: str | None = None) -> None:
        """The reading is saved before the verdict, which must not pass if that fails."""
        try:
            self._audit(self._records())
            if reading_file and not self._error:
                self._save(reading_file)
        except CannotRun as error:
            self._error = self._error or error
        self._report_due(closing=True)
        self._conclude()

    def _records(self) -> Iterator[Record]:
        key = self._options.game_key
        read = read_records(self._name, self._skipped, is_state=holds_a_table, shortcut=self._quick)
        try:
            for each in read:
                if each is True:
                    continue
                if not key:
                    self._mixing.follow(each[1])
                elif not self._keyed:
                    self._keyed = table_of(each[1], key) is not None
                yield each
        except BadFile as error:
            self._error = error

    def _quick(self, line: int, text: str) -> Literal[True] | None:
        return (isinstance(self._check, StrictAudit) and self._check.follows(line, text)) or None

    def _audit(self, records: Iterator[Record]) -> None:
        options, read = self._options, Spool[Record](_BATCH)
        if options.reading:
            try:
                reading = corrected(options.reading, options)
            except ValueError as error:
                cause = f"the flags do not fit the reading: {error}"
                raise BadFile(self._name, None, cause) from None
            self._by_reading(records, reading)
            return
        corrections = options.piles, options.spoons, options.rank, options.suit, options.pack
        shape = Shape.OWN if options.any_shape or any(corrections) else Shape.OTHER
        for record in records:
            read.append(record)
            if (shape := shape_so_far(shape, record[1], options.ignored)) is Shape.WIRE:
                break
        if shape in (Shape.WIRE, Shape.WIRE_WITHOUT_CARDS):
            strict = StrictAudit(self._name, options, self._waiting, self._skipped)
            self._go_through(chain(read, records), strict)
        elif any(read):
            self._by_guess(read)

    def _by_guess(self, records: Spool[Record]) -> None:
        from spoons_verify.audit.guessing import NoGuess, guess_reading, weigh_doubts

        try:
            guess = guess_reading(records, self._options)
        except NoGuess as error:
            raise BadFile(self._name, None, str(error)) from None
        self._by_reading(records, guess.reading)
        weigh_doubts(guess, records, self._options, failed=bool(self._faults))
        for limit in guess.limits:
            self._verdict.limit(limit)
        for caveat in guess.caveats:
            self._verdict.caveat(caveat)
        self._warn(guess.warnings)

    def _by_reading(self, records: Iterable[Record], reading: Reading) -> None:
        self._reading = reading
        self._go_through(records, OwnAudit(reading, self._options, self._waiting, self._skipped))
        self._skipped.refuse_repeated(self._name, reading.reads)

    def _go_through(self, records: Iterable[Record], check: OwnAudit | StrictAudit) -> None:
        self._check = check
        for line, record in records:
            check.see(line, record)
            if self._waiting:
                self._report_due(closing=False)
        refusal = check.finish(failed=bool(self._faults or self._waiting))
        self._report_due(closing=True)
        if self._faults or not (refusal or self._error):
            check.sum_up(self._verdict)
        self._warn(check.warnings)
        if refusal:
            raise BadFile(self._name, None, refusal)

    def _report_due(self, *, closing: bool) -> None:
        for fault in take_due(self._waiting, closing=closing):
            self._faults += 1
            self._verdict.fail(fault.failure(self._name, at_the_end=closing and not self._error))

    def _save(self, file: str) -> None:
        if not self._reading:
            raise CannotRun("states in the wire's shape have no reading to save; add --any-shape")
        save_reading(file, self._reading)

    def _warn(self, warnings: Iterable[str | None]) -> None:
        for warning in filter(None, warnings):
            self._verdict.warn(f"{place(self._name)}: {warning}")

    def _conclude(self) -> None:
        states, cards = (self._check.states, self._check.cards) if self._check else (0, 0)
        if self._error:
            self._verdict.error(str(self._error))
        if (key := self._options.game_key) and not self._keyed:
            self._warn([f"no line has the key {show(key, 40)} of --game-key"])
        if self._faults:
            self._warn([self._mixing.hint])
        if states:
            self._warn([self._skipped.warning()])
        found = counted(self._faults, "fault") if self._faults else "no faults"
        self._verdict.conclude(
            place(self._name),
            f"{found} in {counted(states, 'state')}",
            checked=states,
            counts={"states": states, "cards": cards, "faults": self._faults},
            fields={"reading": msgspec.to_builtins(self._reading)} if self._reading else {},
        )
