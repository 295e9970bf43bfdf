"""The one way to talk to a port, with a function behind it."""

import pytest

from spoons import DECK, Deal, Reshuffle, Rules
from spoons_verify.conformance.port import conversation
from spoons_verify.conformance.port.breakdowns import Breakdown
from spoons_verify.conformance.port.conversation import MOST_IN_FLIGHT, Launcher, Port
from spoons_verify.protocol import wire
from tests.support.kit import run_kit

FOUR_FIELDS = {"players": 3, "word": "SPOONS", "false_grab": "own_hand", "next_dealer": "left"}


def echoing(**hello):
    """A port whose reply holds the request."""
    return Port(Launcher(lambda: lambda r: {"id": r["id"], "protocol": 1, "heard": r, **hello}))


def heard(port, request):
    port.post([request])
    return port.receive().record()["heard"]


def test_a_port_that_lists_no_added_field_is_sent_none():
    assert heard(echoing(), Rules(3)) == {"id": 2, "op": "new", "rules": FOUR_FIELDS}


def test_a_listed_field_is_sent_even_at_its_default():
    port = echoing(supports={"discards": ["pile", "stock"], "reshuffle": None})
    assert heard(port, Rules(3))["rules"] == FOUR_FIELDS | {"discards": "pile"}


def test_the_added_requests_are_spelt_as_the_protocol_has_them():
    port = echoing(features=["shuffles"])
    assert [heard(port, each) for each in (Deal(DECK), Reshuffle(()), wire.Look(1))] == [
        {"id": 2, "op": "act", "action": {"type": "deal"}},
        {"id": 3, "op": "act", "action": {"type": "reshuffle"}},
        {"id": 4, "op": "view", "player": 1},
    ]


def test_more_requests_than_may_be_in_flight_are_all_answered_in_order():
    port, players = echoing(), range(3 * MOST_IN_FLIGHT)
    port.post(map(wire.Look, players))
    assert [port.receive().record()["heard"]["player"] for _ in players] == [*players]
    assert port.backlog == 0


def test_an_exception_in_a_handler_is_a_crash_with_its_traceback():
    port = Port(Launcher(lambda: lambda r: {"id": 1, "protocol": r["protocol"]}))
    with pytest.raises(Breakdown, match="crashed") as caught:
        heard(port, Rules(3))
    assert caught.value.stderr[-1] == "KeyError: 'protocol'"


@pytest.mark.rule("protocol.hello")
@pytest.mark.parametrize(
    ("hello", "words"),
    [
        ({"avoid": ["queues", "jokers"]}, '"jokers", which is unknown'),
        ({"avoid": [{}]}, "refusals, false_grabs, queues, stealth, slow_grabs, secret_grabs"),
        ({"avoid": "queues"}, "avoid must be a list"),
        ({"supports": {"early_grab": ["ignored"]}}, "the known values are loses, refused"),
        ({"supports": {"discards": []}}, "supports.discards lists no value"),
        ({"supports": {"word": [""]}}, "supports.word lists no value"),
    ],
)
def test_a_wrong_hello_says_what_would_be_right(hello, words):
    with pytest.raises(Breakdown) as caught:
        echoing(**hello)
    assert caught.value.rule == "protocol.hello"
    assert words in str(caught.value)


@pytest.mark.parametrize(
    "hello",
    [
        {"features": ["jokers", "events", "events"]},
        {"supports": {"jokers": [2], "players": [1, 4, 99], "word": None}},
        {"name": None, "features": None, "supports": None, "avoid": None, "version": {}},
    ],
)
def test_a_hello_that_the_first_release_took_is_still_taken(hello):
    assert echoing(**hello).warnings == []


def test_an_added_field_that_is_no_list_is_ignored_as_before_but_with_a_warning():
    port = echoing(supports={"reshuffle": True})
    assert heard(port, Rules(3))["rules"] == FOUR_FIELDS
    assert "supports.reshuffle" in port.warnings[0].message


def dies_of_a_false_grab(request, reply):
    if any(event["type"] == "false_grab" for event in reply.get("events", ())):
        raise RuntimeError
    return reply


@pytest.mark.slow
@pytest.mark.parametrize(
    ("faults", "style"),
    [
        (("last_in_first_out", "spoon_not_removed"), {}),
        (("swap_loses_card",), {"deals": "unasked", "steps": 500}),
        ((), {"tamper": dies_of_a_false_grab}),
    ],
)
def test_the_report_is_the_same_however_many_requests_are_in_flight(faults, style, monkeypatch):
    def report(window):
        monkeypatch.setattr(conversation, "MOST_IN_FLIGHT", window)
        return run_kit(*faults, **{"steps": 0, **style})

    one_by_one = report(1)
    assert one_by_one["failures"]
    assert one_by_one == report(MOST_IN_FLIGHT)
