"""Running the kit on the ports that the tests make."""

import io
import json
import sys
from pathlib import Path

from spoons_verify.conformance.options import RunOptions
from spoons_verify.conformance.run import Run
from spoons_verify.files import CannotRun
from spoons_verify.reports.as_json import write_json
from spoons_verify.reports.as_text import TextReport
from spoons_verify.reports.verdict import CheckVerdict
from tests.support.commands import spoons
from tests.support.styled_port import StyledPort


def odd_port(*habit):
    return [sys.executable, str(Path(__file__).with_name("odd_port.py")), *map(str, habit)]


def conform(port, *options, steps=3000):
    """The process and its JSON report."""
    options = ("--steps", steps, "--timeout", 60, *options)
    result = spoons("conform", *options, "--json", "-", "--", *port)
    written = json.loads(result.stdout)
    assert result.returncode == (0 if written["passed"] else 1)
    return result, written


def run_kit(*faults, steps=2000, known=(), replay=None, save=None, strict=False, **style):
    """The JSON report on a `StyledPort` in this process, with the exit `status` and the `text`."""
    limits = {name: style.pop(name) for name in ("shrink_steps", "shrink_time") if name in style}
    port = style.pop("port", StyledPort)
    files = {"replay_file": replay and str(replay), "save": save and str(save)}
    settings = RunOptions(("port",), steps=steps, known=known, timeout=600, **files, **limits)
    verdict = CheckVerdict("conform", strict=strict)
    try:
        Run(settings, verdict, lambda: port(*faults, **style)).make()
    except CannotRun as error:
        verdict.error(str(error))
    verdict.close()
    write_json(verdict, stream := io.BytesIO())
    text = "\n".join(line.text for line in TextReport(verdict).whole())
    return json.loads(stream.getvalue()) | {"status": verdict.status, "text": text}


def failures_of(settings, port=None):
    Run(settings, verdict := CheckVerdict("conform"), port).make()
    return [*verdict.failures()]


def rules_of(failures):
    return [failure["rule"] for failure in failures]
