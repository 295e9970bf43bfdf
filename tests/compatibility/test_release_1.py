"""What release 1 saved, and what was written against it, still works. Those files never change."""

import json
import pickle
import subprocess
import sys
from pathlib import Path

import pytest

from spoons import DECK, Deal, Draw, Grab, Pass, Passed, Rules, new_game, step
from tests.support.commands import in_process

HERE = Path(__file__).parent
PORT = [sys.executable, HERE / "port_1.py"]
RULES = {"players": 2, "word": "X", "false_grab": "own_hand", "next_dealer": "left"}

REPORT = {
    **dict.fromkeys(("passed", "finished"), bool),
    **dict.fromkeys(("seed", "steps", "games"), int),
    **dict.fromkeys(("covered", "untested", "limits", "warnings", "stale"), list),
    **dict.fromkeys(("failures", "known_failures"), list),
    "port": str,
}
FAILURE = {
    **dict.fromkeys(("rule", "sentence", "message", "path", "expected", "actual"), str),
    **dict.fromkeys(("repeats", "rerun"), str),
    **dict.fromkeys(("also", "actions", "trace", "stderr"), list),
    "rules": dict,
    "minimal": bool,
}


def output_of(*arguments, **options):
    return subprocess.check_output([sys.executable, *arguments], text=True, **options).splitlines()


def report_on(port, *options):
    options = ("--timeout", 20, *options, "--json", "-")
    return json.loads(in_process("conform", *options, "--", *port).stdout)


def test_a_format_1_trace_opens_whole():
    replayed, audited = (
        in_process(check, HERE / "format_1.jsonl") for check in ("replay", "audit")
    )
    assert (replayed.returncode, audited.returncode) == (0, 0)
    assert "game 1: player 11 wins after 11 rounds and 64 moves" in replayed.stdout
    assert "game 2: unfinished after 0 rounds and 1 move" in replayed.stdout
    assert "no faults in 65 states" in audited.stdout


def test_a_pickled_state_opens_whole_and_plays_on():
    state = new_game(Rules(3, "ȚĂ", "any_hand", "same"))
    for action in Deal(DECK), Grab(2), Deal(DECK), Draw(0), Pass(0, "AH"), Draw(0):
        state = step(state, action).state
    loaded = pickle.loads((HERE / "state_1.pickle").read_bytes())
    assert (loaded, hash(loaded)) == (state, hash(state))
    assert step(loaded, Pass(0, "4D")).events == (Passed(0, 1, "4D"),)


@pytest.mark.slow
def test_a_program_on_the_public_api_runs():
    assert output_of(HERE / "program_1.py") == ["game_over game.over", "bad_rules", "True True"]


def test_a_program_that_matches_on_the_unions_runs():
    assert output_of(HERE / "unions_1.py")[-2:] == [
        "1 spoon score score spoon score spoon score score spoon score",
        "True []",
    ]


@pytest.mark.slow
def test_those_programs_still_pass_a_strict_type_check(tmp_path):
    programs = HERE / "program_1.py", HERE / "unions_1.py"
    command = [sys.executable, "-m", "mypy", "--strict", *programs]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout


@pytest.mark.slow
def test_the_example_of_a_theorem_is_proved_and_its_opposite_is_not():
    assert output_of(HERE / "theorem_1.py") == ["True"]
    opposite = (HERE / "theorem_1.py").read_text("utf-8").replace(" <= ", " > ")
    assert output_of("-c", opposite) == ["False"]


@pytest.mark.slow
def test_a_port_that_dies_of_anything_new_passes_with_nothing_untested():
    report = report_on(PORT, "--steps", 20_000, "--strict")
    assert (report["passed"], report["untested"], len(report["covered"])) == (True, [], 48)
    assert {key: type(report[key]) for key in REPORT} == REPORT


@pytest.mark.parametrize(
    "new",
    [
        {"op": "view", "player": 0},
        {"op": "legal", "player": 0, "round": 1},
        {"op": "act", "action": {"type": "leave", "player": 0}},
        {"op": "act", "action": {"type": "deal"}},
        {"op": "new", "rules": RULES | {"discards": "pile"}},
    ],
)
def test_that_port_does_die(new):
    requests = [{"op": "new", "rules": RULES}, new]
    lines = "".join(json.dumps({"id": 1, **request}) + "\n" for request in requests)
    result = subprocess.run(PORT, input=lines, capture_output=True, text=True)
    assert result.stdout.count("\n") == 1
    assert result.stderr.startswith("not of release 1")


@pytest.mark.slow
def test_a_failure_keeps_its_fields_and_their_types():
    source = (HERE / "port_1.py").read_text("utf-8")
    wrong = source.replace("word[loser[", "'?' * 9 or word[loser[")
    (failure,) = report_on([sys.executable, "-c", wrong], "--steps", 0)["failures"]
    assert {key: type(failure[key]) for key in FAILURE} == FAILURE
    assert [*failure["rules"]] == [*RULES]
    assert (failure["rule"], failure["trace"][0]["format"]) == ("letter.next", 1)
