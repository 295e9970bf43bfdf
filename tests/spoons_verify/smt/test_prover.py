import json
import sys

import pytest

from spoons import Draw, Grab, grabbing
from spoons_verify.claims import THEOREMS
from spoons_verify.claims.experiments import Transition
from spoons_verify.smt import obligations, prover, solver, unknowns
from spoons_verify.smt.blind_spots import blind_spots, unseen_branches
from spoons_verify.smt.cases import Case
from spoons_verify.smt.counterexample import find_counterexample
from tests.support.commands import spoons
from tests.support.faults import FAULTS, Fault, planted


def verify(engine=None, *options):
    result = spoons("verify", "--max-players", 3, "--json", "-", *options, engine=engine)
    return result, {each["name"]: each for each in json.loads(result.stdout)["theorems"]}


def test_every_theorem_is_proved_for_small_tables(tmp_path):
    result, theorems = verify(None, "--deep", "--save", tmp_path)
    assert (result.returncode, json.loads(result.stdout)["proved"]) == (0, True)
    assert theorems.keys() >= THEOREMS.keys()
    for theorem in theorems.values():
        assert (theorem["status"], theorem["players"]) == ("proved", [2, 3])
        assert theorem["obligations"] > 0
    witnesses = sorted(tmp_path.iterdir())
    assert len(witnesses) == 6
    assert spoons("replay", *witnesses).returncode == 0


@pytest.mark.parametrize("name", [name for name, fault in FAULTS.items() if fault.theorem])
def test_a_planted_fault_is_refuted(name, tmp_path):
    result, theorems = verify(planted(FAULTS[name], tmp_path), "--jobs", 1)
    assert result.returncode == 1
    assert theorems[FAULTS[name].theorem]["status"] == "refuted"
    assert "Counterexample, confirmed on the real engine" in result.stderr


def test_a_counterexample_is_readable_and_takes_the_other_theorems_down(tmp_path):
    result, theorems = verify(planted(FAULTS["spoon_not_removed"], tmp_path))
    found = theorems["one_spoon_too_few"]["counterexample"]
    assert (found["state"]["spoons"], found["actions"][0]["type"]) == (1, "grab")
    assert "After:  phase over; spoons in the game: 1" in result.stderr
    assert theorems["no_deadlock"]["status"] == "unknown"


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        (FAULTS["letters_in_utf16"], "AttributeError in spoons.scoring"),
        (
            Fault("passing", "state.discard + (card,)", "(*state.discard, card)", None, None),
            "a loop",
        ),
        (Fault("views", "bool(seat.drawn)", "seat.drawn is not None", None, None), "uses `is`"),
    ],
)
def test_what_the_proxies_cannot_follow_is_unknown(fault, reason, tmp_path):
    result, theorems = verify(planted(fault, tmp_path), "--jobs", 1)
    assert result.returncode == 1
    assert reason in result.stderr
    assert "proved" not in {theorem["status"] for theorem in theorems.values()}


def test_a_fault_at_the_largest_table_alone_gets_its_counterexample(monkeypatch):
    real = grabbing.may_take_spoon

    def never_at_twelve(state, seat):
        return len(state.seats) < 12 and real(state, seat)

    monkeypatch.setattr(grabbing, "may_take_spoon", never_at_twelve)
    theorem = THEOREMS["grab_is_judged"]
    exploration = obligations.Exploration(Case(Transition, 12, "play", (Grab,)), [theorem])
    state, _ = find_counterexample(exploration, theorem).inputs
    assert len(state.seats) == 12


def statuses(proof):
    return {verdict.status for verdict in proof.verdicts}


def test_a_solver_that_gives_up_proves_nothing(monkeypatch):
    # z3's resource limit makes it give up as at a timeout, but without regard to the clock.
    monkeypatch.setattr(solver, "LOGIC", solver.LOGIC + "(set-option :rlimit 1)")
    try:
        assert statuses(prover.prove(2, jobs=1)) == {"unknown"}
    finally:
        solver.z3.reset_params()


def test_contradictory_assumptions_prove_nothing(monkeypatch):
    monkeypatch.setattr(unknowns.Unknowns, "assumptions", lambda self: "(assert false)")
    assert statuses(prover.prove(2, jobs=1)) == {"unknown"}


def test_assumptions_that_rule_out_a_transition_prove_nothing(monkeypatch):
    real = unknowns.Unknowns.assumptions

    def long_stock(self):
        return real(self) + "(assert (distinct stock.size 1))" * (
            "stock.size" in self.declarations()
        )

    monkeypatch.setattr(unknowns.Unknowns, "assumptions", long_stock)
    proof = prover.prove(2, jobs=1)
    assert statuses(proof) == {"unknown"}
    assert proof.verdicts[-1].reason == "with 2 seats, no path reaches StockExhausted"


def test_a_path_that_the_explorer_misses_is_noticed(monkeypatch):
    real = obligations.explore
    monkeypatch.setattr(obligations, "explore", lambda *arguments: list(real(*arguments))[1:])
    result = prover.check_case(Case(Transition, 2, "play", (Draw,)), list(THEOREMS))
    assert result.failed == ["paths_cover_all"]


def test_the_engine_has_no_blind_spot_and_keeps_no_stand_in():
    prover.check_case(Case(Transition, 2, "play", (Draw,)), [])
    assert blind_spots() == []
    assert "len" not in vars(sys.modules["spoons.passing"])


@pytest.mark.parametrize(
    "source",
    [
        "x is None",
        "type(x) == int",
        "isinstance(x, str)",
        "match x:\n case []: pass",
        "try: x\nexcept TypeError: pass",
        "def f():\n global x",
    ],
)
def test_a_branch_that_bypasses_the_proxies_is_found(source):
    assert len(list(unseen_branches(source))) == 1
