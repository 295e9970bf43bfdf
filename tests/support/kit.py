"""Running the kit on the ports that the tests make."""

import json
import sys
from pathlib import Path

from tests.support.commands import spoons


def odd_port(*habit):
    return [sys.executable, str(Path(__file__).with_name("odd_port.py")), *map(str, habit)]


def conform(port, *options, steps=3000):
    """The process and its JSON report. Shrinking gets all the time it needs on a busy machine."""
    options = ("--steps", steps, "--shrink-time", 90, "--timeout", 20, *options)
    result = spoons("conform", *options, "--json", "-", "--", *port)
    report = json.loads(result.stdout)
    assert result.returncode == (0 if report["passed"] else 1)
    return result, report
