"""The least that a replay must do: decode each line of a trace, and step the engine."""

import sys
from pathlib import Path

import msgspec

import spoons
from spoons_verify.protocol.trace_format import ActionLine

with Path(sys.argv[1]).open("rb") as lines:
    for line in lines:
        record = msgspec.json.decode(line)
        if "rules" in record:
            state = spoons.new_game(spoons.Rules(**record["rules"]))
        else:
            state = spoons.step(state, msgspec.convert(record, ActionLine).action).state
