"""Games that make for a given state. Not every state that meets the invariants can be reached."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import product
from random import Random
from typing import Any

from msgspec.structs import replace

from spoons import Action, Deal, Grab, Leave, Pass, Reshuffle, Rules, State, four_of_a_kind
from spoons_verify.play.builder import GoalMissed
from spoons_verify.play.decks import four, stacked
from spoons_verify.play.script import Script
from spoons_verify.protocol.exchange import Ask, Game


def routes_to(arguments: Sequence[Any]) -> Iterator[Game]:
    """Attempts to get to the first state among the arguments, and to do there what they say."""
    goal = next((each for each in arguments if isinstance(each, State)), None)
    if goal is None:
        yield from (Script(r, Random(0)).exchanges for r in arguments if isinstance(r, Rules))
        return
    # Who deals follows from the number of rounds, so each player is tried in the dealer's part.
    for turn, leave in product(range(len(goal.seats)), (False, True)[: 1 + bool(goal.out)]):
        script = Script(goal.rules, Random(0))
        with suppress(GoalMissed):
            _score(script, goal, turn, leave=leave)
            names = _four_for_the_first_spoon(goal)
            if goal.phase == "play":
                _lay_out(script, goal, names)
            for argument in arguments:
                if isinstance(argument, Action | Leave | int):
                    script.do(_recast(argument, goal, script.state, names))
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
    leaving, joining = (
        [c for c in hands[0] if c not in kind],
        [c for c in kind if c not in hands[0]],
    )
    return dict(zip(leaving + joining, joining + leaving, strict=True))


def _lay_out(script: Script, goal: State, names: dict[str, str]) -> None:
    """The cards that have gone furthest come off the stock first."""
    seats = goal.seats
    route = [(card, len(seats), False) for card in goal.discard]
    for position, seat in reversed([*enumerate(seats)]):
        route += [(seat.drawn, position, True)] if seat.drawn else []
        route += [(card, position, False) for card in seat.waiting]
    hands = {place: [names.get(c, c) for c in seat.hand] for place, seat in enumerate(seats)}
    stock = [names.get(card, card) for card in (*(card for card, _, _ in route), *goal.stock)]
    script.do(Deal(stacked(len(seats), hands, stock)))
    for _, position, drawn in route:
        script.bring_card_to(position)
        if drawn:
            script.draw(position)
    holders = [script.seats[place] for place, seat in enumerate(seats) if seat.spoon]
    for seat in sorted(holders, key=lambda seat: not four_of_a_kind(seat.hand)):
        script.do(Grab(seat.player))


def _recast(argument: Any, goal: State, state: State, names: dict[str, str]) -> Any:
    parts = {old.player: new.player for old, new in zip(goal.seats, state.seats, strict=False)}
    if isinstance(argument, int):
        return Ask(parts.get(argument, argument))
    if isinstance(argument, Deal):
        return argument
    if isinstance(argument, Reshuffle):
        return Reshuffle([names.get(card, card) for card in argument.order])
    if isinstance(argument, Pass):
        argument = replace(argument, card=names.get(argument.card, argument.card))
    return replace(argument, player=parts.get(argument.player, argument.player))
