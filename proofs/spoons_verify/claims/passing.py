"""What starting, dealing, drawing, passing and reshuffling do: all of it, and nothing else."""

from spoons import (
    Deal,
    Dealt,
    Discarded,
    Draw,
    Drew,
    Pass,
    Passed,
    Reshuffle,
    Reshuffled,
    StockExhausted,
)
from spoons.cards import HAND_SIZE
from spoons.state import DEALER
from spoons_verify.claims.contract import actor, changes_only, contract
from spoons_verify.claims.experiments import Start, Transition
from spoons_verify.claims.theorem import theorem
from spoons_verify.logic import Truth, all_of, both, count, either, implies, no, same, size, truth


@theorem("Contracts", Start, "game.start", "table.players", "table.word")
def new_game(start: Start) -> Truth:
    """A new game awaits its deal, with all players seated from 0 upwards and no letters."""
    state = start.state
    return both(
        same(state.rules, start.rules),
        state.phase == "deal",
        same(tuple(seat.player for seat in state.seats), tuple(range(start.rules.players))),
        all_of(seat.letters == 0 for seat in state.seats),
    )


@contract(Deal, "deal.order")
def deal_order(step: Transition[Deal]) -> Truth:
    """A deal gives out the deck singly from the dealer's left, and the rest is the stock."""
    deck, seats = step.action.deck, step.after.seats
    dealt = HAND_SIZE * len(seats)
    return both(
        all_of(seats[(i + 1) % len(seats)].hand[i // len(seats)] == deck[i] for i in range(dealt)),
        same(step.after.stock, deck[dealt:]),
        step.after.phase == "play",
        changes_only(step, "phase", "stock", seats=dict.fromkeys(range(len(seats)), ("hand",))),
        same(step.events, (Dealt(seats[DEALER].player),)),
    )


@contract(Draw, "draw.stock", "stock.exhausted")
def draw_from_stock(step: Transition[Draw]) -> Truth | None:
    """The dealer's draw takes the top of the stock, and says so if that was its last card."""
    position, seat = actor(step)
    if position != DEALER:
        return None
    drew, last = Drew(seat.player, step.before.stock[0]), size(step.before.stock) == 1
    return both(
        same(step.before.stock, (step.after.seats[DEALER].drawn,) + step.after.stock),
        changes_only(step, "stock", seats={DEALER: ("drawn",)}),
        implies(last, same(step.events, (drew, StockExhausted()))),
        implies(no(last), same(step.events, (drew,))),
    )


@contract(Draw, "draw.queue", "queue.order")
def draw_from_queue(step: Transition[Draw]) -> Truth | None:
    """Any other draw takes the card at the front of the player's queue."""
    position, old = actor(step)
    if position == DEALER:
        return None
    new = step.after.seats[position]
    return both(
        same(old.waiting, (new.drawn,) + new.waiting),
        changes_only(step, seats={position: ("drawn", "waiting")}),
        same(step.events, (Drew(old.player, old.waiting[0]),)),
    )


@contract(Pass, "pass.choice")
def pass_from_hand(step: Transition[Pass]) -> Truth:
    """A pass gives up the named card; if that was in hand, the drawn card takes its place."""
    position, old = actor(step)
    new, passed = step.after.seats[position], step.action.card
    return both(
        no(truth(new.drawn)),
        all_of(
            count((*new.hand, passed), card) == count((*old.hand, old.drawn), card)
            for card in step.every.cards
        ),
        all_of(
            either(now == then, then == passed)
            for then, now in zip(old.hand, new.hand, strict=True)
        ),
    )


@contract(Pass, "pass.left", "queue.order")
def pass_to_the_left(step: Transition[Pass]) -> Truth | None:
    """A passed card joins the back of the queue on the left, so queues are first in, first out."""
    position, seat = actor(step)
    if position == len(step.before.seats) - 1:
        return None
    left, card = position + 1, step.action.card
    neighbour = step.before.seats[left]
    return both(
        same(step.after.seats[left].waiting, neighbour.waiting + (card,)),
        changes_only(step, seats={position: ("hand", "drawn"), left: ("waiting",)}),
        same(step.events, (Passed(seat.player, neighbour.player, card),)),
    )


@contract(Pass, "pass.discard")
def pass_to_the_discards(step: Transition[Pass]) -> Truth | None:
    """The last seat's card joins the discard pile instead."""
    position, seat = actor(step)
    if position != len(step.before.seats) - 1:
        return None
    return both(
        same(step.after.discard, step.before.discard + (step.action.card,)),
        changes_only(step, "discard", seats={position: ("hand", "drawn")}),
        same(step.events, (Discarded(seat.player, step.action.card),)),
    )


@contract(Reshuffle, "reshuffle.order")
def reshuffle(step: Transition[Reshuffle]) -> Truth:
    """A reshuffle makes its order the stock, empties the discard pile, and moves nothing else."""
    return both(
        same(step.after.stock, step.action.order),
        size(step.after.discard) == 0,
        changes_only(step, "stock", "discard"),
        same(step.events, (Reshuffled(size(step.before.discard)),)),
    )
