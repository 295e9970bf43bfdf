import subprocess
import sys
from typing import get_args

import pytest
from hypothesis import Phase, settings
from hypothesis.stateful import run_state_machine_as_test

from spoons import Dealt, Event, Reshuffled
from spoons.refusals import GROUNDS
from spoons_verify.conformance.reference import ReferencePort
from spoons_verify.protocol import codec
from spoons_verify.stateful import EngineMachine, port_machine
from spoons_verify.stateful.machine import QUICK
from tests.support.faults import FAULTS, planted


def test_the_engine_passes_and_the_machine_reaches_every_corner():
    seen = set()

    class Watched(EngineMachine):
        reshuffles = 0

        def check(self, exchanges):
            super().check(exchanges)
            for exchange in exchanges:
                seen.update([exchange.error, exchange.after.phase])
                for kind in map(type, exchange.events or ()):
                    self.reshuffles = 0 if kind is Dealt else self.reshuffles + (kind is Reshuffled)
                    seen.update([kind, ("reshuffle", self.reshuffles)])

    run_state_machine_as_test(Watched, settings=QUICK)
    assert {*GROUNDS, *get_args(Event), ("reshuffle", 2), "over"} - seen == set()


@pytest.mark.parametrize(
    "name", ["spoon_not_removed", "reshuffle_copies", "letter_to_wrong_player"]
)
def test_the_machine_catches_a_planted_fault(name, tmp_path):
    result = subprocess.run(
        [sys.executable, "-m", "tests.mutants.machine"],
        env={"PYTHONPATH": str(planted(FAULTS[name], tmp_path))},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 1
    assert FAULTS[name].theorem in result.stdout


def reference(tamper=lambda reply: reply):
    port = ReferencePort()
    return lambda request: tamper(codec.as_json(port.reply(codec.encode(request))))


TestReferencePort = port_machine(reference).TestCase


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
