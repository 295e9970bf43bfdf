"""Running the `spoons` command as a user would."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SPOONS = [sys.executable, "-m", "spoons_verify"]


def spoons(*arguments, engine=None, **options):
    """Run the command, if asked on the engine in another folder. It must never crash."""
    environment = os.environ | {"PYTHONUTF8": "1"} | ({"PYTHONPATH": str(engine)} if engine else {})
    result = subprocess.run(
        [*SPOONS, *map(str, arguments)],
        capture_output=True,
        encoding="utf-8",
        env=environment,
        timeout=120,
        **options,
    )
    assert not re.search(r"^(Traceback|spoons: internal error)", result.stderr, re.M), result.stderr
    return result


def require(found, reason):
    """Skip for want of a tool; but CI has to have it."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    return found
