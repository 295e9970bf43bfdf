"""Where the prover could not go on, and why. Whatever the code does, this survives it."""

import ctypes
import linecache
import os
import re
import sys
import sysconfig
import threading
import time
from collections.abc import Callable
from functools import cache
from inspect import unwrap
from pathlib import Path
from traceback import walk_tb
from typing import Any

from msgspec import Struct

from spoons_verify.claims.own import NoTruth
from spoons_verify.logic.terms import PLAINLY, Unmodelled
from spoons_verify.smt.solver import Undecided

PATIENCE = 8
"""Seconds of processor time after which one call is taken to be endless. Few take 0.01."""

_PROXY = re.compile(r"\b(Int|Bool|Symbol|Pile|Bag)\b")
_TOOLS = ("spoons_verify.logic", "spoons_verify.smt", "spoons_verify.claims.trials", "z3.")


class Obstacle(Struct, frozen=True):
    """`raised` says that it is an ordinary exception, which real values might not cause."""

    file: str
    line: int
    what: str
    remedy: str
    raised: bool = False

    @property
    def place(self) -> str:
        inside = Path(self.file).is_relative_to(Path.cwd())
        return f"{os.path.relpath(self.file) if inside else self.file}, line {self.line}"

    @property
    def source(self) -> str:
        return linecache.getline(self.file, self.line).strip()

    def told(self, *, remedy: bool = True) -> str:
        return f"{self.place} {self.what}: `{self.source}`" + f"; instead, {self.remedy}" * remedy


class Endless(BaseException):
    """A call has not come back."""


class Unsettled(BaseException):
    """Passes through `guarded`: a branch was met that the caller has to explore."""


_running: dict[int, object] = {}


def guarded(function: Callable[..., Any], *arguments: object) -> tuple[Any, Obstacle | None]:
    """What the function returns, or what stopped it."""
    _start_watching()
    thread = threading.get_ident()
    _running[thread] = object()
    try:
        return function(*arguments), None
    except (Undecided, Unsettled, KeyboardInterrupt):
        raise
    except BaseException as error:
        return None, obstacle_for(error)
    finally:
        _running.pop(thread, None)


def obstacle_for(error: BaseException) -> Obstacle:
    frames = [
        (f.f_globals.get("__name__", ""), f, line) for f, line in walk_tb(error.__traceback__)
    ]
    if isinstance(error, SystemExit) and frames[-1][0].startswith("spoons_verify.cli"):
        raise error  # A signal, and none of the code's doing.
    own = [each for each in frames if not is_library(each[0]) and not each[0].startswith(_TOOLS)]
    # In a user's property, the line to mend is theirs and not the engine's.
    users = [each for each in own if each[0].partition(".")[0] not in ("spoons", "spoons_verify")]
    in_property = any(module == NoTruth.__module__ for module, _, _ in frames)
    _, frame, line = ((in_property and users) or own or frames)[-1]
    place = frame.f_code.co_filename, line
    if isinstance(error, NoTruth):
        return Obstacle(*defined_at(error.args[1]), error.args[0], PLAINLY, raised=True)
    if isinstance(error, Unmodelled):
        return Obstacle(*place, error.what, error.remedy)
    if isinstance(error, Endless):
        return Obstacle(*place, ENDLESS, "let every loop come to an end")
    said = error.args[0] if error.args and type(error.args[0]) is str else ""
    if (
        isinstance(error, TypeError)
        and _PROXY.search(said)
        and not frames[-1][0].startswith("spoons_verify")
    ):
        return Obstacle(
            *place,
            "hands an unknown value to something that needs a real one",
            f"{PLAINLY}, and search a tuple rather than a string",
        )
    what = f"raises {type(error).__name__}" + f" ({said[:200]})" * bool(said)
    return Obstacle(*place, what, PLAINLY, raised=True)


def defined_at(function: Any) -> tuple[str, int]:
    """The file and line of the `def`, below any decorators."""
    code = unwrap(function).__code__
    lines = enumerate(linecache.getlines(code.co_filename), start=1)
    below = (at for at, text in lines if at >= code.co_firstlineno and text.lstrip()[:1] != "@")
    return code.co_filename, next(below, code.co_firstlineno)


ENDLESS = f"has not come back after {PATIENCE} s"


@cache
def is_library(module: str) -> bool:
    """Whether the module is Python's own or msgspec, whose insides are nobody's to mend."""
    package = module.partition(".")[0]
    file = getattr(sys.modules.get(package), "__file__", None)
    installed = file is None or file.startswith(sysconfig.get_path("stdlib"))
    return package == "msgspec" or (package in sys.stdlib_module_names and installed)


@cache
def _start_watching() -> None:
    threading.Thread(target=_watch, daemon=True).start()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_start_watching.cache_clear)


def _watch() -> None:
    since: dict[tuple[int, object], float] = {}
    while True:
        time.sleep(0.5)
        now = time.process_time()
        since = {call: since.get(call, now) for call in [*_running.items()]}
        for (thread, _), started in since.items():
            if now - started > PATIENCE:
                interrupt = ctypes.pythonapi.PyThreadState_SetAsyncExc
                interrupt(ctypes.c_ulong(thread), ctypes.py_object(Endless))
