"""The audit of one file: decides which shape its states have, and has them checked."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain

from spoons_verify.audit.ledger import Account, Ledger, Violation
from spoons_verify.audit.mixed_states import MixedStates
from spoons_verify.audit.options import AuditOptions, corrected, with_options
from spoons_verify.audit.own import OwnAudit
from spoons_verify.audit.reading import Reading
from spoons_verify.audit.shapes import Shape, holds_a_table, shape_of, wire_states
from spoons_verify.audit.strict import StrictAudit
from spoons_verify.logs.records import BadFile, Record, Skipped, read_records
from spoons_verify.logs.tables import table_of
from spoons_verify.spool import Spool
from spoons_verify.text import show

_IN_DOUBT = "the reading is in doubt"
_BATCH = 8
"""How many records wait in memory for the disk. Each may have a megabyte."""


class Audit:
    """Its `account` is complete once `faults` has been run through, even if that raised."""

    def __init__(self, name: str, options: AuditOptions) -> None:
        self._name, self._options = name, options
        self._skipped, self._ledger, self._mixing = Skipped(), Ledger(), MixedStates()
        self._broken: BadFile | None = None
        self._keyed = False
        self.account = Account()

    def faults(self) -> Iterator[Violation]:
        """A file that is broken further down still has the faults before that reported."""
        try:
            yield from self._checked()
        except BadFile as error:
            self._broken = self._broken or error
        yield from self._ledger.close(whole=not self._broken)
        if (key := self._options.game_key) and not self._keyed:
            self.account.warnings.append(f"no line has the key {show(key, 40)} of --game-key")
        if self._ledger.has_faults and self._mixing.hint:
            self.account.warnings.append(self._mixing.hint)
        if self.account.states and (warning := self._skipped.warning()):
            self.account.warnings.append(warning)
        if self._broken:
            raise self._broken

    def _records(self) -> Iterator[Record]:
        try:
            for line, record in read_records(self._name, self._skipped, is_state=holds_a_table):
                if not (key := self._options.game_key):
                    self._mixing.follow(record)
                elif not self._keyed:
                    self._keyed = table_of(record, key) is not None
                yield line, record
        except BadFile as error:
            self._broken = error

    def _checked(self) -> Iterator[Violation]:
        options, records = self._options, self._records()
        if options.reading:
            yield from self._by_reading(records, self._corrected(options.reading))
            return
        read, shapes = Spool[Record](_BATCH), {Shape.OWN} if options.own_shape else set()
        for record in records:
            read.append(record)
            undecided = Shape.PERHAPS_OWN not in shapes or wire_states(record[1])
            if Shape.OWN not in shapes and undecided:
                shapes.add(shape_of(record[1], options.ignored))
            if Shape.WIRE in shapes:
                break
        if Shape.WIRE in shapes or shapes - {Shape.OTHER} == {Shape.WIRE_WITHOUT_CARDS}:
            strict = StrictAudit(self._name, options, self.account, self._ledger)
            yield from strict.faults(chain(read, records), self._skipped)
        elif any(read):
            yield from self._by_guess(read)

    def _corrected(self, reading: Reading) -> Reading:
        try:
            return corrected(reading, self._options)
        except ValueError as error:
            raise BadFile(self._name, None, f"the flags do not fit the reading: {error}") from None

    def _by_reading(self, records: Iterable[Record], reading: Reading) -> Iterator[Violation]:
        own = OwnAudit(reading, self._options, self.account)
        yield from own.faults(records, self._ledger, self._skipped)
        self._skipped.refuse_repeated(self._name, reading.reads)
        if not self._broken and (cause := own.why_unread()):
            raise BadFile(self._name, None, cause)

    def _by_guess(self, records: Spool[Record]) -> Iterator[Violation]:
        from spoons_verify.audit.guessing import NoGuess, allowances_of, guess_reading

        try:
            guess = guess_reading(records, self._options)
        except NoGuess as error:
            raise BadFile(self._name, None, str(error)) from None
        yield from self._by_reading(records, guess.reading)
        self.account.limits += guess.limits
        self.account.warnings += guess.warnings
        if not self._ledger.has_faults:
            for words, stricter in allowances_of(guess.reading, self._options):
                if not stricter:
                    self.account.caveats.append(words)
                elif line := self._first_fault(records, stricter):
                    self.account.caveats.append(f"{words}, or else line {line} is wrong")
        for tie in guess.ties:
            with suppress(NoGuess):
                other = guess_reading(records, with_options(self._options, tie.other)).reading
                if bool(line := self._first_fault(records, other)) != self._ledger.has_faults:
                    self.account.warnings.append(tie.warning(line))
                    if _IN_DOUBT not in self.account.caveats:
                        self.account.caveats.append(_IN_DOUBT)

    def _first_fault(self, records: Spool[Record], reading: Reading) -> int | None:
        """Its line."""
        own, ledger = OwnAudit(reading, self._options, Account()), Ledger()
        faults = chain(own.faults(records, ledger, Skipped()), ledger.close(whole=True))
        return next((fault.line for fault in faults), None)
