"""Tests what a port shows its players [view.secrets], on a process of its own."""

from spoons_verify.conformance.leaks.outcome import LeakTest
from spoons_verify.conformance.leaks.run import find_leaks, leaks_in_file
from spoons_verify.conformance.leaks.saved import leak_trace

__all__ = ["LeakTest", "find_leaks", "leak_trace", "leaks_in_file"]
