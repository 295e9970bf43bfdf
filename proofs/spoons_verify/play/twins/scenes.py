"""The games that twins are made of. Each steers to a table with many things to hide."""

from collections.abc import Callable
from contextlib import suppress

from spoons import DECK, Deal, Draw, Grab, Leave, can_reshuffle
from spoons.cards import HAND_SIZE, RANKS, Cards
from spoons_verify.play.builder import GoalMissed
from spoons_verify.play.decks import four, shuffled, stacked
from spoons_verify.play.renaming import renamed
from spoons_verify.play.script import Script
from spoons_verify.play.twins.pair import Original

Scene = Callable[[Script, int | None], None]
"""Plays the start of a round. It is given the viewer's position, or None for one who is out."""

_MANY_LETTERS = len("SPOONS")


def _deal(script: Script, hands: dict[int, Cards]) -> None:
    """These hands; and the rest at random, or else with no pair in any hand."""
    seats, ranks = len(script.seats), shuffled(RANKS, script.random)
    if script.random.random() < 0.5:
        script.do(Deal(stacked(seats, hands, rest=shuffled(DECK, script.random))))
        return
    names = {card: ranks[RANKS.index(card[0])] + card[1] for card in DECK}
    script.do(*renamed([Deal(stacked(seats, hands))], names))


def _some_ranks(script: Script) -> list[str]:
    return list(shuffled(RANKS, script.random))


def _pass_something(script: Script, position: int) -> None:
    script.pass_on(position, script.pick([None, None, None, *range(HAND_SIZE)]))


def _relay(script: Script, position: int) -> None:
    script.draw(position)
    _pass_something(script, position)


def _any_move(script: Script) -> None:
    for position in shuffled(script.positions, script.random):
        seat = script.seats[position]
        if seat.drawn:
            _pass_something(script, position)
            return
        if (seat.waiting if position else script.state.stock) and script.offer(Draw(seat.player)):
            return


def cards_on_the_move(script: Script, viewer: int | None) -> None:
    """Half of the time, the viewer and one other have three of a kind."""
    ranks, collectors = _some_ranks(script), [viewer or 0, script.pick(script.positions)]
    near = {n: (*four(ranks.pop())[:3], four(ranks.pop())[0]) for n in collectors}
    _deal(script, near if script.random.random() < 0.5 else {})
    keep_cards_moving(script, viewer)


def keep_cards_moving(script: Script, viewer: int | None) -> None:
    """A card goes all the way round, and more lie in queues or are being looked at."""
    for position in script.positions[:-1]:
        _relay(script, position)
    script.relay(script.positions[-1], 0)  # A discard from the hand, which no other has seen.
    for _ in range(script.pick([1, 2, 3]) if script.may("queues") else 0):
        _relay(script, 0)
    for position in range(viewer or 0):
        _relay(script, position)
    for _ in range(5):
        _any_move(script)
    if viewer and "draws" in script.capabilities.unasked and script.may("queues"):
        script.draw(viewer)  # A card stays in their queue only while they look at another.
        script.bring_card_to(viewer)


def race_for_spoons(script: Script, viewer: int | None) -> None:
    """One or two have four of a kind, and the spoons go until one is left."""
    ranks, positions = _some_ranks(script), shuffled(script.positions, script.random)
    holders = positions[: 2 if script.may("slow_grabs") else 1]
    if script.capabilities.takes_dealt_four:
        _deal(script, {position: four(ranks.pop()) for position in holders})
    else:
        script.deal_four(positions[0], ranks.pop())
    for _ in range(script.pick([0, 1]) if script.may("slow_grabs") else 0):
        script.draw(0)
    for position in (positions[0], *shuffled(positions[1:], script.random))[: len(positions) - 2]:
        script.do(Grab(script.seats[position].player))
        if script.may("stealth") and script.random.random() < 0.4:
            _any_move(script)


def stock_runs_out(script: Script, viewer: int | None) -> None:
    """The stock is drawn to its last card and reshuffled, sometimes twice."""
    _deal(script, {})
    for _ in range(2):
        for count, _ in enumerate(script.state.stock):
            _relay(script, 0)
            if count < 3 or not script.may("queues"):
                for position in script.positions[1:]:
                    _relay(script, position)
        if not (can_reshuffle(script.state) and script.ask_for_reshuffle()):
            return
        if script.random.random() < 0.6:
            break
    _relay(script, 0)
    _any_move(script)


def to_the_last_letter(script: Script) -> None:
    """Rounds are lost until players 0 and 1 have all the letters but one, or at least many."""
    for _ in script.rules.word[1:_MANY_LETTERS]:
        for player in 0, 1:
            script.lose_round(player, false_grab=True)


def staged(script: Script, scene: Scene, position: int | None, *, leaves: bool) -> Original | None:
    """The scene as the player at that position sees it, or as one who is out does.

    That player `leaves`, if the port lets them, or else spells the word. The scene is cut short
    where the luck of the cards runs into something that the port is spared.
    """
    viewer = script.pick(script.seats).player
    try:
        if position is None:
            if not (leaves and script.offer(Leave(viewer))):
                script.knock_out(viewer, false_grab=True)
        else:
            viewer = script.seats[position].player
        began = len(script.exchanges)
    except GoalMissed:
        return None
    with suppress(GoalMissed):
        scene(script, position)
    if len(script.exchanges) == began:
        return None
    whole = Original(script.exchanges, viewer, script.capabilities)
    return whole.up_to(whole.looks[-1]) if whole.looks else None
