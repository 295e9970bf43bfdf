"""Each check, from the command line to its four forms, which must tell one truth."""

import json
import re
from xml.etree import ElementTree

import pytest

from tests.support.commands import in_process
from tests.support.kit import odd_port
from tests.support.logs import sample, saved

WORDS = ["PASSED", "FAILED", "NOT CHECKED"]


def agreed(folder, command, *arguments):
    """The JSON report and the page, once every form has been held to that report."""
    files = {form: folder / f"report.{form}" for form in ("json", "junit", "html")}
    flags = [word for form, file in files.items() for word in (f"--{form}", file)]
    result = in_process(command, *flags, *arguments)
    report, page = json.loads(files["json"].read_bytes()), files["html"].read_text("utf-8")
    suite, text = ElementTree.parse(files["junit"]).find("testsuite"), result.stdout + result.stderr

    assert (report["status"], report["passed"]) == (result.returncode, result.returncode == 0)
    word = WORDS[1 if report["failures"] else report["status"]]
    assert f"<h1>{word} " in page
    assert (word == "PASSED") == (suite.get("failures") == suite.get("errors") == "0")
    assert (word == "PASSED") == ("PASSED" in text)
    assert bool(report["errors"]) == (suite.get("errors") != "0")

    rules = {failure["rule"] for failure in report["failures"]} | {*report.get("stale", ())}
    red = {case.get("name").split()[-1] for case in suite.findall("testcase[failure]")}
    assert red - {"warnings"} == rules
    assert all(rule in text and rule in page for rule in rules)
    for sentence in report["limits"] + [each["summary"] for each in report["checked"]]:
        assert sentence in suite.find("system-out").text
    return report, page


def spoilt():
    records = sample()
    records[3]["state"]["stock"][0] = "TS"
    return records


@pytest.mark.parametrize("command", ["replay", "audit"])
@pytest.mark.parametrize(
    ("records", "flags", "status"),
    [
        (sample(), [], 0),
        (spoilt(), [], 1),
        ([*sample(), {"note": "no line of a game"}], ["--strict"], 1),
        ([], [], 2),
    ],
    ids=["right", "wrong", "warning", "empty"],
)
def test_a_check_of_a_log(tmp_path, command, records, flags, status):
    report, _ = agreed(tmp_path, command, saved(tmp_path, records), *flags)
    assert report["status"] == status


def test_a_replay_with_a_known_failure_and_then_with_a_stale_one(tmp_path):
    records = sample()
    records[3]["events"] = []
    log, known = saved(tmp_path, records), saved(tmp_path, "draw.stock\n", "known")
    report, page = agreed(tmp_path, "replay", log, "--known-failures", known)
    assert (report["status"], len(report["known_failures"])) == (0, 1)
    assert re.findall('data-status="(.*?)"', page) == ["known"]
    report, _ = agreed(tmp_path, "replay", saved(tmp_path, sample()), "--known-failures", known)
    assert (report["status"], report["stale"]) == (1, ["draw.stock"])


@pytest.mark.slow
def test_a_port_with_two_faults_has_the_same_rules_in_doubt_in_every_form(tmp_path):
    port = odd_port("two_faults")
    report, page = agreed(tmp_path, "conform", "--steps", 0, "--timeout", 60, "--", *port)
    assert "refusal.unchanged" in report["in_doubt"]
    green = re.findall(r">([\w.]+)</code>", re.search(r"\d+ passed<.*?</details>", page, re.S)[0])
    plain = ElementTree.parse(tmp_path / "report.junit").iterfind(".//testcase")
    assert green == [case.get("name") for case in plain if not len(case)]
    assert {*green} == {*report["covered"]} - {*report["in_doubt"]}
