"""What release 1 saved, and what was written against it, still works. Those files never change."""

import subprocess
import sys
from pathlib import Path

from tests.support.commands import spoons

HERE = Path(__file__).parent


def test_a_format_1_trace_opens_whole():
    replayed, audited = (spoons(check, HERE / "format_1.jsonl") for check in ("replay", "audit"))
    assert (replayed.returncode, audited.returncode) == (0, 0)
    assert "game 1: player 11 wins after 11 rounds and 64 moves" in replayed.stdout
    assert "game 2: unfinished after 0 rounds and 1 move" in replayed.stdout
    assert "no faults in 65 states" in audited.stdout


def test_a_program_on_the_public_api_runs():
    output = subprocess.check_output([sys.executable, HERE / "program_1.py"], text=True)
    assert output.splitlines() == ["game_over game.over", "bad_rules", "True True"]


def test_that_program_still_passes_a_strict_type_check(tmp_path):
    command = [sys.executable, "-m", "mypy", "--strict", HERE / "program_1.py"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout
