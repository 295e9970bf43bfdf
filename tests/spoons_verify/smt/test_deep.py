"""The two deep theorems are not empty: each falls when what it speaks of is taken away."""

from functools import cache
from itertools import product
from random import Random

import pytest
from msgspec.structs import replace

from spoons import Drew, Passed, Rules, StockExhausted, four_of_a_kind, step
from spoons_verify.claims import THEOREMS
from spoons_verify.claims.strategy import ACES, most_moves, next_move
from spoons_verify.claims.values import OPTIONS, PLAYER_COUNTS
from spoons_verify.logic import is_a, of_kind, same
from spoons_verify.logic.terms import Unmodelled
from spoons_verify.logic.variants import Row, Variant
from spoons_verify.play.samples import Sample
from spoons_verify.play.script import Script
from spoons_verify.play.wander import move_cards
from spoons_verify.smt.checking import Checker
from spoons_verify.smt.obligations import Exploration, Task
from spoons_verify.smt.second_witness import try_theorems
from spoons_verify.smt.setting import Setting
from spoons_verify.smt.settling import LEFT_OPEN, settle
from spoons_verify.smt.verdicts import Verdict
from tests.support.slips import cases_named, edited, on_engine, report_on, status_of

DECIDED, IN_REACH = "contracts_decide_the_step", "four_is_in_reach"

DECIDING = Task((DECIDED,))

setting = cache(lambda: Setting([*THEOREMS.values()]))


def drop(claim, monkeypatch):
    (theorem,) = (t for t in THEOREMS.values() if claim in (c.claim.__name__ for c in t.clauses))
    kept = [clause for clause in theorem.clauses if clause.claim.__name__ != claim]
    monkeypatch.setattr(theorem, "clauses", kept)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("claim", "case"),
    [
        ("a_ground_is_heeded", "01-over-rivalry-draw"),
        ("a_refusal_changes_nothing", "01-over-rivalry-draw"),
        ("a_deal_moves_only_cards", "02-deal-rivalry-deal"),
        ("the_last_card_is_announced", "02-play-rivalry-draw"),
        ("the_draw_is_told", "02-play-rivalry-draw"),
        ("the_card_joins_the_back", "02-play-rivalry-pass"),
        ("the_winner_is_told", "02-play-rivalry-grab"),
        ("nothing_more_is_told", "02-play-rivalry-grab"),
    ],
)
def test_without_a_clause_the_step_is_not_decided(claim, case, monkeypatch):
    checker = Checker(setting(), DECIDING)
    drop(claim, monkeypatch)
    verdict = Verdict(THEOREMS[DECIDED])
    settle({DECIDED: verdict}, [*map(checker.check, cases_named(case))], setting(), DECIDING)
    assert (verdict.status, verdict.reason) == ("unknown", f"{LEFT_OPEN}, in case {case}")


@pytest.mark.slow
def test_the_premises_allow_an_answer_on_every_path():
    """Otherwise the theorem would hold there for want of any answer at all."""
    for case in cases_named("02-play-rivalry", "02-deal-rivalry-deal"):
        exploration = Exploration(setting(), case, DECIDING)
        possible = exploration.solver.possible
        for path in (path for path in exploration.paths if possible(path.condition)):
            assert possible(f"(and {path.condition} given.allowed)"), case.name


@pytest.mark.slow
def test_real_games_show_an_answer_that_a_missing_clause_lets_through(monkeypatch):
    drop("a_refusal_changes_nothing", monkeypatch)
    found = try_theorems([THEOREMS[DECIDED]], Sample(2, [2], seed=0)).broken[DECIDED]
    assert found.experiment.rival.after != found.experiment.step.after


EVENTS = Drew(0, "AS"), Drew(1, "AS"), Drew(0, "KS"), Passed(0, 1, "AS"), StockExhausted()


def as_variant(event):
    records = {type(each): each for each in (*EVENTS, event)}
    return Variant([*records].index(type(event)), records)


def test_the_proxies_for_an_answer_compare_as_the_real_values_do():
    tuples = [each for length in range(3) for each in product(EVENTS, repeat=length)]
    for ours, theirs in product(tuples, repeat=2):
        row = Row(len(ours), [*map(as_variant, (*ours, *EVENTS))])
        assert same(row, theirs) is (ours == theirs)
        assert [of_kind(each, Drew) for each in row] == [type(each) is Drew for each in ours]
        told = [is_a(each, Drew, player=0, card="AS") for each in row]
        assert told == [each == EVENTS[0] for each in ours]


@pytest.mark.parametrize("use", [list, lambda row: row[1], lambda row: row == EVENTS[:2]])
def test_a_row_says_nothing_of_the_items_that_it_does_not_name(use):
    with pytest.raises(Unmodelled):
        use(Row(2, [as_variant(EVENTS[0])]))


@pytest.mark.slow
def test_four_is_not_in_reach_if_every_pass_gives_up_the_drawn_card(tmp_path):
    edit = "passing", "    if card != drawn:\n", "    card = drawn\n    if card != drawn:\n"
    assert on_engine(edited(tmp_path, edit), status_of, IN_REACH, "play-pursuit") == "refuted"


@pytest.mark.parametrize("players", PLAYER_COUNTS)
@pytest.mark.slow
def test_the_strategy_ends_in_four_of_a_kind_within_the_bound(players):
    for discards, reshuffle in product(OPTIONS["discards"], OPTIONS["reshuffle"]):
        rules = replace(Rules(players), discards=discards, reshuffle=reshuffle)
        script = Script(rules, Random(players))
        script.deal_shuffled()
        move_cards(script, 60)
        state, moves = script.state, 0
        while not any(four_of_a_kind(seat.hand) for seat in state.seats):
            wanted = next(ace for ace in ACES if ace not in state.seats[-1].hand)
            state, moves = step(state, next_move(state, wanted)).state, moves + 1
            assert moves <= most_moves(players)
    assert most_moves(players) == 12 * (2 * players * (52 - 4 * players) + 1)


@pytest.mark.slow
def test_a_plain_run_names_what_it_left_out_and_does_not_count_it(tmp_path):
    told = on_engine(edited(tmp_path), report_on, "hand")
    assert told.theorems.keys().isdisjoint({DECIDED, IN_REACH})
    assert f"Not checked without --deep: {IN_REACH}, {DECIDED}." in told.text
    assert f" of {len(told.theorems)} theorems proved" in told.text
