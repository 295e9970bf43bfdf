import subprocess
from pathlib import Path

import pytest

from tests.support.commands import ROOT
from tests.support.example_port import built_in
from tests.support.kit import conform


@pytest.fixture(scope="module")
def port(tmp_path_factory):
    return built_in(tmp_path_factory.mktemp("typescript"))


@pytest.mark.slow
def test_the_example_port_has_sound_types_and_passes_the_kit_and_the_vectors(port):
    _, report = conform(port, steps=100_000)
    assert (report["passed"], report["untested"]) == (True, [])
    assert report["steps"] >= 100_000
    assert {"view.secrets", "player.leave"} <= {*report["covered"]}
    runner = ["node", Path(port[-1]).with_name("vectors.js"), ROOT / "spec/vectors"]
    assert subprocess.run(runner).returncode == 0


@pytest.mark.slow
@pytest.mark.parametrize(
    "habits",
    [
        "shuffles draws grabs eager",
        "shuffles arrange draws grabs",
        "grabs leftovers stealth slow_grabs",
    ],
)
def test_the_example_port_passes_the_kit_with_habits_of_its_own(port, habits):
    _, report = conform([*port, *habits.split()], steps=2_000)
    assert report["passed"]
    assert ("protocol.arrange" in report["covered"]) == ("arrange" in habits)
