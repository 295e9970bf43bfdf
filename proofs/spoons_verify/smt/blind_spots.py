"""Python does some things without asking a proxy. This finds them in the text of one function."""

import ast
import dis
import linecache
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from types import CodeType, FunctionType
from typing import Any

from msgspec import Struct

Spot = tuple[int, str, str]
"""A line, what it does, and what to write instead."""

Lookup = Callable[[ast.expr], object]
"""The value of a global name, or of a module's attribute; None for any other expression."""

Function = ast.FunctionDef | ast.Lambda

STATELESS = "keep everything that changes in the State"
_OF_PROXIES = {"at", "face", "like", "pile", "present", "python_type", "size", "text"}
_HARMLESS_DUNDERS = {"__init__", "__name__", "__post_init__", "__struct_fields__"}
_UNSEEN_OPCODES = re.compile("IS_OP|NONE|MATCH|STORE_GLOBAL|STORE_ATTR|IMPORT|EXC|WITH")


@lru_cache(maxsize=200)
def _functions_in(source: str) -> dict[tuple[int, str], list[Function]]:
    found: dict[tuple[int, str], list[Function]] = {}
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Lambda):
            found.setdefault((node.lineno, "<lambda>"), []).append(node)
        elif isinstance(node, ast.FunctionDef):
            first = min([node.lineno, *(each.lineno for each in node.decorator_list)])
            found[first, node.name] = [node]
    return found


def source_of(code: CodeType) -> str:
    return "".join(linecache.getlines(code.co_filename))


def bodies_of(function: FunctionType) -> list[ast.AST]:
    """Its statements, or none if it has no source. Lambdas on one line are taken together."""
    code = function.__code__
    nodes = _functions_in(source_of(code)).get((code.co_firstlineno, code.co_name), [])
    return [part for n in nodes for part in (n.body if isinstance(n.body, list) else [n.body])]


def captured_by(function: FunctionType) -> list[object]:
    values = []
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # The variable was never set.
            values.append(cell.cell_contents)
    return values


def nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested(constant)


def spots_without_source(code: CodeType) -> Iterator[Spot]:
    steps = (step for each in nested(code) for step in dis.get_instructions(each))
    if any(_UNSEEN_OPCODES.search(step.opname) for step in steps):
        yield code.co_firstlineno, "has no source to check", "write the function in a file"


def spots_in(nodes: list[ast.AST], name: str, lookup: Lookup) -> Iterator[Spot]:
    """`nodes` are all the nodes in the function of that name."""
    for node in nodes:
        if found := _spot(node, nodes, name, lookup):
            yield getattr(node, "lineno", 0), *found


def _spot(node: ast.AST, nodes: list[ast.AST], name: str, lookup: Lookup) -> tuple[str, str] | None:
    match node:
        case ast.Global() | ast.Nonlocal():
            return "keeps a variable beyond one call", STATELESS
        case ast.Import() | ast.ImportFrom() | ast.ClassDef():
            return "imports or defines a class in a function", "move that to the top of the file"
        case ast.With() | ast.TryStar() | ast.Try(finalbody=[_, *_]):
            return "could swallow the prover's own exceptions", "use `if`, or a plain `except`"
        case ast.Name("__debug__" | "AssertionError") if not _is_called(node, nodes):
            return "runs otherwise under `python -O`", "use `if`"
        case ast.Assert() if any(map(_changes_something, ast.walk(node))):
            return "runs otherwise under `python -O`", "move what has an effect out of the `assert`"
        case ast.ExceptHandler(type=caught) if _catches_too_much(caught, lookup):
            return "catches errors that only a proxy would cause", "catch a narrower exception"
        case ast.ExceptHandler(name=str(error)) if _is_read(error, nodes):
            return "could read the text of an error", "use only its `code` or `rule`"
        case ast.MatchSingleton() | ast.MatchSequence() | ast.MatchMapping():
            return "matches without asking the value", "use `if`, with `==`, `len` or `isinstance`"
        case ast.MatchClass(cls=kind) if not _is_record(lookup(kind)):
            return "matches on a type that is no record", "use `isinstance`"
        case ast.Attribute(ctx=ast.Store() | ast.Del(), value=owner) if not _is_new(owner, name):
            return "changes an object in place", "make a new one with `replace`"
        case ast.Attribute(attr=attribute) if _is_hidden(attribute) and not lookup(node):
            return f"uses `.{attribute}`, which a proxy answers differently", "use `len` or `type`"
        case ast.Attribute(attr="values") if not _is_called(node, nodes) and not lookup(node):
            return "uses `.values`, which only a proxy has", "use the tuple itself"
        case ast.Call(ast.Name("getattr"), [_, ast.Constant(str(attribute)), *_]):
            if _is_hidden(attribute) or attribute == "values":
                return f"asks for `{attribute}`, which a proxy answers differently", "use `len`"
        case ast.Call(func=called, args=[target, *_]) if _named(lookup(called), "force_setattr"):
            if not _is_new(target, name):
                return "changes a record in place", "make a new one with `replace`"
        case ast.Call(func=ast.Name(id="any" | "all"), args=[values]) if _has_effects(
            values, nodes
        ):
            return "depends on where `any` or `all` stops", "use `next`, or a `for` loop"
    return None


def _catches_too_much(caught: ast.expr | None, lookup: Lookup) -> bool:
    parts = caught.elts if isinstance(caught, ast.Tuple) else [caught]
    kinds = [part and lookup(part) for part in parts]
    return any(
        not isinstance(kind, type) or any(issubclass(e, kind) for e in (TypeError, AttributeError))
        for kind in kinds
    )


def _is_read(error: str, nodes: list[ast.AST]) -> bool:
    """The text of an error has a mark in the place of each unknown value."""
    harmless: list[ast.AST | None] = []
    for node in nodes:
        match node:
            case ast.Raise(raised, cause):
                harmless += raised, cause
            case ast.Attribute(owner, "code" | "rule"):
                harmless.append(owner)
    return any(isinstance(n, ast.Name) and n.id == error and n not in harmless for n in nodes)


def _changes_something(node: ast.AST) -> bool:
    match node:
        case ast.NamedExpr() | ast.Call(ast.Name("next")):
            return True
        case ast.Call(ast.Attribute(attr=method)):
            return not any(hasattr(kind, method) for kind in (tuple, str, frozenset))
    return False


def _is_called(node: ast.AST, nodes: list[ast.AST]) -> bool:
    return any(isinstance(each, ast.Call) and each.func is node for each in nodes)


def _is_record(value: object) -> bool:
    return isinstance(value, type) and issubclass(value, Struct)


def _named(value: Any, name: str) -> bool:
    return getattr(value, "__name__", None) == name


def _is_new(owner: ast.expr, function: str) -> bool:
    return ast.unparse(owner) == "self" and function in ("__init__", "__post_init__")


def _is_hidden(attribute: str) -> bool:
    return attribute in _OF_PROXIES or (
        attribute[:2] == "__" and attribute not in _HARMLESS_DUNDERS
    )


def _has_effects(values: ast.expr, nodes: list[ast.AST]) -> bool:
    """The stand-ins go through every item, which must make no difference."""
    if any(isinstance(node, ast.NamedExpr) for node in ast.walk(values)):
        return True
    return isinstance(values, ast.Name) and any(
        isinstance(node, ast.Assign | ast.AnnAssign | ast.NamedExpr)
        and isinstance(node.value, ast.GeneratorExp)
        and values.id in {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
        for node in nodes
    )


def spots_in_view_events(function: Any) -> Iterator[Spot]:
    """If one comprehension is all that sees the events, what holds of one holds of any number."""
    plain = isinstance(function, FunctionType)
    nodes = [node for body in bodies_of(function) for node in ast.walk(body)] if plain else []
    events = function.__code__.co_varnames[0] if plain else None
    uses = [node for node in nodes if isinstance(node, ast.Name) and node.id == events]
    for node in nodes:
        match node:
            case ast.Return(
                ast.Call(
                    ast.Name("tuple"),
                    [ast.GeneratorExp(ast.Call(ast.Name() as each, args, []), [source])]
                    | [ast.ListComp(ast.Call(ast.Name() as each, args, []), [source])],
                )
            ):
                names = all(isinstance(argument, ast.Name) for argument in args)
                local = {*function.__code__.co_cellvars, *function.__code__.co_varnames}
                given = {*function.__code__.co_varnames[:2], ast.unparse(source.target)}
                simple = names and each.id not in local and {*map(ast.unparse, args)} <= given
                if simple and uses == [source.iter] and not source.ifs:
                    return
    yield (
        uses[0].lineno if uses else 1,
        "may let one event change how another is seen",
        "end in `return tuple(view_event(event, player) for event in events)`, and use `events` "
        "nowhere else",
    )
