"""The `spoons` command. Each subcommand imports its tools only when it runs, to start quickly."""

import io
import os
import signal
import sys
from typing import NoReturn

import click

from spoons_verify.cli.audit import audit
from spoons_verify.cli.conform import conform
from spoons_verify.cli.reference import serve, spec
from spoons_verify.cli.replay import replay
from spoons_verify.cli.simulate import simulate
from spoons_verify.cli.verify import verify
from spoons_verify.files import CannotRun
from spoons_verify.text import printable


@click.group(context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(package_name="spoons-spec")
def spoons() -> None:
    """The machine-checked rules of the card game Spoons.

    Exit status: 0, all holds; 1, the thing checked is wrong; 2, the check could not be run.
    """


for command in verify, simulate, serve, conform, replay, audit, spec:
    spoons.add_command(command)


def main() -> NoReturn:
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # Leaving by an exception lets ports be stopped and half-written files be removed.
    for name in {"SIGTERM", "SIGHUP"}.intersection(dir(signal)):
        if signal.getsignal(getattr(signal, name)) is signal.SIG_DFL:
            signal.signal(getattr(signal, name), lambda number, _: sys.exit(128 + number))
    sys.exit(_run())


def _run() -> int:
    try:
        with spoons.make_context("spoons", sys.argv[1:]) as context:
            status = spoons.invoke(context)
        sys.stdout.flush()
        return int(status or 0)
    except click.exceptions.Exit as stop:
        return stop.exit_code
    except click.ClickException as error:
        error.show()
        return 2
    except KeyboardInterrupt:
        print("spoons: interrupted", file=sys.stderr)
        return 128 + signal.SIGINT
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Or the exit's flush fails.
        return 141
    except (CannotRun, OSError) as error:
        print(f"spoons: {printable(str(error))}", file=sys.stderr)
        return 2
    except Exception as error:
        if sys.flags.dev_mode:
            raise
        print(f"spoons: internal error: {error!r}; PYTHONDEVMODE=1 shows where", file=sys.stderr)
        return 2
