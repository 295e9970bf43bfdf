import os
import pty
import subprocess
import unicodedata
from contextlib import suppress

import pytest

from tests.support.commands import ROOT, SPOONS, spoons


def test_one_game_is_told_round_by_round_and_a_seed_repeats_it():
    first = spoons("simulate", "--players", 3, "--word", "NO").stdout
    seed = first.splitlines()[0].rpartition("seed ")[2]
    assert spoons("simulate", "--players", 3, "--word", "NO", "--seed", seed).stdout == first
    assert first.count("\nRound ") in (4, 5)
    assert first.count(" wins\n") == 1


def test_many_games_are_summed_up_with_their_seed():
    lines = spoons("simulate", "--games", 30, "--word", "X", "--seed", 7).stdout.splitlines()
    assert lines[0].endswith("seed 7")
    assert lines[1].startswith("30 games, 90 rounds")
    assert 0 < int(lines[1].split()[-3]) < 45, "a few grabs are false, but not most"
    assert sum(int(line.split()[3]) for line in lines[2:]) == 30


def test_a_trace_on_standard_output_stands_alone_with_its_word_composed():
    word = unicodedata.normalize("NFD", "Ț")
    trace = spoons("simulate", "--players", 2, "--word", word, "--seed", 1, "--out", "-").stdout
    assert '"word":"Ț"' in trace
    assert spoons("replay", "-", input=trace).returncode == 0


def test_a_word_cannot_command_the_terminal():
    assert "\x1b" not in spoons("simulate", "--players", 2, "--word", "\x1b[2J", "--seed", 1).stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("simulate --players 13", "2 to 12 players, not 13"),
        ("simulate --word=", "1 to 32 letters, not 0"),
        ("simulate --out no/such/file", "its directory does not exist"),
        ("simulate --out .", "it is a directory"),
        ("verify --max-players 13", "not in the range"),
        ("conform", "Missing argument"),
        ("conform --timeout nan -- true", "above 0"),
        ("conform --json x --junit x -- true", "two outputs"),
        ("audit --word= x", "1 to 32 letters"),
        ("audit .", "Is a directory"),
        ("dance", "No such command"),
    ],
)
def test_a_check_that_cannot_be_run_exits_with_2(arguments, cause, tmp_path):
    result = spoons(*arguments.split(), cwd=tmp_path)
    assert result.returncode == 2
    assert cause in result.stderr


def test_help_and_version():
    assert "conform" in spoons("--help").stdout
    assert spoons("--version").stdout.startswith("spoons, version ")


def test_a_reader_that_leaves_early_causes_no_complaint():
    command = [*SPOONS, "simulate", "--games", "50", "--out", "-"]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    process.stdout.close()
    assert process.stderr.read().count(b"\n") == 1  # The rules and the seed.
    assert process.wait() == 141


def test_spec_writes_the_whole_specification(tmp_path):
    assert spoons("spec", tmp_path / "new").returncode == 0
    assert subprocess.run(["diff", "-r", ROOT / "spec", tmp_path / "new"]).returncode == 0


def test_progress_shows_on_a_terminal_only():
    assert spoons("verify", "--max-players", 2).stderr == ""
    ours, theirs = pty.openpty()
    command = [*SPOONS, "verify", "--max-players", "2"]
    environment = os.environ | {"TERM": "xterm"}
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=theirs, env=environment)
    os.close(theirs)
    shown = b""
    with suppress(OSError):  # How Linux says that the other end is closed.
        while chunk := os.read(ours, 1000):
            shown += chunk
    os.close(ours)
    assert process.wait() == 0
    assert b"Proving" in shown
