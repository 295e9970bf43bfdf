"""Reads a user's file of properties."""

import sys
from contextlib import redirect_stdout
from inspect import unwrap
from pathlib import Path
from traceback import walk_tb
from types import ModuleType

from spoons_verify.claims import THEOREMS, Theorem
from spoons_verify.claims.own import DECLARED
from spoons_verify.files import CannotRun
from spoons_verify.smt.guards import COVERED, REACHED
from spoons_verify.text import place, shorten

MODULE = "spoons_properties"


def read_properties(name: str) -> list[Theorem]:
    """Run the file, which may import its neighbours, and give the properties that it declares."""
    path = Path(name).absolute()
    try:
        source = path.read_bytes()
    except OSError as error:
        raise CannotRun(f"{name}: cannot be read: {error.strerror}") from None
    module = sys.modules[MODULE] = ModuleType(MODULE)
    module.__file__ = str(path)
    DECLARED.clear()
    sys.path.append(str(path.parent))
    try:
        with redirect_stdout(sys.stderr):  # A report may be on its way to standard output.
            exec(compile(source, str(path), "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit) as error:
        raise CannotRun(_complaint(name, path, error)) from None
    finally:
        sys.path.remove(str(path.parent))
    if not DECLARED:
        raise CannotRun(
            f"{name}: nothing to check: no function has @invariant or @step_claim, "
            "from spoons_verify.properties"
        )
    taken = {*THEOREMS, COVERED.name, REACHED.name}
    for theorem in DECLARED:
        if theorem.name in taken:
            line = unwrap(theorem.clauses[0].claim).__code__.co_firstlineno
            raise CannotRun(f"{place(name, line)}: there is a theorem named {theorem.name} already")
        taken.add(theorem.name)
    return [*DECLARED]


def _complaint(name: str, path: Path, error: BaseException) -> str:
    if isinstance(error, SyntaxError) and error.filename in (str(path), None):
        is_encoding = any(words in error.msg for words in ("null bytes", "utf-8"))
        advice = "; save the file as UTF-8" if is_encoding else ""
        return f"{place(name, error.lineno or 1)}: {error.msg}{advice}"
    stack = walk_tb(error.__traceback__)
    lines = [line for frame, line in stack if frame.f_code.co_filename == str(path)]
    line = lines[-1] if lines else 1
    return f"{place(name, line)}: {type(error).__name__}: {shorten(str(error))}"
