"""A trace with all that format 2 adds opens in every later release. That file never changes."""

from pathlib import Path

from tests.support.commands import in_process


def test_a_format_2_trace_opens_whole():
    trace = Path(__file__).with_name("format_2.jsonl")
    result = in_process("replay", "--strict", "--require-finished", trace)
    assert result.returncode == 0
    assert "game 1: player 2 wins after 2 rounds and 8 moves" in result.stdout
    assert "game 2: player 1 wins after 1 round and 5 moves" in result.stdout
    assert "13 actions, 13 states, 11 event lists and 1 move list" in result.stdout
    assert "1 reshuffle, 4 eliminations, 1 resumption, 1 late move and 2 messages" in result.stdout
