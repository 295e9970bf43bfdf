"""The logic is typed, so a claim that makes no sense is turned away before it is proved."""

import re
import subprocess
import sys

import pytest

from tests.support.commands import ROOT

CLAIMS = """\
from spoons import Draw, State
from spoons_verify.claims.experiments import Transition
from spoons_verify.logic import Truth, all_of, both, implies, size, total
from spoons_verify.properties import invariant

def sensible(step: Transition[Draw]) -> Truth:
    return implies(step.action.player == 0, size(step.after.stock) < size(step.before.stock))

def nonsense(step: Transition[Draw]) -> Truth:
    both(step.after.stock, True)  # A pile is no truth.
    size(step.after.spoons)  # A number has no size.
    total(seat.hand for seat in step.after.seats)  # Hands do not add up.
    all_of([step.action.card == "AS"])  # A draw names no card.
    both(step.after.phase == "playing")  # There is no such phase.
    return size(step.after.stock)  # A number is no truth.

@invariant  # It gives no truth.
def counts(state: State) -> int:
    return state.spoons
"""


@pytest.mark.slow
def test_mypy_rejects_each_nonsensical_line_and_no_other(tmp_path):
    (file := tmp_path / "claims.py").write_text(CLAIMS)
    command = [sys.executable, "-m", "mypy", "--strict", file]
    said = subprocess.run(command, capture_output=True, text=True, cwd=ROOT, timeout=120).stdout
    rejected = {int(line) for line in re.findall(r"claims\.py:(\d+):.* error", said)}
    assert rejected == {n for n, line in enumerate(CLAIMS.splitlines(), 1) if "#" in line}, said
