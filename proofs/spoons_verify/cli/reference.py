"""`spoons serve` and `spoons spec`: the reference port and the written specification."""

import sys

import click

from spoons_verify.cli.terminal import make_folder, results_printer
from spoons_verify.files import CannotRun, write_file


@click.command()
def serve() -> None:
    """Be the reference port, on standard input and output."""
    from spoons_verify.conformance import reference

    if sys.stdin is None:
        raise CannotRun("cannot read standard input: it is closed")
    reference.serve(sys.stdin.buffer, sys.stdout.buffer)


@click.command()
@click.argument("folder", metavar="DIR")
def spec(folder: str) -> None:
    """Write out the rules, protocol, schemas and vectors."""
    from spoons_verify.protocol.rulebook import SPEC

    sources = [path for path in SPEC.rglob("*") if path.is_file()]
    for source in sources:
        target = make_folder(folder) / source.relative_to(SPEC)
        make_folder(str(target.parent))
        write_file(target, source.read_bytes())
    results_printer()(f"Wrote {len(sources)} files to {folder}; start with rules.md.")
