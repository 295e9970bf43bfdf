"""However a check ends, an earlier run's report is not left to be believed."""

import os
import signal
import subprocess

import pytest

from tests.support.commands import SPOONS, in_process, spoons
from tests.support.logs import sample, saved

PASS = '{"passed": true, "proved": true}'
REPORTS = ["--json", "old.json", "--junit", "old.xml", "--html", "old.html"]

WAITING_AT_A_PIPE = {
    "verify": ["--json", "old.json", "--properties", "waits.py", "--max-players", "2"],
    "conform": [*REPORTS, "--timeout", "1000", "--", "cat", "pipe"],
    "replay": [*REPORTS, "pipe"],
    "audit": [*REPORTS, "pipe"],
}


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
@pytest.mark.parametrize("command", WAITING_AT_A_PIPE)
def test_a_signal_in_mid_check_leaves_no_report(tmp_path, command, number):
    arguments = WAITING_AT_A_PIPE[command]
    for name in {*arguments} & {*REPORTS[1::2]}:
        (tmp_path / name).write_text(PASS)
    (tmp_path / "waits.py").write_text("open('pipe').read()")
    os.mkfifo(tmp_path / "pipe")
    process = subprocess.Popen(
        [*SPOONS, command, *arguments],
        cwd=tmp_path,
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    with (tmp_path / "pipe").open("w"):  # This waits until the check has opened the other end.
        process.send_signal(number)
        assert process.wait() in (128 + number, -signal.SIGKILL)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["pipe", "waits.py"]


def test_an_output_that_is_refused_spares_the_inputs_but_no_old_report(tmp_path):
    log, old = saved(tmp_path, sample(), "game.txt"), saved(tmp_path, PASS, "old.json")
    (tmp_path / "link").symlink_to(log)
    result = in_process("replay", log, "--html", tmp_path / "link", "--json", old)
    assert (result.returncode, "it is also an input" in result.stderr) == (2, True)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["game.txt", "link"]


@pytest.mark.parametrize(
    "arguments",
    [
        ["verify", "--json", "mine", "--properties", "mine"],
        ["conform", "--json", "mine", "--", "node", "mine"],
        ["conform", "--junit", "mine", "--known-failures", "mine", "--", "true"],
        ["audit", "--html", "mine", "other", "./mine"],
    ],
)
def test_no_kind_of_input_is_taken_for_an_old_report(tmp_path, monkeypatch, arguments):
    monkeypatch.chdir(tmp_path)
    saved(tmp_path, "precious", "mine")
    assert "it is also an input" in in_process(*arguments).stderr
    assert (tmp_path / "mine").read_text() == "precious"


def test_only_a_check_of_logs_takes_an_output_for_a_log(tmp_path):
    old = saved(tmp_path, PASS, "old.jsonl")
    assert "looks like a trace" in in_process("audit", "--json", old, "other.jsonl").stderr
    assert (tmp_path / "old.jsonl").read_text() == PASS
    in_process("conform", "--json", old, "--", tmp_path / "no such port")
    assert '"passed": false' in (tmp_path / "old.jsonl").read_text()


def test_a_new_report_keeps_the_old_ones_link_and_permissions(tmp_path):
    (old := tmp_path / "private.json").write_text("old")
    old.chmod(0o600)
    (link := tmp_path / "link").symlink_to(old)
    assert in_process("replay", saved(tmp_path, sample()), "--json", link).returncode == 0
    assert (link.is_symlink(), old.stat().st_mode & 0o777) == (True, 0o600)
    assert '"passed": true' in old.read_text()


def test_an_engine_that_cannot_be_loaded_leaves_no_old_proof(tmp_path):
    saved(tmp_path, "def (", "spoons.py")
    old = saved(tmp_path, PASS, "old.json")
    assert spoons("verify", "--json", old, engine=tmp_path).returncode == 2
    assert not (tmp_path / "old.json").exists()
