"""How a contract says which steps it is about, and what they must leave alone."""

from collections.abc import Callable, Collection
from functools import wraps
from typing import Any

from msgspec import Struct

from spoons import Seat
from spoons_verify.claims.experiments import Transition, position_of
from spoons_verify.claims.theorem import Claim, theorem
from spoons_verify.logic import Truth, all_of, both, same


def contract(kind: type, *rules: str) -> Callable[[Claim], Claim]:
    """Register a theorem about every accepted action of one kind."""

    def register(clause: Claim) -> Claim:
        @wraps(clause)
        def claim(step: Transition[Any]) -> Truth | None:
            return clause(step) if isinstance(step.action, kind) and not step.refusal else None

        return theorem("Contracts", Transition, *rules)(claim)

    return register


def actor(step: Transition[Any]) -> tuple[int, Seat]:
    """The position and the seat, before the step, of the player who made it."""
    position = position_of(step.before, step.action.player)
    if position is None:
        raise LookupError("a move was accepted from a player who has no seat")
    return position, step.before.seats[position]


def changes_only(
    step: Transition[Any], *fields: str, seats: dict[int, Collection[str]] | None = None
) -> Truth:
    """Nothing changes but these fields of the state, and these fields of the seats so placed."""
    pairs = enumerate(zip(step.before.seats, step.after.seats, strict=True))
    return both(
        same_except(step.before, step.after, (*fields, "seats")),
        all_of(same_except(old, new, (seats or {}).get(place, ())) for place, (old, new) in pairs),
    )


def same_except(old: Struct, new: Struct, fields: Collection[str]) -> Truth:
    kept = (field for field in old.__struct_fields__ if field not in fields)
    return all_of(same(getattr(old, field), getattr(new, field)) for field in kept)
