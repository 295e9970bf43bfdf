"""A server written against release 2. It must keep running and type-checking: never edit it.

It writes the log of two tables to standard output. The first is restarted in mid-round.
"""

import json
import sys
from random import Random

import spoons
from spoons import Action, Draw, Grab, IllegalAction, Leave, Rules, State
from spoons_verify.server import (
    BadJSON,
    Recorder,
    due_shuffle,
    read_action,
    read_event,
    read_state,
    read_view,
    to_json,
)

chance = Random(2)


def play(recorder: Recorder, state: State, action: Action | Leave | None, round: int) -> State:
    assert action is not None
    assert read_action(to_json(action)) == action
    step = spoons.step(state, action)
    recorder.accepted(action, step, round=round if isinstance(action, Draw | Grab) else None)
    for seat in step.state.seats:
        seen = spoons.view(step.state, seat.player)
        told = spoons.view_events(step.events, seat.player)
        assert read_view(to_json(seen).encode()) == seen
        assert tuple(read_event(json.loads(to_json(event))) for event in told) == told
        message = {"view": seen, "events": told}
        recorder.sent(seat.player, to_json(message) if seat.player else message)
    return step.state


state = spoons.new_game(Rules(3, "X", early_grab="refused"))
recorder = Recorder(sys.stdout, state, labels={"table": "t1"})
state = play(recorder, state, due_shuffle(state, chance), 1)
assert due_shuffle(state, chance) is None
try:
    spoons.step(state, Draw(1))
except IllegalAction as refusal:
    recorder.refused(Draw(1), refusal.code, state, round=1)

other = spoons.new_game(Rules(2, "X"))
old = Recorder(sys.stdout, other, labels={"table": "t2"}, format=1)
for action in spoons.Deal(spoons.DECK), Grab(0):
    step = spoons.step(other, action)
    old.accepted(action, step)
    other = step.state

saved: str = to_json(state)
state = read_state(saved)
recorder = Recorder(sys.stdout, state, round=1, labels={"table": "t1"})
state = play(recorder, state, Draw(0), 1)
state = play(recorder, state, Leave(1), 1)
state = play(recorder, state, due_shuffle(state, chance), 2)
recorder.refused(Grab(2), "late", state, round=1)
state = play(recorder, state, Leave(0), 2)
assert state.phase == "over"


def broken_rule(source: str) -> str | None:
    try:
        read_state(source)
    except BadJSON as error:
        return error.rule
    sys.exit("a wrong state was read")


assert issubclass(BadJSON, ValueError)
assert broken_rule(saved.replace('"spoons":2', '"spoons":1')) == "spoons.count"
assert broken_rule(saved[:-1]) is None
