"""Timing and memory of whole commands, and the row in which a benchmark reports."""

import compileall
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

from tests.support.commands import ROOT

LAST_RELEASE = "0f355e1"
SPOONS = str(Path(sys.executable).with_name("spoons"))

# A child starts with its parent's peak memory, so a small process has to stand in between.
# It adopts orphans, so that the CPU time of a worker counts even if nobody waited for it.
_WAITER = """
import contextlib, ctypes, os, resource, sys, time
PR_SET_CHILD_SUBREAPER = 36
assert ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == 0
started = time.perf_counter()
_, status = os.waitpid(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
seconds = time.perf_counter() - started
with contextlib.suppress(ChildProcessError):
    while os.wait():
        pass
used = resource.getrusage(resource.RUSAGE_CHILDREN)
cpu = used.ru_utime + used.ru_stime
print(seconds, cpu, used.ru_maxrss, os.waitstatus_to_exitcode(status), file=sys.stderr)
"""


class Row(NamedTuple):
    work: str
    measured: str
    target: str
    met: bool


def within(most, work, seconds, baseline, its_seconds):
    """The row of a time that may be `most` times that of a baseline from the same run."""
    ratio = seconds / its_seconds
    measured = f"{seconds:.3g} s; {baseline} {its_seconds:.3g} s: {ratio:.2f} times"
    return Row(work, measured, f"{most:g} times", ratio <= most)


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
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
        seconds, cpu, kilobytes, exited = result.stderr.splitlines()[-1].split()
        assert int(exited) == status, f"{command} exited with {exited}: {result.stderr}"
        costs.append(Cost(float(seconds), float(cpu), int(kilobytes) / 1024))
    return min(costs)


def in_turn(*commands, runs=3, **options):
    """The same for several commands, taken in turn so that a slow spell hits them all."""
    rounds = [[cost(*command, runs=1, **options) for command in commands] for _ in range(runs)]
    return [Cost(*map(min, zip(*costs, strict=True))) for costs in zip(*rounds, strict=True)]


def last_release(folder):
    """Takes that commit from the history into the folder, and gives its `spoons` command."""
    archive = subprocess.check_output(["git", "archive", "--prefix=last/", LAST_RELEASE], cwd=ROOT)
    subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
    compileall.compile_dir(tree := folder / "last", quiet=1)
    python = ["env", f"PYTHONPATH={tree / 'engine'}:{tree / 'proofs'}", sys.executable]
    which = "import spoons, spoons_verify; print(spoons.__file__, spoons_verify.__file__)"
    assert subprocess.check_output([*python, "-c", which], text=True).count(str(tree)) == 2
    return [*python, "-m", "spoons_verify"]


def use_cores(count):
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:count])


def seconds_for(function):
    started = time.perf_counter()
    function()
    return time.perf_counter() - started
