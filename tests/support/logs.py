"""Small trace files for tests to read and to spoil."""

import json
from random import Random

from spoons import Rules
from spoons_verify.play.decks import four
from spoons_verify.play.script import Script
from spoons_verify.protocol.exchange import Ask
from spoons_verify.protocol.trace_format import trace_lines


def sample():
    """The records of a whole game of two rounds, which player 1 wins. Line 2 is the first deal."""
    script = Script(Rules(2, "ȚĂ"), Random(0))
    script.deal({1: four("T")}, top=("7H",))
    script.draw(1)
    script.bring_card_to(2)
    script.draw(0)
    script.do(Ask(0))
    script.grab(1)
    script.lose_round(0, false_grab=True)
    return records_of(script.exchanges)


def records_of(exchanges):
    return [json.loads(line) for line in trace_lines(exchanges)]


def as_lines(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def saved(folder, content, name="log.jsonl"):
    """Write records, text or bytes to a file."""
    content = as_lines(content) if isinstance(content, list) else content
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return str(folder / name)


def long_game():
    """The records of one round of over 20,000 moves."""
    script, records = Script(Rules(4), Random(0)), []
    script.deal()
    while len(records) <= 20_000:
        for position in script.positions:
            script.drain(position)
        script.reshuffle()
        records += records_of(script.exchanges)
        script.exchanges.clear()
    return records
