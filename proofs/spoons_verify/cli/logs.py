"""What `replay` and `audit` share, as checks of files."""

import sys
from collections.abc import Callable, Iterable

import click

from spoons_verify.cli.terminal import FILE
from spoons_verify.files import CannotRun
from spoons_verify.text import printable

Say = Callable[[str], None]

files_argument = click.argument("files", nargs=-1, required=True, type=FILE, metavar="FILE...")
game_key_option = click.option(
    "--game-key",
    metavar="KEY",
    help="Lines of several tables are mixed; this key tells them apart.",
)


def each_file(files: Iterable[str], check: Callable[[str], bool]) -> int:
    """The exit status. A file that cannot be read does not keep the others from being checked."""
    status = 0
    for name in files:
        try:
            status = max(status, 0 if check(name) else 1)
        except CannotRun as error:
            sys.stdout.flush()
            print(f"spoons: {printable(str(error))}", file=sys.stderr)
            status = 2
    return status
