"""The arguments that several checks share."""

import click

from spoons_verify.cli.terminal import FILE

files_argument = click.argument("files", nargs=-1, required=True, type=FILE, metavar="FILE...")
game_key_option = click.option(
    "--game-key",
    metavar="KEY",
    help="Lines of several tables are mixed; this key tells them apart.",
)
known_failures_option = click.option(
    "--known-failures",
    "known_file",
    type=FILE,
    metavar="FILE",
    help="Rules that the program is known to break, one a line.",
)
