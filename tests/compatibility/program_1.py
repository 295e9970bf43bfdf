"""A program written against release 1. It must keep running and type-checking: never edit it."""

import spoons
from spoons import (
    DECK,
    Action,
    BadRules,
    Card,
    Deal,
    Draw,
    Event,
    Grab,
    IllegalAction,
    Move,
    Pass,
    Reshuffle,
    Rules,
    Seat,
    SeatView,
    SeenEvent,
    State,
    Step,
    View,
)
from spoons_verify.stateful import EngineMachine, port_machine

rules = Rules(players=2, word="X", false_grab="own_hand", next_dealer="left")
state: State = spoons.new_game(rules)
log: list[Event] = []


def act(action: Action) -> None:
    global state
    result: Step = spoons.step(state, action)
    state = result.state
    log.extend(result.events)


deck: list[Card] = list(DECK)
act(Deal(deck=deck))
while state.stock:
    act(Draw(player=0))
    moves: tuple[Move, ...] = spoons.legal_moves(state, 0)
    act(next(move for move in moves if isinstance(move, Pass)))
act(Draw(1))
act(Pass(player=1, card="3C"))
assert spoons.can_reshuffle(state)
act(Reshuffle(order=list(state.discard)))

seat: Seat = state.seats[1]
assert (seat.player, seat.letters, seat.drawn, len(seat.waiting), seat.spoon) == (
    1,
    0,
    None,
    43,
    False,
)
assert not spoons.four_of_a_kind(seat.hand)
seen: View = spoons.view(state, 1)
assert (seen.player, seen.hand, seen.drawn, seen.spoon, seen.rules) == (
    1,
    seat.hand,
    None,
    False,
    rules,
)
assert (seen.phase, seen.out, seen.stock_size, seen.discard_size, seen.spoons_on_table) == (
    "play",
    (),
    1,
    0,
    1,
)
assert seen.seats[0] == SeatView(player=0, letters=0, hand_size=4, looking=False, waiting_size=0)

act(Grab(player=0))
assert (state.phase, state.spoons, state.out, state.rules) == ("over", 0, (0,), rules)
assert {
    spoons.Dealt(dealer=0),
    spoons.Drew(player=0, card="3C"),
    spoons.Passed(player=0, to=1, card="3C"),
    spoons.StockExhausted(),
    spoons.Discarded(player=1, card="3C"),
    spoons.Reshuffled(count=1),
    spoons.FalseGrab(player=0),
    spoons.LetterGiven(player=0, letter="X"),
    spoons.Eliminated(player=0),
    spoons.SpoonRemoved(remaining=0),
    spoons.GameWon(player=1),
} <= set(log)
overheard: tuple[SeenEvent, ...] = spoons.view_events([*log, spoons.SpoonTaken(player=1)], 2)
assert {
    spoons.HiddenDraw(player=0),
    spoons.HiddenPass(player=0, to=1),
    spoons.HiddenDiscard(player=1),
    spoons.HiddenGrab(),
} <= set(overheard)

try:
    act(Draw(1))
except IllegalAction as refusal:
    print(refusal.code, refusal.rule)
try:
    Rules(13)
except BadRules as error:
    print(error.code)
print(callable(port_machine), hasattr(EngineMachine, "TestCase"))
