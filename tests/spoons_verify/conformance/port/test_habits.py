"""Ports as people really write them."""

import json

import pytest

from spoons_verify.conformance.options import RunOptions
from tests.support.commands import spoons
from tests.support.kit import conform, failures_of, odd_port
from tests.support.stage import stage
from tests.support.talking import first_fault, vectors_on

rule = pytest.mark.rule
pytestmark = pytest.mark.slow


@pytest.mark.parametrize("habit", ["windows", "scrambled", "nulls", "slow_start", "says_goodbye"])
def test_a_harmless_habit_passes(habit):
    fault, port = vectors_on(odd_port(habit))
    assert (fault, port.warnings) == (None, [])


def test_bytes_that_are_not_utf8_get_one_warning():
    fault, port = vectors_on(odd_port("latin1_in_passing"), steps=20)
    (warning,) = port.warnings
    assert (fault, "not UTF-8" in warning.message) == (None, True)


def test_a_banner_gets_one_warning():
    (warning,) = conform(odd_port("noisy"), steps=0)[1]["warnings"]
    assert "port@1.0.0 start" in warning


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
        ("hangs_with_a_full_buffer", "protocol.replies", "timed out"),
        ("skips_a_reply", "protocol.replies", "wrong id"),
        ("logs_json", "protocol.replies", '"got a request"}`; logs belong on standard error'),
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
    fault = first_fault(odd_port(habit), timeout=1)
    assert fault.rule == broken
    assert cause in fault.message


@pytest.mark.parametrize("first", [1, 5])
def test_a_log_line_that_has_the_id_is_shown_with_where_logs_belong(first):
    message = first_fault(odd_port("logs_json_with_the_id", first)).message
    assert f'`{{"id": {first}, "msg": "got a request"}}`' in message
    assert "logs belong on standard error" in message


@pytest.mark.parametrize("first", [3, 5])
def test_a_log_line_that_has_the_id_is_one_failure_with_no_hint_about_the_game(first):
    (failure,) = conform(odd_port("logs_json_with_the_id", first), steps=0)[1]["failures"]
    assert failure["rule"] == "protocol.replies"
    assert not [hint for hint in failure["hints"] if "hello" in hint]
    assert "logs belong on standard error" in failure["message"]


def test_a_slow_port_that_flushes_only_before_it_waits_passes():
    # At 12 ms each, these requests together take eighteen times the timeout.
    assert vectors_on(odd_port("slow"), timeout=1, steps=1500)[0] is None


def test_a_port_that_echoes_requests_may_pause():
    assert first_fault(odd_port("echoes", 1)) is None


def test_a_port_that_echoes_requests_and_hangs_is_told_of_the_hang():
    fault = first_fault(odd_port("echoes", 600), timeout=1)
    assert fault.rule == "protocol.replies"
    assert "timed out" in fault.message


@pytest.mark.parametrize(
    ("seconds", "cause"),
    [(1.2, "came just after that"), (1.7, "the port paused"), (3, "the port hangs, or")],
)
def test_a_pause_past_the_timeout_is_told_as_one(seconds, cause):
    message = first_fault(odd_port("pauses", 20, seconds), timeout=1).message
    assert cause in message
    assert "longer --timeout" in message
    assert "flush" not in message


@pytest.mark.parametrize("habit", ["hangs", "hangs_at_a_grab"])
def test_a_hang_is_cut_down_and_confirmed_within_thirteen_seconds_of_waiting(habit):
    with stage() as clock:
        (fault,) = failures_of(RunOptions(odd_port(habit), steps=0))
    assert (fault.fields["repeats"], "timed out" in fault.message) == ("alone", True)
    assert clock.now < 13


def test_a_wrong_answer_comes_with_the_standard_error():
    (failure,) = conform(odd_port("complains"), steps=0)[1]["failures"]
    assert failure["stderr"] == ["no such card, so never mind"]


def test_a_crash_is_no_refusal_and_keeps_its_last_words_and_the_earlier_results():
    result, report = conform(odd_port("crashes"))
    (failure,) = report["failures"]
    assert [action["type"] for action in failure["actions"]] == ["deal", "draw", "pass"]
    assert "| KeyError: no such card" in result.stderr
    assert "deal.order" in report["covered"]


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
