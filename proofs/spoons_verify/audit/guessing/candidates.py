"""Each column that may be a pile, with what it holds in each of the sampled states of play."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import pairwise, product

from msgspec.structs import replace

from spoons import DECK
from spoons.cards import HAND_SIZE
from spoons_verify.audit.columns import EACH, column_of, column_text, values_at
from spoons_verify.audit.guessing.guess import EARLY, HAND_SIZES, LARGEST_HAND, mostly
from spoons_verify.audit.guessing.survey import Survey
from spoons_verify.audit.layouts import Layout, LayoutReader, cards_in
from spoons_verify.audit.reading import SLACK, Cards, Cursor, DealtMark, Meter, Plain, Reading

_RARELY = 4
"""The right cut leaves one double in this many at most, and a wrong one hardly ever does."""


class Candidate:
    """With a `cut`, it is the undealt part of an array that keeps the cards which it has dealt."""

    def __init__(self, path: str, states: list[Layout], cut: Cursor | DealtMark | None = None):
        self.path, self.cut = path, cut
        self.piles = [[pile for pile in state.piles if pile.column == path] for state in states]
        self.cards = [*map(cards_in, self.piles)]
        pairs = enumerate(pairwise([Counter(), *self.cards]))
        self.changes = [(at, b - a, a - b) for at, (a, b) in pairs if not dict.__eq__(a, b)]
        """Each state in which its cards differ from the state before, with its gains and losses."""
        self.first = self.changes[0][0] if self.changes else 0
        """The first state in which it has cards."""
        lengths = [len(pile.cards) for piles in self.piles for pile in piles]
        self.longest, self.volume = max(lengths, default=0), sum(lengths)
        of_hands = mostly(n in HAND_SIZES for n in lengths) and self.longest >= HAND_SIZE
        self.hands = [sum(of_hands and len(p.cards) in HAND_SIZES for p in x) for x in self.piles]
        """How many hands it has in each state. It has none unless most of its piles are hands."""


def candidates_in(states: list[Layout], paths: list[str]) -> list[Candidate]:
    """In the order in which they first hold cards."""
    found = dict.fromkeys(pile.column for state in states for pile in state.piles)
    return [Candidate(path, states) for path in found if path in paths]


def states_of_play(layouts: list[Layout], lists: list[str]) -> tuple[list[Layout], str | None]:
    """Those that are like the fullest and have hands, with the path of those hands."""
    fullest = max(layouts, key=lambda layout: _extent(layout, lists))
    if not (columns := [x for x in candidates_in(layouts, lists) if x.path in fullest.met]):
        return [], None
    main = max(columns, key=lambda each: (max(each.hands) > 1, sum(each.hands), len(each.changes)))
    largest, fewest = max(columns, key=lambda each: each.volume).path, min(max(main.hands), 2)
    pairs = zip(layouts, main.hands, strict=True)
    states = [x for x, hands in pairs if hands >= fewest and largest in x.met and x.piles]
    return states, main.path if fewest else None


def _extent(layout: Layout, lists: list[str]) -> tuple[bool, int, int]:
    """A record with several piles is more of a state than any with one, such as a shuffle."""
    sizes = [len(pile.cards) for pile in layout.piles if pile.column in lists]
    return len(sizes) > 1, min(sum(sizes), len(DECK)), sum(size in HAND_SIZES for size in sizes)


def tables_path(survey: Survey) -> str | None:
    """Where one record has several games: under it lie all the stocks, and hands for each."""
    longest = {column_of(path): max(map(len, piles)) for path, piles in survey.lists.items()}
    stocks = [column for column in longest if longest[column] > LARGEST_HAND] or [*longest]
    for depth, step in enumerate(stocks[0] if stocks else (), 1):
        below = [column[depth:] for column in longest if column[:depth] == stocks[0][:depth]]
        has_players = any(EACH in rest or "#" in column_text(rest[:-1]) for rest in below)
        if step == EACH and has_players and len({column[:depth] for column in stocks}) == 1:
            return column_text(stocks[0][:depth])
    return None


def read_again(states: list[Layout], reading: Reading) -> list[Layout]:
    reader = LayoutReader(reading)
    return [reader.read(0, state.record, state.table) for state in states]


def with_cut(reading: Reading, cut: Cursor | DealtMark | None) -> Reading:
    return replace(reading, **{"cursor" if isinstance(cut, Cursor) else "dealt_mark": cut})


def undealt_part(
    array: Candidate,
    states: list[Layout],
    reading: Reading,
    numbers: list[str],
    surplus: Callable[[int, Cards], int],
) -> Candidate | None:
    """The part of the array that repeats no other pile, if a number or a flag marks one out."""
    start = next((at for at, cards in enumerate(array.cards) if surplus(at, cards)), 0)
    early = range(start, min(start + EARLY, len(states)))
    doubles = sum(surplus(at, array.cards[at]) for at in early)
    left = array.cards[start].total() - surplus(start, array.cards[start])
    alone, worth = replace(reading, piles=(array.path,)), {}
    for cut in _cuts(array, states[start], numbers) if doubles else ():
        shown = read_again(states[start : early.stop], with_cut(alone, cut))
        part = [cards_in(state.piles) for state in shown]
        wrong = _RARELY * sum(map(surplus, early, part))
        if wrong <= doubles and part[0].total() > max(left // 2, SLACK):  # It has most of them.
            worth[cut] = sum(cards.total() for cards in part) - wrong
    best = max(worth, key=worth.__getitem__, default=None)
    return Candidate(array.path, read_again(states, with_cut(alone, best)), best) if best else None


def _cuts(array: Candidate, state: Layout, numbers: list[str]) -> Iterator[Cursor | DealtMark]:
    objects = [x for x in values_at(state.record, f"{array.path}[]") if type(x) is dict]
    for key in sorted({key for item in objects for key in item}):
        values = [item.get(key) or None for item in objects]
        if len(kinds := {value for value in values if isinstance(value, Plain)}) > 1:
            yield DealtMark(array.path, key, max(kinds, key=values.count))  # Most are still there.
    for number, start in product(numbers, ((0, False), (1, False), (0, True))):
        if 0 <= (Meter(number).read(state.record) or 0) <= array.longest:
            yield Cursor(array.path, number, *start, "after")
            yield Cursor(array.path, number, *start, "before")
