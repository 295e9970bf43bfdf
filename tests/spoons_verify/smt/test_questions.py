"""Users' questions get their true answers. The built-in theorems are taken as proved here."""

import re
from pathlib import Path

import pytest
from rich.console import Console

from spoons_verify.cli.proof_text import print_proof
from spoons_verify.smt import own_proofs
from spoons_verify.smt.checking import Workers
from spoons_verify.smt.obligations import Task
from spoons_verify.smt.property_files import read_properties
from spoons_verify.smt.report import as_report
from spoons_verify.smt.verdicts import Proof
from tests.second_opinion import answer

pytestmark = pytest.mark.slow

QUESTIONS = Path(__file__).parents[2] / "support" / "questions.py"
HEAD = "from spoons import Grab\nfrom spoons_verify.properties import invariant, step_claim\n"


def answers(file, *, smtlib=None, steps=2000):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(own_proofs, "STEPS_SEARCHED", steps)
        task = Task((), smtlib=smtlib, properties=str(file))
        own = read_properties(str(file))
        return {v.theorem.name: v for v in own_proofs.prove_properties(own, task, 2, Workers())}


def written(folder, source):
    (file := folder / "mine.py").write_text(HEAD + source, encoding="utf-8")
    return file


def test_questions_about_ranks_places_and_the_word():
    verdicts = answers(QUESTIONS)
    truths = {"True.": "proved", "False.": "refuted"}
    wanted = {name: truths[verdict.theorem.statement] for name, verdict in verdicts.items()}
    assert {name: verdict.status for name, verdict in verdicts.items()} == wanted
    assert [name for name, verdict in verdicts.items() if verdict.unreached] == []
    game = verdicts["nobody_has_four_letters"].counterexample.game
    rules = game[-1].after.rules
    assert (rules.players, len(rules.word), len(game[1:])) == (2, 5, 8)


LINES = """
@invariant
def partly_empty(state):
    for seat in state.seats:
        if len(seat.hand) == 5:
            return False  # never
        if seat.letters < 0:
            return False  # never
        if state.rules.word == "ZEBRA":
            return True
    return all(
        card != "AS"  # never
        for seat in state.seats
        if seat.drawn in seat.hand
        for card in seat.hand  # never
    )

@step_claim
def about_no_step(before, action, after, events):
    if isinstance(action, Grab) and before.phase == "deal":
        return not events  # never
    return True
"""


def test_just_the_lines_that_no_state_reaches_get_a_warning(tmp_path):
    proof = Proof([2], 0, [*answers(written(tmp_path, LINES)).values()])
    lines = enumerate((HEAD + LINES).splitlines(), start=1)
    *first, last = (number for number, text in lines if text.endswith("# never"))
    report = as_report(proof, [])["theorems"]
    assert [(each["status"], each["unreached"]) for each in report] == [
        ("proved", first),
        ("proved", [last]),
    ]
    with (console := Console(width=200)).capture() as text:
        print_proof(console, proof, [], 0, None)
    assert re.search(rf"Warning: about_no_step\n.*\n.*line {last}: return not events", text.get())


ARITHMETIC = """
@invariant
def halves(state):
    size = len(state.stock) + 1
    return size % 2 + 2 * (size // 2) == size

@invariant
def follows_without_induction(state):
    return not state.stock or state.stock[0] not in state.discard

@step_claim
def letters_change_parity(before, action, after, events):
    old, new = (sum(seat.letters for seat in each.seats) for each in (before, after))
    return new != old + 1 or new % 2 != old % 2
"""


def test_cvc5_confirms_every_file_that_is_left_of_a_proved_property(tmp_path):
    verdicts = answers(written(tmp_path, ARITHMETIC), smtlib=tmp_path, steps=100)
    assert {verdict.status for verdict in verdicts.values()} == {"proved"}
    files = [*tmp_path.glob("*.smt2")]
    assert {file.name.partition(".")[0] for file in files} >= verdicts.keys()
    assert {*map(answer, files)} == {"unsat"}


NAMED = """
ACE = "AS"

@step_claim
def in_one_pile(before, action, after, events):
    return not (ACE in after.stock and ACE in after.discard)

@invariant
def both_named_and_held(state):
    twice = any(card in state.stock for seat in state.seats for card in seat.hand)
    return state.stock.count(ACE) <= 1 and not twice

@step_claim
def has_a_top(before, action, after, events):
    return ACE not in before.stock or before.stock[0] == before.stock[0]

@step_claim
def false_with_a_rare_word(before, action, after, events):
    return len(before.rules.word) != 17 or ACE not in before.discard
"""


def test_a_card_under_a_name_is_known_as_well_as_one_in_the_text(tmp_path):
    verdicts = answers(written(tmp_path, NAMED), steps=100)
    assert [each.status for each in verdicts.values()] == ["proved", "proved", "proved", "refuted"]
