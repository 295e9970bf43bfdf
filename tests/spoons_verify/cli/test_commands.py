import json
import os
import pty
import subprocess
import unicodedata
from contextlib import suppress

import pytest

from spoons_verify.protocol.options import OPTIONS
from tests.support.commands import ROOT, SPOONS, in_process, spoons


def test_one_game_is_told_round_by_round_and_a_seed_repeats_it():
    first = in_process("simulate", "--players", 3, "--word", "NO").stdout
    seed = first.splitlines()[0].rpartition("seed ")[2]
    assert in_process("simulate", "--players", 3, "--word", "NO", "--seed", seed).stdout == first
    assert first.count("\nRound ") in (4, 5)
    assert first.count(" wins\n") == 1


def test_many_games_are_summed_up_with_their_seed():
    lines = in_process("simulate", "--games", 30, "--word", "X", "--seed", 7).stdout.splitlines()
    assert lines[0].endswith("seed 7")
    assert lines[1].startswith("30 games, 90 rounds")
    assert 0 < int(lines[1].split()[-3]) < 45, "a few grabs are false, but not most"
    assert sum(int(line.split()[3]) for line in lines[2:]) == 30


def test_a_trace_on_standard_output_stands_alone_with_its_word_composed():
    word = unicodedata.normalize("NFD", "Ț")
    trace = in_process("simulate", "--players", 2, "--word", word, "--seed", 1, "--out", "-").stdout
    assert '"word":"Ț"' in trace
    assert spoons("replay", "-", input=trace).returncode == 0


@pytest.mark.parametrize(
    ("option", "value"), [(o.name, value) for o in OPTIONS.values() for value in o.values]
)
def test_every_option_is_a_flag_and_its_games_replay(option, value, tmp_path):
    log, flag = tmp_path / "games.jsonl", f"--{option.replace('_', '-')}"
    in_process("simulate", flag, value, "--word", "X", "--seed", 0, "--out", log)
    header = json.loads(log.read_bytes().partition(b"\n")[0])
    assert header["rules"].get(option, OPTIONS[option].default) == value
    assert in_process("replay", "--require-finished", log).returncode == 0


def test_a_word_cannot_command_the_terminal():
    assert (
        "\x1b"
        not in in_process("simulate", "--players", 2, "--word", "\x1b[2J", "--seed", 1).stdout
    )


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
def test_a_check_that_cannot_be_run_exits_with_2(arguments, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = in_process(*arguments.split())
    assert result.returncode == 2
    assert cause in result.stderr


def test_help_and_version():
    assert "conform" in in_process("--help").stdout
    assert in_process("--version").stdout.startswith("spoons, version ")


def test_spec_writes_the_whole_specification(tmp_path):
    assert in_process("spec", tmp_path / "new").returncode == 0
    assert subprocess.run(["diff", "-r", ROOT / "spec", tmp_path / "new"]).returncode == 0


def test_progress_shows_on_a_terminal_only():
    arguments = ["simulate", "--games", "2", "--word", "X"]
    assert in_process(*arguments).stderr == ""
    ours, theirs = pty.openpty()
    command = [*SPOONS, *arguments]
    environment = os.environ | {"TERM": "xterm"}
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=theirs, env=environment)
    os.close(theirs)
    shown = b""
    with suppress(OSError):  # How Linux says that the other end is closed.
        while chunk := os.read(ours, 1000):
            shown += chunk
    os.close(ours)
    assert process.wait() == 0
    assert b"Playing" in shown
