"""Faulty and unusual engines: nothing false is proved, and nothing crashes the prover."""

import re
from pathlib import Path

import pytest

from tests.support.faults import FAULTS, planted
from tests.support.slips import (
    FALSE_PROOFS,
    FOLLOWED,
    NOT_FOLLOWED,
    before,
    edited,
    on_engine,
    report_on,
    status_of,
)

pytestmark = pytest.mark.slow

DRAW = "play-transition-draw"
FIRST_LINE_OF_A_DRAW = "    dealer = state.seats[DEALER]\n"


@pytest.mark.parametrize("name", [name for name, fault in FAULTS.items() if fault.theorem])
def test_a_planted_fault_is_refuted_by_its_theorem(name, tmp_path):
    fault = FAULTS[name]
    assert on_engine(planted(fault, tmp_path), status_of, fault.theorem, fault.case) == "refuted"


@pytest.mark.parametrize("name", FALSE_PROOFS)
def test_a_slip_is_not_proved_and_the_right_theorem_falls(name, tmp_path):
    slip = FALSE_PROOFS[name]
    told = on_engine(edited(tmp_path, *slip.edits), report_on, slip.cases)
    assert slip.theorem in told.causes
    if slip.theorem == "paths_cover_all":
        assert "proved" not in told.statuses
        assert "; instead, " in told.causes[slip.theorem]["reason"]
    else:
        assert told.causes[slip.theorem]["status"] == "refuted"


@pytest.mark.parametrize("name", FOLLOWED)
def test_a_common_idiom_is_followed(name, tmp_path):
    cases, *edits = FOLLOWED[name]
    told = on_engine(edited(tmp_path, *edits), report_on, cases)
    assert told.causes == {}
    assert told.theorems["paths_cover_all"]["obligations"] > 0


def assert_told_once(told, source):
    assert (told.statuses, [*told.causes]) == ({"unknown"}, ["paths_cover_all"])
    ((file, line, shown),) = re.findall(r"(\S+\.py), line (\d+) .*\n(.*)\n  Instead, \w", told.text)
    assert source in shown
    assert Path(file).read_text("utf-8").splitlines()[int(line) - 1].strip() == shown.strip()
    assert told.text.count("Unknown:") == 1


@pytest.mark.parametrize("name", NOT_FOLLOWED)
def test_what_cannot_be_followed_is_told_once_with_its_line_and_a_remedy(name, tmp_path):
    cases, source, *edits = NOT_FOLLOWED[name]
    assert_told_once(on_engine(edited(tmp_path, *edits), report_on, cases), source)


def test_a_word_that_is_encoded_is_told_once(tmp_path):
    engine = planted(FAULTS["letters_in_utf16"], tmp_path)
    assert_told_once(on_engine(engine, report_on, "play-transition-grab"), "word.encode")


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("while True: pass", "has not come back"),
        ("for _ in (turns := [0]): turns.append(0)", "has not come back"),
        ("raise SystemExit(0)", "raises SystemExit"),
        ("return None", "something other than a Step"),
        ("return draw_from_stock(state)", "raises RecursionError"),
    ],
)
def test_a_step_that_gives_no_result_proves_nothing(statement, words, tmp_path):
    engine = edited(tmp_path, before("passing", FIRST_LINE_OF_A_DRAW, f"    {statement}\n"))
    told = on_engine(engine, report_on, DRAW)
    assert "step_is_total" in told.causes
    assert "proved" not in told.statuses
    assert words in told.text


def test_a_field_of_an_unknown_type_is_named_and_proves_nothing(tmp_path):
    last = '    reshuffle: ReshuffleOption = "when_empty"\n'
    engine = edited(tmp_path, ("rules", last, f"{last}    pace: float = 1.0\n"))
    told = on_engine(engine, report_on, DRAW)
    assert told.statuses == {"unknown"}
    assert "state.rules.pace has the type" in told.text


def test_a_counterexample_is_readable_and_takes_the_other_theorems_down(tmp_path):
    told = on_engine(planted(FAULTS["spoon_not_removed"], tmp_path), report_on, "transition-grab")
    found = told.theorems["one_spoon_too_few"]["counterexample"]
    assert (found["state"]["spoons"], found["actions"][0]["type"]) == (1, "grab")
    assert "Counterexample, confirmed on the real engine" in told.text
    assert "After:  phase over; spoons in the game: 1" in told.text
    assert told.theorems["no_deadlock"]["status"] == "unknown"


def test_a_refuted_theorem_comes_with_a_game(tmp_path):
    engine = planted(FAULTS["spoon_not_removed"], tmp_path)
    told = on_engine(engine, lambda: report_on("deal-transition-leave", games=True))
    game = told.theorems["one_spoon_too_few"]["counterexample"]["game"]
    assert [line["action"]["type"] for line in game if "action" in line] == ["leave"]
    assert "a game from the first deal" in told.text


def test_a_fault_at_the_largest_table_alone_gets_its_counterexample(tmp_path):
    edit = "grabbing", "if not seat.spoon and", "if len(state.seats) < 12 and not seat.spoon and"
    engine = edited(tmp_path, edit)
    assert on_engine(engine, status_of, "grab_is_judged", "12-play-transition-grab") == "refuted"


def test_what_is_said_to_be_accepted_is_not_proved_if_the_engine_refuses_it(tmp_path):
    always = ("passing", 'state.rules.reshuffle == "when_no_four" and ', "")
    told = on_engine(edited(tmp_path, always), report_on, "play-snapshot", "transition-reshuffle")
    assert told.theorems["refusals"]["status"] == "refuted"
    assert told.theorems["no_deadlock"]["status"] == "unknown"
