"""The shuffles that a program made for itself, worked out from the state that it shows.

A reply is right if some deck or order makes it so. The state leaves only one candidate for each
moment at which a shuffle may have come, so each is put to the engine and compared as usual.
"""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from spoons import DECK, Deal, Draw, Reshuffle, State, can_reshuffle, step
from spoons.cards import HAND_SIZE, Cards
from spoons.rules import Proposal
from spoons.state import DEALER, Table
from spoons_verify.protocol import wire
from spoons_verify.protocol.exchange import Ask, Exchange, Request, answer
from spoons_verify.protocol.own_shuffles import OwnDeal, OwnReshuffle, OwnShuffle
from spoons_verify.referee.compare import Scope, plainly_agrees

Steps = tuple[Exchange, ...]
"""What one reply stands for: the request, and the shuffles just before and after it, in order."""


def settle(
    before: State | None, request: Request | OwnShuffle, said: wire.Outcome, scope: Scope
) -> Steps | None:
    """A quick yes for a well-typed outcome. After a no, `judge_shuffled` has the last word."""
    if said.events and isinstance(request, Proposal):
        said = replace(said, events=None)
    asked = answer(before, filled_in(request, before, said.state))
    if plainly_agrees(asked, said, scope):
        return (asked,)
    if said.state is None or said.error:
        return None
    readings = with_unasked_shuffles(asked, said.state)
    return next((steps for steps in readings if plainly_agrees(joined(steps), said, scope)), None)


def filled_in(request: Request | OwnShuffle, before: State | None, shown: Table | None) -> Request:
    """The request, with the deck or order that comes nearest to the state that is shown."""
    if isinstance(request, OwnDeal):
        if before and shown and before.phase == "deal":
            return _deal_behind(before, shown)
        return Deal(DECK)
    if isinstance(request, OwnReshuffle):
        return Reshuffle(_fitted(shown.stock if shown else (), before.discard if before else ()))
    return request


def with_unasked_shuffles(asked: Exchange, shown: Table) -> Iterator[Steps]:
    """Each way in which the rules let shuffles surround the request."""
    before, request = asked.before, asked.request
    if isinstance(request, Ask):
        return
    if not asked.error and (following := _shuffle_after(asked, shown)):
        yield asked, following
    if before is None or isinstance(request, Proposal) or not can_reshuffle(before):
        return
    first = answer(before, Reshuffle(_fitted(new_stock(asked, shown), before.discard)))
    then = answer(first.after, request)
    if not then.error:
        yield first, then
        if following := _shuffle_after(then, shown):
            yield first, then, following


def joined(steps: Steps) -> Exchange:
    """The steps as the one exchange that a reply answers."""
    if len(steps) == 1:
        return steps[0]
    request = asked_in(steps).request
    events = tuple(event for each in steps for event in each.events or ())
    told = None if isinstance(request, Proposal) else events
    return Exchange(request, steps[0].before, steps[-1].after, events=told)


def asked_in(steps: Steps) -> Exchange:
    """The step that was asked for. An unasked shuffle never goes with one that was."""
    return steps[len(steps) > 1 and isinstance(steps[0].request, Reshuffle)]


def new_stock(asked: Exchange, shown: Table) -> Cards:
    """The stock that is shown, with the card put back that the request took from it."""
    dealer = shown.seats[DEALER] if shown.seats else None
    if dealer and dealer.drawn and asked.request == Draw(dealer.player):
        return (dealer.drawn, *shown.stock)
    return shown.stock


def _shuffle_after(exchange: Exchange, shown: Table) -> Exchange | None:
    state = exchange.after
    if state and state.phase == "deal":
        return answer(state, _deal_behind(state, shown))
    if state and can_reshuffle(state):
        return answer(state, Reshuffle(_fitted(shown.stock, state.discard)))
    return None


def _deal_behind(state: State, shown: Table) -> Deal:
    """A trial deal tells where each place in the deck goes, so the order is not restated here."""
    trial = step(state, Deal(DECK)).state
    hands = {seat.player: seat.hand[:HAND_SIZE] for seat in shown.seats}
    stand_ins = dict(zip(trial.stock, shown.stock, strict=False))
    for seat in trial.seats:
        stand_ins.update(zip(seat.hand, hands.get(seat.player, ()), strict=False))
    return Deal(_fitted([stand_ins.get(card, "") for card in DECK], DECK))


def _fitted(seen: Sequence[str], cards: Cards) -> Cards:
    """`cards` in the order that was seen. Those not seen fill the gaps and replace the wrong."""
    unused = dict.fromkeys(cards, True)
    kept = [card if unused.pop(card, False) else "" for card in seen[: len(cards)]]
    spare = iter(unused)
    return (*(card or next(spare) for card in kept), *spare)
