"""How soon a command is ready."""

from spoons_verify.protocol import codec, wire
from tests.benchmarks.measure import SPOONS, in_turn, last_release, within


def start(folder):
    (folder / "hello").write_bytes(codec.encode(wire.Hello(1)) + b"\n")
    release = last_release(folder)
    for name in "--help", "serve":
        now, then = in_turn([SPOONS, name], [*release, name], stdin=folder / "hello", runs=10)
        work = f"Starting `spoons {name}`"
        yield within(1.2, work, now.seconds, "the last release", then.seconds)
