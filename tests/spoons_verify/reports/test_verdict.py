"""Every form of a report says the same, because each is drawn from the one verdict."""

import json
import re
import shlex
import tracemalloc
from io import BytesIO
from itertools import product
from xml.etree import ElementTree

import pytest

from spoons_verify.cli.reporting import Reports
from spoons_verify.files import CannotRun
from spoons_verify.reports.as_json import write_json
from spoons_verify.reports.as_junit import write_junit
from spoons_verify.reports.as_text import TextReport
from spoons_verify.reports.failure import Failure
from spoons_verify.reports.page import write_page
from spoons_verify.reports.verdict import CheckVerdict
from tests.support.verdicts import leak, on_a_port, queued, wrong_queue


def written(write, verdict):
    write(verdict, stream := BytesIO())
    return stream.getvalue().decode()


def text_of(verdict):
    return "\n".join(line.text for line in TextReport(verdict).whole())


def passes_in_each_form(verdict):
    suite = ElementTree.fromstring(written(write_junit, verdict)).find("testsuite")
    for count, tag in ("failures", "failure"), ("errors", "error"), ("skipped", "skipped"):
        assert int(suite.get(count)) == len(suite.findall(f"testcase/{tag}"))
    assert int(suite.get("tests")) == len(suite.findall("testcase")) > 0
    return {
        "text": text_of(verdict).splitlines()[-1].startswith("PASSED"),
        "json": json.loads(written(write_json, verdict))["passed"],
        "junit": suite.get("failures") == suite.get("errors") == "0",
        "page": "<h1>PASSED" in written(write_page, verdict),
    }


FAULT = Failure("grab.once", "wrong")
KNOWN = Failure("grab.once", "as ever", known=True)


@pytest.mark.parametrize(
    ("status", "failures", "facts"),
    [
        (0, [], {}),
        (0, [], {"strict": True}),
        (0, [KNOWN], {"strict": True}),
        (0, [], {"warning": "odd"}),
        (1, [], {"warning": "odd", "strict": True}),
        (1, [FAULT], {}),
        (1, [KNOWN, FAULT], {}),
        (1, [Failure("view.secrets", "a rule that was not planned for")], {}),
        (1, [FAULT], {"checked": 0}),
        (1, [], {"stale": ["deal.order"]}),
        (2, [], {"checked": 0}),
        (2, [KNOWN], {"checked": 0}),
        (2, [], {"error": "cut off"}),
        (2, [FAULT], {"error": "cut off"}),
    ],
)
def test_the_status_and_all_four_forms_agree(status, failures, facts):
    verdict = on_a_port(*failures, **facts)
    assert verdict.status == status
    assert {*passes_in_each_form(verdict).values()} == {status == 0}


def test_of_several_files_the_worst_decides_and_each_keeps_its_own_warnings():
    for first, second in product(range(3), repeat=2):
        verdict = CheckVerdict("replay", strict=True)
        for name, status in ("a", first), ("b", second):
            if status == 1:
                verdict.warn("a line was skipped")
            verdict.conclude(name, "read", checked=status != 2)
        assert [subject.status for subject in verdict.subjects] == [first, second]
        assert verdict.status == max(first, second)
        assert passes_in_each_form(verdict)["junit"] == (first == second == 0)


def test_a_verdict_that_was_never_concluded_is_no_pass():
    verdict = CheckVerdict("audit")
    verdict.close()
    assert verdict.status == 2
    verdict = on_a_port()
    verdict.fail(FAULT)
    verdict.close()
    assert verdict.status == 1


def test_an_error_in_mid_check_replaces_the_old_report_and_keeps_the_faults(tmp_path, capsys):
    (report := tmp_path / "report.json").write_text('{"passed": true}')
    with Reports(json=str(report)).verdict("replay", []) as verdict:
        verdict.fail(Failure("grab.once", "wrong", file="log", line=3))
        raise CannotRun("log, line 9: cut off")
    said = json.loads(report.read_bytes())
    assert (said["passed"], said["status"], said["errors"]) == (False, 2, ["log, line 9: cut off"])
    assert [(f["file"], f["line"], f["rule"], f["message"]) for f in said["failures"]] == [
        ("log", 3, "grab.once", "wrong")
    ]
    assert "log, line 3: grab.once: wrong" in capsys.readouterr().out


def test_a_failure_is_told_with_its_game_its_values_and_its_command():
    failure = wrong_queue(2, 2, stderr=["oops"], hints=["A hint."], rerun=["run", "a\nb"])
    verdict = on_a_port(failure)
    assert """
    5. player 0 passes 3D to player 1

  At step 5, state.seats[1].waiting has the right cards in the wrong order
    field     state.seats[1].waiting
    expected  ["3C", "3D"]
    actual    ["3D", "3C"]
  The end of its standard error:
    | oops
  A hint.
  Rerun: run $'a\\nb'
""" in text_of(verdict)
    (said,) = json.loads(written(write_json, verdict))["failures"]
    assert shlex.split(said["rerun"]) == ["run", "a\nb"]
    assert (len(said["trace"]), len(said["actions"]), said["rules"]["players"]) == (6, 5, 2)


def test_a_leak_is_told_with_both_games_and_both_values():
    verdict = on_a_port(leak())
    assert re.search(r"Game A\n.*AC AS 2H 3D to player 1.*Game B\n.*KS AS", text_of(verdict), re.S)
    assert 'in game A  "AC"\n    in game B  "KS"' in text_of(verdict)
    (said,) = json.loads(written(write_json, verdict))["failures"]
    assert [game["actions"][0]["deck"][0] for game in (said, said["twin"])] == ["AC", "KS"]
    assert [view["peek"] for view in said["views"]] == ["AC", "KS"]


def test_junit_has_a_time_everywhere_and_holds_any_text():
    nasty = "]]><&\0\x1b\ud800\uffff"
    verdict = on_a_port(Failure("grab.once", nasty, stderr=[nasty]), warning=nasty, strict=True)
    root = ElementTree.fromstring(written(write_junit, verdict))
    assert all(float(node.get("time")) >= 0 for node in (root, root[0], *root.iter("testcase")))
    assert "]]><&\\x00" in root.find(".//testcase[@name='grab.once']/failure").text
    assert "Limit: Concurrency" in root.find(".//system-out").text
    assert json.loads(written(write_json, verdict))["failures"][0]["message"] == nasty


def test_a_pass_names_only_what_was_left_out_and_has_its_caveat_on_the_last_line():
    verdict = CheckVerdict("conform")
    verdict.cover(["deal.order", "game.win"], untested=["game.win"])
    verdict.standing_limit("Never this.")
    verdict.limit("Not that.")
    verdict.caveat("too short")
    verdict.conclude("port", "1 of 2 rules tested", checked=5, fields={"reading": {"pack": 52}})
    assert text_of(verdict).splitlines() == [
        " 1 untested  game.win",
        "",
        "Limits of this check:",
        "  Not that.",
        "PASSED port: 1 of 2 rules tested; too short",
    ]
    said = json.loads(written(write_json, verdict))
    assert (said["limits"], said["covered"]) == (["Not that.", "Never this."], ["deal.order"])
    (port,) = said["checked"]
    assert (port["caveats"], port["reading"]) == (["too short"], {"pack": 52})
    for write in write_junit, write_page:
        assert all(each in written(write, verdict) for each in ("Never this.", "; too short"))


def junit_cases(verdict):
    cases = ElementTree.fromstring(written(write_junit, verdict)).iter("testcase")
    return [(case.get("name"), *(result.tag for result in case)) for case in cases]


def test_a_rule_is_in_doubt_in_every_form_unless_the_failure_is_known():
    verdict = on_a_port(wrong_queue(at_stake=["queue.order", "draw.stock", "player.leave"]))
    assert " 1 in doubt  draw.stock" in text_of(verdict)
    assert json.loads(written(write_json, verdict))["in_doubt"] == ["draw.stock"]
    assert ("draw.stock", "skipped") in junit_cases(verdict)
    assert "in doubt" not in text_of(on_a_port(wrong_queue(at_stake=["draw.stock"], known=True)))


def test_a_game_that_has_a_failure_is_no_case_of_its_own():
    verdict, where = CheckVerdict("replay"), {"file": "log", "line": 7, "table": "t9"}
    verdict.fail(Failure("draw.queue", "as ever", known=True, count=3, game_number=1, **where))
    verdict.fail(Failure("view.secrets", "shown", game_number=3, **where))
    for game, status in enumerate(["known", "not checked", "failed", "passed"], 1):
        verdict.end_game(game, f"game {game}", "over", status)
    verdict.conclude("log", "read", checked=9)
    assert junit_cases(verdict) == [
        ('log, line 7, table "t9": draw.queue', "skipped"),
        ('log, line 7, table "t9": view.secrets', "failure"),
        ("game 2", "skipped"),
        ("game 4",),
    ]
    (known,) = json.loads(written(write_json, verdict))["known_failures"]
    assert (known["table"], known["count"]) == ("t9", 3)
    assert "draw.queue: as ever (3 times in this game)" in text_of(verdict)


def test_no_two_junit_cases_share_a_name():
    verdict = CheckVerdict("audit")
    for name in "a", "a (2)", "a", "a", "\0", "\\x00":
        verdict.conclude(name, "right", checked=1)
    for message in "one card", "another":
        verdict.fail(Failure("cards.conserved", message, file="b", line=1))
    verdict.conclude("b", "wrong", checked=1)
    names = [name for name, *_ in junit_cases(verdict)]
    assert len({*names}) == len(names) == 8


@pytest.mark.slow
def test_memory_stays_level_however_many_games_and_failures_there_are():
    class Nowhere:
        write = len

    def peak(games):
        verdict, (start,) = CheckVerdict("replay", keeps_moves=True), queued()[:1]
        tracemalloc.start()
        for game in range(games):
            verdict.move(game, start, game)
            verdict.fail(
                Failure("grab.once", f"{game:9999}", file="a", line=game, game_number=game)
            )
            verdict.end_game(game, f"game {game}", "wrong", "failed")
        verdict.conclude("a", "wrong", checked=games)
        for write in write_json, write_junit, write_page:
            write(verdict, Nowhere())
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(300) * 1.2 > peak(700)
