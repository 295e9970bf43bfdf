"""The processes that share a proof."""

import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from spoons_verify.smt.pool import on_all_cores, workers_for
from tests.support.commands import SPOONS


@pytest.mark.parametrize(("platform", "workers"), [("win32", 61), ("linux", 128)])
def test_windows_is_asked_for_at_most_61_workers(platform, workers, monkeypatch):
    monkeypatch.setattr(sys, "platform", platform)
    assert (workers_for(128, 500), workers_for(128, 3)) == (workers, 3)


def test_the_default_number_of_workers_is_python_cpu_count(monkeypatch):
    monkeypatch.delenv("PYTHON_CPU_COUNT", raising=False)
    cores = workers_for(None, 500)
    for told, workers in ("37", 37), ("1", 1), ("default", cores), ("", cores):
        monkeypatch.setenv("PYTHON_CPU_COUNT", told)
        assert (workers_for(None, 500), workers_for(5, 500)) == (workers, 5)


@pytest.mark.slow
def test_workers_can_be_started_from_a_thread():
    with ThreadPoolExecutor(1) as thread:
        assert thread.submit(sorted, on_all_cores(abs, [-1, -2], 2)).result() == [1, 2]


@pytest.mark.slow
def test_a_missing_main_guard_is_named(tmp_path):
    script = tmp_path / "unguarded.py"
    script.write_text("from spoons_verify.smt.prover import prove\nprove(12, jobs=2)\n")
    result = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=120)
    assert (result.returncode, result.stderr.count("Traceback")) == (1, 1)
    assert 'if __name__ == "__main__":' in result.stderr.splitlines()[-1]


@pytest.mark.slow
def test_results_come_in_the_order_of_the_work_though_a_later_one_is_ready_first():
    slow, quick = range(30_000_000), range(3)
    assert [*on_all_cores(max, [slow, quick], 2)] == [slow[-1], quick[-1]]


def soon(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()) and time.monotonic() < deadline:
        time.sleep(0.05)
    return found


def command_of(pid):
    """Empty for a process that has ended."""
    try:
        return Path(f"/proc/{pid}/cmdline").read_bytes()
    except OSError:
        return b""


@pytest.mark.slow
@pytest.mark.skipif(
    not Path(f"/proc/self/task/{os.getpid()}/children").exists(), reason="needs Linux's /proc"
)
def test_the_workers_die_when_verify_is_killed():
    def both_workers():
        children = Path(f"/proc/{verify.pid}/task/{verify.pid}/children").read_text().split()
        workers = [pid for pid in children if b"spawn_main" in command_of(pid)]
        busy = [pid for pid in workers if b"z3" in Path(f"/proc/{pid}/maps").read_bytes()]
        return busy if len(busy) == 2 else None

    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([*SPOONS, "verify", "--jobs", "2"], **quiet) as verify:
        try:
            workers = soon(both_workers)
        finally:
            verify.kill()
    assert workers
    assert soon(lambda: not any(map(command_of, workers)))
