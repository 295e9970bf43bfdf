"""Reads a user's file of properties, and names the slips in it."""

import ast
import sys
from collections.abc import Iterable
from contextlib import redirect_stdout
from inspect import unwrap
from itertools import starmap
from pathlib import Path
from traceback import walk_tb
from types import FunctionType, ModuleType

from spoons_verify.claims import THEOREMS, Theorem
from spoons_verify.claims.own import DECLARED
from spoons_verify.claims.theorem import is_built_in
from spoons_verify.claims.values import DECK, OPTIONS, PHASES, RANKS, SUITS
from spoons_verify.files import CannotRun
from spoons_verify.smt.obstacles import Obstacle
from spoons_verify.smt.sources import texts_of
from spoons_verify.smt.verdicts import COVERED, REACHED
from spoons_verify.text import place, shorten

MODULE = "spoons_properties"

_OF_CARDS = ("card", "drawn", "hand", "waiting", "stock", "discard", "deck", "order")
_VALUES = {"phase": PHASES, **OPTIONS, **dict.fromkeys(_OF_CARDS, DECK)}
_A_CARD = f"a card is a rank from {RANKS} and a suit from {SUITS}"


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


def theorems_with(properties: str | None) -> dict[str, Theorem]:
    """All that another process can come by: by import, or from the file."""
    return THEOREMS | {
        each.name: each for each in (read_properties(properties) if properties else ())
    }


def is_portable(theorem: Theorem) -> bool:
    return is_built_in(theorem) or any(theorem is each for each in DECLARED)


def _complaint(name: str, path: Path, error: BaseException) -> str:
    if isinstance(error, SyntaxError) and error.filename in (str(path), None):
        is_encoding = any(words in error.msg for words in ("null bytes", "utf-8"))
        advice = "; save the file as UTF-8" if is_encoding else ""
        return f"{place(name, error.lineno or 1)}: {error.msg}{advice}"
    stack = walk_tb(error.__traceback__)
    lines = [line for frame, line in stack if frame.f_code.co_filename == str(path)]
    line = lines[-1] if lines else 1
    return f"{place(name, line)}: {type(error).__name__}: {shorten(str(error))}"


def misspelling_in(functions: Iterable[FunctionType]) -> Obstacle | None:
    """A claim about a value that no game has is true, but is not what its author meant to ask."""
    for function in functions:
        for node in (node for text in texts_of(function) for node in text.parents):
            for what in filter(None, starmap(_misspelt, _compared_in(node))):
                return Obstacle(
                    function.__code__.co_filename, getattr(node, "lineno", 1), what, "", True
                )
    return None


def _compared_in(node: ast.AST) -> list[tuple[ast.expr, ast.expr]]:
    match node:
        case ast.Compare(_, [ast.In() | ast.NotIn()], [ast.Attribute(_, "card" | "drawn")]):
            return []  # A search for a rank or a suit in one card.
        case ast.Match(subject, cases):
            tops = [case.pattern for case in cases]
            patterns = tops + [
                x for top in tops if isinstance(top, ast.MatchOr) for x in top.patterns
            ]
            return [(subject, each.value) for each in patterns if isinstance(each, ast.MatchValue)]
        case ast.Compare(left, _, [right]):
            return [(left, right), (right, left)]
        case ast.Call(ast.Attribute(pile, "count"), [card]):
            return [(pile, card)]
    return []


def _misspelt(field: ast.expr, given: ast.expr) -> str | None:
    for each in given.elts if isinstance(given, ast.Tuple | ast.List | ast.Set) else [given]:
        match field, each:
            case ast.Attribute(attr=name), ast.Constant(str(text)) if name in _VALUES:
                if text not in (values := _VALUES[name]):
                    known = _A_CARD if values is DECK else f"it is {' or '.join(map(repr, values))}"
                    return f"compares `{name}` with {text!r}, but {known}"
            case ast.Subscript(), ast.Constant(str(text)) if text[:2] == "10":
                return f"compares `{ast.unparse(field)}` with {text!r}, but {_A_CARD}"
    return None
