"""What release 2 saved, and what was written against it, still works. Those files never change."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from spoons import DECK, Deal, Draw, Leave, Pass, Passed, Rules, new_game, step
from spoons_verify.server import read_state
from tests.support.commands import in_process

HERE = Path(__file__).parent
ALL = ["errors", "events", "legal"]
SMALL = {"players": [3], "word": ["NO"]}
AVOIDABLE = ["refusals", "false_grabs", "queues", "stealth", "slow_grabs", "secret_grabs"]


def typed(**names):
    kinds = {"bool": bool, "int": int, "str": str, "list": list, "dict": dict}
    return {name: kinds[kind] for kind, each in names.items() for name in each.split()}


VERDICT = typed(bool="passed", int="status", list="failures limits warnings errors checked")
CHECKED = typed(str="name summary", bool="passed", dict="counts", list="notes")
FAILURE = typed(str="rule sentence message path", list="hints")
OF_A_RUN = typed(
    str="port",
    int="seed steps games",
    bool="finished",
    list="covered untested stale known_failures",
)
OF_A_PORT = typed(str="repeats rerun", dict="rules", list="actions trace also stderr") | typed(
    bool="minimal"
)
REPLAY_COUNTS = typed(
    int="games unfinished_games actions states event_lists move_lists reshuffles eliminations "
    "resumptions late_moves messages messages_checked lines_skipped lines_after_a_fault"
)


def assert_has(record, fields):
    assert {key: type(record[key]) for key in fields} == fields


def report_of(command, *arguments):
    result = in_process(command, "--json", "-", *arguments)
    report = json.loads(result.stdout)
    assert_has(report, VERDICT)
    assert (report["status"], report["passed"]) == (result.returncode, result.returncode == 0)
    for checked in report["checked"]:
        assert_has(checked, CHECKED)
    for failure in report["failures"]:
        assert_has(failure, FAILURE)
        assert {"expected", "actual"} <= {*failure}
    return report


def conform(hello, *faults, flags=()):
    port = sys.executable, HERE / "port_2.py", json.dumps(hello), *faults
    report = report_of("conform", "--timeout", 30, "--steps", 3000, *flags, "--", *port)
    assert_has(report, OF_A_RUN)
    return report


def test_a_state_saved_as_json_opens_whole_and_plays_on():
    state = new_game(Rules(4, "ȚĂ", "any_hand", "same", "refused", "stock", "when_no_four"))
    for action in Leave(2), Deal(DECK), Draw(0), Pass(0, "AH"), Draw(0):
        state = step(state, action).state
    loaded = read_state((HERE / "state_2.json").read_bytes())
    assert (loaded, hash(loaded)) == (state, hash(state))
    assert step(loaded, Pass(0, "4D")).events == (Passed(0, 1, "4D"),)


def test_a_server_runs_and_its_log_passes(tmp_path):
    log = tmp_path / "server.jsonl"
    log.write_bytes(subprocess.check_output([sys.executable, HERE / "server_2.py"]))
    report = report_of("replay", "--strict", "--require-finished", "--game-key", "table", log)
    counts = report["checked"][0]["counts"]
    assert report["passed"]
    assert_has(counts, REPLAY_COUNTS)
    names = "games", "actions", "resumptions", "late_moves", "messages", "eliminations"
    assert [counts[name] for name in names] == [2, 9, 1, 1, 11, 3]


@pytest.mark.slow
def test_the_programs_still_pass_a_strict_type_check(tmp_path):
    programs = HERE / "server_2.py", HERE / "properties_2.py"
    command = [sys.executable, "-m", "mypy", "--strict", *programs]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout


@pytest.mark.slow
def test_properties_keep_their_answers_and_verify_its_fields(tmp_path):
    flags = "--max-players", 2, "--jobs", 1, "--save", tmp_path, "--json", "-"
    result = in_process("verify", "--properties", HERE / "properties_2.py", *flags)
    report = json.loads(result.stdout)
    assert (result.returncode, report["proved"]) == (1, False)
    assert_has(report, typed(int="paths", list="theorems witnesses"))
    for witness in report["witnesses"]:
        assert_has(witness, typed(str="name statement", bool="shown"))
    theorems = {theorem["name"]: theorem for theorem in report["theorems"]}
    for theorem in theorems.values():
        assert_has(theorem, typed(str="statement status", list="rules players", int="obligations"))
    refuted = theorems.pop("nobody_has_a_letter")
    assert (refuted["status"], refuted["statement"]) == ("refuted", "Nobody has a letter.")
    assert {"rule", "rules", "state", "actions", "text", "game"} <= {*refuted["counterexample"]}
    assert {theorem["status"] for theorem in theorems.values()} == {"proved"}
    assert {"stock_is_never_too_big", "nobody_comes_back"} <= {*theorems}
    assert report_of("replay", tmp_path / "nobody_has_a_letter.jsonl")["passed"]


HOUSE_RULES = {"early_grab": ["refused"], "discards": ["stock"], "reshuffle": ["when_no_four"]}
BOTH_WAYS = {"early_grab": ["loses", "refused"], "discards": ["pile", "stock"]}
ADDITIONS = {
    "refused grabs, cards under the stock": ([], BOTH_WAYS, [], "grab.too_early pass.under_stock"),
    "no reshuffle": ([], {"reshuffle": ["when_no_four"]}, [], "reshuffle.no_four"),
    "leave": (["leave"], {}, [], "player.leave"),
    "view": (["view"], {}, [], "view.secrets"),
    "shuffles": (["shuffles"], {}, [], "deal.order"),
    **{value: ([], {}, [value], "grab.first game.win") for value in AVOIDABLE[:-1]},
    "secret_grabs": (["view"], {}, ["secret_grabs"], "view.secrets"),
    "all at once": (["leave", "shuffles", "view"], HOUSE_RULES, AVOIDABLE, "pass.under_stock"),
}


@pytest.mark.slow
@pytest.mark.parametrize("addition", ADDITIONS)
def test_a_port_with_an_addition_passes_and_is_sent_nothing_else(addition):
    features, supports, avoid, covered = ADDITIONS[addition]
    report = conform({"features": ALL + features, "supports": SMALL | supports, "avoid": avoid})
    assert report["passed"], report["failures"]
    assert {*covered.split()} <= {*report["covered"]}


@pytest.mark.slow
def test_a_port_that_shuffles_unasked_passes():
    report = conform({"name": "eager", "features": [*ALL, "shuffles"], "supports": SMALL})
    assert (report["passed"], report["port"]) == (True, "eager")


@pytest.mark.slow
def test_a_list_of_known_failures_excuses_them_and_nothing_else():
    hello = {"features": ALL, "supports": SMALL}
    flags = "--known-failures", HERE / "known_failures_2.txt"
    report = conform(hello, "letter", "already_looking", flags=flags)
    assert (report["passed"], report["stale"]) == (True, [])
    assert {each["rule"] for each in report["known_failures"]} == {"letter.next", "draw.single"}

    report = conform(hello, "letter", "remaining", flags=flags)
    (failure,) = report["failures"]
    assert (report["status"], report["stale"]) == (1, ["draw.single"])
    assert (failure["rule"], failure["repeats"]) == ("spoons.removal", "alone")
    assert failure["actual"] == failure["expected"] + 1
    assert_has(failure, OF_A_PORT | typed(dict="before"))


@pytest.mark.slow
def test_a_leak_keeps_its_fields():
    (failure,) = conform({"features": ["view"], "supports": SMALL}, "leak")["failures"]
    assert (failure["rule"], failure["path"][:4]) == ("view.secrets", "view")
    assert_has(failure, typed(int="viewer", str="secret", dict="twin", list="views"))
    assert_has(failure["twin"], typed(dict="rules", list="actions trace"))


def test_a_failure_in_a_file_keeps_its_fields(tmp_path):
    lines = (HERE / "format_2.jsonl").read_text("utf-8").splitlines(keepends=True)
    lines[5] = lines[5].replace('"drawn":"4S"', '"drawn":"3H"')
    log = tmp_path / "wrong.jsonl"
    log.write_text("".join(lines[:6]), "utf-8")
    (replayed,) = report_of("replay", log)["failures"]
    assert (replayed["file"], replayed["line"], replayed["game"]) == (str(log), 6, 1)
    assert (replayed["rule"], replayed["path"]) == ("draw.stock", "state.seats[0].drawn")
    assert_has(replayed, typed(str="expected actual"))

    report = report_of("audit", log)
    audited = report["failures"][0]
    assert (audited["file"], audited["line"], audited["game"]) == (str(log), 6, None)
    assert (audited["rule"], audited["states"], audited["last_line"]) == ("cards.conserved", 1, 6)
    assert_has(report["checked"][0]["counts"], typed(int="states cards faults"))
