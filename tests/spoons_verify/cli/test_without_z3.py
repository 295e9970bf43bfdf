"""z3 has no wheel for some systems, such as Alpine, and only `verify` has a use for it."""

import subprocess
import sys

import pytest

from tests.support.commands import ROOT

pytestmark = pytest.mark.slow

SPOONS = [
    sys.executable,
    "-c",
    "import sys; sys.modules['z3'] = None; from spoons_verify.cli import main; main()",
]


def without_z3(*arguments, folder=ROOT):
    return subprocess.run([*SPOONS, *arguments], cwd=folder, capture_output=True, text=True)


def test_every_command_but_verify_works(tmp_path):
    for arguments in (
        ["--help"],
        ["spec", "spec"],
        ["simulate", "--players", "2", "--word", "X", "--seed", "1", "--out", "game"],
        ["replay", "game", "--html", "page"],
        ["audit", "game"],
        ["conform", "--steps", "0", "--timeout", "20", "--html", "page", "--", *SPOONS, "serve"],
    ):
        result = without_z3(*arguments, folder=tmp_path)
        assert result.returncode == 0, result.stderr


def test_a_fault_is_still_found_and_blamed():
    port = [sys.executable, "-m", "tests.support.odd_port", "two_faults"]
    result = without_z3("conform", "--steps", "0", "--timeout", "20", "--", *port)
    assert result.returncode == 1, result.stderr
    assert "FAIL grab.once" in result.stdout


def test_verify_says_what_to_install():
    result = without_z3("verify")
    assert result.returncode == 2
    assert "pip install z3-solver" in result.stderr
