import json

from tests.second_opinion import answer
from tests.support.commands import spoons
from tests.support.faults import FAULTS, planted


def test_cvc5_agrees_on_every_exported_obligation(tmp_path):
    report = json.loads(
        spoons("verify", "--max-players", 2, "--smtlib", tmp_path, "--json", "-").stdout
    )
    files = list(tmp_path.glob("*.smt2"))
    exported = {file.name.partition(".")[0] for file in files}
    assert exported == {theorem["name"] for theorem in report["theorems"]} - {"all_reached"}
    assert set(map(answer, files)) == {"unsat"}


def test_cvc5_finds_a_planted_fault_too(tmp_path):
    engine = planted(FAULTS["last_in_first_out"], tmp_path)
    spoons("verify", "--max-players", 2, "--smtlib", tmp_path, engine=engine)
    assert answer(tmp_path / "draw_from_queue.02-play-transition-draw.smt2") == "sat"
