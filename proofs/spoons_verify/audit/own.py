"""The exact check of states in a program's own shape. All that it allows is in the reading."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from spoons.cards import SUITS
from spoons_verify.audit.cards import CardCheck, Untold
from spoons_verify.audit.columns import in_words, paths_in, values_at
from spoons_verify.audit.layouts import Layout, LayoutReader
from spoons_verify.audit.ledger import Track, Violation
from spoons_verify.audit.options import AuditOptions
from spoons_verify.audit.reading import Meter, Reading
from spoons_verify.audit.rounds import Rounds, Stage
from spoons_verify.audit.shapes import is_line_of_a_trace
from spoons_verify.audit.spoons import ShortRoundCheck, SpoonCheck
from spoons_verify.logs.records import Record, Skipped
from spoons_verify.logs.tables import PerTable
from spoons_verify.reports.verdict import CheckVerdict
from spoons_verify.text import counted, printable, show, some

_MOST_MISFITS = 20
"""Each has a warning of its own, and one is enough to spoil a clean pass."""


class _OwnTable:
    def __init__(self, reading: Reading, faults: list[Violation], untold: Untold, name: str | None):
        self.rounds = Rounds(reading)
        self.cards = CardCheck(reading, Track(faults, name), untold)
        self.spoons = SpoonCheck(reading, Track(faults, name))
        self.short_rounds = ShortRoundCheck(Track(faults, name))

    def finish(self) -> None:
        for check in self.cards, self.spoons, self.short_rounds:
            check.finish()


class OwnAudit:
    def __init__(
        self, reading: Reading, options: AuditOptions, faults: list[Violation], skipped: Skipped
    ) -> None:
        self._reading, self._options, self._skipped = reading, options, skipped
        self._reader, self._untold = LayoutReader(reading, options.game_key), Untold()
        self._table: str | None = None
        self._tables = PerTable(
            lambda: _OwnTable(reading, faults, self._untold, self._table), _OwnTable.finish
        )
        self.states = self.cards = 0
        self.warnings: list[str] = []
        self._required = {*reading.piles} - {*reading.optional}
        self._unmet = {*self._required, *options.piles, *filter(None, [reading.spoons])}
        """The paths that no record has had."""
        self._fullest: Any = {}
        self._misfits: dict[str, tuple[int, str, int]] = {}
        """For each kind: its first line, its words there, and how often it occurs."""
        self._sizes = {reading.pack}
        self._raced = False
        self._dues: Counter[int] = Counter()
        """How many states of play had no way to tell who is still in, one way, or several."""

    def see(self, line: int, printed: Any) -> None:
        """A record is a state if it has every pile that is not optional."""
        for layout in self._reader.tables(line, printed):
            if self._unmet:
                unmet = self._unmet - layout.met
                self._unmet = {path for path in unmet if not values_at(layout.record, path)}
                self._fullest = max(self._fullest, layout.record, key=lambda each: len(repr(each)))
            if layout.met and (not layout.piles or self._required <= layout.met):
                self._check(layout)
            elif layout.piles:
                lacking = in_words(sorted(self._required - layout.met))
                self._misfit(line, f"it has no {lacking}, so it was skipped")
            elif not is_line_of_a_trace(printed):
                self._skipped.add(line, layout.record)

    def _check(self, layout: Layout) -> None:
        reading, self._table = self._reading, layout.table
        for place in layout.places:
            if place.misfit:
                self._misfit(layout.line, place.misfit, place.column)
        table = self._tables[layout.table]
        table.cards.see(now := table.rounds.see(layout))
        if reading.spoons or reading.holders:
            self._check_spoons(now, table)
        if now.size:
            self.states, self.cards = self.states + 1, self.cards + now.size
        if now.dealt_anew and reading.shows_all:
            self._sizes.add(now.pack.total())

    def _misfit(self, line: int, words: str, kind: str = "") -> None:
        if (kind := kind or words) in self._misfits or len(self._misfits) < _MOST_MISFITS:
            line, words, times = self._misfits.get(kind, (line, printable(words), 0))
            self._misfits[kind] = line, words, times + 1

    def _check_spoons(self, now: Stage, table: _OwnTable) -> None:
        reading, record, due = self._reading, now.layout.record, now.spoons_due()
        meter = Meter(reading.spoons or "", reading.spoons_counts, reading.spoons_values)
        count = meter.read(record) if reading.spoons else None
        helds = [each.read(record) for each in reading.holders]
        held = sum(filter(None, helds))
        if now.in_play:
            self._dues[min(len(due), 2)] += 1
            self._raced = self._raced or bool(held or (due and count not in due))
            if count is None and reading.spoons:
                self._miss(now.line, reading.spoons)
            if {*helds} == {None}:
                self._miss(now.line, reading.holders[0].path)
        table.spoons.see(now, count, held, due)
        if not reading.holders:
            table.short_rounds.see(now, count, due)

    def _miss(self, line: int, path: str) -> None:
        if path not in self._reading.optional:
            self._misfit(line, f"it has no `{path}`, so its spoons were not checked")

    def finish(self, *, failed: bool) -> str:
        """A path that no record has had, with those that there are."""
        self._tables.close()
        if unused := self._reader.unused.intersection(self._options.ignored):
            names = some((show(key, 40) for key in sorted(unused)), 4)
            self.warnings.append(f"--ignore names no key of this file: {names}")
        for line, words, times in self._misfits.values():
            lines = f"{counted(times, 'time')} in all"
            self.warnings.append(f"line {line} does not fit the reading: {words} ({lines})")
        cause = f"no state has {in_words(sorted(self._unmet))}"
        return f"{cause}; the paths are {paths_in([self._fullest])}" if self._unmet else ""

    def sum_up(self, verdict: CheckVerdict) -> None:
        reading, untold = self._reading, self._untold
        for note in reading.describe():
            verdict.note(note)
        if others := sorted(self._sizes - {reading.pack}):
            verdict.note(f"In other rounds the pack has {some(map(str, others), 4)} cards.")
        if key := self._options.game_key:
            verdict.note(f"{counted(self._tables.count, 'table')}, by {show(key, 40)}.")
        if untold.repeats:
            more = counted(untold.repeats, "more time")
            verdict.note(f"Such faults arise {more}, last at line {untold.last_repeat}.")
        for limit in (*self._card_limits(), *self._spoon_limits()):
            verdict.limit(limit)
        verdict.standing_limit("the size of hands, letters, seating and the moves are not checked")
        if reading.hidden or reading.counts:
            verdict.caveat("some piles are not shown")

    def _card_limits(self) -> Iterator[str]:
        reading = self._reading
        if reading.loose:
            yield f"a card is not checked while it is in {in_words(reading.loose)}"
        if reading.ignored:
            yield f"taken for copies or other things, and not checked: {in_words(reading.ignored)}"
        if reading.shared:
            yield f"a list that stands both in {in_words(reading.shared)} and elsewhere counts once"
        if reading.array and reading.array.hides_discards:
            yield "no discards are shown, so a card that has left the deck is never seen to be lost"
        if reading.hidden or reading.counts:
            lost = "not looked for" if reading.hidden else "only counted"
            yield f"some piles are not shown, so lost cards are {lost}"
        if reading.copies_of_each >= len(SUITS):
            yield "the cards have no suits, so only the number of each rank is checked"
        if reading.patience:
            yield (
                "cards often go out of sight and come back, so one counts as lost only after "
                f"{reading.patience} states; print where they are, or add --all-piles"
            )
        if self._untold.excused:
            states = counted(self._untold.excused, "state")
            yield f"the pack was not whole in {states} outside play, as during a deal"

    def _spoon_limits(self) -> Iterator[str]:
        reading = self._reading
        if not reading.spoons:
            checked = "fully checked" if reading.holders else "checked"
            yield f"the spoons were not {checked}: no count of them was read; --spoons names one"
            return
        if not reading.holders:
            yield (
                "the spoons were not fully checked: no key names who holds one, so a spoon that "
                "vanishes in a race would pass"
            )
        elif not self._raced:
            yield "the race was not checked: no state of play was read as showing a spoon taken"
        if self._dues[0]:
            yield (
                f"in {counted(self._dues[0], 'state')} without several hands, the spoons were "
                "not compared with the players, nor checked to be back for a new round"
            )
        if self._dues[2]:
            yield (
                f"in {counted(self._dues[2], 'state')} it is not clear how many players are "
                "still in, so a spoon too many or too few may have passed"
            )


def first_fault(records: Iterable[Record], reading: Reading, options: AuditOptions) -> int | None:
    """Its line."""
    faults: list[Violation] = []
    audit = OwnAudit(reading, options, faults, Skipped())
    for line, record in records:
        audit.see(line, record)
        if faults:
            return faults[0].line
    audit.finish(failed=False)
    return faults[0].line if faults else None
