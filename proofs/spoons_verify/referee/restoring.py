"""A state that comes from outside, which is believed only if it keeps the invariants."""

from msgspec import Struct
from msgspec.structs import asdict

from spoons import DECK, Rules, State
from spoons.state import Table
from spoons_verify.claims.invariants import broken_invariants, looked_at
from spoons_verify.text import show


class Flaw(Struct, frozen=True):
    rule: str
    cause: str


def with_rules(table: Table, rules: Rules) -> State:
    return State(**asdict(table), rules=rules)


def flaw_in(state: State, rule: str | None = None) -> Flaw | None:
    """The first reason why no game could be in this state, under any rule or under that one."""
    piles: list[tuple[str | None, ...]] = [state.stock, state.discard]
    piles += [(*seat.hand, *seat.waiting, *looked_at(seat)) for seat in state.seats]
    for card in (card for pile in piles for card in pile):
        if card is not None and card not in DECK:
            return Flaw("cards.conserved", f"{show(card, 40)} is not a card")
    broken = next((each for each in broken_invariants(state) if rule in (None, each.rule)), None)
    return Flaw(broken.rule, broken.explain(state)) if broken else None


def believed(table: Table, rules: Rules) -> State | None:
    """The state to go on from, if a game could be in it."""
    state = with_rules(table, rules)
    return None if flaw_in(state) else state
