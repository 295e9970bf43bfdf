from typing import get_args

import pytest
from hypothesis import Phase, settings
from hypothesis.stateful import run_state_machine_as_test

from spoons import Dealt, Discarded, Drew, Event, Passed, Reshuffled, SpoonTaken
from spoons.refusals import GROUNDS
from spoons_verify.claims.experiments import Lookalikes, Race, Retelling
from spoons_verify.claims.secrecy import differ_only_in_secrets, look_alike
from spoons_verify.conformance.reference import ReferencePort
from spoons_verify.protocol import codec
from spoons_verify.stateful import EngineMachine, port_machine
from spoons_verify.stateful.machine import QUICK
from tests.support.faults import FAULTS, planted
from tests.support.slips import edited, on_engine

pytestmark = pytest.mark.slow


def test_the_engine_passes_and_the_machine_reaches_every_corner():
    seen, pairs = set(), set()

    class Watched(EngineMachine):
        reshuffles = 0

        def check(self, exchanges):
            super().check(exchanges)
            for exchange in exchanges:
                seen.update([exchange.error, exchange.after.phase])
                for kind in map(type, exchange.events or ()):
                    self.reshuffles = 0 if kind is Dealt else self.reshuffles + (kind is Reshuffled)
                    seen.update([kind, ("reshuffle", self.reshuffles)])

        def hold_to_theorems(self, experiment, exchange):
            super().hold_to_theorems(experiment, exchange)
            match experiment:
                case Lookalikes((one, other)) if one != other and look_alike(experiment):
                    pairs.add(experiment.question)
                case Retelling((one, other)) if one != other and differ_only_in_secrets(experiment):
                    pairs.add(type(one[0]))
                case Race((_, _)):
                    pairs.add("race")

    run_state_machine_as_test(Watched, settings=QUICK)
    assert pairs == {"view", "moves", "reshuffle", "race", Drew, Passed, Discarded, SpoonTaken}
    assert {*GROUNDS, *get_args(Event), ("reshuffle", 2), "over"} - seen == set()


def complaint_of_the_machine():
    from spoons_verify.stateful import EngineMachine

    try:
        run_state_machine_as_test(EngineMachine, settings=settings(QUICK, phases=[Phase.generate]))
    except AssertionError as error:
        return str(error)
    return ""


@pytest.mark.parametrize(
    ("name", "theorem"),
    [
        ("spoon_not_removed", "one_spoon_too_few"),
        ("reshuffle_copies", "each_card_once"),
        ("letter_to_wrong_player", "one_letter"),
        ("view_shows_who_took_a_spoon", "view_is_complete"),
        ("passed_card_face_up", "events_are_complete"),
    ],
)
def test_the_machine_catches_a_planted_fault(name, theorem, tmp_path):
    assert theorem in on_engine(planted(FAULTS[name], tmp_path), complaint_of_the_machine)


@pytest.mark.parametrize(
    ("theorem", "edit"),
    [
        ("no_leaks", ("views", "hand=own.hand", "hand=own.hand + state.stock[:1]")),
        ("no_leaks_in_events", ("views", "return HiddenDraw(event.player)", "return event")),
        ("no_leaks_in_events", ("views", "return HiddenGrab()", "return event")),
        ("cards_commute", ("passing", "neighbour.waiting + (card,)", "(card, *neighbour.waiting)")),
    ],
)
def test_a_theorem_about_two_runs_catches_a_fault_by_itself(theorem, edit, tmp_path):
    def with_that_theorem_alone():
        from spoons_verify.claims import THEOREMS

        for name in THEOREMS.keys() - {theorem}:
            del THEOREMS[name]
        return complaint_of_the_machine()

    assert f"{theorem} fails" in on_engine(edited(tmp_path, edit), with_that_theorem_alone)


def reference(tamper=lambda reply: reply):
    port = ReferencePort()
    return lambda request: tamper(codec.as_json(port.reply(codec.encode(request))))


TestReferencePort = port_machine(reference).TestCase
TestReferencePort.settings = settings(QUICK, max_examples=15)


def test_a_python_port_with_a_fault_fails_with_the_rule():
    def lose_discards(reply):
        if reply.get("state", {}).get("discard"):
            reply["state"]["discard"] = []
        return reply

    with pytest.raises(AssertionError, match=r"pass\.discard: The last seat"):
        run_state_machine_as_test(
            port_machine(lambda: reference(lose_discards)),
            settings=settings(QUICK, phases=[Phase.generate]),
        )


def test_a_python_port_is_asked_only_what_it_supports():
    tables = set()

    def limited(reply):
        if "state" in reply:
            tables.add(len(reply["state"]["seats"]) + len(reply["state"]["out"]))
        assert "moves" not in reply
        return reply | {"features": [], "supports": {"players": [5]}}

    machine = port_machine(lambda: reference(limited))
    run_state_machine_as_test(machine, settings=settings(QUICK, max_examples=8))
    assert tables == {5}
