"""The case split of the proof: by experiment, number of seats, phase and kind of action."""

from collections import deque
from collections.abc import Callable, Iterator
from itertools import combinations_with_replacement, product
from typing import Any, get_args

from msgspec import Struct

from spoons import Action, Deal, Draw, Event, Grab, Leave, Pass, Reshuffle, Rules
from spoons_verify.claims import trials
from spoons_verify.claims.definitions import definitions
from spoons_verify.claims.secrecy import SECRETS
from spoons_verify.claims.values import PLAYER_COUNTS
from spoons_verify.logic.kinds import CARD, NUMBER, TRUTH, fields_of
from spoons_verify.smt.inputs import Inputs
from spoons_verify.smt.rivals import any_answer

LONGEST_LIST = 64
"""A deck or an order is followed through its constructor for each length up to this."""

LARGEST_HAND = 8

SMALL_TABLE = 3
"""Nearly every fault shows, and every built-in guard is met, at a table of up to this many."""

_OF_ACTIONS: tuple[Callable[..., Any], ...] = trials.transition, trials.rivalry


class Case(Struct, frozen=True):
    """`trial` makes the experiment. `details` are the types or the question that it is given."""

    trial: Callable[..., Any]
    seats: int = 0
    phase: str = ""
    details: tuple[Any, ...] = ()

    @property
    def experiment(self) -> type:
        return trials.made_by(self.trial)

    @property
    def name(self) -> str:
        table = [f"{self.seats:02}", self.phase] if self.seats else []
        details = (getattr(each, "__name__", str(each)) for each in self.details)
        return "-".join([*table, self.trial.__name__, *details]).lower()

    def arguments(self, inputs: Inputs) -> list[Any]:
        """The trial's arguments, as general as the case allows."""
        match self.trial, self.details:
            case trials.making_of_cards, (kind, container):
                cards = _any_cards(inputs, LONGEST_LIST)
                return [kind, container, cards, inputs.value("given.length", NUMBER)]
            case trials.making, (kind,):
                fields = fields_of(kind).items()
                return [kind, {name: inputs.value(f"given.{name}", each) for name, each in fields}]
            case trials.hand, (length,):
                return [_any_cards(inputs, length)]
            case trials.start, _:
                return [inputs.record("rules", Rules, {"players": self.seats})]
            case trials.sighting, kinds:
                events = (_records(inputs, name, kinds) for name in ("first", "second"))
                return [*events, inputs.player("viewer")]
            case trials.twins, (question,):
                state = inputs.state(self.seats, self.phase)
                return [question, state, inputs.twin(state), inputs.player("viewer")]
            case trials.glance | trials.listing, _:
                return [inputs.state(self.seats, self.phase), inputs.player("viewer")]
            case trials.pursuit, _:
                return [inputs.state(self.seats, self.phase), inputs.card("given.card")]
            case trials.rivalry, (kind,):
                state = inputs.state(self.seats, self.phase)
                action, allowed = inputs.record("first", kind), inputs.value("given.allowed", TRUTH)
                return [state, action, any_answer(inputs, state), allowed]
            case trials.snapshot | trials.transition | trials.race, kinds:
                state = inputs.state(self.seats, self.phase)
                return [state, *map(inputs.record, ("first", "second"), kinds)]
        return []


def _records(inputs: Inputs, name: str, kinds: tuple[type[Struct], ...]) -> tuple[Any, ...]:
    return tuple(inputs.record(f"{name}.event{i}", kind) for i, kind in enumerate(kinds))


def _any_cards(inputs: Inputs, length: int) -> tuple[Any, ...]:
    return tuple(inputs.value(f"given.card{i}", CARD) for i in range(length))


def cases(max_players: int) -> Iterator[Case]:
    """Every case for tables of up to that many seats. One seat is what the winner is left with."""
    yield Case(definitions)
    yield from (Case(trials.making, details=(kind,)) for kind in (Rules, Draw, Pass, Grab, Leave))
    for details in product((Deal, Reshuffle), (tuple, list, deque, iter)):
        yield Case(trials.making_of_cards, details=details)
    yield from (Case(trials.hand, details=(length,)) for length in range(LARGEST_HAND + 1))
    # One event at a time is enough, since `view_events` is checked to take each by itself. The
    # pairs are there to give a counterexample where it does not.
    events = get_args(Event)
    for kinds in ((), *zip(events), *product(SECRETS, events)):
        yield Case(trials.sighting, details=kinds)
    for seats in range(1, max_players + 1):
        if seats in PLAYER_COUNTS:
            yield Case(trials.start, seats, "deal")
            yield Case(trials.pursuit, seats, "play")
            for kinds in combinations_with_replacement((Draw, Pass), 2):
                yield Case(trials.race, seats, "play", kinds)
        for phase in ("deal", "play") if seats > 1 else ("over",):
            for trial in trials.snapshot, trials.glance, trials.listing:
                yield Case(trial, seats, phase)
            yield from (Case(trials.twins, seats, phase, (each,)) for each in trials.QUESTIONS)
            for trial, kind in product(_OF_ACTIONS, get_args(Action | Leave)):
                yield Case(trial, seats, phase, (kind,))
