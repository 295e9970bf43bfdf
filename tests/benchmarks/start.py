"""How soon a command is ready."""

import sys

from spoons_verify.protocol import codec, wire
from tests.benchmarks.measure import SPOONS, Row, cost


def start(folder):
    (folder / "hello").write_bytes(codec.encode(wire.Hello(1)) + b"\n")
    python = cost(sys.executable, "-c", "pass", runs=10).seconds
    for name in "--help", "serve":
        more = cost(SPOONS, name, stdin=folder / "hello", runs=10).seconds - python
        measured = f"{more:.3f} s more than `python -c pass`, which takes {python:.3f} s"
        yield Row(f"Starting `spoons {name}`", measured, "0.2 s more", more <= 0.2)
