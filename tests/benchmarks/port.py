"""The engine as a lean port, which with the argument `shuffles` does its own shuffling."""

import sys
from random import Random

import msgspec

import spoons
from spoons_verify.protocol import wire
from spoons_verify.protocol.exchange import Ask, answer
from spoons_verify.protocol.trace_format import ActionLine

random, state = Random(0), None
for line in sys.stdin.buffer:
    message = msgspec.json.decode(line)
    if message["op"] == "hello":
        reply = {"protocol": 1, "features": [*wire.FEATURES, *sys.argv[1:]]}
    else:
        if message["op"] == "new":
            request = spoons.rules.Proposal(**message["rules"])
        elif message["op"] == "legal":
            request = Ask(message["player"])
        elif message["action"] == {"type": "deal"}:
            request = spoons.Deal(random.sample(spoons.DECK, len(spoons.DECK)))
        elif message["action"] == {"type": "reshuffle"}:
            request = spoons.Reshuffle(random.sample(state.discard, len(state.discard)))
        else:
            request = msgspec.convert(message, ActionLine).action
        exchange = answer(state, request)
        state, reply = exchange.after, msgspec.structs.asdict(exchange.outcome())
    sys.stdout.buffer.write(msgspec.json.encode({"id": message["id"], **reply}) + b"\n")
    sys.stdout.buffer.flush()
