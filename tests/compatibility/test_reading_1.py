"""A reading in version 1, as release 1.2.0 saved it. These files never change."""

import json
from pathlib import Path

from tests.support.commands import in_process

HERE = Path(__file__).parent


def audited(folder, spoil):
    states = [*map(json.loads, (HERE / "own_shape_1.jsonl").read_text("utf-8").splitlines())]
    spoil(states)
    (log := folder / "game.log").write_text("\n".join(map(json.dumps, states)))
    result = in_process("audit", log, "--reading", HERE / "reading_1.json", "--json", "-")
    report = json.loads(result.stdout)
    assert (report["errors"], report["warnings"]) == ([], [])
    return [(failure["line"], failure["rule"]) for failure in report["failures"]]


def test_the_saved_reading_passes_its_log(tmp_path):
    assert audited(tmp_path, lambda states: None) == []


def test_it_finds_a_card_that_is_dealt_and_still_in_the_shoe(tmp_path):
    assert audited(tmp_path, lambda states: states[4].update(next=16)) == [(5, "cards.conserved")]


def test_it_finds_a_spoon_that_vanishes(tmp_path):
    assert audited(tmp_path, lambda states: states[5].update(spoons=[1, 0, 0])) == [
        (6, "spoons.count")
    ]
