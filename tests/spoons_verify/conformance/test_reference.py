import json

import pytest

from spoons_verify.conformance.reference import ReferencePort
from tests.support.commands import SPOONS, spoons
from tests.support.kit import conform

NEW = '{"id":1,"op":"new","rules":{"players":2}}'
PROBE = '{"id":3,"op":"act","action":{"type":"draw","player":0}}'


def converse(*lines):
    result = spoons("serve", input="\n".join(lines), errors="surrogateescape")
    assert (result.returncode, result.stderr) == (0, "")
    return [json.loads(line) for line in result.stdout.split("\n")[:-1]]


def act(action):
    return json.dumps({"id": 2, "op": "act", "action": action})


MALFORMED = {
    "{": None,
    "": None,
    "[]": None,
    "\udcff": None,
    "[" * 200_000: None,
    '{"id":2,"op":"hello","pad":"' + "x" * 3_000_000 + '"}': None,
    '{"op":"hello"}': None,
    '{"id":true,"op":"hello"}': None,
    '{"id":2,"op":"legal","player":NaN}': None,
    '{"id":2,"op":"dance"}': 2,
    '{"id":"two"}': "two",
    '{"id":2,"op":"legal","player":true}': 2,
    '{"id":2,"op":"legal","player":0.0}': 2,
    '{"id":2,"op":"new","rules":{"players":"3"}}': 2,
    '{"id":2,"op":"new","rules":{"players":3,"jokers":1}}': 2,
    '{"id":2,"op":"new","rules":{"players":13,"false_grab":"mine"}}': 2,
    act({"type": "pass", "player": 0, "card": "10h"}): 2,
    act({"type": "deal", "deck": ["ZZ"]}): 2,
    act({"player": 0}): 2,
}


def test_a_request_that_is_not_well_formed_leaves_the_game_unharmed():
    start, *refusals, after = converse(NEW, *MALFORMED, PROBE)
    assert [(r["id"], r["error"]) for r in refusals] == [
        (i, "bad_request") for i in MALFORMED.values()
    ]
    assert all(0 < len(reply["message"]) < 500 for reply in refusals)
    assert after == {"id": 3, "error": "not_dealt", "state": start["state"]}


@pytest.mark.parametrize("line", [PROBE, '{"id":3,"op":"legal","player":0}'])
def test_there_is_no_game_before_new(line):
    assert converse(line) == [
        {"id": 3, "error": "bad_request", "message": "no game has been started"}
    ]


@pytest.mark.rule("protocol.games")
def test_bad_rules_keep_the_old_game():
    start, refused, after = converse(
        NEW, f'{{"id":2,"op":"new","rules":{{"players":{10**30}}}}}', PROBE
    )
    assert (refused, after["state"]) == ({"id": 2, "error": "bad_rules"}, start["state"])


@pytest.mark.rule("protocol.hello")
def test_hello_gets_our_version_whatever_was_asked():
    assert converse('{"id":1,"op":"hello","protocol":9}')[0]["protocol"] == 1


def test_a_lone_surrogate_is_a_letter_too():
    deck = [rank + suit for rank in "A23456789TJQK" for suit in "CDHS"]
    new = '{"id":1,"op":"new","rules":{"players":2,"word":"\\ud800"}}'
    *_, last = converse(
        new, act({"type": "deal", "deck": deck}), act({"type": "grab", "player": 0})
    )
    assert last["events"][1] == {"type": "letter_given", "player": 0, "letter": "\ud800"}


def test_a_view_is_of_the_state_and_of_the_last_accepted_action():
    port, deck = ReferencePort(), [rank + suit for rank in "A23456789TJQK" for suit in "CDHS"]
    draw = act({"type": "draw", "player": 0})
    for line in NEW, act({"type": "deal", "deck": deck}), draw, draw:
        port.reply(line.encode())
    shown = port.handle({"id": 5, "op": "view", "player": 1})["view"]
    assert (shown["table"]["hand"], shown["table"]["stock_size"]) == (["AC", "AH", "2C", "2H"], 43)
    assert shown["events"] == [{"type": "hidden_draw", "player": 0}]


@pytest.mark.slow
def test_the_reference_port_is_tested_on_every_addition_that_it_can_offer():
    _, report = conform([*SPOONS, "serve"], "--strict", steps=20_000)
    assert (report["passed"], report["untested"]) == (True, [])
    added = {"grab.too_early", "pass.under_stock", "reshuffle.no_four", "player.leave"}
    assert {*added, "view.secrets"} <= {*report["covered"]}
