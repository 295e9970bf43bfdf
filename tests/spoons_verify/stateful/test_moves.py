"""The machine's moves, on ports that ask for the additions."""

import pytest
from hypothesis import Phase, seed, settings
from hypothesis.stateful import run_state_machine_as_test

from spoons_verify.protocol.options import OPTIONS
from spoons_verify.stateful import port_machine
from spoons_verify.stateful.machine import QUICK
from tests.support.styled_port import RELEASED, StyledPort

HOUSE_RULES = {name: option.values for name, option in OPTIONS.items() if option.added}
SMALL = {"players": [3, 12], "word": ["X"]}


def conversation(examples, seeded=lambda machine: machine, **style):
    """Every request that the machine makes, with its reply."""
    said = []

    def note(request, reply):
        said.append((request, reply))
        return reply

    machine = seeded(port_machine(lambda: StyledPort(tamper=note, **style)))
    quick = settings(QUICK, max_examples=examples, phases=[Phase.generate])
    run_state_machine_as_test(machine, settings=quick)
    return said


@pytest.mark.slow
def test_the_machine_reaches_the_house_rules_and_leaves():
    said = conversation(60, supports=HOUSE_RULES | SMALL, features=(*RELEASED, "leave"))
    assert "too_early" in {reply.get("error") for _, reply in said}
    assert "stock" in {request.get("rules", {}).get("discards") for request, _ in said}
    leaves = [reply for request, reply in said if request.get("action", {}).get("type") == "leave"]
    assert {None, "unknown_player", "game_over"} <= {reply.get("error") for reply in leaves}


@pytest.mark.slow
def test_the_machine_reaches_a_reshuffle_that_four_of_a_kind_holds_up():
    supports = {"reshuffle": ["when_no_four"], "players": [12], "word": ["SPOONS"]}
    said = conversation(30, supports=supports)
    assert "four_in_hand" in {reply.get("error") for _, reply in said}


@pytest.mark.slow
@pytest.mark.parametrize("deals", [None, "unasked"])
def test_the_machine_keeps_out_of_what_a_port_avoids(deals):
    avoid = ["refusals", "false_grabs", "queues", "stealth", "slow_grabs"]
    said = conversation(10, avoid=avoid, deals=deals, reshuffles="in_draw")
    events = {event["type"] for _, reply in said for event in reply.get("events", ())}
    assert {"letter_given", "discarded"} <= events


def test_another_seed_gives_other_games():
    one, again, other = (conversation(3, seed(number), supports=SMALL) for number in (7, 7, 8))
    assert one == again != other
