"""The proof as a whole, and what keeps it from being empty."""

import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
import z3

from spoons_verify.claims import THEOREMS
from tests.support.commands import in_process
from tests.support.slips import edited, on_engine, report_on

pytestmark = pytest.mark.slow

DRAW = "play-transition-draw"


def test_every_theorem_is_proved_for_small_tables(tmp_path):
    options = "--max-players", 3, "--jobs", 1, "--deep", "--save", tmp_path, "--json", "-"
    result = in_process("verify", *options)
    report = json.loads(result.stdout)
    assert (result.returncode, report["proved"]) == (0, True)
    assert {theorem["name"] for theorem in report["theorems"]} >= THEOREMS.keys()
    for theorem in report["theorems"]:
        assert (theorem["status"], theorem["players"]) == ("proved", [2, 3])
        assert theorem["obligations"] > 0
    assert report["left_out"] == []
    witnesses = sorted(tmp_path.iterdir())
    assert len(witnesses) >= 6
    assert in_process("replay", *witnesses).returncode == 0


@pytest.fixture
def after(tmp_path):
    """The report on some cases, in a fork where that change has first been made."""
    engine = edited(tmp_path)
    return lambda change, *cases: on_engine(engine, lambda: (change(), report_on(*cases))[1])


def test_a_solver_that_gives_up_proves_nothing(after):
    def tire():
        from spoons_verify.smt import solver

        solver.RLIMIT = 1

    told = after(tire, DRAW)
    assert told.statuses == {"unknown"}
    assert "z3 gave up" in told.text


def test_contradictory_assumptions_prove_nothing(after):
    def contradict():
        from spoons_verify.smt.inputs import Inputs

        Inputs.counts_fit = lambda self: [False]

    told = after(contradict, DRAW)
    assert told.statuses == {"unknown"}
    assert "the assumptions contradict each other" in told.text


def test_assumptions_that_rule_out_a_transition_prove_nothing(tmp_path):
    def prove_with_a_long_stock():
        from spoons_verify.smt.inputs import Inputs
        from spoons_verify.smt.prover import prove

        real = Inputs.counts_fit
        Inputs.counts_fit = lambda self: [
            *real(self),
            *(state.stock.size != 1 for state in self.states),
        ]
        only("step_is_total", "can_reshuffle")
        return {(v.status, v.reason) for v in prove(2, jobs=1, hash_seeds=()).verdicts}

    assert on_engine(edited(tmp_path), prove_with_a_long_stock) == {
        ("unknown", "with 2 seats, no path reaches StockExhausted"),
        ("unknown", "rests on all_reached"),
    }


def test_a_path_that_the_explorer_misses_is_noticed(after):
    def prune_too_much():
        from spoons_verify.smt.pruning import Pruner

        real = Pruner.ways
        Pruner.ways = lambda self, forks, condition: (
            (True,) if "stock.size" in condition else real(self, forks, condition)
        )
        only("step_is_total", invariants=False)

    told = after(prune_too_much, "play-transition-reshuffle")
    assert told.statuses == {"unknown"}
    assert "some input takes none of the paths" in told.text


def only(*names, invariants=True):
    """Drop the other theorems, to save time."""
    from spoons_verify.claims import THEOREMS

    for name, theorem in [*THEOREMS.items()]:
        if name not in names and not (invariants and theorem.invariant):
            del THEOREMS[name]


ENOUGH = "start", "deal-transition-deal", "hand"
"""These meet the guards of the invariants and of `step_is_total`."""


def about_hands(guard, claim):
    def add():
        from spoons_verify.claims.experiments import Hand
        from spoons_verify.claims.theorem import theorem

        only("step_is_total")
        theorem("mine", "Mine.").about(Hand, when=guard)(claim)

    return add


def is_four(hand):
    return hand.is_four


def is_four_of_three(hand):
    return len(hand.cards) == 3 and hand.is_four


def has_four_cards(hand):
    return len(hand.cards) == 4


def has_a_typo(hand):
    return len(hand.crads) == 4


def test_a_claim_is_proved_only_if_its_guard_can_be_met(after):
    assert after(about_hands(is_four, has_four_cards), *ENOUGH).proved
    told = after(about_hands(is_four_of_three, has_four_cards), *ENOUGH)
    assert told.statuses == {"unknown"}
    assert "no input meets the guard of has_four_cards" in told.text


@pytest.mark.parametrize("parts", [(is_four, has_a_typo), (has_a_typo, is_four)])
def test_a_typo_is_an_error_in_the_claim_and_refutes_nothing(after, parts):
    told = after(about_hands(*parts), *ENOUGH)
    assert ([*told.causes], told.statuses) == (["mine"], {"proved", "unknown"})
    assert re.match(r"error in the claim: .*line \d+ .*hand\.crads", told.causes["mine"]["reason"])


def nobody_has_two(state, every):
    """Nobody has two letters."""
    return sum(seat.letters > 1 for seat in state.seats) == 0


def test_an_invariant_that_is_registered_late_gets_a_verdict(after):
    def register():
        import spoons_verify.smt.prover  # noqa: F401
        from spoons_verify.invariants import invariant

        invariant("late", "letter.next")(nobody_has_two)

    told = after(register, "play-transition-grab")
    assert told.theorems["late"]["status"] == "refuted"
    assert "proved" not in told.statuses


def test_a_proof_runs_in_a_thread_and_leaves_the_settings_of_z3_alone(tmp_path):
    def settings():
        return [z3.get_param(name) for name in ("rlimit", "timeout", "ctrl_c", "smt.random_seed")]

    def in_a_thread():
        z3.set_param("timeout", 123_456)
        before = settings()
        only("step_is_total")
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(report_on, *ENOUGH).result().proved, settings() == before

    assert on_engine(edited(tmp_path), in_a_thread) == (True, True)
