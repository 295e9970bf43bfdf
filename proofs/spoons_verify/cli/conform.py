"""`spoons conform`."""

import math
from typing import Any

import click

from spoons_verify.cli.arguments import known_failures_option
from spoons_verify.cli.reporting import Reports, report_options
from spoons_verify.cli.terminal import FILE, make_folder, progress_bar
from spoons_verify.conformance.options import RunOptions

_DEFAULTS = RunOptions(command=())


def _seconds(context: click.Context, option: click.Parameter, value: float | None) -> float | None:
    if value is not None and not 0 < value < math.inf:
        raise click.BadParameter("give a number of seconds above 0")
    return value


@click.command(context_settings={"allow_interspersed_args": False})
@click.option("--seed", default=_DEFAULTS.seed, help="Steer other games.")
@click.option(
    "--steps",
    type=click.IntRange(min=0),
    default=_DEFAULTS.steps,
    help="Stop starting games after this many steps; the vectors always run.",
)
@click.option(
    "--timeout",
    default=_DEFAULTS.timeout,
    callback=_seconds,
    metavar="SECONDS",
    help="How long to wait for a reply; the first may take three times as long.",
)
@click.option(
    "--shrink-time",
    type=float,
    callback=_seconds,
    metavar="SECONDS",
    help="Stop shortening failures after this long; the report may then vary.",
)
@known_failures_option
@report_options
@click.option(
    "--save", metavar="DIR", help="Write each failure as a trace, in place of older ones."
)
@click.option(
    "--replay", "replay_file", type=FILE, metavar="FILE", help="Play only the games of this trace."
)
@click.argument("command", nargs=-1, required=True, metavar="-- COMMAND...")
def conform(reports: Reports, **options: Any) -> int:
    """Test a port, such as: spoons conform -- node port.js"""
    from spoons_verify.conformance.run import Run

    settings = RunOptions(strict=reports.strict, **options)
    if settings.save:
        make_folder(settings.save)
    with reports.verdict("conform", settings.inputs, folder=settings.save) as verdict:
        run = Run(settings, verdict)
        with progress_bar("Playing") as advance:
            run.make(lambda steps: advance(steps, settings.steps))
    return verdict.status
