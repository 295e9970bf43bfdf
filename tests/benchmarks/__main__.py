"""Prints the table of `docs/performance.md`: `python -m tests.benchmarks [NAME...]`."""

import sys
import tempfile
from pathlib import Path

from tests.benchmarks.commands import conform, files, start, verify
from tests.benchmarks.engine import engine
from tests.benchmarks.page import page

BENCHMARKS = {each.__name__: each for each in (engine, verify, conform, files, page, start)}

print("| Work | Measured | Target | |\n|---|---|---|---|")
missed = False
for name in sys.argv[1:] or BENCHMARKS:
    with tempfile.TemporaryDirectory() as folder:
        for row in BENCHMARKS[name](Path(folder)):
            missed |= not row.met
            print("|", " | ".join([*row[:3], "met" if row.met else "**missed**"]), "|", flush=True)
sys.exit(missed)
