"""How a port's process ends: by itself if it will, and never after the kit."""

import signal
import subprocess
import time
from pathlib import Path

import pytest

from tests.support.commands import SPOONS
from tests.support.kit import conform, odd_port
from tests.support.talking import vectors_on

pytestmark = pytest.mark.slow


def test_a_port_gets_time_to_write_its_coverage(tmp_path):
    assert vectors_on(odd_port("writes_coverage", tmp_path / "data"), steps=1)[1].warnings == []
    assert (tmp_path / "data").exists()


@pytest.mark.parametrize(
    ("habit", "words"),
    [
        ("leaks_memory", "exit status 1 after its input ended"),
        ("answers_twice", "a surplus reply"),
        ("never_stops_talking", "still running 1 s after its input ended"),
    ],
)
def test_a_bad_ending_is_a_warning(habit, words):
    fault, port = vectors_on(odd_port(habit), timeout=1, steps=1)
    (warning,) = port.warnings
    assert fault is None
    assert words in warning.message


def test_a_bad_exit_shows_the_standard_error_and_fails_only_a_strict_run():
    result, report = conform(odd_port("leaks_memory"), steps=0)
    assert report["passed"]
    assert "LeakSanitizer: 12 bytes leaked" in result.stderr
    assert not conform(odd_port("leaks_memory"), "--strict", steps=0)[1]["passed"]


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
    fault, port = vectors_on(odd_port("lingers", tmp_path / "pids"), timeout=1, steps=1)
    assert fault is None
    assert "still running" in port.warnings[0].message
    assert all_gone(tmp_path / "pids")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT])
def test_an_interrupted_run_leaves_no_process_behind(number, tmp_path):
    pids = tmp_path / "pids"
    kit = subprocess.Popen(
        [*SPOONS, "conform", "--timeout", "60", "--", *odd_port("stalls", pids)],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    )
    assert eventually(lambda: pids.exists() and pids.read_text().endswith("\n"))
    kit.send_signal(number)
    assert b"Traceback" not in kit.communicate()[1]
    assert kit.returncode == 128 + number
    assert all_gone(pids)
