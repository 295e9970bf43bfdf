"""Whether what a port or a trace says came of a request is what the engine says."""

from msgspec import Struct
from msgspec.structs import astuple, replace

from spoons import BadRules, four_of_a_kind
from spoons.state import Table, empty_handed
from spoons_verify.protocol import wire
from spoons_verify.protocol.exchange import Exchange

UNORDERED = ("hand", "discard", "moves")


class Scope(Struct, frozen=True):
    """What is compared. A port must give each field in scope; a trace may leave any out."""

    codes: bool = True
    events: bool = True
    optional: bool = False
    unasked: frozenset[str] = frozenset()
    """What the program may do by itself: `shuffles`, `draws` and `grabs`."""
    avoid: frozenset[str] = frozenset()


def scope_of(greeting: wire.Greeting) -> Scope:
    unasked = {*(greeting.unasked or ()), *({"shuffles"} & {*(greeting.features or ())})}
    codes, events = greeting.offers("errors"), greeting.offers("events")
    return Scope(codes, events, unasked=frozenset(unasked), avoid=frozenset(greeting.avoid or ()))


def cards_have_stopped(state: Table, scope: Scope) -> bool:
    """Whether the round's cards can no longer move, and those outside the hands are left over."""
    if state.phase != "play" or not {"leftovers", "stealth"} <= scope.avoid:
        return False
    grab_is_due = "slow_grabs" in scope.avoid and any(four_of_a_kind(s.hand) for s in state.seats)
    return grab_is_due or any(seat.spoon for seat in state.seats)


def without_leftovers(shown: Table, due: Table, scope: Scope) -> Table:
    """The state that a program shows, with the rules' own values for what is not compared."""
    if "leftovers" not in scope.avoid or shown.phase != due.phase:
        return shown
    if due.phase == "over":
        seats = tuple(empty_handed(seat.player, seat.letters) for seat in shown.seats)
        return replace(shown, seats=seats, spoons=due.spoons, stock=(), discard=())
    if not cards_have_stopped(due, scope) or len(shown.seats) != len(due.seats):
        return shown
    pairs = zip(shown.seats, due.seats, strict=True)
    seats = tuple(replace(seat, drawn=ours.drawn, waiting=ours.waiting) for seat, ours in pairs)
    return replace(shown, seats=seats, stock=due.stock, discard=due.discard)


def wrong_parts(exchange: Exchange, said: wire.Outcome, scope: Scope) -> list[str]:
    """Which of `error`, `moves`, `state` and `events` are wrong. Nothing else decides that."""
    error = said.error or None
    if error != exchange.error and (scope.codes or not (error and exchange.error)):
        return ["error"]
    if (due := exchange.moves) is not None:
        listed = said.moves
        right = listed is not None and len(listed) == len(due) and {*listed} == {*due}
        return [] if right else ["moves"]
    if exchange.after is None or exchange.error == BadRules.code:
        return []
    wrong, shown = [], said.state
    if shown and scope.avoid:
        shown = without_leftovers(shown, exchange.after, scope)
    if not (scope.optional if shown is None else same_table(exchange.after, shown)):
        wrong.append("state")
    compared = scope.events and not (said.events is None and scope.optional)
    told = () if error else exchange.events  # None, for a new game, which may tell anything.
    if compared and told is not None and (said.events or ()) != told:
        wrong.append("events")
    return wrong


def plainly_agrees(exchange: Exchange, said: wire.Outcome, scope: Scope) -> bool:
    return not wrong_parts(exchange, said, scope)


def same_table(due: Table, said: Table) -> bool:
    # The state has the table's fields first. Most ports keep our order, so that is tried first.
    theirs = astuple(said)
    ours = astuple(due)[: len(theirs)]
    return ours == theirs or (due.stock == said.stock and ours == astuple(in_order_of(due, said)))


def in_order_of(due: Table, said: Table) -> Table:
    """The order of a hand and of the discards is the program's own affair, and so is made ours."""
    seats = [*said.seats]
    for at, (ours, theirs) in enumerate(zip(due.seats, said.seats, strict=False)):
        if ours.hand != theirs.hand and sorted(ours.hand) == sorted(theirs.hand):
            seats[at] = replace(theirs, hand=ours.hand)
    same_pile = due.discard == said.discard or sorted(due.discard) == sorted(said.discard)
    return replace(said, seats=tuple(seats), discard=due.discard if same_pile else said.discard)
