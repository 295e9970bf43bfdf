"""`spoons verify`."""

import time
from itertools import groupby
from typing import TYPE_CHECKING

import click

from spoons.rules import PLAYER_COUNTS
from spoons_verify.cli.terminal import make_folder, progress_bar, results_console, write_json
from spoons_verify.files import check_outputs, write_file
from spoons_verify.text import counted

if TYPE_CHECKING:
    from rich.console import Console

    from spoons_verify.play.witnesses import Witness
    from spoons_verify.smt.prover import Proof

_STYLES = {"proved": "green", "shown": "green", "unknown": "yellow"}


@click.command()
@click.option(
    "--max-players",
    type=click.IntRange(PLAYER_COUNTS[0], PLAYER_COUNTS[-1]),
    default=PLAYER_COUNTS[-1],
    help="Prove every table of 2 to this many seats.",
)
@click.option("--deep", is_flag=True, help="Add the theorems that take minutes.")
@click.option("--json", "json_file", metavar="FILE", help="Write the outcome as JSON.")
@click.option("--smtlib", metavar="DIR", help="Write the obligations as SMT-LIB 2 files.")
@click.option("--save", metavar="DIR", help="Write the witness games as traces.")
@click.option(
    "--jobs", type=click.IntRange(min=1), help="How many processes.  [default: one a core]"
)
def verify(
    max_players: int,
    deep: bool,
    json_file: str | None,
    smtlib: str | None,
    save: str | None,
    jobs: int | None,
) -> int:
    """Prove the theorems about the engine with z3."""
    from spoons_verify.play.witnesses import witnesses
    from spoons_verify.protocol.trace_format import trace_lines
    from spoons_verify.smt.prover import prove
    from spoons_verify.smt.report import as_report

    started = time.monotonic()
    formulas, traces = (make_folder(name) if name else None for name in (smtlib, save))
    check_outputs([json_file])
    with progress_bar("Proving") as advance:
        proof = prove(max_players, deep=deep, smtlib=formulas, jobs=jobs, progress=advance)
    games = list(witnesses())
    report = as_report(proof, games)
    console = results_console(json_file)
    _print_table(console, proof, games)
    _print_faults(console, proof)
    _print_summary(console, proof, time.monotonic() - started, deep=deep)
    if json_file:
        write_json(json_file, report)
    for game in games:
        if traces and game.trace:
            lines = trace_lines(game.trace, name=game.name, description=game.statement)
            write_file(traces / f"{game.name}.jsonl", b"".join(lines))
    return 0 if report["proved"] else 1


def _print_table(console: "Console", proof: "Proof", games: "list[Witness]") -> None:
    from rich.table import Table
    from rich.text import Text

    rows: list[tuple[str, str, str, str]] = [
        (v.theorem.group, v.status, v.theorem.name, v.theorem.statement) for v in proof.verdicts
    ]
    examples = "Witnesses: examples run on the engine, not proofs"
    rows += [(examples, "shown" if g.shown else "failed", g.name, g.statement) for g in games]
    for group, members in groupby(rows, key=lambda row: row[0]):
        table = Table.grid(padding=(0, 2))
        for width in (7, max(len(row[2]) for row in rows), None):
            table.add_column(min_width=width, no_wrap=width is not None)
        for _, status, name, statement in members:
            table.add_row(Text(status, _STYLES.get(status, "bold red")), name, statement)
        console.print(Text(group, "bold"), table, "", sep="\n")


def _print_faults(console: "Console", proof: "Proof") -> None:
    from spoons_verify.smt.report import explain

    reasons: dict[str, list[str]] = {}
    for verdict in proof.verdicts:
        theorem = verdict.theorem
        if verdict.counterexample:
            console.print(f"Refuted: {theorem.name} [{', '.join(theorem.rules)}]", style="bold red")
            lines = [theorem.statement, "Counterexample, confirmed on the real engine:"]
            for line in [*lines, *explain(verdict.counterexample), ""]:
                console.print(line and f"  {line}", soft_wrap=True)
        elif verdict.reason:
            reasons.setdefault(verdict.reason, []).append(theorem.name)
    for reason, names in reasons.items():
        which = ", ".join(names) if len(names) < 4 else counted(len(names), "theorem")
        console.print(f"Unknown: {which}: {reason}", style="yellow", soft_wrap=True)


def _print_summary(console: "Console", proof: "Proof", seconds: float, *, deep: bool) -> None:
    from spoons_verify.claims import THEOREMS

    proved = sum(verdict.status == "proved" for verdict in proof.verdicts)
    obligations = sum(verdict.obligations for verdict in proof.verdicts)
    console.print(
        f"{proved} of {len(proof.verdicts)} theorems proved for tables of {proof.players[0]} to "
        f"{proof.players[-1]} seats, both options, every word and games of any length "
        f"({obligations:,} obligations on {proof.paths:,} paths, {seconds:.0f} s).",
        style="bold green" if proof.proved else "bold red",
    )
    if not deep:
        console.print(f"--deep adds: {', '.join(t.name for t in THEOREMS.values() if t.deep)}.")
