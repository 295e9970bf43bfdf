"""The `spoons` command. Each subcommand imports its tools only when it runs, to start quickly."""

import signal
import sys
from collections.abc import Sequence
from typing import NoReturn

import click

from spoons_verify.cli.audit import audit
from spoons_verify.cli.conform import conform
from spoons_verify.cli.reference import serve, spec
from spoons_verify.cli.replay import replay
from spoons_verify.cli.simulate import simulate
from spoons_verify.cli.streams import OutputLost, guard_streams
from spoons_verify.cli.verify import verify
from spoons_verify.files import CannotRun
from spoons_verify.text import printable

_READER_LEFT = 141
"""What a shell reports for a program that SIGPIPE ended."""


@click.group(context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(package_name="spoons-spec")
def spoons() -> None:
    """The machine-checked rules of the card game Spoons.

    Exit status: 0, all holds; 1, the thing checked is wrong; 2, the check could not be run.
    """


for command in verify, simulate, serve, conform, replay, audit, spec:
    spoons.add_command(command)


def main() -> NoReturn:
    output = guard_streams()
    # Leaving by an exception lets ports be stopped and half-written files be removed.
    for name in {"SIGTERM", "SIGHUP", "SIGQUIT", "SIGBREAK"}.intersection(dir(signal)):
        if signal.getsignal(getattr(signal, name)) is signal.SIG_DFL:
            signal.signal(getattr(signal, name), lambda number, _: sys.exit(128 + number))
    try:
        status = run()
    except OutputLost:
        status = _READER_LEFT
    finally:
        output.dispensable = True
        sys.stdout.flush()
    sys.exit(
        _complain(f"cannot write standard output: {why}") if (why := output.trouble) else status
    )


def run(arguments: Sequence[str] | None = None) -> int:
    """The exit status of the command line, or of these arguments."""
    try:
        # In its standalone mode click would choose the statuses, and give 1 for Ctrl-C.
        return int(spoons.main(arguments, "spoons", standalone_mode=False) or 0)
    except click.ClickException as error:
        error.show()
        return 2
    except (click.Abort, KeyboardInterrupt) as error:
        if isinstance(error.__cause__, EOFError):  # click takes any for the end of a prompt.
            return _internal_error(error.__cause__)
        return _complain("interrupted", 128 + signal.SIGINT)
    except (CannotRun, OSError) as error:
        return _complain(str(error))
    except Exception as error:
        return _internal_error(error)


def _internal_error(error: Exception) -> int:
    if sys.flags.dev_mode:
        raise error
    return _complain(f"internal error: {error!r}; PYTHONDEVMODE=1 shows where")


def _complain(message: str, status: int = 2) -> int:
    print(f"spoons: {printable(message)}", file=sys.stderr)
    return status
