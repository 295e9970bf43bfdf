"""The engine as a lean port. Its arguments are any of `shuffles`, `arrange` and `unasked`.

With `unasked`, the player who is passed a card draws it at once if they can, and a pass that makes
four of a kind takes the first spoon.
"""

import sys
from random import Random

import msgspec
from msgspec.structs import asdict, replace

import spoons
from spoons.state import Table
from spoons_verify.protocol import wire
from spoons_verify.protocol.exchange import Ask, answer
from spoons_verify.protocol.trace_format import ActionLine

UNASKED = "unasked" in sys.argv
HELLO = {"protocol": 1, "features": [*wire.FEATURES, *(w for w in sys.argv[1:] if w != "unasked")]}
if UNASKED:
    HELLO["unasked"] = ["draws", "grabs"]
random = Random(0)


def request_in(message, state):
    if message["op"] == "new":
        return spoons.rules.Proposal(**message["rules"])
    if message["op"] == "legal":
        return Ask(message["player"])
    if message["action"] == {"type": "deal"}:
        return spoons.Deal(random.sample(spoons.DECK, len(spoons.DECK)))
    if message["action"] == {"type": "reshuffle"}:
        return spoons.Reshuffle(random.sample(state.discard, len(state.discard)))
    return msgspec.convert(message, ActionLine).action


def steps_after(passed):
    seats = passed.after.seats
    place = [seat.player for seat in seats].index(passed.request.player)
    for seat in seats[place + 1 : place + 2]:
        if not seat.drawn:
            yield spoons.Draw(seat.player)
    if spoons.four_of_a_kind(seats[place].hand) and not any(seat.spoon for seat in seats):
        yield spoons.Grab(seats[place].player)


def played(state, request):
    exchange = answer(state, request)
    if UNASKED and exchange.events and isinstance(request, spoons.Pass):
        for action in steps_after(exchange):
            more = spoons.step(exchange.after, action)
            exchange = replace(exchange, after=more.state, events=exchange.events + more.events)
    return exchange


state = None
for line in sys.stdin.buffer:
    message = msgspec.json.decode(line)
    if message["op"] == "hello":
        reply = HELLO
    elif message["op"] == "arrange":
        state = replace(state, **asdict(msgspec.convert(message["state"], Table)))
        reply = {"state": wire.table_of(state)}
    else:
        exchange = played(state, request_in(message, state))
        state, reply = exchange.after, asdict(exchange.outcome())
    sys.stdout.buffer.write(msgspec.json.encode({"id": message["id"], **reply}) + b"\n")
    sys.stdout.buffer.flush()
