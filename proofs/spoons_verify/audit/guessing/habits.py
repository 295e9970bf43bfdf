"""What only the whole log can show: keys that come and go, blanks, and cards out of sight."""

from collections import Counter
from collections.abc import Iterable, Iterator

from spoons_verify.audit.columns import values_at
from spoons_verify.audit.guessing.guess import ENOUGH, Guess, pile_or_copy
from spoons_verify.audit.layouts import Layout, LayoutReader, cards_in
from spoons_verify.audit.options import AuditOptions
from spoons_verify.audit.reading import Cards, Reading
from spoons_verify.audit.rounds import Rounds, Stage
from spoons_verify.logs.records import Record
from spoons_verify.logs.tables import PerTable

_MANY = 20
"""How many cards a lone field must hold by itself before one repeat is a double."""
_SELDOM = 10
"""A blank in fewer than one of so many piles is no habit."""
_RARE = 100
"""Nor are cards that come back less than once in so many moves."""


class Habits:
    """`anchor` is the largest pile. A record without it is a state only if its pack is whole."""

    def __init__(self, guess: Guess, anchor: str, options: AuditOptions) -> None:
        self._guess, self._reading = guess, guess.reading
        self._anchor, self._options = anchor, options
        self._optional: set[str] = set()
        self._sizes: Counter[tuple[str, int]] = Counter()
        """How often each pile had each number of cards."""
        self._slots: Counter[tuple[str, int]] = Counter()
        """And how often it had each length with a blank in it."""
        self._absences = _Absences()
        self._fields = {path: _LoneField(path, self._reading) for path in self._reading.loose}

    def stages(self, records: Iterable[Record]) -> Iterator[Stage]:
        reading, reader = self._reading, LayoutReader(self._reading, self._options.game_key)
        tables = PerTable(lambda: Rounds(reading))
        for layout in filter(self._is_state, (x for each in records for x in reader.tables(*each))):
            if layout.piles:
                uncounted = (path for path in reading.counts if not values_at(layout.record, path))
                self._optional.update({*reading.piles} - layout.met, uncounted)
            self._sizes.update((pile.column, len(pile.cards)) for pile in layout.piles)
            slotted = (place for place in layout.places if place.blanks)
            self._slots.update((x.column, len(x.cards) + len(x.blanks)) for x in slotted)
            self._absences.see(now := tables[layout.table].see(layout))
            for field in self._fields.values():
                field.see(now)
            yield now

    def _is_state(self, layout: Layout) -> bool:
        reading = self._reading
        if not layout.piles or layout.met.issuperset(reading.piles):
            return bool(layout.met)
        if reading.hand_piles and layout.met.isdisjoint(reading.hand_piles):
            return False
        nearly_whole = cards_in(layout.piles).total() >= reading.pack - reading.slack
        return nearly_whole or self._anchor in layout.met

    def amend(self) -> None:
        guess, reading, absences = self._guess, self._reading, self._absences
        patience = 0 if self._options.all_piles else absences.patience
        if patience and absences.began_late:
            guess.ties.append(("cards that come back may have been lost", {"--all-piles": ""}, {}))
        fields = {} if absences.patience else self._fields
        pointers = [path for path, field in fields.items() if field.is_pointer]
        places = [path for path, field in fields.items() if field.is_place][:1]
        loose = tuple(path for path in reading.loose if path not in (*pointers, *places))
        for path, field in fields.items():
            if path in loose and (field.was_place or field.may_be_pointer):
                question, other, _ = pile_or_copy(path, is_pile=not field.was_place)
                guess.ties.append((question, other, {}))
        guess.amend(
            piles=(*reading.piles, *places),
            loose=loose,
            ignored=(*reading.ignored, *pointers),
            optional=(*sorted(self._optional), *places),
            slotted=tuple(filter(self._has_slots, reading.piles)),
            patience=patience,
        )

    def _has_slots(self, path: str) -> bool:
        """A blank that is rare, and makes its pile longer than cards ever do, is no empty slot."""
        sizes, slots = ({n: x[p, n] for p, n in x if p == path} for x in (self._sizes, self._slots))
        often = sum(slots.values()) * _SELDOM > sum(sizes.values())
        return bool(slots) and (often or max(slots) <= max(sizes, default=0))


class _Absences:
    """Whether a program keeps passed cards where they are not printed, and for how long."""

    def __init__(self) -> None:
        self._away = PerTable(dict[tuple[str, int], int])
        """For how many states each copy of a card has been out of sight."""
        self._moves = self._returns = 0
        self._longest: list[int] = []
        """The longest absences. One or two cards that come back late are no habit."""
        self._was_whole = False
        self.began_late: bool | None = None
        """Whether a card had gone round the table in plain sight before any went missing."""

    def see(self, now: Stage) -> None:
        away, lost = self._away[now.layout.table], now.lost if now.in_play else Counter()
        before = {**away} if now.in_play and not now.dealt_anew else {}
        away.clear()
        for key in ((card, n) for card in lost for n in range(lost[card])):
            away[key] = before.get(key, 0) + 1
        self._moves += now.moved
        self._was_whole |= now.in_play and not lost
        if lost and self.began_late is None:
            self.began_late = self._moves > ENOUGH * len(now.hands)
        # Cards that left together have been away equally long. They are one occasion, which is
        # over only when all are back: a few may turn up from a pile that was lost.
        if returned := {*before.values()} - {before.get(key) for key in away}:
            self._returns += 1
            self._longest = sorted([*self._longest, max(returned)])[-ENOUGH:]

    @property
    def patience(self) -> int:
        """Twice what cards often need to come back, since a longer log may show longer waits."""
        often = self._returns >= max(ENOUGH, self._moves // _RARE)
        return 2 * self._longest[0] + ENOUGH if often and self._was_whole else 0


class _LoneField:
    """A field such as `lastCard` may only point to a card, be a place for one, or be both."""

    def __init__(self, path: str, reading: Reading) -> None:
        self._path, self._reading = path, reading
        self._last = PerTable(lambda: [(Cards(), "")])
        self._runs, self._cards = Counter[str](), Counter[str]()
        """In how many runs of states it was needed or spare, and with how many cards."""
        self._spare_in = -1
        """The last round in which it was spare."""
        self._played_on = self._began_as_pointer = self.was_place = False

    def see(self, now: Stage) -> None:
        reading, last = self._reading, self._last[now.layout.table]
        cards = cards_in(pile for pile in now.layout.loose_piles if pile.column == self._path)
        short = now.placed.total() + now.layout.unseen < reading.pack
        room = short or reading.shows_all or reading.hidden
        role = "needed" if room and cards & (now.pack - now.placed) else "spare" if cards else ""
        if role == "spare" and (now.dealt_anew or not now.in_play):
            self._runs[role] += 1  # Many programs leave a card there when a round ends.
        if not now.in_play:
            return
        (old_cards, old_role), last[0] = last[0], (cards, role)
        self._runs[role] += role != old_role
        self._cards[role] += cards != old_cards
        self._spare_in = now.round if role == "spare" else self._spare_in
        self._played_on |= role == "needed" and self._spare_in == now.round
        if not self._runs["needed"]:  # Where piles are counted, there will be no more evidence.
            self._began_as_pointer = self._cards["spare"] >= (ENOUGH if reading.shows_all else 1)
        self.was_place |= self.is_place

    @property
    def may_be_pointer(self) -> bool:
        """If it was needed just once, or only to make up a total, a card may have been lost."""
        unproved = self._runs["needed"] == 1 or not self._reading.shows_all
        return self._began_as_pointer or (unproved and self._cards["spare"] > 0)

    @property
    def is_pointer(self) -> bool:
        return self._began_as_pointer and self._runs["needed"] <= 1

    @property
    def is_place(self) -> bool:
        """If it repeated a card just once, and play went on, that card was doubled."""
        once = self._runs["spare"] == 1 and self._played_on and self._reading.shows_all
        return once and self._cards["needed"] >= _MANY
