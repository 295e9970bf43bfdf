"""Ports as people really write them."""

import json
import signal
import subprocess
import time
from pathlib import Path

import pytest

from tests.support.commands import SPOONS, spoons
from tests.support.kit import conform, odd_port

rule = pytest.mark.rule


@pytest.mark.parametrize("habit", ["windows", "scrambled", "nulls", "slow_start"])
def test_a_harmless_habit_passes(habit):
    _, report = conform(odd_port(habit))
    assert (report["passed"], report["untested"], report["warnings"]) == (True, [], [])


def test_a_banner_gets_one_warning():
    result, report = conform(odd_port("noisy"))
    assert report["passed"]
    assert result.stderr.count("warning") == 1
    assert "port@1.0.0 start" in result.stderr


def test_a_port_without_features_passes_and_learns_what_was_not_tested():
    _, report = conform(odd_port("bare"))
    assert report["passed"]
    assert report["untested"] == ["refusal.order", "moves.legal", "stock.exhausted"]


@pytest.mark.parametrize(
    ("players", "word", "beyond_reach"),
    [
        (2, "SPOONS", ["grab.follow", "grab.once", "grab.stealth"]),
        (3, "X", []),
        (12, "LINGURIȚĂ", []),
    ],
)
def test_one_table_and_one_word_still_cover_all_that_they_can(players, word, beyond_reach):
    _, report = conform(odd_port("one_table", players, word), steps=9000)
    assert (report["passed"], report["untested"]) == (True, ["dealer.left", *beyond_reach])


@rule("protocol.lines", "protocol.replies", "protocol.hello", "protocol.types")
@pytest.mark.parametrize(
    ("habit", "broken", "cause"),
    [
        ("never_flushes", "protocol.replies", "never flushes its output"),
        ("stops_flushing", "protocol.replies", "never flushes its output"),
        ("hangs", "protocol.replies", "timed out"),
        ("skips_a_reply", "protocol.replies", "no answer"),
        ("crashes", "protocol.replies", "crashed with exit status 3"),
        ("segfaults", "protocol.replies", "killed by signal 9"),
        ("exits_early", "protocol.replies", "exited early"),
        ("wrong_id", "protocol.replies", "wrong id"),
        ("endless_chatter", "protocol.replies", "working..."),
        ("protocol_2", "protocol.hello", "protocol version 2"),
        ("supports_nothing", "protocol.hello", "supports.players"),
        ("latin1", "protocol.hello", "utf-8"),
        ("utf16", "protocol.lines", "UTF-16"),
        ("utf16_unmarked", "protocol.lines", "UTF-16"),
        ("pretty", "protocol.lines", "pretty-printed"),
        ("no_line_feed", "protocol.lines", "no line feed"),
        ("long_line", "protocol.lines", "longer than 1 MB"),
        ("deep", "protocol.lines", "nesting"),
        ("endless_nesting", "protocol.lines", "endless nesting"),
        ("true_for_1", "protocol.types", "wrong JSON type: true for 1"),
        ("drawn_left_out", "protocol.types", "state.seats[0].drawn is missing"),
    ],
)
def test_a_bad_habit_gets_one_message_that_names_it(habit, broken, cause):
    (failure,) = conform(odd_port(habit), "--timeout", 2, "--shrink-time", 2)[1]["failures"]
    assert failure["rule"] == broken
    assert cause in failure["message"]


def test_a_crash_is_no_refusal_and_keeps_its_last_words_and_the_earlier_results():
    result, report = conform(odd_port("crashes"))
    (failure,) = report["failures"]
    assert [action["type"] for action in failure["actions"]] == ["deal", "draw", "pass"]
    assert "| KeyError: no such card" in result.stderr
    assert "deal.order" in report["covered"]
    assert not report["finished"]


def test_a_port_that_takes_each_read_for_whole_lines_is_told_so():
    result, report = conform(odd_port("takes_reads_for_lines"))
    assert [failure["rule"] for failure in report["failures"]] == ["protocol.replies"]
    assert "JSONDecodeError" in result.stderr


def test_a_command_that_does_not_exist_cannot_be_checked(tmp_path):
    result = spoons("conform", "--json", tmp_path / "report", "--", "no-such-port")
    assert json.loads((tmp_path / "report").read_text())["passed"] is False
    assert (result.returncode, result.stderr) == (
        2,
        "spoons: cannot start no-such-port: No such file or directory\n",
    )


def eventually(condition):
    for _ in range(1200):
        if condition():
            return True
        time.sleep(0.05)
    return False


def all_gone(pid_file):
    def alive(pid):
        state = subprocess.run(
            ["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True
        ).stdout
        return state.strip()[:1] not in ("", "Z")

    return eventually(lambda: not any(map(alive, Path(pid_file).read_text().split())))


def test_a_port_that_ignores_the_end_of_input_passes_and_is_stopped_with_its_child(tmp_path):
    assert conform(odd_port("lingers", tmp_path / "pids"))[1]["passed"]
    assert all_gone(tmp_path / "pids")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_leaves_no_process_behind(number, tmp_path):
    pids = tmp_path / "pids"
    kit = subprocess.Popen(
        [*SPOONS, "conform", "--timeout", "60", "--", *odd_port("stalls", pids)],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    assert eventually(lambda: pids.exists() and pids.read_text().endswith("\n"))
    kit.send_signal(number)
    assert b"Traceback" not in kit.communicate()[1]
    assert kit.returncode == 128 + number
    assert all_gone(pids)
