"""The `spoons` command. Each subcommand imports its tools only when it runs, to start quickly."""

import signal
import sys
from collections import UserDict
from collections.abc import Sequence
from importlib import import_module
from traceback import walk_tb
from typing import Any, NoReturn

import click

from spoons_verify.cli.streams import OutputLost, guard_streams
from spoons_verify.files import CannotRun
from spoons_verify.text import place, printable

_MODULES = {name: name for name in ("verify", "simulate", "conform", "replay", "audit")}
_MODULES |= {"serve": "reference", "spec": "reference"}

_READER_LEFT = 141
"""What a shell reports for a program that SIGPIPE ended."""


class _Signalled(KeyboardInterrupt):
    """Another signal than Ctrl-C, which all code should treat as it does that one."""

    def __init__(self, number: int) -> None:
        self.number = number


def _end(number: int, frame: object) -> NoReturn:
    raise _Signalled(number)


class _Commands(UserDict[str, Any]):
    """Imports a command when it is asked for, so that even a broken engine gets a plain error."""

    def __getitem__(self, name: str) -> Any:
        return getattr(import_module(f"{__name__}.{self.data[name]}"), name)

    def get(self, name: str, default: Any = None) -> Any:
        return self[name] if name in self.data else default  # A KeyError on import is no absence.


@click.group(
    commands=_Commands(_MODULES),
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.version_option(package_name="spoons-spec")
def spoons() -> None:
    """The machine-checked rules of the card game Spoons.

    Exit status: 0, all holds; 1, the thing checked is wrong; 2, the check could not be run.
    """


def main() -> NoReturn:
    output = guard_streams()
    # Leaving by an exception lets ports be stopped and half-written files be removed.
    for name in {"SIGTERM", "SIGHUP", "SIGQUIT", "SIGBREAK"}.intersection(dir(signal)):
        if signal.getsignal(getattr(signal, name)) is signal.SIG_DFL:
            signal.signal(getattr(signal, name), _end)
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
        cause = error.__cause__ or error
        if isinstance(cause, EOFError):  # click takes any for the end of a prompt.
            return _internal_error(cause)
        number = cause.number if isinstance(cause, _Signalled) else signal.SIGINT
        return _complain("interrupted", 128 + number)
    except (CannotRun, OSError) as error:
        return _complain(str(error))
    except Exception as error:
        return _internal_error(error)


def _internal_error(error: Exception) -> int:
    if sys.flags.dev_mode:
        raise error
    if where := _place_in_engine(error):
        cause = error.msg if isinstance(error, SyntaxError) else error
        return _complain(f"the engine cannot be loaded: {where}: {type(error).__name__}: {cause}")
    return _complain(f"internal error: {error!r}; PYTHONDEVMODE=1 shows where")


def _place_in_engine(error: Exception) -> str | None:
    """The engine's line that raised the error, if that was during an import."""
    if isinstance(error, SyntaxError) and "spoons" not in sys.modules:
        return place(str(error.filename), error.lineno)
    frames = [*walk_tb(error.__traceback__)]
    importing = any(frame.f_code.co_name == "<module>" for frame, _ in frames)
    for frame, line in reversed(frames if importing else []):
        if frame.f_globals.get("__name__", "").partition(".")[0] == "spoons":
            return place(frame.f_code.co_filename, line)
    return None


def _complain(message: str, status: int = 2) -> int:
    print(f"spoons: {printable(message)}", file=sys.stderr)
    return status
