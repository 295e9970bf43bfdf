"""The engine's modules as wholes: a constant is only as fixed as the code that sets it."""

import ast
import linecache
import sys
from collections.abc import Iterator
from functools import lru_cache
from importlib.util import resolve_name
from types import FunctionType, ModuleType

from spoons_verify.smt.blind_spots import Spot
from spoons_verify.smt.obstacles import Obstacle, is_library
from spoons_verify.smt.sets import spots_in_sets

_SELF_CONTAINED = """__future__ abc bisect collections contextlib copy dataclasses enum functools
heapq itertools json math msgspec operator re string textwrap types typing unicodedata"""
_OUTWARD_BUILTINS = ("__debug__", "__import__", "eval", "exec", "hash", "id", "input", "open")
_REMEDY = "give each constant one value, and let the caller choose through the rules"


def modules_behind(package: ModuleType) -> list[ModuleType]:
    """It and all that it imports, apart from libraries."""
    names, modules = [package.__name__], []
    for name in names:
        if name in sys.modules and not is_library(name):
            modules.append(sys.modules[name])
            names += sorted({each for _, each in _imports(modules[-1])} - {*names})
    return modules


def functions_in(module: ModuleType) -> list[FunctionType]:
    """Any of them may have run on import, or may be called between two steps."""
    values = vars(module).values()
    return [each for each in values if getattr(each, "__globals__", None) is vars(module)]


def obstacle_on_import(module: ModuleType) -> Obstacle | None:
    """The first thing that could make a constant differ in another process."""
    return next((Obstacle(str(module.__file__), *spot) for spot in _spots(module)), None)


def _spots(module: ModuleType) -> Iterator[Spot]:
    for line, name in _imports(module):
        if is_library(name) and name.partition(".")[0] not in _SELF_CONTAINED.split():
            yield line, f"imports `{name}`, which may differ from run to run", _REMEDY
    nodes = [*_run_on_import(_tree(module))]
    for node in nodes:
        if isinstance(node, ast.Name) and node.id in _OUTWARD_BUILTINS:
            yield node.lineno, f"uses `{node.id}`, which may differ from run to run", _REMEDY
    yield from spots_in_sets(nodes, lambda node: vars(module).get(getattr(node, "id", "")))


@lru_cache(maxsize=50)
def _tree(module: ModuleType) -> ast.Module:
    return ast.parse("".join(linecache.getlines(getattr(module, "__file__", None) or "")))


def _run_on_import(node: ast.AST) -> Iterator[ast.AST]:
    yield node
    body = node.body if isinstance(node, ast.FunctionDef) else []
    for child in ast.iter_child_nodes(node):
        if child not in body:
            yield from _run_on_import(child)


def _imports(module: ModuleType) -> Iterator[tuple[int, str]]:
    for node in _run_on_import(_tree(module)):
        if isinstance(node, ast.Import):
            yield from ((node.lineno, alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            name = resolve_name("." * node.level + (node.module or ""), module.__package__)
            inner = (f"{name}.{alias.name}" for alias in node.names)
            yield from ((node.lineno, each) for each in (name, *inner) if each in sys.modules)
