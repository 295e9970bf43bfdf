"""The audit of states in a program's own shape."""

from collections.abc import Iterator

from spoons.cards import RANKS
from spoons_verify.text import counted, show
from spoons_verify.traces.audit.absences import Absences
from spoons_verify.traces.audit.cards import CardCheck, Tally
from spoons_verify.traces.audit.changes import some
from spoons_verify.traces.audit.holes import Holes
from spoons_verify.traces.audit.ledger import Account, Fault, Ledger, Tables
from spoons_verify.traces.audit.moments import Moment, Rounds
from spoons_verify.traces.audit.pointers import Pointers
from spoons_verify.traces.audit.settings import Settings
from spoons_verify.traces.audit.shapes import is_line_of_a_trace
from spoons_verify.traces.audit.short_rounds import ShortRoundCheck
from spoons_verify.traces.audit.spoon_keys import SpoonKeys, SpoonSurvey
from spoons_verify.traces.audit.spoons import SpoonCheck
from spoons_verify.traces.finder.keys import DISCARD, Column, column_text, name_of
from spoons_verify.traces.finder.layout import Role
from spoons_verify.traces.finder.sighting import Sighting
from spoons_verify.traces.finder.survey import Survey
from spoons_verify.traces.finder.tape import Tape
from spoons_verify.traces.records import Record, Skipped

_MOST_KEYS = 12


class OwnAudit:
    def __init__(
        self, records: Tape[Record], settings: Settings, account: Account, ledger: Ledger
    ) -> None:
        self._records, self._settings, self._account = records, settings, account
        self._ledger, self._tally, self._spoons = ledger, Tally(), SpoonKeys()
        self._survey = Survey(records, settings.ignored, settings.game_key)
        self.elided = self._survey.elided
        self._idle, self._sizes = 0, set[int]()
        self._zeros: list[Column] = []
        self._knows_the_players = False

    def has_cards(self) -> bool:
        return self._survey.study(self._settings.all_piles)

    def faults(self, skipped: Skipped) -> Iterator[Fault]:
        self._learn_habits()
        ledger, tally, account = self._ledger, self._tally, self._account

        def finish(checks: tuple[CardCheck, SpoonCheck, ShortRoundCheck]) -> None:
            for check in checks:
                check.finish()

        tables = Tables(
            lambda: (
                CardCheck(ledger.track(), tally),
                SpoonCheck(self._spoons, ledger.track()),
                ShortRoundCheck(self._spoons, ledger.track(), all_shown=not self._survey.hidden),
            ),
            finish,
        )
        holes = Holes(self._survey.layout)
        for now in self._moments(skipped):
            holes.see(now.seen)
            cards, spoons, short_rounds = tables[now.seen.table]
            cards.see(now)
            if self._spoons.count or self._spoons.holders:
                spoons.see(now)
                short_rounds.see(now)
            account.states += bool(shown := now.placing.placed.total())
            account.cards += shown
            self._idle += not shown
            self._sizes.add(now.pack.size)
            yield from ledger.due()
        tables.close()
        account.shape = "own"
        account.notes += self._notes(tables.count)
        account.limits += self._limits()
        account.warnings += [*self._warnings(), *holes.warnings()]

    def _moments(self, skipped: Skipped | None = None) -> Iterator[Moment]:
        survey = self._survey
        tables = Tables(lambda: Rounds(survey.layout, survey.pack, survey.hidden))
        for seen in survey.sightings:
            if survey.is_state(seen):
                yield tables[seen.table].see(seen)
            elif skipped:
                self._skip(seen, skipped)

    def _skip(self, seen: Sighting, skipped: Skipped) -> None:
        if not is_line_of_a_trace(record := self._records.at(seen.source)[1]):
            skipped.add(seen.line, record)

    def _learn_habits(self) -> None:
        survey = self._survey
        absences, pointers = Absences(), Pointers(counted=bool(survey.hidden))
        spoons = SpoonSurvey(survey.layout)
        for now in self._moments():
            absences.see(now)
            pointers.see(now)
            spoons.see(now)
        self._spoons, self._zeros = spoons.keys(), spoons.zeros()
        self._knows_the_players = spoons.knows_the_players
        self._tally.patience = 0 if self._settings.all_piles else absences.patience
        self._tally.copies = survey.hidden.copies if survey.hidden else None
        if not absences.patience:
            survey.without_pointers({*pointers.columns()} & {*survey.layout.columns(Role.LOOSE)})

    def _notes(self, tables: int) -> Iterator[str]:
        survey, layout = self._survey, self._survey.layout
        pack = survey.pack.describe()
        if hidden := survey.hidden:
            pack = f"the pack has {hidden.size} cards" if hidden.size else "not all are shown"
        elif others := sorted(self._sizes - {survey.pack.size}):
            pack += f", and in other rounds {some(map(str, others), 4)}"
        yield f"Read in the program's own shape. Cards are {survey.notation.describe()}; {pack}."
        yield f"Piles: {_listed(layout.columns(Role.PLACE, Role.MIRROR))}."
        if cursor := layout.cursor:
            number, pile = _listed([cursor.number]), _listed([cursor.pile])
            yield f"{number} says which cards are still in {pile}."
        if layout.blank:
            yield "A card of all zeros is an empty slot."
        if hidden and hidden.counts:
            yield f"Counts of cards that are not shown: {_listed(list(hidden.counts))}."
        if spoons := self._spoons.describe():
            yield f"Spoons: {spoons}."
        if self._settings.game_key:
            yield f"{counted(tables, 'table')}, by {show(self._settings.game_key, 40)}."
        if repeats := self._tally.repeats:
            more = f"{repeats:,} more {'time' if repeats == 1 else 'times'}"
            yield f"Faults of the same kind arise {more}, last at line {self._tally.last_repeat}."
            loses = any(lost and not extra for lost, extra, _ in self._tally.kinds)
            if loses and not any(name_of(column) & DISCARD for column in layout.roles):
                yield "If the program throws its discards away, keep them in a list and print it."

    def _limits(self) -> Iterator[str]:
        survey, layout, tally = self._survey, self._survey.layout, self._tally
        if loose := layout.columns(Role.LOOSE):
            yield f"a card in {_listed(loose)} may repeat another, so it never counts as doubled"
        if copies := survey.copies():
            yield f"taken for copies or other things, and not checked: {_listed(copies)}"
        if mirrors := layout.columns(Role.MIRROR):
            yield f"a list that stands both in {_listed(mirrors)} and elsewhere is counted once"
        if survey.hidden:
            lost = "only counted" if survey.hidden.size else "not looked for"
            yield f"some piles are not shown, so lost cards are {lost}"
            self._account.caveat = "some piles are not shown"
        elif not any(suit for _, suit in survey.pack.cards) and max(survey.pack.cards.values()) > 2:
            yield "the cards have no suits, so only the number of each rank is checked"
        if tally.patience:
            yield (
                "cards often go out of sight and come back, so one counts as lost only after "
                f"{tally.patience} states; print where they are, or add --all-piles"
            )
        if unsure := tally.excused + self._idle:
            states = counted(unsure, "state")
            yield f"the pack was not whole in {states} outside play, as during a deal"
        if not (self._spoons.count and self._spoons.holders):
            lacks = "who holds one" if self._spoons.count else "a count of them"
            how = "fully " * bool(self._spoons.count or self._spoons.holders)
            why = f"no key names {lacks}"
            if self._zeros and not self._spoons.count:
                zeros = _listed(self._zeros)
                why = f"{zeros} is 0 when play starts, so it was not taken for their count"
            yield f"the spoons were not {how}checked: {why}"
        if self._spoons.count and not self._knows_the_players:
            yield "the spoons were not compared with the players: no state shows several hands"
        yield "the size of hands, letters, seating and the moves are not checked in this shape"

    def _warnings(self) -> Iterator[str]:
        survey = self._survey
        if unused := survey.finder.unused:
            names = some((show(key, 40) for key in sorted(unused)), 4)
            yield f"--ignore names no key of this file: {names}"
        if survey.hidden and self.elided:
            yield f"{self.elided}, so its cards were not read; print what is in each object"
        elif survey.hidden and survey.lacks_hands:
            yield "no hands were found; print what is in each player, and any Map as an object"
        elif survey.hidden and survey.lacks_deck and not survey.hidden.size:
            yield "no deck was found; print its cards, so that lost ones can be looked for"
        if not survey.hidden and survey.pack.ranks == len(RANKS) - 1 and not survey.pack.unnamed:
            yield "the pack lacks just one rank, which is seldom meant"


def _listed(columns: list[Column]) -> str:
    return some((f"`{column_text(column)}`" for column in columns), _MOST_KEYS)
