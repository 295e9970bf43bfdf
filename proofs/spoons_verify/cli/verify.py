"""`spoons verify`."""

import time
from importlib.util import find_spec

import click

from spoons_verify.cli.terminal import FILE, make_folder, progress_bar, results_console, write_json
from spoons_verify.files import CannotRun, check_outputs, withdraw


@click.command()
@click.option(
    "--max-players",
    type=click.IntRange(2, 12),
    default=12,
    help="Prove every table of 2 to this many seats.",
)
@click.option("--properties", type=FILE, help="Check the properties in this Python file too.")
@click.option("--deep", is_flag=True, help="Prove the two slowest theorems too.")
@click.option("--json", "json_file", type=FILE, help="Write the outcome as JSON.")
@click.option("--smtlib", metavar="DIR", help="Write the obligations as SMT-LIB 2 files.")
@click.option("--save", metavar="DIR", help="Write the witnesses and refuting games as traces.")
@click.option(
    "--jobs",
    type=click.IntRange(min=1),
    help="How many processes.  [default: PYTHON_CPU_COUNT, or one a core]",
)
def verify(
    max_players: int,
    properties: str | None,
    deep: bool,
    json_file: str | None,
    smtlib: str | None,
    save: str | None,
    jobs: int | None,
) -> int:
    """Prove the theorems about the engine with z3."""
    withdraw([json_file], inputs=[properties])
    if not find_spec("z3"):
        raise CannotRun("`verify` needs z3, which no other command does: pip install z3-solver")
    from spoons_verify.cli.proof_text import print_proof
    from spoons_verify.play.witnesses import witnesses
    from spoons_verify.smt.obstacles import guarded
    from spoons_verify.smt.prover import prove
    from spoons_verify.smt.report import as_report, save_traces

    started = time.monotonic()
    formulas, traces = (make_folder(name) if name else None for name in (smtlib, save))
    check_outputs([json_file], [properties])
    with progress_bar("Proving") as show:
        proof = prove(
            max_players, deep=deep, smtlib=formulas, jobs=jobs, progress=show, properties=properties
        )
    # Examples tell nothing more about an engine on which nothing is proved.
    sound = not proof.fallen_foundations
    games = list(witnesses(lambda play: guarded(play)[0] if sound else None))
    if failed := [game.name for game in games if sound and not game.shown]:
        proof.distrust(f"the witness {failed[0]}, which failed")
    report = as_report(proof, games)
    if json_file:
        write_json(json_file, report)
    if traces:
        save_traces(traces, proof, games)
    console = results_console(json_file, save, smtlib)
    print_proof(console, proof, games if sound else [], time.monotonic() - started, save)
    return 0 if report["proved"] else 1
