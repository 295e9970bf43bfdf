"""Prints the table of `docs/performance.md`: `python -m tests.benchmarks [NAME...]`."""

import compileall
import sys
import tempfile
from pathlib import Path

from tests.benchmarks.engine import engine
from tests.benchmarks.kit import conform, failing, shuffles, view
from tests.benchmarks.logs import files, own_shape
from tests.benchmarks.page import page
from tests.benchmarks.proofs import verify
from tests.benchmarks.start import start
from tests.support.commands import ROOT

BENCHMARKS = {
    each.__name__: each
    for each in (engine, verify, conform, shuffles, view, failing, files, own_shape, page, start)
}

# As an install does, and as is done for the last release.
for package in "engine", "proofs":
    compileall.compile_dir(ROOT / package, quiet=1)

print("| Work | Measured | Target | |\n|---|---|---|---|")
missed = False
for name in sys.argv[1:] or BENCHMARKS:
    with tempfile.TemporaryDirectory() as folder:
        for row in BENCHMARKS[name](Path(folder)):
            missed |= not row.met
            print("|", " | ".join([*row[:3], "met" if row.met else "**missed**"]), "|", flush=True)
sys.exit(missed)
