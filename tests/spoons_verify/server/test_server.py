"""The public functions for servers."""

import io
import json
import subprocess
import sys
from random import Random, SystemRandom

import msgspec
import pytest

import spoons
from spoons import DECK, Deal, Draw, Grab, Leave, Pass, Reshuffle, Rules, Seat, State
from spoons_verify import server
from spoons_verify.play.players import play_game
from spoons_verify.server import (
    BadJSON,
    Recorder,
    due_shuffle,
    read_action,
    read_event,
    read_state,
    read_view,
    to_json,
)
from tests.support.logs import replayed
from tests.support.tables import seat, table

# What version 1 wrote. It never changes, and every later release must read it.
SAVED = (
    '{"version":1,"phase":"play","spoons":1,"out":[1],"seats":['
    '{"player":2,"letters":1,"hand":["AC","AD","AH","AS"],"drawn":"2C","waiting":[],"spoon":false},'
    '{"player":0,"letters":0,"hand":["2D","2H","2S","3C"],"drawn":null,"waiting":["3D","3H"],'
    '"spoon":false}],"stock":["3S","4C","4D","4H","4S","5C","5D","5H","5S","6C","6D","6H","6S",'
    '"7C","7D","7H","7S","8C","8D","8H","8S","9C","9D","9H","9S","TC","TD","TH","TS","JC","JD",'
    '"JH","JS","QC","QD","QH","QS"],"discard":["KC","KD","KH","KS"],"rules":{"players":3,'
    '"word":"\\u021a\\u0102","false_grab":"own_hand","next_dealer":"same","early_grab":"refused"}}'
)


def test_a_saved_state_of_version_1_opens_whole_and_is_written_the_same():
    seats = (
        Seat(2, 1, DECK[:4], "2C", (), False),
        Seat(0, 0, DECK[5:9], None, ("3D", "3H"), False),
    )
    rules = Rules(3, "ȚĂ", next_dealer="same", early_grab="refused")
    state = State("play", 1, (1,), seats, DECK[11:48], DECK[48:], rules)
    for source in (SAVED, SAVED.encode("utf-8-sig"), json.loads(SAVED)):
        assert read_state(source) == state
    assert to_json(state) == SAVED


def test_every_value_of_a_game_comes_back_as_it_was():
    kinds = set()
    rules = Rules(3, "\ud800", reshuffle="when_no_four")
    for exchange in [*play_game(rules, Random(3))][1:]:
        state, events = exchange.after, exchange.events
        seen = (*events, *spoons.view_events(events, 0))
        assert read_state(to_json(state)) == state
        assert read_view(to_json(spoons.view(state, 1))) == spoons.view(state, 1)
        assert read_action(to_json(exchange.request)) == exchange.request
        assert tuple(map(read_event, json.loads(to_json(seen)))) == seen
        kinds.update(map(type, seen))
    assert len(kinds) >= 13
    for action in (Leave(1), Reshuffle(DECK[:3])):
        assert read_action(to_json(action)) == action


def test_values_are_written_as_the_protocol_has_them_inside_any_message():
    assert to_json({"moves": (Pass(0, "7H"),), "seen": [spoons.HiddenGrab()]}) == (
        '{"moves":[{"type":"pass","player":0,"card":"7H"}],"seen":[{"type":"hidden_grab"}]}'
    )


def test_a_state_that_msgspec_wrote_is_read_too():
    assert read_state(msgspec.json.encode(table())) == table()


@pytest.mark.parametrize(
    ("old", "new", "rule", "cause"),
    [
        ('"AC","AD","AH"', '"AS","AS","AS"', "cards.conserved", "AS is in player 2's hand 4 times"),
        ('"letters":1', '"letters":6', "player.out", "player 2 is seated with 6 letters"),
        ('"letters":1', '"letters":-1', "player.out", "-1 letters"),
        ('"spoons":1', '"spoons":2', "spoons.count", "2 spoons for 2 players"),
        ('"out":[1]', '"out":[]', "table.seating", "player 1 is neither seated nor out"),
        ('"drawn":null', '"drawn":""', "cards.conserved", '"" is not a card'),
        ('"spoon":false}]', '"spoon":true}]', "round.end", "no spoon on the table"),
        ('"early_grab":"refused"', '"discards":"stock"', "pass.under_stock", "pile"),
        ('"players":3', '"players":13', None, "2 to 12 players, not 13"),
        ('"letters":1', '"letters":true', None, "got `bool` - at `$.seats[0].letters`"),
        ('"early_grab"', '"jokers"', None, "unknown field `jokers`"),
        ('"rules"', '"rulez"', None, "missing required field `rules`"),
        ('"version":1', '"version":2', None, "version 2 of a saved state is newer"),
        ('"version":1', '"version":true', None, "version true of a saved state is not known"),
        ('"spoons":1', '"spoons":1,"spoons":5', None, "given twice"),
        ('"refused"}}', '"ref', None, "cut off"),
    ],
)
def test_a_damaged_save_is_refused_with_its_cause(old, new, rule, cause):
    with pytest.raises(BadJSON) as caught:
        read_state(SAVED.replace(old, new))
    assert cause in str(caught.value)
    assert caught.value.rule == rule


@pytest.mark.parametrize("read", [read_state, read_view, read_event, read_action])
@pytest.mark.parametrize(
    "source",
    ["", "[]", "{}", None, b"\xff", "[" * 100_000, " " * 2_000_000, '{"type":"pass","player":NaN}'],
    ids=lambda source: repr(source)[:12],
)
def test_what_is_no_such_value_is_refused(read, source):
    with pytest.raises(BadJSON, match="this is not a"):
        read(source)


def test_a_card_must_be_one():
    view = to_json(spoons.view(table(), 0)).replace("2C", "1C")
    for read, text in (
        (read_view, view),
        (read_event, '{"type":"drew","player":0,"card":"1C"}'),
        (read_action, '{"type":"pass","player":0,"card":"1C"}'),
    ):
        with pytest.raises(BadJSON, match="'1C' is not a card"):
            read(text)


def test_the_shuffle_that_is_due_comes_from_the_callers_generator():
    new, spent = spoons.new_game(Rules(4)), table(stock="")
    for state, kind in (new, Deal), (spent, Reshuffle):
        assert due_shuffle(state, Random(1)) == due_shuffle(state, Random(1))
        assert due_shuffle(state, Random(1)) != due_shuffle(state, Random(2))
        assert type(shuffle := due_shuffle(state, SystemRandom())) is kind
        assert spoons.step(state, shuffle).state.stock


def test_no_shuffle_is_due_where_the_rules_would_refuse_it():
    four = table(seat(0), seat(1, "AC AD AH AS"), stock="", reshuffle="when_no_four")
    over = spoons.step(four, Leave(0)).state
    assert [due_shuffle(state, Random(0)) for state in (table(), four, over)] == [None] * 3


def test_a_recorded_game_goes_on_after_a_restart_and_beside_another(tmp_path):
    log, state = io.StringIO(), spoons.new_game(Rules(2, "NO"))
    recorder = Recorder(log, state, labels={"table": "a"})
    Recorder(log, state, labels={"table": "b"}).accepted(Leave(0), spoons.step(state, Leave(0)))
    for action in (Deal(DECK), Grab(0), Deal(DECK[1:] + DECK[:1])):
        recorder.accepted(action, step := spoons.step(state, action))
        state = step.state
    recorder = Recorder(log, read_state(to_json(state)), round=2, labels={"table": "a"})
    recorder.refused(Grab(1), "late", state, round=1)
    recorder.sent(1, to_json(spoons.view(state, 1)))
    recorder.accepted(Grab(0), spoons.step(state, Grab(0)), round=2)
    flags = "--strict", "--require-finished", "--game-key", "table"
    result = replayed(tmp_path, log.getvalue(), *flags)
    assert result.returncode == 0
    assert [result.counts[kind] for kind in ("games", "late_moves", "messages")] == [2, 1, 1]


def test_a_recorder_in_format_1_writes_nothing_that_needs_format_2():
    log, state = io.StringIO(), spoons.new_game(Rules(2))
    recorder = Recorder(log, state, format=1)
    for record in (
        lambda: recorder.sent(0, "hello"),
        lambda: recorder.refused(Draw(0), "not_dealt", state, round=0),
        lambda: recorder.accepted(Leave(0), spoons.step(state, Leave(0))),
        lambda: Recorder(log, table(), format=1),
        lambda: Recorder(log, spoons.new_game(Rules(2, discards="stock")), format=1),
    ):
        with pytest.raises(ValueError, match="cannot be recorded in format 1"):
            record()
    assert [json.loads(line)["format"] for line in log.getvalue().splitlines()] == [1]


def test_a_recorder_refuses_what_would_spoil_its_log():
    log, state = io.StringIO(), table()
    with pytest.raises(ValueError, match="'round' cannot be a label"):
        Recorder(log, state, labels={"round": 1})
    recorder = Recorder(log, state)
    with pytest.raises(ValueError, match="must not be empty"):
        recorder.refused(Draw(1), "", state)
    with pytest.raises(TypeError, match="round must be an int"):
        recorder.refused(Draw(1), "late", state, round="1")
    with pytest.raises(TypeError, match="needs the result of step, not a State"):
        recorder.accepted(Draw(0), state)
    assert len(log.getvalue().splitlines()) == 1


def test_it_exports_little_and_loads_no_solver_or_test_tool():
    assert len(server.__all__) == 8
    code = "import sys, spoons_verify.server as s; s.read_state(input()); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], input=SAVED, text=True).split()
    assert "spoons_verify.claims.invariants" in loaded
    assert {"z3", "hypothesis", "click", "rich", "jinja2"}.isdisjoint(loaded)
