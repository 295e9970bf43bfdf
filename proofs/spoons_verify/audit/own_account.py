"""What an audit says of how it read a program's own shape, and of what it could not check."""

from collections.abc import Iterator

from msgspec import Struct

from spoons.cards import RANKS
from spoons_verify.audit.cards import Tally
from spoons_verify.audit.changes import some
from spoons_verify.audit.guessing.keys import DISCARD, Column, column_text, name_of
from spoons_verify.audit.guessing.layout import Role
from spoons_verify.audit.guessing.survey import Survey
from spoons_verify.audit.spoon_keys import SpoonKeys, SpoonSurvey
from spoons_verify.text import counted, show

_MOST_KEYS = 12


class OwnAccount(Struct):
    survey: Survey
    spoon_survey: SpoonSurvey
    spoons: SpoonKeys
    tally: Tally
    idle: int = 0
    """How many states show no card."""
    sizes: set[int] = set()
    """The sizes of all the packs that were met."""

    def notes(self, tables: int, game_key: str | None) -> Iterator[str]:
        survey, layout = self.survey, self.survey.layout
        pack = survey.pack.describe()
        if hidden := survey.hidden:
            pack = f"the pack has {hidden.size} cards" if hidden.size else "not all are shown"
        elif others := sorted(self.sizes - {survey.pack.size}):
            pack += f", and in other rounds {some(map(str, others), 4)}"
        yield f"Read in the program's own shape. Cards are {survey.notation.describe()}; {pack}."
        yield f"Piles: {_listed(layout.columns(Role.PLACE, Role.MIRROR))}."
        if cursor := layout.cursor:
            number, pile = _listed([cursor.number]), _listed([cursor.pile])
            yield f"{number} says which cards are still in {pile}."
        if layout.flagged in layout.columns(Role.PLACE) and layout.flagged:
            yield f"A flag on each card says whether it is still in {_listed([layout.flagged])}."
        if layout.blank:
            yield "A card of all zeros is an empty slot."
        if hidden and hidden.counts:
            yield f"Counts of cards that are not shown: {_listed(list(hidden.counts))}."
        if spoons := self.spoons.describe():
            yield f"Spoons: {spoons}."
        if game_key:
            yield f"{counted(tables, 'table')}, by {show(game_key, 40)}."
        if repeats := self.tally.repeats:
            more = f"{repeats:,} more {'time' if repeats == 1 else 'times'}"
            yield f"Faults of the same kind arise {more}, last at line {self.tally.last_repeat}."
            loses = any(lost and not extra for lost, extra, _ in self.tally.kinds)
            if loses and not any(name_of(column) & DISCARD for column in layout.roles):
                yield "If the program throws its discards away, keep them in a list and print it."

    def limits(self) -> Iterator[str]:
        survey, layout, tally = self.survey, self.survey.layout, self.tally
        if loose := layout.columns(Role.LOOSE):
            yield (
                f"a card in {_listed(loose)} may repeat another, so a double or a loss of such a "
                "card is not seen while it is there"
            )
        if copies := survey.copies():
            yield f"taken for copies or other things, and not checked: {_listed(copies)}"
        if mirrors := layout.columns(Role.MIRROR):
            yield f"a list that stands both in {_listed(mirrors)} and elsewhere is counted once"
        if survey.hidden:
            lost = "only counted" if survey.hidden.size else "not looked for"
            yield f"some piles are not shown, so lost cards are {lost}"
        elif not any(suit for _, suit in survey.pack.cards) and max(survey.pack.cards.values()) > 2:
            yield "the cards have no suits, so only the number of each rank is checked"
        if tally.patience:
            yield (
                "cards often go out of sight and come back, so one counts as lost only after "
                f"{tally.patience} states; print where they are, or add --all-piles"
            )
        if unsure := tally.excused + self.idle:
            states = counted(unsure, "state")
            yield f"the pack was not whole in {states} outside play, as during a deal"
        yield from self._spoon_limits()
        yield "the size of hands, letters, seating and the moves are not checked in this shape"

    def _spoon_limits(self) -> Iterator[str]:
        count, holders, survey = self.spoons.count, self.spoons.holders, self.spoon_survey
        if not count:
            why = "no key names a count of them"
            if zeros := survey.zeros():
                why = f"{_listed(zeros)} is 0 when play starts, so it was not taken for their count"
            yield f"the spoons were not {'fully ' * bool(holders)}checked: {why}"
            return
        if not holders:
            yield (
                "the spoons were not fully checked: no key names who holds one, so a spoon that "
                "vanishes in a race would pass"
            )
        elif not survey.shows_a_race(self.spoons):
            yield "the race was not checked: no state of play was read as showing a spoon taken"
        if unused := survey.unused(self.spoons):
            yield f"other keys about spoons were not checked: {_listed(unused)}"
        if survey.one_hand:
            yield (
                f"in {counted(survey.one_hand, 'state')} without several hands, the spoons were "
                "not compared with the players, nor checked to be back for a new round"
            )
        if survey.two_ways:
            yield (
                f"in {counted(survey.two_ways, 'state')} it is not clear how many players are "
                "still in, so a spoon too many or too few may have passed"
            )

    def warnings(self) -> Iterator[str]:
        survey = self.survey
        if unused := survey.finder.unused:
            names = some((show(key, 40) for key in sorted(unused)), 4)
            yield f"--ignore names no key of this file: {names}"
        if survey.hidden and survey.elided:
            yield f"{survey.elided}, so its cards were not read; print what is in each object"
        elif survey.shows_no_hands():
            yield "no hands were found; print what is in each player, and any Map as an object"
        elif survey.hidden and survey.lacks_deck and not survey.hidden.size:
            yield "no deck was found; print its cards, so that lost ones can be looked for"
        if not survey.hidden and survey.pack.ranks == len(RANKS) - 1 and not survey.pack.unnamed:
            yield "the pack lacks just one rank, which is seldom meant"


def _listed(columns: list[Column]) -> str:
    return some((f"`{column_text(column)}`" for column in columns), _MOST_KEYS)
