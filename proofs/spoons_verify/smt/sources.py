"""From a function or a class to its text, and from a name in that text to its value."""

import ast
import builtins
import linecache
from collections.abc import Iterable, Iterator
from functools import lru_cache
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

_FUNCTIONS = (ast.FunctionDef, ast.Lambda)
_NEVER_RUN = ("annotation", "returns", "type_params", "ctx", "op", "ops")


def source_of(file: str) -> str:
    return "".join(linecache.getlines(file))


@lru_cache(maxsize=200)
def definitions_in(source: str) -> dict[object, list[Any]]:
    """Functions by their first line and name, and classes by their name."""
    found: dict[object, list[Any]] = {}
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, _FUNCTIONS):
            first = min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))
            found.setdefault((first, getattr(node, "name", "<lambda>")), []).append(node)
        elif isinstance(node, ast.ClassDef):
            found.setdefault(node.name, []).append(node)
    return found


@lru_cache(maxsize=1000)
def texts_of(function: FunctionType) -> list["Text"]:
    """Nothing if it has no source. Lambdas on one line are taken together."""
    code = function.__code__
    found = definitions_in(source_of(code.co_filename)).get((code.co_firstlineno, code.co_name), [])
    return [Text(node, code, function.__globals__) for node in found]


def held_by(function: FunctionType) -> list[object]:
    """What it has captured, and its defaults."""
    cells = [cell.cell_contents for cell in function.__closure__ or () if cell != CellType()]
    return [*cells, *(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]


def nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested(constant)


class Text:
    """The code that one call runs, or one import. `parents` has each of its nodes.

    The functions that an import defines are texts of their own, and are left in `functions`.
    """

    def __init__(self, root: Any, code: CodeType, names: dict[str, Any]) -> None:
        self.root, self.names, self.on_import = root, names, isinstance(root, ast.Module)
        self.parents: dict[ast.AST, ast.AST] = {}
        self.functions: list[ast.AST] = []
        self._outer = {name for each in nested(code) for name in each.co_names} | {"__debug__"}
        self._add(root, ["body"])

    def _add(self, node: ast.AST, fields: Iterable[str]) -> None:
        for value in (getattr(node, field, None) for field in fields if field not in _NEVER_RUN):
            for child in value if isinstance(value, list) else [value]:
                if self.on_import and isinstance(child, _FUNCTIONS):
                    self.functions.append(child)
                    self._add(child, ["args", "decorator_list"])
                elif isinstance(child, ast.AST):
                    self.parents[child] = node
                    self._add(child, child._fields)

    def value(self, node: ast.AST | None) -> Any:
        """The value of a global name, or of a module's attribute. Otherwise None."""
        if isinstance(node, ast.Name) and node.id in self._outer and type(node.ctx) is ast.Load:
            return self.names.get(node.id, getattr(builtins, node.id, None))
        if isinstance(node, ast.Attribute) and isinstance(self.value(node.value), ModuleType):
            return getattr(self.value(node.value), node.attr, None)
        return None

    def uses_of(self, name: str | None) -> list[ast.AST]:
        names = (node for node in self.parents if isinstance(node, ast.Name))
        return [node for node in names if node.id == name and isinstance(node.ctx, ast.Load)]

    def above(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self.parents:
            yield (node := self.parents[node])

    def is_builtin(self, node: ast.AST) -> bool:
        is_unbound = isinstance(node, ast.Name) and node.id not in self.names
        return is_unbound and self.value(node) is not None

    def is_called(self, node: ast.AST) -> bool:
        return getattr(self.parents[node], "func", None) is node

    def calls(self, node: ast.AST, functions: Iterable[object]) -> bool:
        called = self.value(node.func) if isinstance(node, ast.Call) else None
        return called is not None and any(called is each for each in functions)
