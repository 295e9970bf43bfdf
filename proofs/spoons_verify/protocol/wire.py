"""The messages of `spec/protocol.md` as types."""

from msgspec import Struct

from spoons import Action, Event, Leave, Move, State
from spoons.rules import FalseGrabOption, NextDealerOption, Proposal
from spoons.state import Table

PROTOCOL = 1
FEATURES = ("errors", "events", "legal")

Id = int | str


class Message(Struct, tag_field="op"):
    id: Id


class Hello(Message, tag="hello"):
    """Ask a port what it is and what it plays."""

    protocol: int = PROTOCOL


class New(Message, tag="new"):
    """Start a game."""

    rules: Proposal


class Act(Message, tag="act"):
    """Try an action."""

    action: Action | Leave


class Legal(Message, tag="legal"):
    """Ask for a player's legal moves."""

    player: int


AnyMessage = Hello | New | Act | Legal


class Supports(Struct, omit_defaults=True):
    """The values that a port plays. A field left out means all."""

    players: tuple[int, ...] | None = None
    word: tuple[str, ...] | None = None
    false_grab: tuple[FalseGrabOption, ...] | None = None
    next_dealer: tuple[NextDealerOption, ...] | None = None


class Greeting(Struct, omit_defaults=True):
    """The reply to `hello`."""

    id: Id
    protocol: int
    name: str | None = None
    features: tuple[str, ...] | None = None
    supports: Supports | None = None

    def offers(self, feature: str) -> bool:
        return feature in (self.features or ())


class Outcome(Struct, omit_defaults=True, kw_only=True):
    """What came of a request."""

    error: str | None = None
    state: Table | None = None
    events: tuple[Event, ...] | None = None
    moves: tuple[Move, ...] | None = None


class Reply(Outcome):
    """The reply to `new`, `act` or `legal`. The protocol says which fields each one needs."""

    id: Id | None
    message: str | None = None


def table_of(state: State) -> Table:
    """A state as the wire has it."""
    return Table(state.phase, state.spoons, state.out, state.seats, state.stock, state.discard)
