from xml.etree import ElementTree

from spoons_verify.protocol.rulebook import wire_rules
from tests.support.commands import spoons
from tests.support.kit import conform, odd_port


def test_a_ports_text_stays_text_in_the_terminal_and_in_xml(tmp_path):
    result, _ = conform(odd_port("nasty"), "--junit", tmp_path / "report.xml")
    assert not {"\x1b", "\x00"} & set(result.stderr)
    assert "[bold]<b>&" in result.stderr
    suite = ElementTree.parse(tmp_path / "report.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == (str(len(wire_rules())), "1")
    assert "]]></script>" in suite.find("testcase[@name='round.phases']/failure").text


def known(tmp_path, text):
    (tmp_path / "known.txt").write_text(text, encoding="utf-8-sig", newline="\r\n")
    return "--known-failures", tmp_path / "known.txt"


def test_known_failures_pass_and_others_still_fail(tmp_path):
    _, report = conform(odd_port("two_faults"), *known(tmp_path, "draw.stock  # soon\n\ngrab.once"))
    assert (report["passed"], len(report["known_failures"])) == (True, 2)
    _, report = conform(odd_port("two_faults"), *known(tmp_path, "draw.stock"))
    assert [failure["rule"] for failure in report["failures"]] == ["grab.once"]


def test_a_stale_known_failure_fails(tmp_path):
    result, report = conform(odd_port("none"), *known(tmp_path, "grab.once"))
    assert (report["passed"], report["stale"]) == (False, ["grab.once"])
    assert "remove the stale entry" in result.stderr


def test_a_crash_cannot_be_excused(tmp_path):
    assert not conform(odd_port("crashes"), *known(tmp_path, "protocol.replies"))[1]["passed"]


def test_an_unknown_rule_in_the_list_is_an_error(tmp_path):
    result = spoons("conform", *known(tmp_path, "\ngrab.twice"), "--", *odd_port("none"))
    assert result.returncode == 2
    assert 'known.txt, line 2: "grab.twice" is not the ID of a rule' in result.stderr


def test_a_file_with_no_game_cannot_be_replayed():
    trace = '{"format":1,"rules":{"players":1}}\n{"legal":0,"moves":[]}'
    result = spoons("conform", "--replay", "-", "--", *odd_port("none"), input=trace)
    assert result.returncode == 2
    assert "no game has started" in result.stderr


def test_a_crash_after_a_wrong_state_is_the_same_fault_and_the_run_goes_on():
    _, report = conform(odd_port("loses_discards_and_crashes"))
    assert [failure["rule"] for failure in report["failures"]] == ["pass.discard"]
    assert report["games"] > 30
