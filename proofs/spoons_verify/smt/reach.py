"""All the code and data that some functions can reach, held to the list of what is modelled.

This catches slips, not code meant to deceive.
"""

import ast
import dataclasses
import dis
import functools
import sys
import typing
from collections.abc import Iterable, Iterator
from importlib.util import resolve_name
from inspect import unwrap
from itertools import pairwise
from types import BuiltinFunctionType, FunctionType, MappingProxyType, ModuleType
from typing import Any, NamedTuple, get_args, get_origin

from msgspec import Struct, structs

from spoons_verify.smt import modelled
from spoons_verify.smt.obstacles import Obstacle, is_library, is_tool
from spoons_verify.smt.sources import Text, captured_by, definitions_in, nested, source_of, texts_of
from spoons_verify.smt.syntax import (
    STATELESS,
    is_builtin,
    is_only_read,
    is_word,
    not_modelled,
    objections_to,
)

_TABLES = (dict, list, set, MappingProxyType)
_NO_SOURCE = "has no source to check", "write it in a file"


class Use(NamedTuple):
    """A value, and the place and words by which it is reached."""

    value: Any
    file: str = ""
    line: int = 0
    words: str = ""

    def of(self, parts: Iterable[object]) -> list["Use"]:
        return [self._replace(value=part) for part in parts]

    def obstacle(self, what: str, remedy: str) -> Obstacle:
        return Obstacle(self.file, self.line, what, remedy)


def is_cache(value: object) -> bool:
    return isinstance(value, functools._lru_cache_wrapper)


class Reach:
    """`functions` and `namespaces` are where stand-ins are needed."""

    def __init__(self) -> None:
        self.functions: dict[FunctionType, list[Use | Obstacle]] = {}
        self.namespaces: dict[int, dict[str, Any]] = {}

    def obstacle_in(self, roots: Iterable[object]) -> Obstacle | None:
        """The first thing that is not modelled, in these functions, classes and modules."""
        return next((each for each in self._from(roots) if isinstance(each, Obstacle)), None)

    def functions_from(self, roots: Iterable[object]) -> list[FunctionType]:
        values = {id(each.value) for each in self._from(roots) if isinstance(each, Use)}
        return [function for function in self.functions if id(function) in values]

    def _from(self, roots: Iterable[object]) -> list[Use | Obstacle]:
        pending: list[Use | Obstacle] = [*map(_defined, roots)]
        seen = set()
        for use in (each for each in pending if isinstance(each, Use)):
            if id(use.value) not in seen and type(use.value) not in modelled.CONSTANTS:
                seen.add(id(use.value))
                pending += [_seen_from(use, part) for part in self._parts(use)]
        return pending

    def _parts(self, use: Use) -> Iterable[Use | Obstacle]:
        value = use.value
        if isinstance(value, FunctionType | BuiltinFunctionType | type):
            return self._in_code(use)
        if type(value) is tuple:
            return use.of(value)
        if get_origin(value) or isinstance(value, typing.NewType):
            return use.of(get_args(value))
        if isinstance(value, Struct) and value.__struct_config__.frozen:
            return use.of((type(value), *structs.astuple(value)))
        if isinstance(value, functools.partial):
            return use.of((value.func, *value.args, *value.keywords.values()))
        if isinstance(value, ModuleType) and not use.line:
            return self._in_module(value)
        what = f"uses `{use.words}`, a {type(value).__name__} that the prover cannot follow there"
        if is_cache(value) or type(value) is frozenset:
            return [use.obstacle(what, "give it a private name in a module, and use it by that")]
        remedy = f"use constants only, {STATELESS}, and let the caller log the events of a step"
        return [use.obstacle(what, remedy)]

    def _in_code(self, use: Use) -> Iterable[Use | Obstacle]:
        value = use.value
        # A wrapper borrows the `__module__` of what it wraps.
        module = getattr(value, "__globals__", {}).get("__name__", value.__module__)
        if is_word(value) or value in modelled.CALLS - modelled.BY_NAME_ONLY:
            return []
        if not module or is_library(module):
            is_error = isinstance(value, type) and issubclass(value, Exception)
            return [] if is_error else [use.obstacle(*not_modelled(use.words))]
        if isinstance(value, type):
            return _in_class(use)
        if not isinstance(value, FunctionType):
            return [use.obstacle(*_NO_SOURCE)]
        if value not in self.functions:
            self.functions[value] = [*self._in_function(value)]
        return self.functions[value]

    def _in_function(self, function: FunctionType) -> Iterator[Use | Obstacle]:
        code, names = function.__code__, function.__globals__
        here = Use(function, code.co_filename, code.co_firstlineno, code.co_name)
        self.namespaces[id(names)] = names
        yield from here.of((*captured_by(function), *(function.__defaults__ or ())))
        yield from here.of((function.__kwdefaults__ or {}).values())
        yield from here.of(value for key, value in vars(function).items() if key[:2] != "__")
        for text in texts_of(function):
            yield from self._in_text(text, here.file)
        if not texts_of(function):
            yield from _in_bytecode(here)

    def _in_module(self, module: ModuleType) -> Iterator[Use | Obstacle]:
        """A constant is only as fixed as the code that sets it, on import or between two steps."""
        file = getattr(module, "__file__", None) or ""
        tree = ast.parse(source_of(file))
        text = Text(tree, code := compile(tree, file, "exec"), vars(module))
        for line, name in _imports(text, module.__package__):
            if not is_library(name):
                yield Use(sys.modules[name])
            elif name.partition(".")[0] not in modelled.LIBRARIES:
                remedy = "give each constant one value, and let the caller choose through the rules"
                yield Obstacle(file, line, f"imports `{name}`, which may differ by run", remedy)
        yield from (Obstacle(file, *found) for found in objections_to(text))
        for function in text.functions:
            yield from self._in_text(Text(function, code, vars(module)), file)

    def _in_text(self, text: Text, file: str) -> Iterator[Use | Obstacle]:
        yield from (Obstacle(file, *found) for found in objections_to(text))
        for node, parent in text.parents.items():
            value = text.value(node)
            if value is None or is_builtin(node, text) or not isinstance(node, ast.expr):
                continue
            if isinstance(value, ModuleType) and isinstance(parent, ast.Attribute):
                if not is_library(value.__name__):
                    self.namespaces[id(vars(value))] = vars(value)
                continue
            use = Use(value, file, node.lineno, getattr(node, "id", None) or ast.unparse(node))
            is_table = type(value) in _TABLES and is_only_read(node, text)
            if is_cache(value):
                yield from use.of([value.__wrapped__])
            elif is_table or type(value) is frozenset:
                yield from use.of((*value, *(value.values() if hasattr(value, "values") else ())))
            else:
                yield use


def _defined(root: Any) -> Use:
    code = getattr(unwrap(root), "__code__", None)
    return Use(root, code.co_filename, code.co_firstlineno, code.co_name) if code else Use(root)


def _seen_from(use: Use, part: Use | Obstacle) -> Use | Obstacle:
    """What stands in the tools is told at the line of the user's own that leads there."""
    if not use.line or is_tool(use.file) or not is_tool(part.file):
        return part
    if isinstance(part, Use):
        return use._replace(value=part.value)
    return use.obstacle(*not_modelled(use.words))


def _in_class(use: Use) -> Iterator[Use | Obstacle]:
    """Only what its text defines. What Python adds to a class stores and compares its fields."""
    kind = use.value
    file = getattr(sys.modules.get(kind.__module__), "__file__", None) or ""
    written = definitions_in(source_of(file)).get(kind.__name__, [])
    if not written and not hasattr(kind, "_fields"):
        yield use.obstacle(*_NO_SOURCE)
    use = Use(kind, file, written[0].lineno, kind.__name__) if written else use
    yield from use.of((*kind.__bases__, *getattr(kind, "__struct_defaults__", ())))
    yield from use.of(getattr(kind, "_field_defaults", {}).values())
    for field in getattr(kind, "__dataclass_fields__", {}).values():
        yield from use.of({field.default_factory} - {dataclasses.MISSING})
    if not is_library(type(kind).__module__):
        yield use.obstacle(*not_modelled(type(kind).__name__))
    for node in (node for each in written for line in each.body for node in ast.walk(line)):
        name = getattr(node, "name", None) or getattr(node, "id", "")
        if name in vars(kind) and name not in getattr(kind, "_fields", ()):
            member = vars(kind)[name]
            member = getattr(member, "fget", None) or getattr(member, "__func__", member)
            here = Use(member, file, getattr(node, "lineno", 1), name)
            is_hook = name.startswith("__") and name not in modelled.SPECIAL_METHODS
            remedy = "let a record be no more than its fields, and write a plain function"
            yield here.obstacle(f"defines its own `{name}`", remedy) if is_hook else here


def _in_bytecode(use: Use) -> Iterator[Use | Obstacle]:
    names = use.value.__builtins__ | use.value.__globals__
    steps = [step for code in nested(use.value.__code__) for step in dis.get_instructions(code)]
    for last, step in pairwise(steps):
        if step.opname == "LOAD_GLOBAL" and step.argval not in ("isinstance", "type"):
            yield Use(names.get(step.argval), use.file, use.line, step.argval)
        elif not modelled.is_modelled_step(last, step):
            yield use.obstacle(*_NO_SOURCE)


def _imports(text: Text, package: str | None) -> Iterator[tuple[int, str]]:
    for node in text.parents:
        if isinstance(node, ast.Import | ast.ImportFrom):
            names = [alias.name for alias in node.names]
            if isinstance(node, ast.ImportFrom):
                source = resolve_name("." * node.level + (node.module or ""), package)
                names = [source, *(f"{source}.{name}" for name in names)]
            yield from ((node.lineno, name) for name in names if name in sys.modules)
