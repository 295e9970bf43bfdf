"""Each column that may be a pile, with what it holds in each of the sampled states of play."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from spoons import DECK
from spoons.cards import HAND_SIZE
from spoons_verify.audit.columns import EACH, column_of, column_text
from spoons_verify.audit.guessing.guess import LARGEST_HAND, mostly
from spoons_verify.audit.guessing.survey import HAND_SIZES, Survey
from spoons_verify.audit.layouts import Layout, LayoutReader, cards_in
from spoons_verify.audit.piles import ShownPile
from spoons_verify.audit.reading import Cards, Reading


class Candidate:
    """`habit` holds those fields of the reading under which it has these piles."""

    def __init__(self, path: str, piles: list[list[ShownPile]], **habit: Any) -> None:
        self.path, self.piles, self.habit = path, piles, habit
        self.cards = [*map(cards_in, piles)]

    @cached_property
    def changes(self) -> list[tuple[int, Cards, Cards]]:
        """Each state in which its cards differ from the state before, with its gains and losses."""
        pairs = enumerate(zip([Counter(), *self.cards], self.cards, strict=False))
        return [(at, new - old, old - new) for at, (old, new) in pairs if not dict.__eq__(old, new)]

    @cached_property
    def first(self) -> int:
        """The first state in which it has cards."""
        return self.changes[0][0] if self.changes else 0

    @cached_property
    def longest(self) -> int:
        return max((len(pile.cards) for piles in self.piles for pile in piles), default=0)

    @cached_property
    def hands(self) -> list[int]:
        """How many hands it has in each state. It has none unless most of its piles are hands."""
        lengths = [len(pile.cards) for piles in self.piles for pile in piles]
        if not (mostly(n in HAND_SIZES for n in lengths) and max(lengths) >= HAND_SIZE):
            return [0] * len(self.piles)
        return [sum(len(pile.cards) in HAND_SIZES for pile in piles) for piles in self.piles]


def candidates_in(states: list[Layout], paths: list[str]) -> list[Candidate]:
    """In the order in which they first hold cards."""
    found = dict.fromkeys(pile.column for state in states for pile in state.piles)
    return [
        Candidate(path, [[pile for pile in state.piles if pile.column == path] for state in states])
        for path in found
        if path in paths
    ]


def states_of_play(layouts: list[Layout], lists: list[str]) -> tuple[list[Layout], str | None]:
    """Those that are like the fullest and have hands, with the path of those hands."""
    fullest = max(layouts, key=lambda layout: _extent(layout, lists))
    columns = [each for each in candidates_in(layouts, lists) if each.path in fullest.met]
    if not columns:
        return [], None
    main = max(columns, key=lambda each: (max(each.hands) > 1, sum(each.hands), len(each.changes)))
    largest = max(columns, key=lambda each: sum(cards.total() for cards in each.cards)).path
    if not any(main.hands):
        return [layout for layout in layouts if largest in layout.met and layout.piles], None
    states = [
        layout
        for layout, hands in zip(layouts, main.hands, strict=True)
        if hands >= min(max(main.hands), 2) and largest in layout.met
    ]
    return states, main.path


def _extent(layout: Layout, lists: list[str]) -> tuple[bool, int, int]:
    """A record with several piles is more of a state than any with one, such as a shuffle."""
    sizes = [len(pile.cards) for pile in layout.piles if pile.column in lists]
    return len(sizes) > 1, min(sum(sizes), len(DECK)), sum(size in HAND_SIZES for size in sizes)


def tables_path(survey: Survey) -> str | None:
    """Where one record has several games: under it lie all the stocks, and hands for each."""
    stocks = [path for path, piles in survey.lists.items() if max(map(len, piles)) > LARGEST_HAND]
    for path in _shared_prefixes(stocks or list(survey.lists)):
        depth = len(column_of(path))
        below = (column_of(each)[depth:] for each in survey.lists if each.startswith(path))
        if any(EACH in rest or "#" in column_text(rest[:-1]) for rest in below):
            return path
    return None


def _shared_prefixes(paths: list[str]) -> Iterator[str]:
    columns = [*map(column_of, paths)]
    for depth, step in enumerate(columns[0] if columns else (), 1):
        if step == EACH and all(column[:depth] == columns[0][:depth] for column in columns):
            yield column_text(columns[0][:depth])


def read_again(states: list[Layout], reading: Reading) -> list[Layout]:
    reader = LayoutReader(reading)
    return [reader.read(0, state.record, state.table) for state in states]
