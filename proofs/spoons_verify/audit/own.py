"""The exact check of states in a program's own shape. All that it allows is in the reading."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from spoons.cards import SUITS
from spoons_verify.audit.cards import CardCheck, Untold
from spoons_verify.audit.columns import column_of, in_words, paths_in, some, values_at
from spoons_verify.audit.layouts import Layout, LayoutReader
from spoons_verify.audit.ledger import Account, Ledger, Violation
from spoons_verify.audit.options import AuditOptions
from spoons_verify.audit.reading import Meter, Reading
from spoons_verify.audit.rounds import Rounds, Stage
from spoons_verify.audit.shapes import is_line_of_a_trace
from spoons_verify.audit.spoons import ShortRoundCheck, SpoonCheck, spoons_due
from spoons_verify.logs.records import Record, Skipped
from spoons_verify.logs.tables import PerTable
from spoons_verify.text import counted, printable, show

_MOST_MISFITS = 20
"""Each has a warning of its own, and one is enough to spoil a clean pass."""


class _OwnTable:
    def __init__(self, reading: Reading, ledger: Ledger, untold: Untold, name: str | None) -> None:
        self.rounds = Rounds(reading)
        self.cards = CardCheck(reading, ledger.track(name), untold)
        self.spoons = SpoonCheck(reading, ledger.track(name))
        self.short_rounds = ShortRoundCheck(ledger.track(name))

    def finish(self) -> None:
        for check in self.cards, self.spoons, self.short_rounds:
            check.finish()


class OwnAudit:
    """Goes through the records once."""

    def __init__(self, reading: Reading, options: AuditOptions, account: Account) -> None:
        self._reading, self._key, self._account = reading, options.game_key, account
        self._to_ignore = options.ignored
        self._reader = LayoutReader(reading)
        self._count = Meter(reading.spoons or "", reading.spoons_counts, reading.spoons_values)
        self._required = {*reading.piles} - {*reading.optional}
        self._untold = Untold()
        self._misfits: dict[str, tuple[int, str]] = {}
        self._times: Counter[str] = Counter()
        self._sizes = {reading.pack}
        self._raced = False
        self._dues: Counter[int] = Counter()
        """How many states of play had no way to tell who is still in, one way, or several."""
        self._unmet = {*self._required, *options.paths(), *filter(None, [reading.spoons])}
        """The paths that no record has had."""
        self._fullest: Any = {}

    def faults(
        self, records: Iterable[Record], ledger: Ledger, skipped: Skipped
    ) -> Iterator[Violation]:
        reading, account, name = self._reading, self._account, None
        tables = PerTable(lambda: _OwnTable(reading, ledger, self._untold, name), _OwnTable.finish)
        for layout in self._states(records, skipped):
            table = tables[name := layout.table]
            now = table.rounds.see(layout)
            table.cards.see(now)
            if reading.spoons or reading.holders:
                self._check_spoons(now, table)
            if now.placed:
                account.states += 1
                account.cards += now.placed.total()
            if now.dealt_anew and reading.shows_all:
                self._sizes.add(now.pack.total())
            if ledger.waiting:
                yield from ledger.due()
        tables.close()
        self._sum_up(tables.count)

    def _states(self, records: Iterable[Record], skipped: Skipped) -> Iterator[Layout]:
        """A record is a state if it has every pile that is not optional."""
        for layout in self._reader.each(records, self._key):
            line, record = layout.line, layout.record
            if self._unmet:
                self._look_for_paths(layout)
            if layout.met and (not layout.piles or self._required <= layout.met):
                for path, words in layout.misfits.items():
                    self._misfit(line, path, words)
                yield layout
            elif layout.piles:
                lacking = in_words(sorted(self._required - layout.met))
                self._misfit(line, lacking, f"it has no {lacking}, so it was skipped")
            elif type(record) is list or not is_line_of_a_trace(record):
                skipped.add(line, record)

    def _look_for_paths(self, layout: Layout) -> None:
        unmet = self._unmet - layout.met
        self._unmet = {path for path in unmet if not values_at(layout.record, column_of(path))}
        self._fullest = max(self._fullest, layout.record, key=lambda record: len(repr(record)))

    def why_unread(self) -> str:
        """After the last record: a path that none has had, with those that there are."""
        cause = f"no state has {in_words(sorted(self._unmet))}"
        return f"{cause}; the paths are {paths_in([self._fullest])}" if self._unmet else ""

    def _misfit(self, line: int, path: str, words: str) -> None:
        if path in self._misfits or len(self._misfits) < _MOST_MISFITS:
            self._misfits.setdefault(path, (line, printable(words)))
            self._times[path] += 1

    def _check_spoons(self, now: Stage, table: _OwnTable) -> None:
        reading, layout, due = self._reading, now.layout, spoons_due(now)
        count = layout.number(self._count) if reading.spoons else None
        helds = [layout.number(meter) for meter in reading.holders]
        held = sum(filter(None, helds))
        if now.in_play:
            self._dues[min(len(due), 2)] += 1
            self._raced = self._raced or bool(held or (due and count not in due))
            if count is None and reading.spoons:
                self._miss(now.line, reading.spoons)
            if helds and helds.count(None) == len(helds):
                self._miss(now.line, reading.holders[0].path)
        table.spoons.see(now, count, held, due)
        if not reading.holders:
            table.short_rounds.see(now, count, due)

    def _miss(self, line: int, path: str) -> None:
        if path not in self._reading.optional:
            self._misfit(line, path, f"it has no `{path}`, so its spoons were not checked")

    def _sum_up(self, tables: int) -> None:
        account, reading = self._account, self._reading
        account.reading = reading
        account.notes += [*reading.describe(), *self._notes(tables)]
        account.limits += [*self._card_limits(), *self._spoon_limits()]
        account.standing_limit = (
            "the size of hands, letters, seating and the moves are not checked in this shape"
        )
        if reading.hidden or reading.counts:
            account.caveats.append("some piles are not shown")
        if unused := self._reader.unused.intersection(self._to_ignore):
            names = some((show(key, 40) for key in sorted(unused)), 4)
            account.warnings.append(f"--ignore names no key of this file: {names}")
        for path, (line, words) in self._misfits.items():
            lines = f"{counted(self._times[path], 'line')} in all"
            account.warnings.append(f"line {line} does not fit the reading: {words} ({lines})")

    def _notes(self, tables: int) -> Iterator[str]:
        reading, untold = self._reading, self._untold
        if others := sorted(self._sizes - {reading.pack}):
            yield f"In other rounds the pack has {some(map(str, others), 4)} cards."
        if self._key:
            yield f"{counted(tables, 'table')}, by {show(self._key, 40)}."
        if untold.repeats:
            more = counted(untold.repeats, "more time")
            yield f"Faults of the same kind arise {more}, last at line {untold.last_repeat}."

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
