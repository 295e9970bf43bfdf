"""Takes apart a wrong reply that stands for several steps, so that each is judged by itself.

A fault in a grab is then not blamed on the deal that follows it, nor a wrong reshuffle on the draw.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from spoons import Deal, Dealt, Event, Reshuffle, Seat, State
from spoons.cards import HAND_SIZE
from spoons.state import DEALER, Table, empty_handed, with_item
from spoons_verify.protocol import wire
from spoons_verify.protocol.exchange import Exchange
from spoons_verify.referee.breaches import CARDS, Breach, breaches_in
from spoons_verify.referee.compare import Scope, without_leftovers
from spoons_verify.referee.shuffled import dealt_anew, new_stock
from spoons_verify.referee.unasked import Steps, asked_in
from spoons_verify.referee.wrong_piles import wrong_deal, wrong_stock

_OF_THE_TABLE = ("phase", "spoons", "out", "stock", "discard")
_OF_A_SEAT = ("letters", "hand", "drawn", "waiting", "spoon")

Share = tuple[Exchange, wire.Outcome]
"""A right step, with what the reply says of it."""


def taken_apart(
    steps: Steps, said: wire.Outcome, scope: Scope, *, own_shuffle: bool
) -> tuple[list[Share], list[Breach]]:
    """The shares, and the breaches in them. `own_shuffle` says that the request was for one."""
    first, due, shown = steps[0], steps[-1].after, said.state
    if shown and due:
        shown = without_leftovers(shown, due, scope)
    if not (shown and due) or said.error or first.error:
        shares = [(first, replace(said, state=shown))]
        return shares, breaches_in(*shares[0], scope)
    own = [step for step in steps if step.unasked or own_shuffle]
    deal = next((step for step in own if isinstance(step.request, Deal)), None)
    old_round = steps[: steps.index(deal)] if deal else steps
    events, piles = said.events, {}
    if deal or ("shuffles" in scope.unasked and _dealt_out_of_turn(first, shown)):
        left = _before_the_deal(first.before, shown)
        piles[len(old_round)] = wrong_deal(shown)
        events, shown = events if deal else _up_to_a_deal(events), left
    for at, step in enumerate(old_round):
        if step in own and isinstance(step.request, Reshuffle) and due.phase == "play" and not deal:
            piles[at], shown = _reshuffled(step, due, shown)
    states: list[Any] = [
        *_states(old_round, shown),
        *(step.after for step in steps[len(old_round) :]),
    ]
    told = _events(steps, events if scope.events else None)
    shares = [
        (step, wire.Outcome(state=wire.table_of(state), events=its_events))
        for step, state, its_events in zip(steps, states, told, strict=True)
    ]
    return shares, [*_in_order(shares, piles, scope)]


def _in_order(
    shares: list[Share], piles: dict[int, Breach | None], scope: Scope
) -> Iterator[Breach]:
    """Once cards have gone astray, a later shuffle of them is wrong by no fault of its own."""
    astray = False
    for at in range(len(shares) + 1):
        pile = piles.get(at)
        found = breaches_in(*shares[at], scope) if at < len(shares) else []
        if pile and not astray:
            yield pile
        yield from found
        astray = astray or any(not CARDS.isdisjoint(each.fields) for each in found)


def _dealt_out_of_turn(first: Exchange, shown: Table) -> bool:
    if isinstance(first.request, Deal):
        return False
    return bool(first.before and first.events and dealt_anew(first.before, shown))


def _up_to_a_deal(events: tuple[Event, ...] | None) -> tuple[Event, ...] | None:
    kinds = [*map(type, events or ())]
    return events[: kinds.index(Dealt)] if events and Dealt in kinds else events


def _before_the_deal(old: Table | None, shown: Table) -> Table:
    """The table without the new cards, but with any that are left over from the last round."""
    seats = {seat.player: seat for seat in old.seats} if old else {}

    def cleared(seat: Seat) -> Seat:
        was = seats.get(seat.player) or empty_handed(seat.player, seat.letters)
        stayed = len(seat.hand) > HAND_SIZE and was.hand and {*was.hand} <= {*seat.hand}
        return replace(
            seat,
            hand=was.hand if stayed else (),
            drawn=seat.drawn if seat.drawn == was.drawn else None,
            waiting=seat.waiting if seat.waiting == was.waiting else (),
        )

    discard = shown.discard if old and sorted(shown.discard) == sorted(old.discard) else ()
    phase = "deal" if shown.phase == "play" else shown.phase
    return Table(phase, shown.spoons, shown.out, tuple(map(cleared, shown.seats)), (), discard)


def _reshuffled(step: Exchange, due: State, shown: Table) -> tuple[Breach | None, Table]:
    """What is wrong with the piles after a reshuffle, and the table with that put right."""
    assert step.before
    pile = wrong_stock(step.before.discard, new_stock(step.before, shown), due.discard, shown)
    if pile is None or len(shown.seats) != len(due.seats):
        return pile, shown
    dealer = replace(shown.seats[DEALER], drawn=due.seats[DEALER].drawn)
    seats = (dealer, *shown.seats[1:])
    return pile, replace(shown, seats=seats, stock=due.stock, discard=due.discard)


def _states(steps: Steps, shown: Table) -> list[Any]:
    """Each step's right state, but for each wrong field that it was the last to change."""
    states: list[Any] = [step.after for step in steps]
    if len(steps) < 2:
        return [shown][: len(steps)]
    due = states[-1]

    def last_to_change(value: Callable[[Any], object]) -> int:
        changing = (
            at for at, s in enumerate(steps) if s.before and value(s.before) != value(s.after)
        )
        return max(changing, default=steps.index(asked_in(steps)))

    if due.phase != "play" or _players(due) != _players(shown):
        return [*states[:-1], shown]  # The end of a round leaves nothing of the steps before it.
    for field in _OF_THE_TABLE:
        if (value := getattr(shown, field)) != getattr(due, field):
            at = last_to_change(lambda table: getattr(table, field))  # noqa: B023
            states[at] = replace(states[at], **{field: value})
    for place, (ours, theirs) in enumerate(zip(due.seats, shown.seats, strict=True)):
        for field in _OF_A_SEAT:
            if (value := getattr(theirs, field)) != getattr(ours, field):
                at = last_to_change(lambda table: getattr(table.seats[place], field))  # noqa: B023
                seat = replace(states[at].seats[place], **{field: value})
                states[at] = replace(states[at], seats=with_item(states[at].seats, place, seat))
    return states


def _players(table: Table) -> list[int]:
    return [seat.player for seat in table.seats]


def _events(steps: Steps, events: Sequence[Event] | None) -> list[tuple[Event, ...] | None]:
    """Each event goes to the step in progress, unless it is of the kind that opens a later one."""
    if steps[0].starts_game:
        return [step.events for step in steps]
    if events is None:
        return [None for _ in steps]
    opening = [type(step.events[0]) if step.events else None for step in steps]
    shares: list[tuple[Event, ...]] = [() for _ in steps]
    at = 0
    for event in events:
        later = at + 1 if shares[at] else at
        if type(event) in opening[later:]:
            at = opening.index(type(event), later)
        shares[at] += (event,)
    return [*shares]
