"""Whatever a log holds, each thing that the audit remembers has a bound."""

from types import SimpleNamespace

import pytest

from spoons_verify.audit import cards, file
from spoons_verify.audit.guessing import spoons
from spoons_verify.audit.guessing.survey import Survey, sample_of
from spoons_verify.audit.layouts import LayoutReader
from spoons_verify.audit.ledger import Violation, take_due
from spoons_verify.audit.piles import PileReader
from spoons_verify.audit.reading import Reading
from spoons_verify.audit.shapes import MixedStates
from spoons_verify.recognition.names import card_named
from spoons_verify.recognition.notation import Notation
from tests.support.audits import audited
from tests.support.own_games import race, turns


def test_the_sample():
    assert len(sample_of((n, {f"key {n}": "." * 100_000}) for n in range(50))) < 25


def test_the_columns_of_a_survey():
    assert len(Survey([{"k" * n: n} for n in range(600)], Notation()).values) == 500


def test_the_paths_that_a_reader_has_met():
    reader = LayoutReader(Reading(piles=("deck",)))
    for line in range(3):
        reader.read(line, {f"{line} {n}": 0 for n in range(5001)})
    assert len(reader._root.inner) == 5001


def test_the_cards_that_a_reader_has_met():
    reader = PileReader(Notation("numbers"))
    assert len(reader.read([*range(5000)]).cards) == 5000
    assert len(reader._known) == 4096


def test_the_faults_that_wait_for_their_end():
    waiting = [Violation(line, "cards.conserved", "") for line in range(1001)]
    assert take_due(waiting[1:]) == []
    assert take_due(waiting)[0].line == 0


def test_the_wrong_copies_of_a_card():
    assert len([*cards._symptoms(SimpleNamespace(extra={"7H": 1000}, lost={}))]) == 100


def test_the_warnings_of_what_does_not_fit(tmp_path):
    states = [state | {"k" * n: ["7H"]} for n, state in enumerate(turns(30), 1)]
    reading = Reading(piles=("hands[]", "deck", "passing", "trash"))
    assert len(audited(tmp_path, states, reading=reading)[1].warnings) == 20


def test_the_tables_that_may_be_mixed():
    mixing = MixedStates()
    for room in (*range(200), 0):
        mixing.follow({"room": room})
    assert not mixing.hint
    mixing.follow({"room": 199})
    assert "--game-key room" in mixing.hint


def test_the_states_that_the_spoons_are_learnt_from(tmp_path, monkeypatch):
    states = race(*[(3, 0)] * 6, (2, 1), (1, 2))
    assert audited(tmp_path, states)[1].reading.spoons_on_table
    monkeypatch.setattr(spoons, "_MOST_SIGHTS", 1)
    assert not audited(tmp_path, states)[1].reading.spoons_on_table


def test_a_key_that_keeps_changing_does_not_crowd_out_the_race(tmp_path, monkeypatch):
    states = race(*[(3, 0)] * 60, (2, 1), (1, 2))
    states = [state | {"turn": n % 4} for n, state in enumerate(states)]
    monkeypatch.setattr(spoons, "_MOST_SIGHTS", 40)
    assert audited(tmp_path, states)[1].reading.spoons_on_table
    monkeypatch.setattr(spoons, "_MOST_CHANGES", 99)
    assert not audited(tmp_path, states)[1].reading.spoons_on_table


def test_the_records_that_wait_for_the_disk(tmp_path, monkeypatch):
    waiting, append = [], file.Spool.append

    def watched(spool, item):
        append(spool, item)
        waiting.append(len(spool._recent))

    monkeypatch.setattr(file.Spool, "append", watched)
    audited(tmp_path, turns(30))
    assert 0 < max(waiting) < 8


def test_the_cards_of_a_pack():
    with pytest.raises(ValueError, match="1 to 5,200"):
        Reading(piles=("deck",), pack=10**9).checked()


def test_the_name_of_a_card():
    assert (card_named("7H" + " " * 98), card_named("7H" + " " * 99)) == ("7H", None)
    assert (card_named("Red Joker"), card_named("Ann has thrown a joker")) == ("joker", None)
