"""Real games against a solver that has been fooled into proving everything."""

import json

import pytest

from tests.support.slips import before, edited, on_engine

pytestmark = pytest.mark.slow

WRONG = "the prover was wrong"


def verify_with_a_fooled_solver(*arguments):
    """The report and the text of `spoons verify`, where the solver's word is always "proved"."""
    from spoons_verify.smt import prover, second_witness
    from spoons_verify.smt.property_files import read_properties
    from spoons_verify.smt.verdicts import Proof, Verdict

    def prove(max_players, *, properties, **_):
        own = read_properties(properties) if properties else []
        setting = prover.Setting([*prover.in_report_order(), *own])
        verdicts = [Verdict(theorem) for theorem in setting.theorems.values()]
        proof = Proof([*range(2, max_players + 1)], 0, verdicts)
        second_witness.hold_to_real_games(proof, properties, second_witness.HASH_SEEDS, 1)
        return proof

    prover.prove = prove
    from click.testing import CliRunner

    from spoons_verify.cli.verify import verify

    result = CliRunner().invoke(verify, [*map(str, arguments)], standalone_mode=False)
    assert not result.exception, result.exc_info
    return result.return_value, " ".join(result.output.split())


@pytest.fixture
def fooled(tmp_path):
    def run(*edits, players=3, properties=None):
        options = ["--max-players", players, "--json", tmp_path / "report.json"]
        if properties:
            (tmp_path / "questions.py").write_text(properties)
            options += "--properties", tmp_path / "questions.py"
        status, text = on_engine(edited(tmp_path, *edits), verify_with_a_fooled_solver, *options)
        report = json.loads((tmp_path / "report.json").read_bytes())
        assert status == (not report["proved"])
        return report, {each["name"]: each for each in report["theorems"]}, text

    return run


def assert_nothing_is_proved(report, text):
    assert not report["proved"]
    assert "proved" not in {each["status"] for each in report["theorems"]}
    assert f" 0 of {len(report['theorems'])} theorems proved" in text


def test_the_right_engine_passes_and_every_clause_is_at_stake(fooled):
    report, _, text = fooled(players=12)
    played = report["real_games"]
    assert (report["proved"], played["failure"]) == (True, None)
    assert len(played["hash_seeds"]) >= 2
    assert played["clauses_at_stake"] == played["clauses"] > 100
    assert f"{played['games']} of 2 to 12 players" in text


SLIPS = {
    "a builtin that raises": (
        "step_is_total",
        ("views", "stock_size=len(state.stock)", "stock_size=min(len(state.stock), 52, default=0)"),
    ),
    "a step that raises": (
        "step_is_total",
        ("passing", "Reshuffled(len(order))", "Reshuffled(len(order, *order[:1]))"),
    ),
    "a loop that does not end": (
        "step_is_total",
        before("leaving", "    return unseat", "    while True: pass\n"),
    ),
    "a cache that takes two players for one": (
        "legal_moves",
        (
            "machine",
            "cache(Grab)\n",
            "(lambda player, made={}: made.setdefault(0, Grab(player)))\n",
        ),
    ),
    "an assert that uses up an iterator": (
        "step_is_total",
        (
            "scoring",
            "    (winner,) = state.seats\n",
            "    both = iter((None, *state.seats))\n    assert None in both\n"
            "    (winner,) = both\n",
        ),
    ),
    "the order of a set": (
        "draw_from_stock",
        (
            "passing",
            "(drew, StockExhausted())",
            'tuple({"drew": drew, "last": StockExhausted()}[k] for k in {"drew", "last"})',
        ),
    ),
}


@pytest.mark.parametrize("name", SLIPS)
def test_a_game_refutes_what_the_solver_proved(name, fooled):
    theorem, edit = SLIPS[name]
    report, theorems, text = fooled(edit)
    assert theorems[theorem]["status"] == "refuted"
    assert theorems[theorem]["reason"].startswith(WRONG)
    assert theorems[theorem]["counterexample"]["game"]
    assert WRONG.capitalize() in text
    assert_nothing_is_proved(report, text)


def test_a_process_that_dies_proves_nothing(fooled):
    dying = before("leaving", "    return unseat", '    __import__("os")._exit(0)\n')
    report, _, text = fooled(dying)
    assert "ended with status 0 and no result" in report["real_games"]["failure"]
    assert "the real games (failed)" in text
    assert_nothing_is_proved(report, text)


def test_a_failed_witness_proves_nothing(fooled):
    """No theorem and no game speaks of 13 players."""
    edit = "dealing", "stock=deck[HAND_SIZE * seated :]", "stock=deck[HAND_SIZE * seated % 52 :]"
    report, _, text = fooled(edit, players=2)
    assert "thirteen_deadlock (failed)" in text
    assert_nothing_is_proved(report, text)


QUESTIONS = """
from spoons_verify.properties import invariant, step_claim

print("A file may talk.")


@invariant
def nobody_is_out(state):
    return not state.out


@step_claim
def spoons_never_grow(before, action, after, events):
    return after.spoons <= before.spoons
"""


def test_a_property_that_a_game_breaks_takes_down_only_the_users_own(fooled):
    report, theorems, _ = fooled(players=2, properties=QUESTIONS)
    assert theorems["nobody_is_out"]["reason"].startswith(WRONG)
    statuses = [theorems[n]["status"] for n in ("nobody_is_out", "spoons_never_grow", "refusals")]
    assert (report["proved"], statuses) == (False, ["refuted", "unknown", "proved"])
