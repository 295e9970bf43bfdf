"""What drawing, passing and reshuffling do: all of it, and nothing else."""

from typing import Any

from spoons import Discarded, Draw, Drew, Pass, Passed, Reshuffle, Reshuffled, Seat, StockExhausted
from spoons_verify.claims.card_invariants import each_card_once
from spoons_verify.claims.contract import changes_only
from spoons_verify.claims.experiments import Transition
from spoons_verify.claims.theorem import theorem
from spoons_verify.claims.values import DEALER
from spoons_verify.logic import (
    Truth,
    all_of,
    both,
    count,
    either,
    implies,
    is_a,
    no,
    same,
    size,
    top,
    truth,
)


def seat_after(step: Transition[Any], offset: int = 0) -> Seat:
    return step.after.seats[step.position + offset]


def only_event(step: Transition[Any], kind: type, **fields: object) -> Truth:
    return len(step.events) == 1 and is_a(step.events[0], kind, **fields)


def by_the_dealer(step: Transition[Any]) -> Truth:
    return step.position == DEALER


def by_another(step: Transition[Any]) -> Truth:
    return step.position > DEALER


def by_the_last_seat(step: Transition[Any]) -> Truth:
    return step.position == len(step.before.seats) - 1


draw_from_stock = theorem(
    "draw_from_stock",
    "The dealer's draw takes the top of the stock, and says so if that was its last card.",
)


@draw_from_stock.on(Draw, "draw.stock", when=by_the_dealer, fields=("drawn", "stock", "events"))
def the_top_card_is_drawn(step: Transition[Draw]) -> Truth:
    card = top(step.before.stock)
    return both(
        same(seat_after(step).drawn, card),
        same(step.after.stock, step.before.stock[1:]),
        bool(step.events) and is_a(step.events[0], Drew, player=step.seat.player, card=card),
    )


def exhaustion_is_due_or_told(step: Transition[Draw]) -> Truth:
    return both(by_the_dealer(step), either(size(step.before.stock) == 1, len(step.events) > 1))


@draw_from_stock.on(Draw, "stock.exhausted", when=exhaustion_is_due_or_told, fields=("events",))
def the_last_card_is_announced(step: Transition[Draw]) -> Truth:
    told = len(step.events) == 2 and is_a(step.events[1], StockExhausted)
    return both(size(step.before.stock) == 1, told)


@draw_from_stock.on(Draw, "draw.stock", when=by_the_dealer, role="frame")
def only_the_stock_changes(step: Transition[Draw]) -> Truth:
    return changes_only(step, "stock", seats={DEALER: ("drawn",)})


draw_from_queue = theorem(
    "draw_from_queue", "Any other draw takes the card at the front of the player's queue."
)


def the_front_card_is_drawn(step: Transition[Draw]) -> Truth:
    queue, new = step.seat.waiting, seat_after(step)
    return both(same(new.drawn, top(queue)), same(new.waiting, queue[1:]))


@draw_from_queue.on(Draw, "draw.queue", when=by_another, fields=("drawn", "waiting"))
def a_waiting_card_is_drawn(step: Transition[Draw]) -> Truth:
    queue, new = step.seat.waiting, seat_after(step)
    return both(
        truth(new.drawn),
        all_of(
            count(new.waiting, c) + (new.drawn == c) == count(queue, c) for c in step.every.cards
        ),
        implies(size(queue) <= 1, the_front_card_is_drawn(step)),
    )


draw_from_queue.on(
    Draw,
    "queue.order",
    when=lambda step: by_another(step) and size(step.seat.waiting) > 1,
    fields=("drawn", "waiting", "events"),
)(the_front_card_is_drawn)


@draw_from_queue.on(Draw, "draw.queue", when=by_another, fields=("events",))
def the_draw_is_told(step: Transition[Draw]) -> Truth:
    return only_event(step, Drew, player=step.seat.player, card=seat_after(step).drawn)


@draw_from_queue.on(Draw, "draw.queue", when=by_another, role="frame")
def only_the_queue_changes(step: Transition[Draw]) -> Truth:
    return changes_only(step, seats={step.position: ("drawn", "waiting")})


pass_from_hand = theorem(
    "pass_from_hand",
    "A pass gives up the named card; if that was in hand, the drawn card takes its place.",
)


@pass_from_hand.on(Pass, "pass.choice", fields=("hand", "drawn"))
def the_drawn_card_fills_the_gap(step: Transition[Pass]) -> Truth:
    old, new, passed = step.seat, seat_after(step), step.action.card
    return len(old.hand) == len(new.hand) and both(
        no(truth(new.drawn)),
        all_of(
            either(both(then != passed, now == then), both(then == passed, now == old.drawn))
            for then, now in zip(old.hand, new.hand, strict=True)
        ),
    )


pass_to_the_left = theorem(
    "pass_to_the_left",
    "A passed card joins the back of the queue on the left, so queues are first in, first out.",
)


def to_a_neighbour(step: Transition[Pass]) -> Truth:
    return not by_the_last_seat(step)


def queue_on_the_left(step: Transition[Pass]) -> tuple[str, ...]:
    return step.before.seats[step.position + 1].waiting


def the_card_joins_the_back(step: Transition[Pass]) -> Truth:
    return same(seat_after(step, 1).waiting, queue_on_the_left(step) + (step.action.card,))


@pass_to_the_left.on(Pass, "pass.left", when=to_a_neighbour, fields=("waiting", "events"))
def the_card_goes_left(step: Transition[Pass]) -> Truth:
    old, new, card = queue_on_the_left(step), seat_after(step, 1).waiting, step.action.card
    neighbour = step.before.seats[step.position + 1].player
    return both(
        all_of(count(new, each) == count(old, each) + (card == each) for each in step.every.cards),
        implies(size(old) == 0, the_card_joins_the_back(step)),
        only_event(step, Passed, player=step.seat.player, to=neighbour, card=card),
    )


pass_to_the_left.on(
    Pass,
    "queue.order",
    when=lambda step: to_a_neighbour(step) and size(queue_on_the_left(step)) > 0,
    fields=("waiting",),
)(the_card_joins_the_back)


@pass_to_the_left.on(Pass, "pass.left", when=to_a_neighbour, role="frame")
def only_two_seats_change(step: Transition[Pass]) -> Truth:
    here = step.position
    return changes_only(step, seats={here: ("hand", "drawn"), here + 1: ("waiting",)})


pass_to_the_discards = theorem(
    "pass_to_the_discards",
    "The last seat's card joins the discard pile instead, or under `discards: stock` the stock.",
)


def _discards_go_to(pile: str, option: str, rule: str) -> None:
    def when(step: Transition[Pass]) -> Truth:
        return by_the_last_seat(step) and step.before.rules.discards == option

    @pass_to_the_discards.on(Pass, rule, when=when, fields=(pile, "discard", "waiting", "events"))
    def the_card_joins_the_end(step: Transition[Pass]) -> Truth:
        card = step.action.card
        return both(
            same(getattr(step.after, pile), getattr(step.before, pile) + (card,)),
            only_event(step, Discarded, player=step.seat.player, card=card),
        )

    @pass_to_the_discards.on(Pass, rule, when=when, role="frame")
    def only_that_pile_grows(step: Transition[Pass]) -> Truth:
        return changes_only(step, pile, seats={step.position: ("hand", "drawn")})


_discards_go_to("discard", "pile", "pass.discard")
_discards_go_to("stock", "stock", "pass.under_stock")


reshuffle = theorem(
    "reshuffle",
    "A reshuffle makes its order the stock, empties the discard pile, and moves nothing else.",
)


@reshuffle.on(Reshuffle, "reshuffle.order", fields=("stock", "discard", "events"))
def the_order_becomes_the_stock(step: Transition[Reshuffle]) -> Truth:
    return both(
        same(step.after.stock, step.action.order),
        size(step.after.discard) == 0,
        only_event(step, Reshuffled, count=size(step.before.discard)),
    )


@reshuffle.on(Reshuffle, "reshuffle.order", role="frame")
def only_the_piles_change(step: Transition[Reshuffle]) -> Truth:
    return changes_only(step, "stock", "discard")


def cards_go_back_to_the_stock(step: Transition[Any]) -> Truth:
    if isinstance(step.action, Reshuffle):
        return True
    return by_the_last_seat(step) and step.before.rules.discards == "stock"


@reshuffle.on((Reshuffle, Pass), "cards.conserved", when=cards_go_back_to_the_stock)
def no_card_is_lost_on_the_way_back(step: Transition[Any]) -> Truth:
    return each_card_once(step.after, step.every)
