"""Where the prover could not go on, and why. Whatever the code does, this survives it."""

import linecache
import os
import re
import sys
import sysconfig
from collections.abc import Callable
from functools import cache
from inspect import unwrap
from itertools import count
from pathlib import Path
from traceback import walk_tb
from types import FrameType
from typing import Any

from msgspec import Struct

from spoons_verify.claims.own import NoTruth
from spoons_verify.logic.terms import PLAINLY, Unmodelled

_PROXY = re.compile(r"\b(Int|Bool|Symbol|Pile|Bag)\b")
_PACKAGE = Path(__file__).parent.parent

NEWEST_PYTHON = (3, 15)
"""The prover reads Python's own frames and syntax trees, so a later version may defeat it."""

MOST_STEPS = 1_000_000
"""Of the interpreter, in one call of one function. So a loop ends alike on every machine."""
ENDLESS = f"has not come back after {MOST_STEPS:,} steps"

COUNTED_FILES: set[str] = set()
"""Counting steps is slow, so it is done only in the files that could hold an endless loop."""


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
        told = f"{self.place} {self.what}: `{self.source}`" if self.file else f"a run {self.what}"
        if remedy and python_is_untried():
            tested, running = ("{}.{}".format(*each) for each in (NEWEST_PYTHON, sys.version_info))
            return (
                f"the prover may not work on Python {running}, so this need be no fault of the "
                f"code; run it on Python {tested}, the newest that it knows. It stopped at {told}"
            )
        return f"{told}; instead, {self.remedy}" if remedy else told


def python_is_untried() -> bool:
    return sys.version_info[:2] > NEWEST_PYTHON


class Undecided(Exception):
    """No answer was reached, which never counts as a proof."""


class Unsettled(BaseException):
    """A branch was met that the caller of `guarded` has to explore."""


def guarded(function: Callable[..., Any], *arguments: object) -> tuple[Any, Obstacle | None]:
    """What the function returns, or what stopped it."""
    try:
        return _counted(function, arguments) if COUNTED_FILES else function(*arguments), None
    except (Undecided, Unsettled, KeyboardInterrupt):
        raise
    except BaseException as error:
        return None, obstacle_for(error)


def _counted(function: Callable[..., Any], arguments: tuple[object, ...]) -> Any:
    tracing = sys.gettrace()
    sys.settrace(_on_call)
    try:
        return function(*arguments)
    finally:
        sys.settrace(tracing)


def _on_call(frame: FrameType, event: str, argument: object) -> Any:
    if frame.f_code.co_filename not in COUNTED_FILES:
        return None
    frame.f_trace_opcodes, steps = True, count()

    def on_step(frame: FrameType, event: str, argument: object) -> Any:
        if next(steps) > MOST_STEPS:
            raise Unmodelled(ENDLESS, "let every loop come to an end")
        return on_step

    return frame.f_trace or on_step  # A generator keeps its count when it is resumed.


def obstacle_for(error: BaseException) -> Obstacle:
    if isinstance(error, NoTruth):
        return Obstacle(*defined_at(error.args[1]), error.args[0], PLAINLY, raised=True)
    stack = walk_tb(error.__traceback__)
    calls = [(f.f_globals.get("__name__", ""), f.f_code.co_filename, line) for f, line in stack]
    own = [x for x in calls if not (is_library(x[0]) or is_tool(x[1]) or x[0].startswith("z3."))]
    if any(module == NoTruth.__module__ for module, _, _ in calls):
        # In a user's property, the line to mend is theirs and not the engine's.
        own = [each for each in own if is_users(each[0])] or own
    _, file, line = own[-1] if own else ("", "", 0)
    if isinstance(error, Unmodelled):
        return Obstacle(file, line, error.what, error.remedy)
    said = error.args[0] if error.args and type(error.args[0]) is str else ""
    if isinstance(error, TypeError) and _PROXY.search(said) and not is_ours(calls[-1][1]):
        what = "hands an unknown value to something that needs a real one"
        return Obstacle(file, line, what, f"{PLAINLY}, and search a tuple rather than a string")
    what = f"raises {type(error).__name__}" + (f" ({said[:200]})" if said else "")
    return Obstacle(file, line, what, PLAINLY, raised=True)


def defined_at(function: Any) -> tuple[str, int]:
    """The file and line of the `def`, below any decorators."""
    if not (code := getattr(unwrap(function), "__code__", None)):
        return "", 0
    lines = enumerate(linecache.getlines(code.co_filename), start=1)
    below = (at for at, text in lines if at >= code.co_firstlineno and text.lstrip()[:1] != "@")
    return code.co_filename, next(below, code.co_firstlineno)


def is_users(module: str | None) -> bool:
    return (module or "").partition(".")[0] not in ("spoons", "spoons_verify")


@cache
def is_ours(file: str) -> bool:
    return Path(file).is_relative_to(_PACKAGE)


@cache
def is_tool(file: str) -> bool:
    """Whether no user could mend the file. The clauses are for anyone to add to."""
    is_clause = Path(file).parent.name == "claims" and Path(file).stem not in ("own", "trials")
    return is_ours(file) and not is_clause


@cache
def is_library(module: str) -> bool:
    """Whether the module is Python's own or msgspec, whose insides are nobody's to mend."""
    package = module.partition(".")[0]
    file = getattr(sys.modules.get(package), "__file__", None)
    installed = file is None or file.startswith(sysconfig.get_path("stdlib"))
    return package == "msgspec" or (package in sys.stdlib_module_names and installed)
