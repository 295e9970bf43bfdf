"""The Hypothesis state machine: for the engine, and for ports that are written in Python."""

from spoons_verify.stateful.engine import EngineMachine
from spoons_verify.stateful.ports import port_machine

__all__ = ["EngineMachine", "port_machine"]
