"""`spoons conform`: its default run, what each feature adds, and the time to a short failure."""

import json
import sys
from pathlib import Path

from tests.benchmarks.measure import FIRST_RELEASE, SPOONS, Row, cost, first_release, in_turn
from tests.support.example_port import built_in
from tests.support.faults import FAULTS, planted, port_on
from tests.support.kit import odd_port

STEPS = 100_000

# Loaded before a port for Node.js, this changes its greeting and nothing else.
_GREETING = """
const stringify = JSON.stringify;
JSON.stringify = (value, ...rest) => {
  if (!value?.features) return stringify(value, ...rest);
  JSON.stringify = stringify;
  return stringify({ ...value, %s }, ...rest);
};
"""
_AS_AT_FIRST = 'features: ["errors", "events", "legal"], supports: undefined'
_WITHOUT_VIEW = 'features: value.features.filter((name) => name !== "view")'


def greeting_with(change, port, folder):
    (folder / "greeting.cjs").write_text(_GREETING % change)
    return [port[0], "--require", folder / "greeting.cjs", *port[1:]]


def default_runs(folder, *runs):
    """The seconds and the report of each pair of a `spoons` command and a port."""
    files = [folder / f"report-{number}.json" for number in range(len(runs))]
    commands = [
        [*spoons, "conform", "--json", file, "--", *port]
        for (spoons, port), file in zip(runs, files, strict=True)
    ]
    costs, reports = in_turn(*commands), [json.loads(file.read_bytes()) for file in files]
    assert all(report["steps"] >= STEPS for report in reports), "a run was cut short"
    return [each.seconds for each in costs], reports


def conform(folder):
    port, requests = built_in(folder / "port"), folder / "requests"
    cost(SPOONS, "conform", "--", "sh", "-c", 'tee -a "$0" | "$@"', requests, *port, runs=1)
    alone = cost(*port, stdin=requests).seconds
    plain = greeting_with(_AS_AT_FIRST, port, folder)
    runs = ([SPOONS], port), ([SPOONS], plain), (first_release(folder), plain)
    (kit, now, then), (report, *_) = default_runs(folder, *runs)
    measured = (
        f"{report['steps']:,} steps in {kit:.1f} s; "
        f"the port alone {alone:.1f} s: {kit / alone:.1f} times"
    )
    met = kit <= min(10, 3 * alone)
    yield Row("`conform`, TypeScript port", measured, "100,000 steps in 10 s; 3 times", met)
    measured = f"{now:.1f} s; at commit {FIRST_RELEASE} {then:.1f} s: {now / then:.2f} times"
    yield Row("`conform`, that port with no additions", measured, "1.2 times", now <= 1.2 * then)


def view(folder):
    port = built_in(folder / "port")
    runs = ([SPOONS], greeting_with(_WITHOUT_VIEW, port, folder)), ([SPOONS], port)
    (plain, shown), reports = default_runs(folder, *runs)
    assert ["view.secrets" in report["covered"] for report in reports] == [False, True]
    measured = f"{shown:.1f} s; without it {plain:.1f} s: {shown / plain:.2f} times"
    yield Row("`conform`, TypeScript port with `view`", measured, "2 times", shown <= 2 * plain)


def shuffles(folder):
    port = [sys.executable, Path(__file__).with_name("port.py")]
    (given, own), _ = default_runs(folder, ([SPOONS], port), ([SPOONS], [*port, "shuffles"]))
    measured = f"{own:.1f} s; with supplied decks {given:.1f} s: {own / given:.2f} times"
    yield Row("`conform`, Python port with `shuffles`", measured, "3 times", own <= 3 * given)


def failing(folder):
    ports = {
        "a reshuffle that copies": port_on(planted(FAULTS["reshuffle_copies"], folder)),
        "a fault in the second reshuffle": odd_port("second_reshuffle"),
        "a hang": odd_port("hangs"),
    }
    for fault, command in ports.items():
        seconds = cost(SPOONS, "conform", "--", *command, runs=1, status=1).seconds
        yield Row(f"`conform`, Python port with {fault}", f"{seconds:.1f} s", "15 s", seconds <= 15)
