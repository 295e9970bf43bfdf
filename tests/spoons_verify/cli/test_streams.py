"""A command whose streams are closed, full or deserted, and its dealings with the shell."""

import json
import os
import resource
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

import spoons as engine
from spoons_verify.text import command_line
from tests.support.commands import SPOONS, spoons
from tests.support.logs import sample, saved


def in_shell(redirections, *arguments, **options):
    command = ["sh", "-c", f'exec "$@" {redirections}', "sh", *SPOONS, *map(str, arguments)]
    result = subprocess.run(command, stderr=subprocess.PIPE, text=True, **options)
    assert "internal error" not in result.stderr
    assert "Traceback" not in result.stderr
    return result


@pytest.fixture
def deserted():
    """A pipe whose reader has left."""
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


@pytest.mark.parametrize("wrong", [False, True])
def test_a_report_and_its_status_outlive_the_reader(tmp_path, deserted, wrong):
    records = sample() * 300  # Enough to fill the buffer long before the end.
    records[0] = records[0] | {"covers": []}  # A vector may repeat its deals.
    records[-1] = records[-1] | {"events": []} if wrong else records[-1]
    (report := tmp_path / "report.json").write_text("old")
    result = in_shell("", "replay", saved(tmp_path, records), "--json", report, stdout=deserted)
    assert (result.returncode, result.stderr) == (wrong, "")
    assert json.loads(report.read_bytes())["passed"] is not wrong


@pytest.mark.slow
def test_verify_writes_its_report_when_the_reader_has_left(tmp_path, deserted):
    report = tmp_path / "report.json"
    result = in_shell("", "verify", "--max-players", 2, "--json", report, stdout=deserted)
    assert (result.returncode, json.loads(report.read_bytes())["proved"]) == (0, True)


def test_with_no_file_to_write_a_command_stops_quietly_when_its_reader_leaves(deserted):
    result = in_shell("", "simulate", "--games", 10**6, "--out", "-", stdout=deserted)
    assert (result.returncode, result.stderr.count("\n")) == (141, 1)  # The rules and the seed.


@pytest.mark.parametrize(
    ("redirection", "cause"), [(">&-", "it is closed"), (">/dev/full", "No space left on device")]
)
def test_lost_output_is_named_and_the_report_is_still_written(tmp_path, redirection, cause):
    report = tmp_path / "report.json"
    result = in_shell(redirection, "replay", saved(tmp_path, sample()), "--json", report)
    assert result.returncode == 2
    assert result.stderr == f"spoons: cannot write standard output: {cause}\n"
    assert json.loads(report.read_bytes())["passed"]


@pytest.mark.parametrize("command", ["serve", "replay -"])
def test_a_closed_standard_input_is_named(command):
    result = in_shell("<&-", *command.split())
    assert result.returncode == 2
    assert "standard input" in result.stderr


@pytest.mark.parametrize("redirection", ["2>&-", "2>/dev/full"])
def test_a_command_does_without_standard_error(redirection):
    arguments = "simulate", "--games", 2, "--word", "X", "--out", "-"
    result = in_shell(redirection, *arguments, stdout=subprocess.PIPE)
    assert result.returncode == 0
    assert all(json.loads(line) for line in result.stdout.splitlines())


def test_a_full_disk_names_its_file_and_spares_the_other_reports(tmp_path):
    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (8000, 8000))

    log, page, report = saved(tmp_path, sample()), tmp_path / "page.html", tmp_path / "report.xml"
    page.write_text("old")
    arguments = "--json", "/dev/full", "--junit", report, "--html", page
    result = spoons("replay", log, *arguments, preexec_fn=little_room)
    assert result.returncode == 2
    assert "cannot write /dev/full: No space left on device" in result.stderr
    assert f"cannot write {page}: File too large" in result.stderr
    assert {*tmp_path.iterdir()} == {Path(log), report}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGQUIT, signal.SIGTERM])
def test_a_signal_leaves_no_half_written_file(tmp_path, number):
    process = subprocess.Popen(
        [*SPOONS, "simulate", "--games", "1000000", "--out", tmp_path / "games.jsonl"],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    )
    while process.poll() is None and not any(each.stat().st_size for each in tmp_path.iterdir()):
        time.sleep(0.02)
    process.send_signal(number)
    assert process.wait() == 128 + number
    assert not [*tmp_path.iterdir()]


@pytest.mark.parametrize(
    ("typed", "offer"), [("spoons con", "plain,conform"), ("spoons replay --json x", "file,x")]
)
def test_a_shell_can_complete_commands_and_files(typed, offer):
    asked = {"_SPOONS_COMPLETE": "bash_complete", "COMP_WORDS": typed}
    environment = os.environ | asked | {"COMP_CWORD": str(typed.count(" "))}
    assert subprocess.check_output(SPOONS, env=environment, text=True).split() == [offer]


def test_a_command_that_is_shown_gives_a_shell_the_same_words():
    words = ["two\nlines", "it's\t\\n", "\x1b[2J7", "", "$HOME *", "Ț\u2028", os.fsdecode(b"\xff")]
    line = command_line(["printf", r"%s\0", *words])
    assert line.isprintable()
    echoed = subprocess.check_output(["bash", "-c", line])
    assert echoed.split(b"\0")[:-1] == [*map(os.fsencode, words)]


@pytest.mark.parametrize(("slip", "kind"), [("def (", "SyntaxError"), ("no_such", "NameError")])
def test_an_engine_that_cannot_be_imported_is_named_by_file_and_line(tmp_path, slip, kind):
    module = shutil.copytree(Path(engine.__file__).parent, tmp_path / "spoons") / "cards.py"
    module.write_text(f"\n{slip}\n")
    result = spoons("verify", engine=tmp_path)
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert f"the engine cannot be loaded: {module}, line 2: {kind}" in result.stderr
