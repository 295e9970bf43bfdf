"""How a program prints its game: one value, which is guessed, shown, corrected and kept.

A saved reading is stored data. A later release may add fields with defaults, and change none.
"""

import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct, field

from spoons import DECK
from spoons.cards import HAND_SIZE
from spoons_verify.audit.columns import EACH, column_of, in_words, overlaps, quoted, values_at
from spoons_verify.audit.piles import Stranger
from spoons_verify.files import CannotRun, write_file
from spoons_verify.recognition.names import JOKER
from spoons_verify.recognition.notation import Card, Notation, whole
from spoons_verify.text import counted, printable, show

VERSION = 1
SLACK = HAND_SIZE - 1
"""A state that is off by a whole hand may lie between rounds, and one that is off by less not."""
HALF_A_PACK = len(DECK) // 2
"""A stock starts with more cards than this, and other piles and single players have fewer."""
_MOST_CARDS = 100 * len(DECK)
"""The cards of a pack are listed in memory."""

Cards = Counter[Card]
Counting = Literal["amount", "equal", "other", "different"]
Plain = str | int | bool | None


class _Part(Struct, frozen=True, forbid_unknown_fields=True):
    """A misspelt field must not pass for one that was left out."""


class Meter(_Part, frozen=True):
    """A number that is read off the values at a path.

    `amount` adds up numbers, flags, the items of lists and pictures of spoons. The others count
    the items that are `equal` to one of `values`, all `other` items, or the `different` others.
    """

    path: str
    counts: Counting = "amount"
    values: tuple[Plain, ...] = ()

    def read(self, record: Any) -> int | None:
        return self.of(found) if (found := values_at(record, self.path)) else None

    def of(self, found: list[Any]) -> int:
        if self.counts == "amount":
            return sum(map(_amount, found))
        items = items_of(found)
        others = [item for item in items if item not in self.values]
        if self.counts == "equal":
            return len(items) - len(others)
        return len(others if self.counts == "other" else {*map(repr, others)})


def items_of(found: list[Any]) -> list[Any]:
    return [item for value in found for item in (value if type(value) is list else [value])]


def _amount(value: Any) -> int:
    if isinstance(value, str):
        return value.count("🥄")
    if isinstance(value, dict):
        return sum(map(bool, value.values()))
    if isinstance(value, list):
        return sum(item is not None and item is not False for item in value)
    return int(value) if isinstance(whole(value), int) else 0


class Cursor(_Part, frozen=True):
    """An array that keeps its dealt cards, and the number that says which are still there."""

    pile: str
    number: str
    offset: int = 0
    """What to add to the number to get an index."""
    from_the_end: bool = False
    keeps: Literal["after", "before"] = "after"
    """Which cards are left: those from the index on, or those before it."""
    hides_discards: bool = False
    """Whether the other cards of the array stand for those that were thrown away."""

    def split(self, cards: tuple[Card, ...], number: int) -> tuple[tuple[Card, ...], ...]:
        """The cards that are left, and the others."""
        index = number + self.offset
        index = max(len(cards) - index if self.from_the_end else index, 0)
        parts = cards[index:], cards[:index]
        return parts if self.keeps == "after" else parts[::-1]


class DealtMark(_Part, frozen=True):
    """An array that keeps its dealt cards, and the key on each that says whether it is there."""

    pile: str
    key: str
    present: Plain = None
    """The key's value on a card that is there. Null stands for false, 0 and no key too."""
    hides_discards: bool = False

    def keeps(self, item: Any) -> bool:
        return ((type(item) is dict and item.get(self.key)) or None) == (self.present or None)


class Reading(_Part, frozen=True, kw_only=True):
    """`docs/logs.md` says what each field means."""

    version: int = VERSION
    piles: tuple[str, ...]
    pack: int = len(DECK)
    spoons: str | None = None

    hands: tuple[str, ...] | None = None
    loose: tuple[str, ...] = ()
    shared: tuple[str, ...] = ()
    ignored: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()
    slotted: tuple[str, ...] = ()
    by_rank: tuple[str, ...] = ()
    cursor: Cursor | None = None
    dealt_mark: DealtMark | None = None
    counts: tuple[str, ...] = ()
    hidden: bool = False
    tables: str | None = None

    cards: Notation = field(default_factory=Notation)
    faces: tuple[Card, ...] = ()
    jokers: tuple[Card, ...] = ()
    copies: int | None = None

    spoons_counts: Counting = "amount"
    spoons_values: tuple[Plain, ...] = ()
    spoons_on_table: bool = False
    holders: tuple[Meter, ...] = ()
    out: tuple[Meter, ...] = ()

    slack: int = SLACK
    patience: int = 0

    @property
    def hand_piles(self) -> tuple[str, ...]:
        if self.hands is not None:
            return self.hands
        return tuple(path for path in self.piles if self.is_plural(path))

    def is_plural(self, path: str) -> bool:
        """Whether one table may have several values at this path."""
        steps = column_of(path)[len(column_of(self.tables)) if self.tables else 0 :]
        return any(step == EACH or "#" in str(step) for step in steps)

    @property
    def array(self) -> Cursor | DealtMark | None:
        """What is said of a deck that keeps its dealt cards."""
        return self.cursor or self.dealt_mark

    @property
    def shows_all(self) -> bool:
        """Whether each card of the pack is to be seen in each state, and is known by name."""
        return bool(self.faces) and not (self.hidden or self.counts)

    @property
    def copies_of_each(self) -> int:
        faces = len(self.faces) or len(DECK)
        return self.copies or max((self.pack - len(self.jokers)) // faces, 1)

    def whole_pack(self, seen: Cards) -> Cards:
        """Without `faces`, it has whatever cards are seen."""
        faces = self.faces or [card for card in seen if not isinstance(card, Stranger)]
        pack = Counter(dict.fromkeys(faces, self.copies_of_each)) + Counter(self.jokers)
        return pack if self.faces else pack | Counter({JOKER: seen[JOKER]})

    def paths(self) -> list[str]:
        """All that the check reads."""
        numbers = self.cursor.number if self.cursor else None, self.spoons
        meters = (meter.path for meter in (*self.holders, *self.out))
        return [*self.piles, *self.loose, *self.counts, *filter(None, numbers), *meters]

    def reads(self, keys: tuple[str, ...]) -> bool:
        """Whether these keys, with no index between them, lead to or into one of its paths."""
        return any(overlaps(column_of(path), keys) for path in self.paths())

    def checked(self) -> "Reading":
        """This reading, unless it contradicts itself."""
        for path in (*self.paths(), *self.ignored, self.spoons, self.tables):
            if path is not None:
                column_of(path)
        arrays = (each.pile for each in (self.cursor, self.dealt_mark) if each)
        if strays := {*self.hand_piles, *self.shared, *arrays}.difference(self.piles):
            raise ValueError(f"{in_words(sorted(strays))} must be among the piles")
        if not self.piles:
            raise ValueError("it has no piles")
        if not 0 < self.pack <= _MOST_CARDS or min(self.slack, self.patience, self.copies or 0) < 0:
            raise ValueError(f"`pack` must be 1 to {_MOST_CARDS:,}, and no number may be negative")
        if self.faces and self.whole_pack(Counter()).total() != self.pack:
            have = f"{counted(len(self.faces), 'face')} and {counted(len(self.jokers), 'joker')}"
            raise ValueError(f"its {have} make no pack of {self.pack}; edit or empty `faces`")
        return self

    def describe(self) -> Iterator[str]:
        jokers = f" ({counted(len(self.jokers), 'joker')})" if self.jokers else ""
        size = f"the pack has {counted(self.pack, 'card')}{jokers}"
        pack = "not all are shown" if self.hidden else size
        yield f"Read in the program's own shape. Cards are {self.cards.describe()}; {pack}."
        yield f"Piles: {in_words(self.piles)}."
        if cursor := self.cursor:
            yield f"{quoted(cursor.number)} says which cards are still in {quoted(cursor.pile)}."
        if mark := self.dealt_mark:
            key = show(mark.key, 30)
            yield f"A flag on each card, {key}, says whether it is still in {quoted(mark.pile)}."
        if self.cards.blank:
            yield "A card of all zeros is an empty slot."
        if self.counts:
            yield f"Counts of cards that are not shown: {in_words(self.counts)}."
        if self.spoons:
            where = "on the table" if self.spoons_on_table else "in the game"
            yield f"Spoons: {quoted(self.spoons)} counts those {where}."
        if self.holders:
            yield f"{in_words(meter.path for meter in self.holders)} says who holds one."


def save_reading(name: str, reading: Reading) -> None:
    """With a line for each field, which is easy to edit and to compare."""
    fields = msgspec.to_builtins(reading).items()
    lines = (f'  "{key}": {json.dumps(value, ensure_ascii=False)}' for key, value in fields)
    write_file(name, ("{\n" + ",\n".join(lines) + "\n}\n").encode(errors="backslashreplace"))


def load_reading(name: str) -> Reading:
    try:
        fields = json.loads(Path(name).read_bytes(), object_pairs_hook=_each_key_once)
        version = fields.get("version") if isinstance(fields, dict) else None
        if type(version) is int and version > VERSION:
            raise ValueError(f"version {version} is newer than this release, which reads {VERSION}")
        if version != VERSION:
            raise ValueError(f'it must be an object with "version": {VERSION}')
        return msgspec.convert(fields, Reading).checked()
    except OSError as error:
        raise CannotRun(f"{name}: cannot be read: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        cause = printable(re.sub(r"`\$\.", "`", str(error)))
        raise CannotRun(f"{name} is no reading: {cause}") from None


def _each_key_once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    for key, times in Counter(key for key, _ in pairs).items():
        if times > 1:
            raise ValueError(f"the key {show(key, 40)} is given twice")
    return dict(pairs)
