import subprocess

import pytest

from tests.support.commands import ROOT
from tests.support.example_port import built_in
from tests.support.kit import conform


@pytest.mark.slow
def test_the_example_port_has_sound_types_and_passes_the_kit_and_the_vectors(tmp_path):
    _, report = conform(built_in(tmp_path), steps=100_000)
    assert (report["passed"], report["untested"]) == (True, [])
    assert report["steps"] >= 100_000
    assert {"view.secrets", "player.leave"} <= {*report["covered"]}
    runner = ["node", tmp_path / "dist/vectors.js", ROOT / "spec/vectors"]
    assert subprocess.run(runner).returncode == 0
