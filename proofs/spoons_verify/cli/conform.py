"""`spoons conform`."""

import math
import os
import sys
from typing import TYPE_CHECKING, Any

import click

from spoons_verify.cli.terminal import make_folder, progress_bar, results_console, write_json
from spoons_verify.conformance.settings import Settings
from spoons_verify.files import check_outputs, whole_file, write_file

if TYPE_CHECKING:
    from rich.console import Console

    from spoons_verify.conformance.run import Report

_DEFAULTS = Settings(command=())
_STYLES = {
    "covered": "green",
    **dict.fromkeys(("untested", "known", "affected"), "yellow"),
    **dict.fromkeys(("stale", "failed"), "bold red"),
}


def _seconds(context: click.Context, option: click.Parameter, value: float) -> float:
    if not 0 < value < math.inf:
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
    default=_DEFAULTS.shrink_time,
    callback=_seconds,
    metavar="SECONDS",
    help="How long to spend on shortening failures.",
)
@click.option(
    "--known-failures", metavar="FILE", help="Rules that the port is known to break, one a line."
)
@click.option("--json", "json_file", metavar="FILE", help="Write the report as JSON.")
@click.option("--junit", metavar="FILE", help="Write the report as JUnit XML.")
@click.option("--html", metavar="FILE", help="Write a page that steps through the failures.")
@click.option("--save", metavar="DIR", help="Write each failure as a trace.")
@click.option("--replay", "replay_file", metavar="FILE", help="Play only the games of this trace.")
@click.argument("command", nargs=-1, required=True, metavar="-- COMMAND...")
def conform(
    known_failures: str | None,
    json_file: str | None,
    junit: str | None,
    html: str | None,
    save: str | None,
    **options: Any,
) -> int:
    """Test a port, such as: spoons conform -- node port.js"""
    from spoons_verify.conformance import report as reports
    from spoons_verify.conformance.known import read_known_failures
    from spoons_verify.conformance.run import Run

    settings = Settings(
        known=read_known_failures(known_failures) if known_failures else (), **options
    )
    if save:
        make_folder(save)
    port_files = filter(os.path.isfile, settings.command)
    inputs = [settings.replay_file, known_failures, *port_files]
    check_outputs([json_file, junit, html], inputs)
    with progress_bar("Playing") as advance:
        report = Run(settings, lambda steps: advance(steps, settings.steps)).report()
    for warning in reports.warnings(report):
        print(f"spoons: warning: {warning}", file=sys.stderr)
    if not report.not_started:
        _print_report(results_console(json_file, junit, html), report, save)
    if json_file:
        write_json(json_file, reports.as_report(report, save))
    if junit:
        write_file(junit, reports.as_junit(report, save))
    if html:
        with whole_file(html) as stream:
            reports.write_page(report, stream)
    for failure in report.failures:
        if save and failure.script:
            path = reports.saved_as(failure, save)
            check_outputs([str(path)], inputs)
            write_file(path, reports.as_trace(failure))
    if report.not_started:
        raise report.not_started  # Only now, so that no older report is left to be believed.
    return 0 if report.passed else 1


def _print_report(console: "Console", report: "Report", save: str | None) -> None:
    from rich.table import Table
    from rich.text import Text

    from spoons_verify.conformance import report as reports

    table = Table.grid(padding=(0, 2))
    table.add_column(no_wrap=True)
    statuses = reports.rule_statuses(report)
    for status, style in _STYLES.items():
        if rules := [rule for rule in statuses if statuses[rule] == status]:
            table.add_row(Text(f"{len(rules):2} {status}", style), " ".join(rules))
    if report.steps:
        console.print(table)
    for line in reports.limits(report):
        console.print(line)
    for failure in report.failures:
        if failure.known:
            console.print(
                f"\nKNOWN {failure.finding.rule}: {failure.finding.message}", style="yellow"
            )
            continue
        console.print(f"\nFAIL {failure.finding.rule}", style="bold red")
        for line in reports.describe(failure, report.settings, save):
            console.print(line and f"  {line}", soft_wrap=True)
    for rule in report.stale:
        console.print(f"\nFAIL {reports.stale_message(rule)}", style="bold red", soft_wrap=True)
    verdict, style = ("PASSED", "bold green") if report.passed else ("FAILED", "bold red")
    console.print(f"\n{verdict} {reports.summary(report)}", style=style, soft_wrap=True)
