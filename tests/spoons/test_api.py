import pickle
import re
import subprocess
import sys
from pathlib import Path

import pytest

import spoons
from spoons import DECK, BadRules, Deal, Draw, Grab, IllegalAction, Pass, Reshuffle, Rules
from tests.support.tables import table

rule = pytest.mark.rule
SPENT = table(stock="")
START = spoons.new_game(Rules(2))


@rule("table.players", "table.word")
@pytest.mark.parametrize(
    ("make", "error", "cause"),
    [
        (lambda: Rules(13), BadRules, "2 to 12 players, not 13"),
        (lambda: Rules(1), BadRules, "2 to 12 players, not 1"),
        (lambda: Rules(2, ""), BadRules, "word has 1 to 32 letters, not 0"),
        (lambda: Rules(2, "🥄" * 33), BadRules, "not 33"),
        (lambda: Rules(2, ["S"]), TypeError, "word must be a str"),
        (lambda: Rules(2.0), TypeError, "players must be an int"),
        (lambda: Rules(2, false_grab="mine"), ValueError, "'own_hand' or 'any_hand', not 'mine'"),
        (lambda: Rules(2, next_dealer="right"), ValueError, "next_dealer must be"),
        (lambda: Pass(0, "ZZ"), ValueError, "'ZZ' is not a card"),
        (lambda: Deal([*DECK[1:], None]), ValueError, "None is not a card"),
        (lambda: Reshuffle("AS"), TypeError, "order must be a list or tuple"),
        (lambda: Deal(set(DECK)), TypeError, "deck must be a list or tuple"),
        (lambda: Draw(True), TypeError, "player must be an int"),
        (lambda: Grab("0"), TypeError, "player must be an int"),
        (lambda: spoons.legal_moves(START, "0"), TypeError, "player must be an int"),
        (lambda: spoons.step(spoons.step(START, Deal(DECK)), Draw(0)), TypeError, "the .state of"),
        (lambda: spoons.legal_moves(None, 0), TypeError, "needs a State"),
        (lambda: spoons.can_reshuffle(None), TypeError, "needs a State"),
        (lambda: spoons.view(START, "0"), TypeError, "player must be an int"),
        (lambda: spoons.view_events((), "0"), TypeError, "player must be an int"),
        (lambda: spoons.view(None, 0), TypeError, "needs a State"),
        (lambda: spoons.step(SPENT, Reshuffle(SPENT.discard[1:])), IllegalAction, "missing: AC"),
        (lambda: spoons.new_game(4), TypeError, "needs a Rules"),
        (lambda: spoons.step(START, "draw"), TypeError, "not 'draw'"),
        (lambda: spoons.step(START, Deal(DECK[1:])), IllegalAction, "51 cards; missing: AC"),
        (lambda: spoons.step(START, Deal(("AD", *DECK[1:]))), IllegalAction, "AC; surplus: AD"),
    ],
)
def test_bad_input_names_its_cause(make, error, cause):
    with pytest.raises(error, match=re.escape(cause)):
        make()


@rule("table.word")
def test_the_longest_word_has_32_code_points_of_any_width():
    assert len(Rules(12, "🥄" * 32).word) == 32


def test_a_refusal_cites_its_rule_and_survives_pickling():
    with pytest.raises(IllegalAction) as caught:
        spoons.step(START, Draw(0))
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (copy.code, copy.rule) == ("not_dealt", "round.phases")
    assert str(copy) == "not_dealt: the cards have not been dealt [round.phases]"


def test_states_are_immutable_hashable_and_picklable_even_from_a_list():
    deck = list(DECK)
    state = spoons.step(START, Deal(deck)).state
    deck.clear()
    assert {pickle.loads(pickle.dumps(state))} == {spoons.step(START, Deal(DECK)).state}
    with pytest.raises(AttributeError):
        state.seats[0].spoon = True


@pytest.mark.parametrize("hand", ["", "AC AD AH", "AC AD AH AS 2C", "2C AC AD AH AS", "AS " * 5])
def test_only_a_hand_of_four_can_be_four_of_a_kind(hand):
    assert not spoons.four_of_a_kind(tuple(hand.split()))


def test_actions_of_different_kinds_differ():
    assert Draw(0) != Grab(0)


def test_importing_the_engine_loads_no_tools():
    code = "import sys, spoons; print({'z3', 'hypothesis', 'spoons_verify'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_the_engine_has_no_holes_in_its_types():
    sources = {
        path.name: path.read_text("utf-8") for path in Path(spoons.__file__).parent.glob("*.py")
    }
    assert "machine.py" in sources
    assert [
        n for n, text in sources.items() if re.search(r"\b(Any|cast)\b|type: *ignore", text)
    ] == []
