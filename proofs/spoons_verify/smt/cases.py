"""The case split of the proof: by experiment, number of seats, phase and kind of action."""

from collections.abc import Iterator
from itertools import combinations_with_replacement
from typing import Any, get_args

from msgspec import Struct

from spoons import DECK, Action, Draw, Event, Move, Pass
from spoons.state import Phase
from spoons_verify.claims.experiments import (
    Glance,
    Listing,
    Race,
    Sighting,
    Snapshot,
    Start,
    Transition,
    Twins,
)
from spoons_verify.smt.unknowns import Unknowns


class Case(Struct, frozen=True):
    """`kinds` are the types of the actions or events that the experiment is given."""

    experiment: type
    seats: int
    phase: Phase
    kinds: tuple[type, ...] = ()

    @property
    def name(self) -> str:
        kinds = [kind.__name__ for kind in dict.fromkeys(self.kinds)]
        if self.experiment is Sighting:
            return f"sighting-{kinds[0]}".lower()
        return "-".join([f"{self.seats:02}", self.phase, self.experiment.__name__, *kinds]).lower()

    def inputs(self, unknowns: Unknowns) -> list[Any]:
        """The experiment's arguments, as general as the case allows."""
        if self.experiment is Start:
            return [unknowns.rules(self.seats)]
        inputs: list[Any] = []
        if self.experiment is not Sighting:
            inputs.append(unknowns.state(self.seats, self.phase))
        if self.experiment is Twins:
            inputs.append(unknowns.twin(inputs[0]))
        for kind, name in zip(self.kinds, ("first", "second"), strict=False):
            inputs.append(_record(unknowns, kind, name))
        if self.experiment in (Glance, Twins, Sighting):
            inputs.append(unknowns.player("viewer"))
        return inputs


def _record(unknowns: Unknowns, kind: Any, name: str) -> Any:
    def field(key: str) -> Any:
        if key in ("deck", "order"):
            return unknowns.pile(f"{name}.{key}", DECK)
        if key == "letter":
            return unknowns.symbol(f"{name}.{key}", ())
        return (unknowns.card if key == "card" else unknowns.player)(f"{name}.{key}")

    return kind(*map(field, kind.__struct_fields__))


def cases(max_players: int) -> Iterator[Case]:
    """Every case for tables of up to that many seats. One seat is what the winner is left with."""
    for kind in get_args(Event):
        yield Case(Sighting, 1, "play", (kind, kind))
    for seats in range(1, max_players + 1):
        if seats > 1:
            yield Case(Start, seats, "deal")
            for kinds in combinations_with_replacement((Draw, Pass), 2):
                yield Case(Race, seats, "play", kinds)
        phases: tuple[Phase, ...] = ("deal", "play") if seats > 1 else ("over",)
        for phase in phases:
            yield from (Case(experiment, seats, phase) for experiment in (Snapshot, Glance, Twins))
            yield from (Case(Transition, seats, phase, (kind,)) for kind in get_args(Action))
            yield from (Case(Listing, seats, phase, (kind,)) for kind in get_args(Move))
