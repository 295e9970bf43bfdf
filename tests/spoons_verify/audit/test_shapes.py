"""No fault is missed and none invented, in whatever shape a program prints the engine's games.

`SHAPES=5000 pytest tests/spoons_verify/audit/test_shapes.py` tries many more.
"""

import os

import pytest

from tests.support.audits import audited
from tests.support.shapes import FAULTS, Program

SHAPES = int(os.environ.get("SHAPES", "120"))
BATCH = 20


def trial(seed, folder):
    """What is wrong with the audit of this seed's log. Every other log has a fault."""
    program = Program(seed)
    faults = [fault for fault in FAULTS if program.can_show(fault)]
    fault = program.rng.choice(faults) if seed // 40 % 2 == seed % 2 else None
    text, line = program.log(fault)
    found, account = audited(folder, text)
    expected = [(line, "spoons.count" if fault == "spoon" else "cards.conserved")] * bool(fault)
    if [(each.line, each.rule) for each in found] != expected or not account.cards:
        return seed, fault, line, found[:2], account.warnings, program
    return None


@pytest.mark.slow
@pytest.mark.parametrize("seed", [136, 145, 148, 182, 322, 361])
def test_other_numbers_and_histories_are_not_taken_for_cards_without_suits(seed, tmp_path):
    assert trial(seed, tmp_path) is None


def test_a_count_is_not_taken_for_a_numbered_card(tmp_path):
    assert trial(5015, tmp_path) is None


def test_discards_heap_up_even_if_the_log_skips_ahead(tmp_path):
    assert trial(5093, tmp_path) is None


def test_a_log_whose_longest_states_are_of_the_deal_is_read(tmp_path):
    assert trial(5157, tmp_path) is None


def test_a_history_beside_counted_piles_is_no_pile(tmp_path):
    assert trial(1068, tmp_path) is None


def test_a_last_card_that_may_hide_a_loss_among_counted_piles_is_a_warning(tmp_path):
    _, _, line, _, warnings, _ = trial(1234, tmp_path)
    assert f"with --ignore lastCard the log fails at line {line}" in warnings[0]


def test_a_key_round_the_whole_game_makes_no_pointer_of_a_drawn_card(tmp_path):
    assert trial(920083, tmp_path) is None


@pytest.mark.slow
@pytest.mark.parametrize("first", range(0, SHAPES, BATCH))
def test_a_planted_fault_is_found_once_at_its_line_and_nothing_else_is(first, tmp_path):
    assert [wrong for seed in range(first, first + BATCH) if (wrong := trial(seed, tmp_path))] == []
