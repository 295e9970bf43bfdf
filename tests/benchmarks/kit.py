"""`spoons conform`: its default run, what each feature adds, and the time to a short failure."""

import json
import sys
from pathlib import Path

from spoons_verify.conformance.options import RunOptions
from tests.benchmarks.measure import SPOONS, Row, cost, in_turn, last_release, within
from tests.support.example_port import built_in
from tests.support.faults import FAULTS, Fault, planted, port_on
from tests.support.kit import odd_port

STEPS = 100_000
LEAN_PORT = sys.executable, Path(__file__).with_name("port.py")
LOSES_A_CARD = Fault(
    "dealing", "deck[HAND_SIZE * seated :]", "deck[HAND_SIZE * seated : -1]", None, None
)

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
    port, release = built_in(folder / "port"), last_release(folder)
    plain = greeting_with(_AS_AT_FIRST, port, folder)
    for work, command in ("TypeScript port", port), ("that port with no additions", plain):
        alone = seconds_alone(command, folder / "requests")
        (now, then), _ = default_runs(folder, ([SPOONS], command), (release, command))
        measured = (
            f"{now:.3g} s; the port alone {alone:.3g} s: {now / alone:.2f} times; "
            f"the last release {then:.3g} s: {now / then:.2f} times"
        )
        met = now <= max(1.3 * alone, then)
        yield Row(f"`conform`, {work}", measured, "1.3 times the port, or 1 times the release", met)


def seconds_alone(port, requests):
    """The port's time for the requests of a default run, read from a file."""
    requests.unlink(missing_ok=True)
    cost(SPOONS, "conform", "--", "sh", "-c", 'tee -a "$0" | "$@"', requests, *port, runs=1)
    return cost(*port, stdin=requests).seconds


def view(folder):
    port = built_in(folder / "port")
    runs = ([SPOONS], greeting_with(_WITHOUT_VIEW, port, folder)), ([SPOONS], port)
    (plain, shown), reports = default_runs(folder, *runs)
    assert ["view.secrets" in report["covered"] for report in reports] == [False, True]
    yield within(2, "`conform`, TypeScript port with `view`", shown, "without it", plain)


def shuffles(folder):
    habits = (), ("shuffles",), ("shuffles", "arrange", "unasked")
    runs = (([SPOONS], [*LEAN_PORT, *each]) for each in habits)
    (decks, *others), _ = default_runs(folder, *runs)
    for each, seconds in zip(habits[1:], others, strict=True):
        work = "`conform`, Python port with " + ", ".join(f"`{habit}`" for habit in each)
        yield within(3, work, seconds, "with decks", decks)


def failing(folder):
    """The waits for a port that hangs are the user's setting, and say nothing of the kit."""
    passing = cost(SPOONS, "conform", "--", SPOONS, "serve", runs=1).seconds
    copies = planted(FAULTS["reshuffle_copies"], folder / "copies")
    loses = planted(LOSES_A_CARD, folder / "loses")
    ports = {
        "a reshuffle that copies": port_on(copies),
        "a fault in the second reshuffle": odd_port("second_reshuffle"),
        "`shuffles`, and a card lost at each deal": [
            *("env", f"PYTHONPATH={loses}", *LEAN_PORT, "shuffles")
        ],
    }
    for fault, command in ports.items():
        seconds = cost(SPOONS, "conform", "--", *command, runs=1, status=1).seconds
        yield within(2, f"`conform`, port with {fault}", seconds, "a passing run", passing)
    seconds = cost(SPOONS, "conform", "--", *odd_port("hangs"), runs=1, status=1).seconds
    waiting = passing + RunOptions(()).timeout
    yield within(2, "`conform`, port that hangs", seconds, "a passing run and a timeout", waiting)
