"""All the code and data that some functions can reach, held to the list of what is modelled.

This catches slips, not code meant to deceive.
"""

import ast
import dataclasses
import dis
import sys
from collections.abc import Iterable, Iterator
from functools import partial
from importlib.util import resolve_name
from itertools import pairwise
from types import BuiltinFunctionType, FunctionType, MappingProxyType, ModuleType
from typing import Any, NamedTuple, NewType, get_args, get_origin

from msgspec import Struct, structs

from spoons_verify.logic.terms import Unmodelled
from spoons_verify.smt import modelled
from spoons_verify.smt.obstacles import Obstacle, defined_at, is_library, is_tool
from spoons_verify.smt.sources import Text, definitions_in, held_by, nested, source_of, texts_of

_TRUSTED = modelled.CALLS - modelled.BY_NAME_ONLY
_NO_SOURCE = Unmodelled("has no source to check", "write it in a file")
_CONSTANTS_ONLY = f"use only constants, by their global names, and {modelled.STATELESS}"
_ONE_VALUE = "give each constant one value, and let the caller choose through the rules"
_ONLY_FIELDS = "let a record be no more than its fields, and write a plain function"


class Use(NamedTuple):
    """A value or an objection, and the place and words by which it is reached."""

    value: Any
    file: str = ""
    line: int = 0
    words: str = ""


class Reach:
    """`functions` and `namespaces` are where stand-ins are needed."""

    def __init__(self) -> None:
        self.functions: dict[FunctionType, list[Use]] = {}
        self.namespaces: dict[int, dict[str, Any]] = {}

    def obstacle_in(self, roots: Iterable[object]) -> Obstacle | None:
        """The first thing that is not modelled, in these functions, classes and modules."""
        for value, file, line, _ in self.uses(roots):
            if isinstance(value, Unmodelled):
                return Obstacle(file, line, value.what, value.remedy)
        return None

    def uses(self, roots: Iterable[object]) -> list[Use]:
        uses, seen = [Use(x, *defined_at(x), getattr(x, "__name__", "")) for x in roots], set()
        for use in uses:
            if id(use.value) not in seen and type(use.value) not in modelled.CONSTANTS:
                seen.add(id(use.value))
                uses += [_seen_from(use, part) for part in self._parts(use)]
        return uses

    def _parts(self, use: Use) -> Iterable[object]:
        """What a value leads to. A part that has a place of its own is a `Use`."""
        value = use.value
        if isinstance(value, FunctionType | BuiltinFunctionType | type):
            return self._in_code(value, use.words)
        if type(value) is tuple:
            return value
        if get_origin(value) or isinstance(value, NewType | Unmodelled):
            return get_args(value)
        if isinstance(value, Struct) and value.__struct_config__.frozen:
            return type(value), *structs.astuple(value)
        if isinstance(value, partial):
            return value.func, *value.args, *value.keywords.values()
        if isinstance(value, ModuleType) and not use.line:
            return self._in_module(value)
        what = f"uses `{use.words}`, a {type(value).__name__} that the prover cannot follow there"
        return [Unmodelled(what, _CONSTANTS_ONLY)]

    def _in_code(self, value: Any, words: str) -> Iterable[object]:
        # A wrapper borrows the `__module__` of what it wraps.
        module = getattr(value, "__globals__", {}).get("__name__", value.__module__)
        if value in _TRUSTED or str(module).startswith(modelled.WORDS):
            return []
        if not module or is_library(module):
            return [] if modelled.is_subclass(value, Exception) else [modelled.not_modelled(words)]
        if not isinstance(value, FunctionType):
            return _in_class(value) if isinstance(value, type) else [_NO_SOURCE]
        if value not in self.functions:
            self.functions[value] = [*self._in_function(value)]
        return self.functions[value]

    def _in_function(self, function: FunctionType) -> Iterator[Use]:
        self.namespaces[id(function.__globals__)] = function.__globals__
        held = held_by(function)
        held += (value for key, value in vars(function).items() if key[:2] != "__")
        held += () if texts_of(function) else _in_bytecode(function)
        code = function.__code__
        here = Use(function, code.co_filename, code.co_firstlineno, code.co_name)
        yield from (_seen_from(here, each) for each in held)
        for text in texts_of(function):
            yield from self._in_text(text, here.file)

    def _in_module(self, module: ModuleType) -> Iterator[Use]:
        """A constant is only as fixed as the code that sets it, on import or between two steps."""
        file = getattr(module, "__file__", None) or ""
        tree = ast.parse(source_of(file))
        text = Text(tree, code := compile(tree, file, "exec"), vars(module))
        for line, name in _imports(text, module.__package__):
            if not is_library(name):
                yield Use(sys.modules[name])
            elif name.partition(".")[0] not in modelled.LIBRARIES:
                what = f"imports `{name}`, which may differ by run"
                yield Use(Unmodelled(what, _ONE_VALUE), file, line)
        yield from (Use(found, file, line) for line, found in modelled.objections_to(text))
        for function in text.functions:
            yield from self._in_text(Text(function, code, vars(module)), file)

    def _in_text(self, text: Text, file: str) -> Iterator[Use]:
        yield from (Use(found, file, line) for line, found in modelled.objections_to(text))
        for node, parent in text.parents.items():
            value = text.value(node)
            if value is None or text.is_builtin(node) or not isinstance(node, ast.expr):
                continue
            if not (isinstance(value, ModuleType) and isinstance(parent, ast.Attribute)):
                yield Use(_as_used(node, text), file, node.lineno, ast.unparse(node))
            elif not is_library(value.__name__):
                self.namespaces[id(vars(value))] = vars(value)


def _as_used(node: ast.expr, text: Text) -> object:
    """By its global name a cache is its function, and a table that is only read is its items."""
    value = text.value(node)
    is_table = type(value) in (dict, list, set, MappingProxyType)
    if type(value) is frozenset or (is_table and modelled.is_only_read(node, text)):
        return *value, *(value.values() if hasattr(value, "values") else ())
    return value.__wrapped__ if type(value) is modelled.CACHE else value


def _seen_from(use: Use, part: object) -> Use:
    """What stands in the tools is told at the line of the user's own that leads there."""
    if not isinstance(part, Use):
        return use._replace(value=part)
    if not use.line or is_tool(use.file) or not is_tool(part.file):
        return part
    is_objection = isinstance(part.value, Unmodelled)
    return use._replace(value=modelled.not_modelled(use.words) if is_objection else part.value)


def _in_class(kind: type) -> Iterator[object]:
    """Only what its text defines. What Python adds to a class stores and compares its fields."""
    file = getattr(sys.modules.get(kind.__module__), "__file__", None) or ""
    written = definitions_in(source_of(file)).get(kind.__name__, [])
    if not written and not hasattr(kind, "_fields"):
        yield _NO_SOURCE
    fields = getattr(kind, "__dataclass_fields__", {}).values()
    held = [*kind.__bases__, *getattr(kind, "__struct_defaults__", ())]
    held += getattr(kind, "_field_defaults", {}).values()
    held += {field.default_factory for field in fields} - {dataclasses.MISSING}
    if not is_library(type(kind).__module__):
        held.append(modelled.not_modelled(type(kind).__name__))
    yield Use((*held,), file, written[0].lineno, kind.__name__) if written else (*held,)
    for node in (node for each in written for line in each.body for node in ast.walk(line)):
        name = getattr(node, "name", None) or getattr(node, "id", "")
        if name in vars(kind) and name not in getattr(kind, "_fields", ()):
            member = vars(kind)[name]
            member = getattr(member, "fget", None) or getattr(member, "__func__", member)
            if name.startswith("__") and name not in modelled.SPECIAL_METHODS:
                member = Unmodelled(f"defines its own `{name}`", _ONLY_FIELDS)
            yield Use(member, file, getattr(node, "lineno", 1), name)


def _in_bytecode(function: Any) -> Iterator[object]:
    names, code = function.__builtins__ | function.__globals__, function.__code__
    steps = [step for each in nested(code) for step in dis.get_instructions(each)]
    for last, step in pairwise(steps):
        if step.opname == "LOAD_GLOBAL" and step.argval not in ("isinstance", "type"):
            yield Use(names.get(step.argval), code.co_filename, code.co_firstlineno, step.argval)
        elif not modelled.is_modelled_step(last, step):
            yield _NO_SOURCE


def _imports(text: Text, package: str | None) -> Iterator[tuple[int, str]]:
    for node in (node for node in text.parents if isinstance(node, ast.Import | ast.ImportFrom)):
        names = [alias.name for alias in node.names]
        if isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), package)
            names = [source, *(f"{source}.{name}" for name in names)]
        yield from ((node.lineno, name) for name in names if name in sys.modules)
