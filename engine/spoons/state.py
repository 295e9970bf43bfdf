"""Everything there is to know about a game at one moment."""

from typing import Literal, TypeVar

from msgspec import Struct

from spoons.cards import Card, Cards
from spoons.events import Event
from spoons.rules import Rules

T = TypeVar("T")

Phase = Literal["deal", "play", "over"]

DEALER = 0
"""The dealer's position in `seats`. A position counts seats; a player number never changes."""


class Seat(Struct, frozen=True, gc=False):
    """A player who is still in. `drawn` is the card being looked at; `waiting[0]` is drawn next."""

    player: int
    letters: int
    hand: Cards
    drawn: Card | None
    waiting: Cards
    spoon: bool


class Table(Struct, frozen=True, gc=False):
    """A state without its rules. `seats` runs leftwards from the dealer [table.seating]."""

    phase: Phase
    spoons: int
    out: tuple[int, ...]
    seats: tuple[Seat, ...]
    stock: Cards
    discard: Cards


class State(Table, frozen=True):
    """A game at one moment. Unlike the wire, `==` sees the order of hands and discards."""

    rules: Rules


class Step(Struct, frozen=True, gc=False):
    """What an accepted action leads to: the next state, and what happened, in order."""

    state: State
    events: tuple[Event, ...]


NOT_A_STATE = "this needs a State: the result of new_game, or the .state of a step"


def empty_handed(player: int, letters: int) -> Seat:
    """A seat between rounds: no cards and no spoon [round.end]."""
    return Seat(player, letters, hand=(), drawn=None, waiting=(), spoon=False)


def with_item(items: tuple[T, ...], position: int, item: T) -> tuple[T, ...]:
    """The same seats or cards, but for the one at `position`."""
    changed = [*items]
    changed[position] = item
    return tuple(changed)


def spoons_on_table(state: Table) -> int:
    """The spoons that nobody has taken."""
    return state.spoons - sum(seat.spoon for seat in state.seats)
