"""Runs the Hypothesis machine on whichever engine is on the path, without shrinking."""

import sys

from hypothesis import Phase, settings
from hypothesis.stateful import run_state_machine_as_test

from spoons_verify.stateful import EngineMachine
from spoons_verify.stateful.machine import QUICK

try:
    run_state_machine_as_test(EngineMachine, settings=settings(QUICK, phases=[Phase.generate]))
except AssertionError as error:
    print(error)
    sys.exit(1)
except Exception as error:
    # An exception from the engine is a finding; one from the machine's own code is a crash.
    frame = error.__traceback__
    while frame.tb_next:
        frame = frame.tb_next
    print(repr(error))
    sys.exit(1 if frame.tb_frame.f_globals["__name__"].startswith("spoons.") else 2)
