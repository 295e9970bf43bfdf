"""What a run says, saves and replays."""

import json
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from spoons_verify.conformance.session import RESTARTS
from tests.support.commands import SPOONS, in_process
from tests.support.kit import conform, odd_port, rules_of, run_kit
from tests.support.styled_port import StyledPort
from tests.support.talking import finds_a_fault


@pytest.mark.slow
def test_a_ports_text_stays_text_in_the_terminal_and_in_xml(tmp_path):
    result, _ = conform(odd_port("nasty"), "--junit", tmp_path / "report.xml", steps=0)
    assert not {"\x1b", "\x00"} & set(result.stderr)
    assert "[bold]<b>&" in result.stderr
    suite = ElementTree.parse(tmp_path / "report.xml").find("testsuite")
    assert suite.get("failures") == "1"
    assert "]]></script>" in suite.find("testcase[@name='round.phases']/failure").text


@pytest.mark.slow
def test_a_wrong_answer_comes_with_the_ports_standard_error():
    result, report = conform(odd_port("nasty"), steps=0)
    assert "[bold]<b>&" in report["failures"][0]["stderr"][-1]
    assert "The end of its standard error" in result.stderr


@pytest.mark.parametrize("style", [{"supports": {"word": ["PIG"]}}, {"deals": "asked"}])
def test_a_run_that_compares_nothing_is_no_pass(style):
    report = run_kit(steps=0, **style)
    assert (report["status"], report["passed"]) == (2, False)
    assert "nothing was checked" in report["text"]


def dies_of(*refusals):
    def tamper(request, reply):
        assert reply.get("error") not in refusals, "no such card"
        return reply

    return tamper


@pytest.mark.parametrize("style", [{}, {"deals": "unasked"}], ids=["supplied", "own"])
def test_the_run_goes_on_after_a_crash_and_finds_other_faults(style):
    report = run_kit("spoon_not_removed", tamper=dies_of("card_not_held"), **style)
    assert sorted(rules_of(report["failures"])) == ["protocol.replies", "spoons.removal"]
    assert "started again 1 time" in report["text"]


def test_a_port_that_keeps_crashing_is_given_up():
    def dies_of_new(request, reply):
        assert request["op"] != "new"
        return reply

    report = run_kit(tamper=dies_of_new)
    assert (report["status"], report["finished"]) == (1, False)
    assert f"started again {RESTARTS} times" in report["text"]


def test_a_crash_after_a_wrong_state_is_the_same_fault_and_the_run_goes_on():
    def loses_discards_and_crashes(request, reply):
        assert "reshuffled" not in [event["type"] for event in reply.get("events", ())]
        if len(reply.get("state", {}).get("discard", ())) > 0:
            reply["state"]["discard"] = []
        return reply

    report = run_kit(tamper=loses_discards_and_crashes, shrink_steps=0)
    assert rules_of(report["failures"]) == ["pass.discard"]
    assert "after its state had gone wrong, the port crashed" in report["warnings"][0]
    assert report["games"] > 30


@pytest.mark.slow
def test_a_leak_is_a_failure_that_can_be_saved_replayed_and_listed_as_known(tmp_path):
    def shows_the_stock(request, reply):
        if "view" in reply:
            return reply | {"view": [reply["view"], table["stock"][:1]]}
        table.update(reply.get("state", {}))
        return reply

    table, style = {}, {"features": ("view",), "shrink_steps": 20_000}
    assert "view.secrets" in run_kit(**style)["covered"]
    style["tamper"] = shows_the_stock
    assert {*rules_of(run_kit(save=tmp_path, **style)["failures"])} == {"view.secrets"}
    assert run_kit(replay=tmp_path / "view.secrets.jsonl", **style)["status"] == 1
    assert run_kit(known=["view.secrets"], **style)["passed"]


def test_saving_replaces_earlier_failures_and_spares_other_files(tmp_path):
    run_kit("spoon_not_removed", save=tmp_path, steps=0)
    (tmp_path / "grab.once.jsonl").write_text("my own notes\n")
    run_kit("deal_moves_right", save=tmp_path, steps=0)
    assert sorted(path.name for path in tmp_path.iterdir()) == [
        "dealer.left.jsonl",
        "grab.once.jsonl",
    ]
    for faults in ("deal_moves_right",), ():
        report = run_kit(*faults, replay=tmp_path / "dealer.left.jsonl", save=tmp_path)
        assert (report["status"], (tmp_path / "dealer.left.jsonl").exists()) == (len(faults), True)


def trace(tmp_path, *tables, **notes):
    lines = []
    for players in tables:
        lines += [{"format": 1, "rules": {"players": players}, **notes}, {"legal": 0, "moves": []}]
    (tmp_path / "trace.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    return tmp_path / "trace.jsonl"


def test_a_line_that_a_replay_skips_is_a_warning(tmp_path):
    path = trace(tmp_path, 3)
    path.write_text(path.read_text() + "server restarted\n")
    report = run_kit(replay=path)
    assert (report["status"], report["warnings"][0][:14]) == (0, "skipped 1 line")
    assert not [limit for limit in report["limits"] if "skipped" in limit]
    assert run_kit(replay=path, strict=True)["status"] == 1


def test_a_replay_counts_what_it_leaves_out(tmp_path):
    report = run_kit(replay=trace(tmp_path, 2, 3, 4), supports={"players": [3]})
    assert (report["status"], report["steps"]) == (0, 2)
    assert "2 of the file's 3 games and 4 of its 6 steps were left out" in report["text"]


@pytest.mark.parametrize(
    ("tables", "notes", "style", "cause"),
    [
        ((2,), {}, {"supports": {"players": [3]}}, "nothing to replay"),
        ((3,), {}, {"supports": {"players": [3]}, "features": ()}, "nothing to replay"),
        ((3, 2), {"name": "moves.legal"}, {"supports": {"players": [3]}}, "the failing step"),
        ((3,), {}, {"deals": "asked"}, "shuffles for itself"),
        ((1,), {}, {}, "no game has started"),
    ],
)
def test_a_replay_that_misses_its_point_is_no_pass(tables, notes, style, cause, tmp_path):
    report = run_kit(replay=trace(tmp_path, *tables, **notes), **style)
    assert (report["status"], report["passed"]) == (2, False)
    assert cause in report["text"]


@pytest.mark.slow
def test_the_rerun_command_survives_a_newline_in_an_argument(tmp_path):
    program = f"import runpy, sys\nsys.argv[1:] = ['two_faults']\nrunpy.run_path({odd_port()[1]!r})"
    options = "--steps", 0, "--save", tmp_path, "--", sys.executable, "-c", program
    text = in_process("conform", *options).stdout
    rerun = next(line for line in text.splitlines() if "Rerun: " in line).partition("Rerun: ")[2]
    script = f'spoons() {{ "{SPOONS[0]}" -m spoons_verify "$@"; }}; {rerun}'
    again = subprocess.run(["bash", "-c", script], capture_output=True, text=True)
    assert (again.returncode, "FAIL draw.stock" in again.stdout) == (1, True)


def test_the_quick_search_tells_a_faulty_port_from_a_right_one():
    assert finds_a_fault(lambda: StyledPort("two_spoons"), steps=0)
    assert not finds_a_fault(StyledPort, steps=0)
