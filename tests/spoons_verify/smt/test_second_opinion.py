import json
import subprocess

import pytest

from tests.second_opinion import answer
from tests.support.commands import SPOONS
from tests.support.faults import FAULTS, planted
from tests.support.slips import on_engine, report_on

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    """The files of a run whose reader, like `head -1`, has left early."""
    folder = tmp_path_factory.mktemp("exported")
    options = (
        "--deep",
        "--max-players=2",
        "--jobs=1",
        "--smtlib",
        folder,
        "--json",
        folder / "r.json",
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*SPOONS, "verify", *options], **pipes) as verify:
        verify.stdout.close()
        assert b"Traceback" not in verify.stderr.read()
    return folder


def test_the_report_is_written_though_nobody_reads_the_output(exported):
    assert json.loads((exported / "r.json").read_bytes())["proved"] is True


def test_cvc5_agrees_on_every_exported_obligation(exported):
    theorems = json.loads((exported / "r.json").read_bytes())["theorems"]
    files = list(exported.glob("*.smt2"))
    names = {file.name.partition(".")[0] for file in files}
    assert names == {theorem["name"] for theorem in theorems} - {"all_reached"}
    assert set(map(answer, files)) == {"unsat"}


def test_cvc5_finds_a_planted_fault_too(tmp_path):
    engine = planted(FAULTS["last_in_first_out"], tmp_path)
    on_engine(engine, lambda: report_on("play-transition-draw", smtlib=tmp_path))
    assert answer(tmp_path / "draw_from_queue.02-play-transition-draw.smt2") == "sat"
