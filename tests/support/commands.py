"""Running the `spoons` command as a user would."""

import io
import os
import re
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import pytest

from spoons_verify.cli import run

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


def in_process(*arguments):
    """Run the command without starting a process. It reads no standard input."""
    out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", "backslashreplace") for _ in range(2))
    with redirect_stdout(out), redirect_stderr(err):
        status = run([*map(str, arguments)])
    stdout, stderr = (stream.detach().getvalue().decode() for stream in (out, err))
    assert "spoons: internal error" not in stderr, stderr
    return subprocess.CompletedProcess(arguments, status, stdout, stderr)
