"""The messages of `spec/protocol.md` as types."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, get_args

from msgspec import Struct, defstruct
from msgspec.structs import asdict, fields

from spoons import Action, Event, Leave, Move
from spoons.rules import Proposal
from spoons.state import Table
from spoons_verify.protocol.own_shuffles import OwnShuffle

PROTOCOL = 1
FEATURES = ("errors", "events", "legal")
ADDED_FEATURES = ("leave", "shuffles", "view", "arrange")

Avoidable = Literal[
    "refusals", "false_grabs", "queues", "stealth", "slow_grabs", "secret_grabs", "leftovers"
]
AVOIDABLE: tuple[Avoidable, ...] = get_args(Avoidable)

Unasked = Literal["draws", "grabs"]
UNASKED: tuple[Unasked, ...] = get_args(Unasked)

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


class Shuffle(Message, tag="act"):
    """Ask a port that shuffles for itself to deal or to reshuffle."""

    action: OwnShuffle


class Arrange(Message, tag="arrange"):
    """Tell a port that has just shuffled where to put those cards."""

    state: Table


class Show(Message, tag="view"):
    """Ask what a player is shown."""

    player: int


AnyMessage = Hello | New | Act | Legal | Show
"""What the reference port answers. `Shuffle` shares its `op` with `Act`, so it stands apart."""


class Look(Struct, frozen=True):
    """The question what a player is shown. The rules give no one right answer to it."""

    player: int


if TYPE_CHECKING:

    class Supports(Struct):
        players: tuple[int, ...] | None = None
        word: tuple[str, ...] | None = None

        def __init__(self, **values: Sequence[object] | None) -> None: ...

else:
    _ABOUT = "The values that a port plays. Left out, a field means all; an added one, its default."
    Supports = defstruct(
        "Supports",
        [(field.name, tuple[field.type, ...] | None, None) for field in fields(Proposal)],
        module=__name__,
        namespace={"__doc__": _ABOUT},
        omit_defaults=True,
    )


class Greeting(Struct, omit_defaults=True):
    """The reply to `hello`."""

    id: Id
    protocol: int
    name: str | None = None
    features: tuple[str, ...] | None = None
    supports: Supports | None = None
    avoid: tuple[Avoidable, ...] | None = None
    unasked: tuple[Unasked, ...] | None = None

    def offers(self, feature: str) -> bool:
        return feature in (self.features or ())

    def avoids(self, situation: Avoidable) -> bool:
        return situation in (self.avoid or ())

    def listed(self) -> dict[str, tuple[Any, ...]]:
        """Each field of the rules that stands under `supports`, with its values."""
        given = asdict(self.supports) if self.supports else {}
        return {field: values for field, values in given.items() if values is not None}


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


class Shown(Struct):
    """The reply to `view`: any JSON value, in the port's own shape."""

    id: Id
    view: Any


def table_of(state: Table) -> Table:
    """A state as the wire has it."""
    return Table(state.phase, state.spoons, state.out, state.seats, state.stock, state.discard)
