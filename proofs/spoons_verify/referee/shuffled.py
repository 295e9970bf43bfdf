"""The deck or the order behind a program's own shuffle, worked out from the state that it shows."""

from collections.abc import Mapping, Sequence
from math import inf

from spoons import DECK, Deal, Drew, Event, Reshuffle, SpoonTaken, State, step
from spoons.cards import HAND_SIZE, SUITS, Cards
from spoons.state import DEALER, Table
from spoons_verify.protocol.exchange import Request
from spoons_verify.protocol.own_shuffles import OwnDeal, OwnReshuffle, OwnShuffle


def filled_in(request: Request | OwnShuffle, before: State | None, shown: Table | None) -> Request:
    """The request, with the deck or order that comes nearest to the state that is shown."""
    if isinstance(request, OwnDeal):
        if not (before and shown and before.phase == "deal"):
            return Deal(DECK)
        hands = {seat.player: seat.hand[:HAND_SIZE] for seat in shown.seats}
        return _deal_of(before, hands, new_stock(before, shown))
    if isinstance(request, OwnReshuffle):
        stock = new_stock(before, shown) if before and shown else ()
        return Reshuffle(_fitted(stock, before.discard if before else ()))
    return request


def unseen(shuffle: OwnShuffle, before: State, lost: int, told: Sequence[Event]) -> Request:
    """A shuffle whose round ended within the reply. Only the events may tell a card of it.

    If it was a deal, whoever took the first spoon was dealt four of a kind.
    """
    dealer = before.seats[DEALER].player
    top = tuple(each.card for each in told if isinstance(each, Drew) and each.player == dealer)[:1]
    if isinstance(shuffle, OwnReshuffle):
        return Reshuffle(_fitted(top, before.discard))
    takers = [event.player for event in told if isinstance(event, SpoonTaken)]
    takers += [seat.player for seat in before.seats if seat.player != lost]
    rank = "K" if top and top[0].startswith("A") else "A"
    return _deal_of(before, {takers[0]: [rank + suit for suit in SUITS]}, top)


def losers(before: Table, after: Table) -> list[int]:
    """The players who have gained a letter or lost their seat."""
    letters = {seat.player: seat.letters for seat in after.seats}
    return [seat.player for seat in before.seats if letters.get(seat.player, inf) > seat.letters]


def dealt_anew(before: Table, shown: Table) -> bool:
    """Whether a round is shown with other hands. No move changes more than one."""
    hands = {seat.player: {*seat.hand} for seat in before.seats}
    changed = sum(hands.get(seat.player) != {*seat.hand} for seat in shown.seats)
    return shown.phase == "play" and changed > 1


def new_stock(before: State, shown: Table) -> Cards:
    """The stock after a shuffle: that which is shown, under any card that the dealer has drawn."""
    drawn = shown.seats[DEALER].drawn if shown.seats else None
    return (drawn, *shown.stock) if drawn and drawn != before.seats[DEALER].drawn else shown.stock


def _deal_of(state: State, hands: Mapping[int, Sequence[str]], stock: Cards) -> Deal:
    """A trial deal tells where each place in the deck goes, so the order is not restated here."""
    trial = step(state, Deal(DECK)).state
    stand_ins = dict(zip(trial.stock, stock, strict=False))
    for seat in trial.seats:
        stand_ins.update(zip(seat.hand, hands.get(seat.player, ()), strict=False))
    return Deal(_fitted([stand_ins.get(card, "") for card in DECK], DECK))


def _fitted(seen: Sequence[str], cards: Cards) -> Cards:
    """`cards` in the order that was seen. Those not seen fill the gaps and replace the wrong."""
    unused = dict.fromkeys(cards, True)
    kept = [card if unused.pop(card, False) else "" for card in seen[: len(cards)]]
    spare = iter(unused)
    return (*(card or next(spare) for card in kept), *spare)
