"""The Hypothesis state machine: for the engine, and for ports that are written in Python."""

from spoons_verify.stateful.checks import EngineMachine, port_machine

__all__ = ["EngineMachine", "port_machine"]
