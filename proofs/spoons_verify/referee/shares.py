"""Takes apart a wrong reply that stands for several steps, so that each is judged by itself.

A fault in a grab is then not blamed on the deal that follows it, nor a wrong reshuffle on the draw.
"""

from itertools import takewhile
from typing import Any

from msgspec.structs import replace

from spoons import BadRules, Deal, Dealt, Event, FalseGrab, Grab, Reshuffle, SpoonTaken, State
from spoons.cards import HAND_SIZE
from spoons.state import DEALER, Table
from spoons_verify.protocol import wire
from spoons_verify.protocol.exchange import Exchange
from spoons_verify.referee.breaches import Breach, Share
from spoons_verify.referee.compare import Scope, in_order_of, without_leftovers
from spoons_verify.referee.places import CARDS, Place, cards_in, places, strays, with_places
from spoons_verify.referee.restoring import flaw_in, with_rules
from spoons_verify.referee.shuffled import dealt_anew, losers, new_stock
from spoons_verify.referee.unasked import Steps, asked_in

Events = tuple[Event, ...] | None


def taken_apart(
    steps: Steps, said: wire.Outcome, scope: Scope, *, own_shuffle: bool
) -> tuple[list[Share], list[Breach]]:
    """Each step's share, and what is wrong with the cards of a shuffle that the program made.

    `own_shuffle` says that the request was for one.
    """
    first, due, events = steps[0], steps[-1].after, said.events if scope.events else None
    shown = due and said.state and without_leftovers(said.state, due, scope)
    if due and shown:
        shown = in_order_of(due, in_order_of(first.before or due, shown))
    if not (due and shown) or said.error or first.error:
        error = first.error if said.error and first.error and not scope.codes else said.error
        return [_share(first, shown, events, error or None)], []
    own = [type(step.request) if step.unasked or own_shuffle else None for step in steps]
    seen, wrong_cards = steps, []
    if Deal in own or ("shuffles" in scope.unasked and _dealt_out_of_turn(first, shown)):
        wrong_cards, shown = _wrong_deal(due, shown), _before_the_deal(first.before, due, shown)
        if Deal in own:
            seen = steps[: own.index(Deal)]
        elif events:
            events = tuple(takewhile(lambda event: type(event) is not Dealt, events))
    elif Reshuffle in own and due.phase == "play":
        wrong_cards, shown = _reshuffled(steps[own.index(Reshuffle)].before, due, shown)
    if Reshuffle in own and wrong_cards:
        events = None  # They tell of the wrong stock, such as when it runs out.
    states = [*_states(seen, shown), *(step.after for step in steps[len(seen) :])]
    told = _events(steps, events)
    if [seat.player for seat in shown.seats] != [seat.player for seat in due.seats]:
        told[len(seen) :] = (None for _ in steps[len(seen) :])  # They are of another seating.
    return [*map(_share, steps, states, told)], wrong_cards


def _share(right: Exchange, shown: Table | None, events: Events, error: str | None = None) -> Share:
    """What the reply does not show is taken to be right."""
    after = right.before if error else right.after
    if after and shown and right.error != BadRules.code:
        after = with_rules(wire.table_of(shown), after.rules)
    told = events is not None
    if not (told or error):
        events = _events_implied(right, after)
    return Share(right, replace(right, after=after, error=error, events=events), told)


def _events_implied(right: Exchange, shown: State | None) -> Events:
    """With no events to go by, a grab counted as false if the grabber is the one who lost."""
    grab, before, due = right.request, right.before, right.after
    if not (isinstance(grab, Grab) and before and due and shown and right.events):
        return right.events
    if (punished := losers(before, shown)) == losers(before, due):
        return right.events[:1]
    return (FalseGrab(grab.player) if punished == [grab.player] else SpoonTaken(grab.player),)


def _dealt_out_of_turn(first: Exchange, shown: Table) -> bool:
    asked_to = isinstance(first.request, Deal)
    return bool(first.before and first.events and not asked_to and dealt_anew(first.before, shown))


def _wrong_deal(due: State, shown: Table) -> list[Breach]:
    """Any cards that keep the invariants are a deal of some deck."""
    state = with_rules(shown, due.rules)
    if not (flaw := flaw_in(state, "cards.hand") or flaw_in(state, "cards.conserved")):
        return []
    about = strays(due, shown, CARDS)
    return [Breach(flaw.rule, ("hand", "stock"), about, f"after the deal, {flaw.cause}")]


def _before_the_deal(old: Table | None, due: Table, shown: Table) -> Table:
    """The table without the new cards, but with any that are left over from the last round."""
    was, ours = places(old), places(due)
    cleared: dict[Place, Any] = {(None, "phase"): "deal"} if shown.phase == "play" else {}
    for place, value in places(shown).items():
        if (field := place[1]) in CARDS:
            new = field == "stock" or (field == "hand" and len(value) <= HAND_SIZE)
            kept = was.get(place) and cards_in(was[place]) <= cards_in(value)
            if new or not kept or value == ours.get(place):  # A card may be drawn again by chance.
                cleared[place] = None if field == "drawn" else ()
    return with_places(shown, cleared)


def _reshuffled(before: State | None, due: State, shown: Table) -> tuple[list[Breach], Table]:
    """What is wrong with the piles after a reshuffle, and the table with that put right."""
    assert before
    if (new_stock(before, due), due.discard) == (new_stock(before, shown), shown.discard):
        return [], shown
    piles, dealer = ("stock", "discard", "drawn"), due.seats[DEALER]
    flaw = flaw_in(with_rules(shown, due.rules), "cards.conserved")
    words = f"after the reshuffle, {flaw.cause}" if flaw else None
    mended = with_places(shown, {(dealer.player, "drawn"): dealer.drawn})
    breach = Breach("reshuffle.order", piles, strays(due, shown, piles), words)
    return [breach], replace(mended, stock=due.stock, discard=due.discard)


def _states(steps: Steps, shown: Table) -> list[Table | None]:
    """Each step's right state, but for each wrong field that it answers for."""
    states: list[Any] = [step.after for step in steps]
    if len(steps) < 2:
        return [shown for _ in steps]
    due, ours = states[-1], places(states[-1])
    if not (due.phase == shown.phase == "play" and [*ours] == [*places(shown)]):
        return [*states[:-1], shown]  # The end of a round leaves nothing of the steps before it.
    at = steps.index(asked_in(steps))
    for place, value in places(shown).items():
        if value != ours[place]:
            # A field that no step should touch goes with the wrong field before it.
            at = max((n for n, s in enumerate(steps) if _answers_for(s, place, value)), default=at)
            states[at] = with_places(states[at], {place: value})
    return states


def _answers_for(step: Exchange, place: Place, shown: object) -> bool:
    """Whether it changes that field, or is by a player whose drawn card has gone."""
    vanished = shown is None and getattr(step.request, "player", None) == place[0]
    return vanished or places(step.before).get(place) != places(step.after).get(place)


def _events(steps: Steps, events: Events) -> list[Events]:
    """Each event goes to the step in progress, unless it is of the kind that opens a later one."""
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
