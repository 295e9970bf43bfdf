"""What `replay` and `audit` share, as checks of files."""

import sys
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

import click

from spoons_verify.files import CannotRun
from spoons_verify.text import printable

if TYPE_CHECKING:
    pass

Say = Callable[[str], None]

files_argument = click.argument("files", nargs=-1, required=True, metavar="FILE...")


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
