"""The games that twins are made of: who looks, and at a table with many things to hide."""

from collections.abc import Callable

from spoons import DECK, Leave, can_reshuffle
from spoons.cards import HAND_SIZE, RANKS, Cards
from spoons_verify.play.decks import four, shuffled, stacked
from spoons_verify.play.script import Script
from spoons_verify.play.wander import move_a_card

Viewer = Callable[[Script], int]
"""Plays the rounds before the last one, if any, and says which player looks at that."""

Scene = Callable[[Script, int], None]
"""Plays the start of a round. It is given the viewer's position, or 0 for one who is out."""

USUAL_LETTERS = len("SPOONS")


def the_dealer(script: Script) -> int:
    return script.seats[0].player


def the_last_seat(script: Script) -> int:
    return script.seats[-1].player


def anyone(script: Script) -> int:
    return script.pick(script.seats).player


def after_a_lost_round(script: Script) -> int:
    script.lose_round(anyone(script), false_grab=True)
    return anyone(script)


def one_who_is_out(script: Script) -> int:
    """They spell the word or, if the port lets them, half of the time they leave."""
    player = anyone(script)
    if not (script.random.random() < 0.5 and script.offer(Leave(player))):
        script.knock_out(player, false_grab=True)
    return player


def to_the_last_letter(script: Script) -> int:
    """Rounds are lost until players 0 and 1 have all the letters but one, or at least many."""
    for _ in script.rules.word[1:USUAL_LETTERS]:
        for player in 0, 1:
            script.lose_round(player, false_grab=True)
    return 0


def _deal(script: Script, hands: dict[int, Cards]) -> None:
    """These hands; and the rest at random, or else spread so that hardly a hand has a pair."""
    rest = script.pick((shuffled(DECK, script.random), DECK))
    script.open_round(stacked(len(script.seats), hands, rest=rest))


def _relay(script: Script, position: int) -> None:
    script.relay(position, script.pick([None, None, None, *range(HAND_SIZE)]))


def _any_move(script: Script) -> None:
    move_a_card(script, script.pick(script.positions), swap=script.random.random() < 0.5)


def cards_on_the_move(script: Script, viewer: int) -> None:
    """Half of the time, the viewer and one other have three of a kind."""
    kinds = map(four, shuffled(RANKS, script.random))
    near = {n: (*next(kinds)[:3], next(kinds)[0]) for n in (viewer, script.pick(script.positions))}
    _deal(script, script.pick((near, {})))
    keep_cards_moving(script, viewer)


def keep_cards_moving(script: Script, viewer: int) -> None:
    """A card goes all the way round, and more lie in queues or are being looked at."""
    for position in script.positions[:-1]:
        _relay(script, position)
    script.relay(script.positions[-1], 0)  # A discard from the hand, which no other has seen.
    for _ in range(script.pick([1, 2, 3]) if script.may("queues") else 0):
        _relay(script, 0)
    for position in range(viewer):
        _relay(script, position)
    for _ in range(5):
        _any_move(script)
    if viewer and "draws" in script.capabilities.unasked and script.may("queues"):
        script.draw(viewer)  # A card stays in their queue only while they look at another.
        script.bring_card_to(viewer)


def race_for_spoons(script: Script, viewer: int) -> None:
    """One or two have four of a kind, and the spoons go until one is left."""
    ranks, (first, *others) = (
        shuffled(RANKS, script.random),
        shuffled(script.positions, script.random),
    )
    holders = [first, script.pick(others)] if script.may("slow_grabs") else [first]
    _deal(script, dict(zip(holders, map(four, ranks), strict=False)))
    script.deal_four(first, ranks[0])
    if script.may("slow_grabs") and script.random.random() < 0.5:
        script.draw(0)
    for position in (first, *others)[:-2]:
        script.take_spoon(position)
        if script.may("stealth") and script.random.random() < 0.4:
            _any_move(script)


def stock_runs_out(script: Script, viewer: int) -> None:
    """The stock is drawn to its last card and reshuffled, sometimes twice."""
    _deal(script, {})
    for _ in range(script.pick((1, 1, 2))):
        for count in range(len(script.state.stock)):
            goes_round = count < 3 or not script.may("queues")
            for position in script.positions if goes_round else (0,):
                _relay(script, position)
        script.expect(can_reshuffle(script.state) and script.ask_for_reshuffle(), "a reshuffle")
    _relay(script, 0)
    _any_move(script)
