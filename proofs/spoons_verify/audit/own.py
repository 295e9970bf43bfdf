"""The audit of states in a program's own shape."""

from collections.abc import Iterator

from spoons_verify.audit.absences import Absences
from spoons_verify.audit.cards import CardCheck, Tally
from spoons_verify.audit.guessing.layout import Role
from spoons_verify.audit.guessing.sighting import Sighting
from spoons_verify.audit.guessing.survey import Survey
from spoons_verify.audit.guessing.tape import Tape
from spoons_verify.audit.holes import Holes
from spoons_verify.audit.ledger import Account, Fault, Ledger
from spoons_verify.audit.lone_places import LonePlaces
from spoons_verify.audit.moments import Moment, Moments
from spoons_verify.audit.own_account import OwnAccount
from spoons_verify.audit.pointers import Pointers
from spoons_verify.audit.settings import Settings
from spoons_verify.audit.shapes import is_line_of_a_trace
from spoons_verify.audit.short_rounds import ShortRoundCheck
from spoons_verify.audit.spoon_keys import SpoonSurvey
from spoons_verify.audit.spoons import SpoonCheck
from spoons_verify.logs.records import Record, Skipped
from spoons_verify.logs.tables import PerTable

_Checks = tuple[CardCheck, SpoonCheck, ShortRoundCheck]


class OwnAudit:
    """Goes through the states twice: to learn the program's habits, and then to check them."""

    def __init__(
        self, records: Tape[Record], settings: Settings, account: Account, ledger: Ledger
    ) -> None:
        self._records, self._settings, self._account = records, settings, account
        self._ledger = ledger
        self._survey = Survey(records, settings.ignored, settings.game_key)
        self.elided = self._survey.elided

    def has_cards(self) -> bool:
        return self._survey.study(self._settings.all_piles)

    def faults(self, skipped: Skipped) -> Iterator[Fault]:
        own, account = self._learn_habits(), self._account
        tables = PerTable(lambda: self._checks(own), _finish)
        holes = Holes(self._survey.layout)
        for now in self._moments(skipped):
            holes.see(now.seen)
            cards, spoons, short_rounds = tables[now.seen.table]
            cards.see(now)
            if own.spoons.count or own.spoons.holders:
                spoons.see(now)
                short_rounds.see(now)
            shown = now.placing.placed.total()
            account.states += bool(shown)
            account.cards += shown
            own.idle += not shown
            own.sizes.add(now.pack.size)
            yield from self._ledger.due()
        tables.close()
        account.notes += own.notes(tables.count, self._settings.game_key)
        account.limits += own.limits()
        account.warnings += [*own.warnings(), *holes.warnings()]
        if self._survey.hidden:
            account.caveat = "some piles are not shown"

    def _checks(self, own: OwnAccount) -> _Checks:
        track = self._ledger.track
        return (
            CardCheck(track(), own.tally),
            SpoonCheck(own.spoons, track()),
            ShortRoundCheck(own.spoons, track(), all_shown=not self._survey.hidden),
        )

    def _moments(self, skipped: Skipped | None = None) -> Iterator[Moment]:
        survey = self._survey
        tables = PerTable(lambda: Moments(survey.layout, survey.pack, survey.hidden))
        for seen in survey.sightings:
            if survey.is_state(seen):
                yield tables[seen.table].see(seen)
            elif skipped:
                self._skip(seen, skipped)

    def _skip(self, seen: Sighting, skipped: Skipped) -> None:
        if not is_line_of_a_trace(record := self._records.at(seen.source)[1]):
            skipped.add(seen.line, record)

    def _learn_habits(self) -> OwnAccount:
        survey = self._survey
        absences, pointers = Absences(), Pointers(counted=bool(survey.hidden))
        spoons, places = SpoonSurvey(survey.layout), LonePlaces()
        for now in self._moments():
            absences.see(now)
            pointers.see(now)
            spoons.see(now)
            if not survey.hidden:
                places.see(now)
        if not absences.patience:
            survey.give_role({*pointers.columns(survey.layout.columns(Role.PLACE))}, Role.COPY)
            survey.give_role(places.columns(), Role.PLACE)
        tally = Tally(
            patience=0 if self._settings.all_piles else absences.patience,
            copies=survey.hidden.copies if survey.hidden else None,
        )
        return OwnAccount(survey, spoons, spoons.keys(), tally)


def _finish(checks: _Checks) -> None:
    for check in checks:
        check.finish()
