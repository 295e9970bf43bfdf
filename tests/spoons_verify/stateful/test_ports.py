"""`port_machine` and the additions to the protocol."""

import pytest
from hypothesis import Phase, settings
from hypothesis.stateful import run_state_machine_as_test

from spoons_verify.protocol import wire
from spoons_verify.stateful import EngineMachine, port_machine
from spoons_verify.stateful.machine import QUICK
from tests.support.styled_port import RELEASED, StyledPort
from tests.support.viewing_port import LEAKS, StyledViewer, ViewingPort

pytestmark = pytest.mark.slow


def run(start, examples=15):
    few = settings(QUICK, max_examples=examples, phases=[Phase.generate])
    run_state_machine_as_test(port_machine(start), settings=few)


@pytest.mark.parametrize(
    "style",
    [
        {"avoid": wire.AVOIDABLE},
        {"deals": "asked", "supports": {"players": [3], "word": ["PIG"]}},
        {"deals": "unasked", "reshuffles": "any", "supports": {"players": [4], "word": ["X"]}},
    ],
)
def test_a_port_is_asked_only_what_its_hello_allows(style):
    run(lambda: StyledPort(**style))


def test_a_wrong_leave_fails():
    def keeps_the_spoon(request, reply):
        if request.get("action", {}).get("type") == "leave" and "error" not in reply:
            reply["state"]["spoons"] += 1
        return reply

    with pytest.raises(AssertionError, match=r"state\.spoons is \d+, but must be"):
        run(lambda: StyledPort(features=[*RELEASED, "leave"], tamper=keeps_the_spoon), 100)


def test_a_wrong_shuffle_of_its_own_fails_with_its_rule():
    style = {"deals": "asked", "supports": {"players": [10], "word": ["X"]}}
    with pytest.raises(AssertionError, match=r"^reshuffle\.order: "):
        run(lambda: StyledPort("reshuffle_copies", **style), 100)


def test_a_leak_fails_with_both_games():
    with pytest.raises(AssertionError, match=r"(?s)^view\.secrets: .*Game B.*who took a spoon"):
        run(lambda: ViewingPort(LEAKS["spoon_holders"][1]).handle)


def test_a_view_that_shows_nothing_gets_a_warning():
    with pytest.warns(UserWarning, match="view.secrets was not tested"):
        run(lambda: StyledViewer(lambda state, player: None, supports={"players": [2]}), 1)


def test_a_handler_need_not_echo_the_id_and_its_exceptions_come_through():
    def handle(request):
        return {"protocol": 1} if request["op"] == "hello" else 1 / 0

    with pytest.raises(ZeroDivisionError):
        run(lambda: handle)


def test_the_machines_follow_the_users_profile_and_have_their_own_settings_without_one():
    cases = EngineMachine.TestCase, port_machine(StyledPort).TestCase
    settings.register_profile("thorough", max_examples=100, stateful_step_count=7)
    try:
        settings.load_profile("thorough")
        followed = {
            (each.settings.max_examples, each.settings.stateful_step_count) for each in cases
        }
        settings.load_profile("default")
        assert (followed, {each.settings.max_examples for each in cases}) == ({(100, 7)}, {200})
    finally:
        settings.load_profile("seeded")
