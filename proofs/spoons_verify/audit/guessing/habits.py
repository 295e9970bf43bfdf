"""What only the whole log can show: keys that come and go, blanks, and cards out of sight."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from spoons_verify.audit.guessing.guess import ENOUGH, Guess, Tie
from spoons_verify.audit.layouts import Layout, LayoutReader, cards_in
from spoons_verify.audit.reading import Cards, Meter, Reading
from spoons_verify.audit.rounds import ANY_CARD, Rounds, Stage
from spoons_verify.logs.records import Record
from spoons_verify.logs.tables import PerTable
from spoons_verify.recognition.notation import Card

_MANY = 20
"""How many cards a lone field must hold by itself before one repeat is a double."""
_SELDOM = 10
"""What happens less than once in so many times is no habit."""


class Habits:
    """`anchor` is the largest pile. A record without it is a state only if its pack is whole."""

    def __init__(self, reading: Reading, anchor: str) -> None:
        self._reading, self._anchor = reading, anchor
        self._optional: set[str] = set()
        self._longest: Counter[str] = Counter()
        self._piles: Counter[str] = Counter()
        self._slots: dict[str, Counter[int]] = defaultdict(Counter)
        self._absences, self._fields = _Absences(), defaultdict[str, _LoneField](_LoneField)

    def stages(self, records: Iterable[Record], game_key: str | None) -> Iterator[Stage]:
        reading = self._reading
        tables = PerTable(lambda: (Rounds(reading), _Recent()))
        for layout in filter(self._is_state, LayoutReader(reading).each(records, game_key)):
            rounds, recent = tables[layout.table]
            self._see(now := rounds.see(layout), recent)
            yield now

    def _is_state(self, layout: Layout) -> bool:
        reading = self._reading
        if not layout.piles or layout.met.issuperset(reading.piles):
            return bool(layout.met)
        if reading.hand_piles and layout.met.isdisjoint(reading.hand_piles):
            return False
        nearly_whole = cards_in(layout.piles).total() >= reading.pack - reading.slack
        return nearly_whole or self._anchor in layout.met

    def _see(self, now: Stage, recent: "_Recent") -> None:
        layout = now.layout
        if layout.piles:
            self._optional |= {*self._reading.piles} - layout.met
            self._optional.update(
                p for p in self._reading.counts if layout.number(Meter(p)) is None
            )
        for pile in layout.piles:
            self._piles[pile.column] += 1
            self._longest[pile.column] = max(self._longest[pile.column], len(pile.cards))
        for path, length in layout.slots:
            self._slots[path][length] += 1
        self._absences.see(now, recent)
        for path in self._reading.loose:
            self._fields[path].see(now, recent, path, self._reading)

    def amend(self, guess: Guess, *, all_piles: bool) -> None:
        reading, absences = guess.reading, self._absences
        patience = 0 if all_piles else absences.patience
        if patience and absences.began_late:
            guess.ties.append(Tie("cards that come back may have been lost", {"all_piles": True}))
        fields = {} if absences.patience else self._fields
        pointers = [path for path, field in fields.items() if field.is_pointer]
        places = [path for path, field in fields.items() if field.is_place][:1]
        for path, field in fields.items():
            if path not in (*pointers, *places) and (field.was_place or field.began_as_pointer):
                other = {"piles" if field.was_place else "ignored": (path,)}
                role = "a pile" if field.was_place else "a copy"
                guess.ties.append(Tie(f"`{path}` may be {role}", other))
        guess.reading = replace(
            reading,
            piles=(*reading.piles, *places),
            loose=tuple(path for path in reading.loose if path not in (*pointers, *places)),
            ignored=(*reading.ignored, *pointers),
            optional=(*reading.optional, *sorted(self._optional), *places),
            slotted=tuple(path for path in self._slots if self._has_slots(path)),
            patience=patience,
        )

    def _has_slots(self, path: str) -> bool:
        """A blank that is rare, and makes its pile longer than cards ever do, is no empty slot."""
        slots = self._slots[path]
        return slots.total() * _SELDOM > self._piles[path] or max(slots) <= self._longest[path]


class _Recent(Struct):
    """What one table last showed."""

    away: dict[tuple[Card, int], int] = {}
    """For how many states each copy of a card has been out of sight."""
    held: dict[str, Cards] = {}
    needed: set[str] = set()
    repeating: set[str] = set()
    suspects: set[str] = set()
    """The lone fields that have repeated a card in this round."""


class _Absences:
    """Whether a program keeps passed cards where they are not printed, and for how long."""

    def __init__(self) -> None:
        self._moves = self._departures = self._returns = 0
        self._longest: list[int] = []
        """The longest absences. One or two cards that come back late are no habit."""
        self._was_whole = self.began_late = False
        """Whether a card had gone round the table in plain sight before any went missing."""

    def see(self, now: Stage, recent: _Recent) -> None:
        if now.dealt_anew or not now.in_play:
            recent.away = {}
        self._moves += now.moved
        self._was_whole = self._was_whole or (now.in_play and not now.lost)
        if not now.in_play or not (now.lost or recent.away):
            return
        away, lost = recent.away, [(card, n) for card in now.lost for n in range(now.lost[card])]
        if not self._departures:
            self.began_late = self._moves > ENOUGH * len(now.hands)
        # Cards that left together have been away equally long. They are one occasion, which is
        # over only when all are back: a few may turn up from a pile that was lost.
        returned = set(away.values()) - {away.get(key) for key in lost}
        self._departures += any(key not in away for key in lost)
        if returned:
            self._returns += 1
            self._longest = sorted([*self._longest, max(returned)])[-ENOUGH:]
        recent.away = {key: away.get(key, 0) + 1 for key in lost}

    @property
    def patience(self) -> int:
        """For how many states a card may be out of sight, if cards often are and come back."""
        often = self._returns >= max(ENOUGH, self._departures // _SELDOM, self._moves // _SELDOM**2)
        return 2 * self._longest[0] + ENOUGH if often and self._was_whole else 0


class _LoneField:
    """A field such as `lastCard` may only point to a card, be a place for one, or be both."""

    def __init__(self) -> None:
        self._pointed = self._held = 0
        """How many cards it named before it was first needed, and how many it has held alone."""
        self._needs = self._repeats = 0
        """In how many runs of states it was needed, and in how many it repeated a card."""
        self._played_on = self.was_place = self.began_as_pointer = False

    def see(self, now: Stage, recent: _Recent, path: str, reading: Reading) -> None:
        cards = cards_in([pile for pile in now.layout.loose_piles if pile.column == path])
        repeating = bool(cards) and not cards <= (now.pack + now.extra) - now.placed
        needed = bool(cards) and _is_needed(now, cards, reading)
        self._repeats += repeating and path not in recent.repeating
        if now.dealt_anew or not now.in_play:
            self._repeats += repeating  # Many programs leave a card there when a round ends.
            recent.suspects.discard(path)
        elif repeating:
            recent.suspects.add(path)
        if now.in_play:
            self._needs += needed and path not in recent.needed
            if cards and cards != recent.held.get(path):
                self._pointed += not self._needs
                self._held += not repeating
                self._played_on |= not repeating and path in recent.suspects
            (recent.needed.add if needed else recent.needed.discard)(path)
        (recent.repeating.add if repeating else recent.repeating.discard)(path)
        recent.held[path] = cards
        # Where piles are only counted, the total is all the evidence that there will be.
        self.began_as_pointer = self._pointed >= (ENOUGH if reading.shows_all else 1)
        self.was_place = self.was_place or (self.is_place and reading.shows_all)

    @property
    def is_pointer(self) -> bool:
        """If it seemed to be needed just once, a card was lost then."""
        return self.began_as_pointer and self._needs <= 1

    @property
    def is_place(self) -> bool:
        """If it repeated a card just once, and play went on, that card was doubled."""
        return self._held >= _MANY and self._repeats == 1 and self._played_on


def _is_needed(now: Stage, cards: Cards, reading: Reading) -> bool:
    fills = bool(cards & (now.pack - now.placed))
    if reading.shows_all or reading.hidden:
        return fills
    return fills and (
        now.placed.total() + now.layout.counted < reading.pack or ANY_CARD in now.lost
    )
