"""Where the prover could not go on, and why. Whatever the code does, this survives it."""

import linecache
import os
import re
import sys
import sysconfig
from collections.abc import Callable
from functools import cache
from inspect import unwrap
from pathlib import Path
from traceback import walk_tb
from typing import Any

from msgspec import Struct

from spoons_verify.claims.own import NoTruth
from spoons_verify.logic.terms import PLAINLY, Unmodelled
from spoons_verify.smt.endless import COUNTED_FILES, MOST_STEPS, Endless, counted
from spoons_verify.smt.solver import Undecided

_PROXY = re.compile(r"\b(Int|Bool|Symbol|Pile|Bag)\b")
_PACKAGE = Path(__file__).parent.parent

NEWEST_PYTHON = (3, 15)
"""The prover reads Python's own frames and syntax trees, so a later version may defeat it."""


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


class Unsettled(BaseException):
    """Passes through `guarded`: a branch was met that the caller has to explore."""


def guarded(function: Callable[..., Any], *arguments: object) -> tuple[Any, Obstacle | None]:
    """What the function returns, or what stopped it."""
    try:
        return counted(function, *arguments) if COUNTED_FILES else function(*arguments), None
    except (Undecided, Unsettled, KeyboardInterrupt):
        raise
    except BaseException as error:
        return None, obstacle_for(error)


def obstacle_for(error: BaseException) -> Obstacle:
    frames = [
        (f.f_globals.get("__name__", ""), f, line) for f, line in walk_tb(error.__traceback__)
    ]
    own = [
        (module.partition(".")[0], frame.f_code.co_filename, line)
        for module, frame, line in frames
        if not (is_library(module) or is_tool(frame.f_code.co_filename) or module[:3] == "z3.")
    ]
    # In a user's property, the line to mend is theirs and not the engine's.
    users = [each for each in own if each[0] not in ("spoons", "spoons_verify")]
    in_property = any(module == NoTruth.__module__ for module, _, _ in frames)
    place = ((in_property and users) or own or [("", "", 0)])[-1][1:]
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
    what = f"raises {type(error).__name__}" + (f" ({said[:200]})" if said else "")
    return Obstacle(*place, what, PLAINLY, raised=True)


def defined_at(function: Any) -> tuple[str, int]:
    """The file and line of the `def`, below any decorators."""
    if not (code := getattr(unwrap(function), "__code__", None)):
        return "", 0
    lines = enumerate(linecache.getlines(code.co_filename), start=1)
    below = (at for at, text in lines if at >= code.co_firstlineno and text.lstrip()[:1] != "@")
    return code.co_filename, next(below, code.co_firstlineno)


ENDLESS = f"has not come back after {MOST_STEPS:,} steps"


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
