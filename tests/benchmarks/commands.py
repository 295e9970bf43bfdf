"""The `spoons` command's benchmarks, each beside its baseline."""

import sys

from spoons_verify.conformance.plan import Plan
from spoons_verify.conformance.settings import Settings
from spoons_verify.protocol import codec, wire
from spoons_verify.protocol.exchange import message_for
from tests.benchmarks.measure import SPOONS, Row, cost
from tests.support.example_port import built_in
from tests.support.faults import FAULTS, planted, port_on
from tests.support.kit import odd_port


def verify(folder):
    pairs = [[cost(SPOONS, "verify", runs=1, cores=n).seconds for n in (1, 2)] for _ in range(3)]
    one, two = map(min, zip(*pairs, strict=True))
    measured = f"{two:.1f} s on two cores; {one:.1f} s on one: {one / two:.2f} times faster"
    yield Row("`verify`", measured, "30 s; 1.7 times", two <= 30 and one / two >= 1.7)
    seconds, megabytes = cost(SPOONS, "verify", "--deep", runs=1, cores=2)
    measured = f"{seconds:.0f} s; {megabytes:.0f} MB in the largest of its three processes"
    yield Row("`verify --deep`", measured, "600 s; 2 GB", seconds <= 600 and 3 * megabytes < 2000)


def conform(folder):
    port, defaults = built_in(folder / "port"), Settings(())
    games = Plan(wire.Supports(), defaults.seed, asks=True).games(defaults.steps)
    requests = [exchange.request for game in games for exchange in game]
    messages = [wire.Hello(1), *(message_for(each, n) for n, each in enumerate(requests, 2))]
    (folder / "requests").write_bytes(b"".join(codec.encode(each) + b"\n" for each in messages))
    alone = cost(*port, stdin=folder / "requests").seconds
    kit = cost(SPOONS, "conform", "--", *port).seconds
    measured = (
        f"{len(requests):,} steps in {kit:.1f} s; "
        f"the port alone {alone:.1f} s: {kit / alone:.1f} times"
    )
    met = len(requests) >= 100_000 and kit <= min(10, 3 * alone)
    yield Row("`conform`, TypeScript port", measured, "100,000 steps in 10 s; 3 times", met)
    failing = {
        "a reshuffle that copies": port_on(planted(FAULTS["reshuffle_copies"], folder)),
        "a fault in the second reshuffle": odd_port("second_reshuffle"),
        "a hang": odd_port("hangs"),
    }
    for fault, command in failing.items():
        seconds = cost(SPOONS, "conform", "--", *command, runs=1, status=1).seconds
        yield Row(f"`conform`, Python port with {fault}", f"{seconds:.1f} s", "15 s", seconds <= 15)


def files(folder):
    logs = {games: folder / f"{games}.jsonl" for games in (10, 100)}
    commands = {
        "simulate": lambda games: ("--seed", 0, "--games", games, "--out", logs[games]),
        "replay": lambda games: (logs[games],),
        "audit": lambda games: (logs[games],),
    }
    for name, arguments in commands.items():
        few, many = (cost(SPOONS, name, *arguments(games), runs=2) for games in logs)
        with logs[10].open("rb") as small, logs[100].open("rb") as large:
            moves = [sum(b'"action"' in line for line in log) for log in (small, large)]
        size, growth = moves[1] / moves[0], many.seconds / few.seconds
        measured = (
            f"{growth:.1f} times the time for {size:.1f} times the moves; "
            f"{few.megabytes:.0f} MB, then {many.megabytes:.0f} MB"
        )
        met = growth <= 1.2 * size and many.megabytes <= 1.1 * few.megabytes
        yield Row(f"`{name}`, 10 and 100 games", measured, "linear time; level memory", met)
        if name == "replay":
            rate = moves[1] / many.seconds
            yield Row("`replay` with states", f"{rate:,.0f} moves/s", "50,000", rate >= 50_000)


def start(folder):
    (folder / "hello").write_bytes(codec.encode(wire.Hello(1)) + b"\n")
    python = cost(sys.executable, "-c", "pass", runs=10).seconds
    for name in "--help", "serve":
        more = cost(SPOONS, name, stdin=folder / "hello", runs=10).seconds - python
        measured = f"{more:.3f} s more than `python -c pass`, which takes {python:.3f} s"
        yield Row(f"Starting `spoons {name}`", measured, "0.2 s more", more <= 0.2)
