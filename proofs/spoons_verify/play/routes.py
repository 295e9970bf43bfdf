"""Games that make for a given state. Not every state that meets the invariants can be reached."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import product
from random import Random
from typing import Any

from msgspec.structs import replace

from spoons import Action, Deal, Grab, Leave, Move, Rules, State, four_of_a_kind
from spoons_verify.play.builder import GoalMissed
from spoons_verify.play.decks import four, stacked
from spoons_verify.play.renaming import renamed, renamed_state, swaps
from spoons_verify.play.script import Script
from spoons_verify.play.shrinking.adapt import by_position
from spoons_verify.protocol.exchange import Ask, Game, Request


def routes_to(arguments: Sequence[Any]) -> Iterator[Game]:
    """Attempts to get to the first state among the arguments, and to do there what they say."""
    goal = next((each for each in arguments if isinstance(each, State)), None)
    if goal is None:
        yield from (Script(r, Random(0)).exchanges for r in arguments if isinstance(r, Rules))
        return
    names = _four_for_the_first_spoon(goal)
    asked = (Ask(each) if isinstance(each, int) else each for each in arguments)
    requests = renamed((each for each in asked if isinstance(each, Action | Leave | Ask)), names)
    # Who deals follows from the number of rounds, so each player is tried in the dealer's part.
    for turn, leave in product(range(len(goal.seats)), (False, True)[: 1 + bool(goal.out)]):
        script = Script(goal.rules, Random(0))
        with suppress(GoalMissed):
            _score(script, goal, turn, leave=leave)
            if goal.phase == "play":
                _lay_out(script, renamed_state(goal, names))
            for request in requests:
                script.do(_recast(request, goal, script.state))
        yield script.exchanges


def _score(script: Script, goal: State, turn: int, *, leave: bool) -> None:
    for position, seat in enumerate(goal.seats):
        for _ in range(seat.letters):
            player = goal.seats[(position + turn) % len(goal.seats)].player
            script.lose_round(player, false_grab=True)
    for player in goal.out:
        if leave:
            script.do(Leave(player))
        else:
            script.knock_out(player, false_grab=True)


def _four_for_the_first_spoon(goal: State) -> dict[str, str]:
    """Cards to exchange, so that someone who holds a spoon had the right to be first."""
    hands = [seat.hand for seat in goal.seats if seat.spoon]
    if not hands or any(map(four_of_a_kind, hands)):
        return {}
    kind = four(hands[0][0][0])
    leaving = [card for card in hands[0] if card not in kind]
    return swaps(zip(leaving, (card for card in kind if card not in hands[0]), strict=True))


def _lay_out(script: Script, goal: State) -> None:
    """The cards that have gone furthest come off the stock first."""
    seats = goal.seats
    route = [(card, len(seats), False) for card in goal.discard]
    for position, seat in reversed([*enumerate(seats)]):
        route += [(seat.drawn, position, True)] if seat.drawn else []
        route += [(card, position, False) for card in seat.waiting]
    stock = [*(card for card, _, _ in route), *goal.stock]
    script.do(Deal(stacked(len(seats), {n: seat.hand for n, seat in enumerate(seats)}, stock)))
    for _, position, drawn in route:
        script.bring_card_to(position)
        if drawn:
            script.draw(position)
    holders = [script.seats[place] for place, seat in enumerate(seats) if seat.spoon]
    for seat in sorted(holders, key=lambda seat: not four_of_a_kind(seat.hand)):
        script.do(Grab(seat.player))


def _recast(request: Request, goal: State, state: State) -> Request:
    if not isinstance(request, Move | Leave | Ask):
        return request
    player = by_position(request.player, goal, state)
    return request if player is None else replace(request, player=player)
