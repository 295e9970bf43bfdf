"""Timing and memory of whole commands, and the row in which a benchmark reports."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

SPOONS = str(Path(sys.executable).with_name("spoons"))

# A child starts with its parent's peak memory, so a small process has to stand in between.
_WAITER = """
import os, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
seconds = time.perf_counter() - started
print(seconds, usage.ru_maxrss, os.waitstatus_to_exitcode(status), file=sys.stderr)
"""


class Row(NamedTuple):
    work: str
    measured: str
    target: str
    met: bool


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def cost(*command, runs=3, status=0, stdin=os.devnull, cores=None):
    """The quickest of some runs, with the peak memory of its largest process."""
    costs = []
    for _ in range(runs):
        with Path(stdin).open("rb") as source:
            result = subprocess.run(
                [sys.executable, "-S", "-c", _WAITER, *map(str, command)],
                stdin=source,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                preexec_fn=cores and (lambda: use_cores(cores)),
            )
        seconds, kilobytes, exited = result.stderr.splitlines()[-1].split()
        assert int(exited) == status, f"{command} exited with {exited}: {result.stderr}"
        costs.append(Cost(float(seconds), int(kilobytes) / 1024))
    return min(costs)


def use_cores(count):
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:count])


def seconds_for(function):
    started = time.perf_counter()
    function()
    return time.perf_counter() - started
