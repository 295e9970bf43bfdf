"""What the clauses speak of: plain records of a call and its result.

Making one runs no engine, so the result may as well be a port's. `trials` makes the calls.
"""

from functools import cached_property
from typing import Any, Generic, TypeVar

from msgspec import Struct

from spoons import Action, Event, FalseGrab, Grab, Leave, Move, Rules, Seat, SeenEvent, State, View
from spoons_verify.claims.facts import position_of
from spoons_verify.claims.grounds import grounds
from spoons_verify.logic import Every, Truth, of_kind, size, total

A = TypeVar("A", bound=Action | Leave)


class Definitions(Struct):
    """The engine's constants and types, by name."""

    found: dict[str, object]


class Making(Struct):
    """A call of a constructor. `made` is None if it turned the arguments away."""

    kind: type[Struct]
    given: dict[str, object]
    made: Struct | None


class Hand(Struct):
    """Any few cards, and what `four_of_a_kind` says of them."""

    cards: tuple[str, ...]
    is_four: bool


class Start(Struct):
    """A new game."""

    every: Every
    rules: Rules
    state: State


class Snapshot(Struct):
    """Any state that satisfies the invariants."""

    every: Every
    state: State
    can_reshuffle: bool


class Transition(Struct, Generic[A], dict=True):
    """One action and what came of it. `handed_in` is the argument, as `step` has left it."""

    every: Every
    before: State
    action: A
    refusal: str | None
    after: State
    events: tuple[Event, ...]
    handed_in: State | None = None
    cited: str | None = None
    """The rule that the engine's refusal names."""

    # What follows is worked out once, since on symbolic values it takes branches.
    position: int = -1
    """Where the player who acts sits, or -1 for none."""
    loser: int = -1
    """Where the player sits who must lose the round by this step, or -1 for none."""
    goes_out: bool = False

    def __post_init__(self) -> None:
        if "player" in self.action.__struct_fields__:
            self.position = position_of(self.before, getattr(self.action, "player"))  # noqa: B009
        if isinstance(self.action, Grab) and self.position >= 0 and not self.refusal:
            self.loser = self.position if self.judged_false else self._left_without()
        word = self.before.rules.word
        if self.loser >= 0 and self.before.seats[self.loser].letters + 1 == size(word):
            self.goes_out = True

    @cached_property
    def grounds(self) -> tuple[tuple[str, Truth], ...]:
        return tuple(grounds(self.before, self.action))

    @property
    def seat(self) -> Seat:
        """The seat of the player who acts, as it was before."""
        if self.position < 0:
            raise LookupError("the action is not by a seated player")
        return self.before.seats[self.position]

    @property
    def judged_false(self) -> bool:
        """What the first event says of a grab. `grab_is_judged` shows that it is right."""
        return bool(self.events) and bool(of_kind(self.events[0], FalseGrab))

    def _left_without(self) -> int:
        seats = self.before.seats
        others = [place for place in range(len(seats)) if place != self.position]
        if total(seats[place].spoon for place in others) < len(others) - 1:
            return -1
        return next((place for place in others if not seats[place].spoon), -1)


class Answer(Struct):
    """What a port might make of an action, rightly or not."""

    refusal: str | None
    after: State
    events: tuple[Event, ...]


class Rivalry(Struct):
    """The engine's step, any answer to the same action, and whether the clauses allow that."""

    step: Transition[Any]
    rival: Answer
    allowed: Truth


class Pursuit(Struct):
    """The strategy's move towards a card, and where it leads. `after` is None if it is refused."""

    before: State
    wanted: str
    move: Action
    after: State | None


class Listing(Struct):
    """One player's legal moves."""

    every: Every
    state: State
    player: int
    moves: tuple[Move, ...]


class Race(Struct):
    """Where two moves lead, made in either order. Empty unless each is possible now."""

    ends: tuple[State | None, ...]


class Glance(Struct):
    """One player's view of a state."""

    state: State
    player: int
    view: View


class Lookalikes(Struct):
    """The engine's answers to one question of one player, in two states."""

    states: tuple[State, State]
    player: int
    question: str
    answers: tuple[object, object]


class Retelling(Struct):
    """One player's view of two sequences of events, which are of the same types."""

    events: tuple[tuple[Event, ...], tuple[Event, ...]]
    player: int
    seen: tuple[tuple[SeenEvent, ...], tuple[SeenEvent, ...]]
