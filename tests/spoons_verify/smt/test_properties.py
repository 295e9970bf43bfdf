"""`spoons verify --properties FILE`."""

import json
import sys
from types import SimpleNamespace

import pytest

from spoons_verify.claims import THEOREMS
from tests.support.commands import in_process

HEAD = """\
from spoons import DECK, BadRules, Draw, Grab, Leave, Pass, Rules, State
from spoons_verify.properties import invariant, step_claim
"""

QUESTIONS = '''
@invariant
def few_letters(state: State) -> bool:
    """Nobody has two letters."""
    return all(seat.letters < 2 for seat in state.seats)

@invariant
def leans_on_a_false_one(state):
    return all(seat.letters < 3 for seat in state.seats)

@invariant
def never_this_hand(state):
    wanted = "2C", "9D", "KH", "5S"
    return not (state.seats[0].hand == wanted and len(state.stock) == 41)

@invariant
def spoons_are_not_negative(state):
    return state.spoons >= 0

@invariant
def first_dealer_again(state):
    """Where the deal moves on, the letters at a table of two tell who deals."""
    if state.rules.players > 2 or state.rules.next_dealer == "same" or state.phase == "over":
        return True
    return sum(seat.letters for seat in state.seats) != 2 or state.seats[0].player == 0

@invariant
def hands_have_no_twins(state):
    return all(len(set(seat.hand)) == len(seat.hand) for seat in state.seats)

@invariant
def names_no_phase(state):
    return state.phase != "playing"

@invariant
def has_a_typo(state):
    return state.spons >= 0

@invariant
def forgets_all(state):
    return [seat.letters < 0 for seat in state.seats]

@invariant
def matches_no_phase(state):
    match state.phase:
        case "deal" | "playing":
            return not state.stock
    return True

@invariant
def names_no_rank(state):
    return all(card[0] != "10" for seat in state.seats for card in seat.hand)

@invariant
def misuses_the_engine(state):
    return Pass(0, "ten of hearts").player == 0

RARE = Rules(2, "ZEBRA")

@invariant
def never_that_very_record(state):
    return state.rules is not RARE

@invariant
def reads_an_error(state):
    try:
        return Rules(len(state.rules.word)).players > 1
    except BadRules as error:
        return "not 29" not in str(error)

@invariant
def reads_text_beside_a_raise(state):
    if f"{len(state.rules.word)}" == "29": raise ValueError("long")
    return True

@step_claim
def spoons_never_come_back(before, action, after, events):
    return after.spoons <= before.spoons and len(events) > 0

@step_claim
def only_a_grab_takes_a_spoon_away(before, action, after, events):
    return isinstance(action, Grab) or after.spoons == before.spoons
'''

HELPED = """
@invariant
def dealer_by_parity(state):
    if state.rules.players > 2 or state.rules.next_dealer == "same" or state.phase == "over":
        return True
    return sum(seat.letters for seat in state.seats) % 2 == state.seats[0].player
"""


def ask(folder, source):
    (file := folder / "mine.py").write_text(HEAD + source, encoding="utf-8")
    options = "--max-players", 2, "--jobs", 1, "--save", folder / "saved", "--json", "-"
    result = in_process("verify", "--properties", file, *options)
    report = json.loads(result.stdout) if result.returncode < 2 else {"theorems": []}
    theorems = {each["name"]: each for each in report["theorems"]}
    return SimpleNamespace(**vars(result), theorems=theorems, report=report, folder=folder)


@pytest.fixture(scope="module")
def asked(tmp_path_factory):
    return ask(tmp_path_factory.mktemp("asked"), QUESTIONS)


def actions_of(theorem):
    return [
        line["action"]["type"] for line in theorem["counterexample"]["game"] if "action" in line
    ]


@pytest.mark.slow
@pytest.mark.xdist_group("questions")
class TestOneFileOfQuestions:
    def test_what_is_true_is_proved_whatever_else_fails(self, asked):
        proved = {name for name, each in asked.theorems.items() if each["status"] == "proved"}
        own = {"spoons_are_not_negative", "spoons_never_come_back", "hands_have_no_twins"}
        plain = [name for name, theorem in THEOREMS.items() if not theorem.deep]
        assert proved == {*plain, "paths_cover_all", "all_reached", *own}
        assert (asked.returncode, asked.report["proved"]) == (1, False)

    def test_a_refutation_is_a_shrunk_game_that_is_saved_and_replays(self, asked):
        theorem = asked.theorems["few_letters"]
        assert (theorem["status"], theorem["statement"]) == ("refuted", "Nobody has two letters.")
        assert actions_of(theorem) == ["deal", "grab", "deal", "grab"]
        saved = asked.folder / "saved" / "few_letters.jsonl"
        lines = [*map(json.loads, saved.read_bytes().splitlines())]
        assert lines == theorem["counterexample"]["game"]
        assert max(seat["letters"] for seat in lines[-1]["state"]["seats"]) == 2
        assert in_process("replay", saved).returncode == 0

    def test_a_value_that_no_game_has_is_an_error_in_the_claim(self, asked):
        reason = asked.theorems["names_no_phase"]["reason"]
        assert reason.startswith("error in the claim")
        assert "compares `phase` with 'playing'" in reason

    def test_nothing_leans_on_a_false_property(self, asked):
        assert asked.theorems["leans_on_a_false_one"]["status"] == "refuted"

    def test_the_solvers_state_leads_to_a_game_that_play_would_not_find(self, asked):
        theorem = asked.theorems["never_this_hand"]
        state = theorem["counterexample"]["game"][-1]["state"]
        assert (sorted(state["seats"][0]["hand"]), len(state["stock"])) == (
            ["2C", "5S", "9D", "KH"],
            41,
        )
        assert in_process("replay", asked.folder / "saved/never_this_hand.jsonl").returncode == 0

    def test_a_false_step_claim_is_refuted(self, asked):
        assert actions_of(asked.theorems["only_a_grab_takes_a_spoon_away"]) == ["leave"]

    def test_a_true_property_that_is_not_inductive_is_not_called_refuted(self, asked):
        theorem = asked.theorems["first_dealer_again"]
        assert (theorem["status"], "counterexample" in theorem) == ("unknown", False)
        assert theorem["reason"].startswith("not inductive")
        assert ("helper" in theorem["reason"], theorem["step"]["actions"][0]["type"]) == (
            True,
            "grab",
        )

    def test_an_error_in_a_claim_names_its_line(self, asked):
        line = (HEAD + QUESTIONS).splitlines().index("    return state.spons >= 0") + 1
        reason = asked.theorems["has_a_typo"]["reason"]
        assert reason.startswith("error in the claim")
        assert f"mine.py, line {line} " in reason

    @pytest.mark.parametrize(
        ("name", "words", "source"),
        [
            ("forgets_all", "returns a list", "def forgets_all(state):"),
            ("matches_no_phase", "compares `phase` with 'playing'", "match state.phase:"),
            ("names_no_rank", "compares `card[0]` with '10'", 'card[0] != "10"'),
            ("misuses_the_engine", "is not a card", "ten of hearts"),
            ("never_that_very_record", "uses `is`", "is not RARE"),
            ("reads_an_error", "the text of an error", "except BadRules"),
            ("reads_text_beside_a_raise", "makes text", '== "29"'),
        ],
    )
    def test_the_line_to_mend_is_the_users_own(self, asked, name, words, source):
        lines = enumerate((HEAD + QUESTIONS).splitlines(), start=1)
        (line,) = (number for number, text in lines if source in text)
        assert f"mine.py, line {line} " in asked.theorems[name]["reason"]
        assert words in asked.theorems[name]["reason"]


@pytest.mark.slow
def test_an_endless_property_is_given_up_and_the_others_are_proved(tmp_path, monkeypatch):
    monkeypatch.setattr("spoons_verify.smt.own_proofs.STEPS_SEARCHED", 100)
    source = """
@invariant
def endless(state):
    while len(state.rules.word) == 29:
        pass
    return True

ACES = DECK[:4]

@invariant
def no_ace_twice_in_the_stock(state):
    return all(state.stock.count(card) <= 1 for card in ACES)
"""
    theorems = ask(tmp_path, source).theorems
    assert "has not come back" in theorems["endless"]["reason"]
    assert theorems["no_ace_twice_in_the_stock"]["status"] == "proved"


@pytest.mark.slow
def test_a_helper_makes_a_true_property_inductive(tmp_path):
    (question,) = (part for part in QUESTIONS.split("\n\n") if "first_dealer_again" in part)
    result = ask(tmp_path, f"{question}\n{HELPED}")
    assert (result.returncode, result.theorems["first_dealer_again"]["status"]) == (0, "proved")


@pytest.mark.parametrize(
    ("source", "line", "words"),
    [
        ("\ndef f(:\n", 4, "invalid syntax"),
        ("import no_such_module\n", 3, "ModuleNotFoundError"),
        ("raise SystemExit(0)\n", 3, "SystemExit"),
        ("@invariant\ndef f(before, after): return True\n", 3, "a function of (state)"),
        ("@step_claim\ndef f(state): return True\n", 3, "(before, action, after, events)"),
        ("@invariant\ndef no_leaks(state): return True\n", 3, "named no_leaks already"),
        ("@invariant\ndef f(state): return True\n" * 2, 5, "named f already"),
        ("def f(state): return True\n", None, "nothing to check"),
    ],
)
def test_an_error_in_the_file_names_its_line(source, line, words, tmp_path):
    path = [*sys.path]
    result = ask(tmp_path, source)
    assert (result.returncode, sys.path) == (2, path)
    assert words in result.stderr
    assert not line or f"mine.py, line {line}:" in result.stderr
