"""All the code and data that some functions can reach, wherever it lives, checked for blind spots.

Whatever is not known to be harmless counts as one. This catches slips, not code meant to deceive.
"""

import ast
import builtins
import collections
import dataclasses
import functools
import typing
from collections.abc import Iterable, Iterator
from inspect import unwrap
from types import (
    BuiltinFunctionType,
    FunctionType,
    MappingProxyType,
    MemberDescriptorType,
    ModuleType,
    NoneType,
)
from typing import Any, get_args, get_origin

from msgspec import Meta, Struct, structs

from spoons_verify.smt import blind_spots
from spoons_verify.smt.blind_spots import STATELESS
from spoons_verify.smt.obstacles import Obstacle, is_library
from spoons_verify.smt.sets import spots_in_sets

# These do nothing to a value but through the methods that a proxy controls, or have a stand-in.
_BUILTINS = """abs all any bool dict divmod enumerate filter format frozenset getattr int
len list map max min next object range repr reversed set slice sorted str sum super tuple zip"""
_HARMLESS = {
    *(getattr(builtins, name) for name in _BUILTINS.split()),
    *(structs.replace, structs.astuple, structs.asdict, structs.force_setattr, Struct),
    *(collections.Counter, collections.deque, functools.reduce, functools.partial),
    *(typing.cast, typing.get_args, typing.assert_never, typing.Any, typing.Generic),
}
_BY_NAME_ONLY = ("isinstance", "type")
"""Under any other name these would escape their stand-ins, and see the proxy."""
_HARMLESS_MODULES = ("itertools", "collections.abc")
_CONSTANTS = (NoneType, bool, int, float, str, bytes, range, type(...), Meta, MemberDescriptorType)
_READERS = {"get", "items", "keys", "values", "index", "count"}

Use = tuple[object, str, int, str]
"""A value, and the file, line and words by which it is reached."""


def is_cache(value: object) -> bool:
    return isinstance(value, functools._lru_cache_wrapper)


class Reach:
    """`functions` and `namespaces` are where stand-ins are needed."""

    def __init__(self) -> None:
        self.functions: list[FunctionType] = []
        self.namespaces: dict[int, dict[str, Any]] = {}
        self._known: dict[int, tuple[object, list[Use | Obstacle]]] = {}

    def obstacle_in(self, roots: Iterable[object]) -> Obstacle | None:
        """The first blind spot that can be reached from these functions and classes."""
        return next((each for each in self._from(roots) if isinstance(each, Obstacle)), None)

    def functions_from(self, roots: Iterable[object]) -> list[FunctionType]:
        values = {id(each[0]): each[0] for each in self._from(roots) if isinstance(each, tuple)}
        return [function for function in self.functions if id(function) in values]

    def _from(self, roots: Iterable[object]) -> list[Use | Obstacle]:
        pending: list[Use | Obstacle] = [(root, *_defined_at(root)) for root in roots]
        seen = set()
        for item in pending:
            if (
                isinstance(item, tuple)
                and id(item[0]) not in seen
                and type(item[0]) not in _CONSTANTS
            ):
                seen.add(id(item[0]))
                if id(item[0]) not in self._known:
                    self._known[id(item[0])] = item[0], list(self._parts(*item))
                pending += self._known[id(item[0])][1]
        return pending

    def _parts(self, value: Any, file: str, line: int, name: str) -> Iterator[Use | Obstacle]:
        def uses(parts: Iterable[object]) -> Iterator[Use]:
            return ((part, file, line, name) for part in parts)

        is_code = isinstance(value, FunctionType | BuiltinFunctionType | type)
        module = (is_code and value.__module__) or ""
        if isinstance(value, FunctionType):  # A wrapper borrows the module of what it wraps.
            module = value.__globals__.get("__name__", module)
        if is_code and (value in _HARMLESS or module.startswith("spoons_verify.logic")):
            return
        if module in _HARMLESS_MODULES or (module == "_operator" and value.__name__[:3] != "is_"):
            return
        if type(value) is tuple:
            yield from uses(value)
        elif isinstance(value, typing.NewType):
            return
        elif get_origin(value):
            yield from uses(get_args(value))
        elif isinstance(value, Struct) and value.__struct_config__.frozen:
            yield from uses((type(value), *structs.astuple(value)))
        elif isinstance(value, functools.partial):
            yield from uses((value.func, *value.args, *value.keywords.values()))
        elif isinstance(value, type) and is_library(module) and issubclass(value, Exception):
            return
        elif is_code and (not module or is_library(module)):
            remedy = "use plain Python on the arguments, and leave input and output to the caller"
            yield Obstacle(file, line, f"uses `{name}`, which the prover does not model", remedy)
        elif isinstance(value, FunctionType):
            yield from self._in_function(value)
        elif isinstance(value, type):
            yield from uses((*value.__bases__, *_members(value)))
        elif type(value) is frozenset:
            remedy = "give it a name at the top of a module, and search it with `in`"
            yield Obstacle(file, line, f"hands on a set, in `{name}`, whose order may show", remedy)
        elif is_cache(value):
            remedy = "cache only a private function at the top of a module, and call it by name"
            yield Obstacle(file, line, f"has a cache, `{name}`, that cannot be bypassed", remedy)
        else:
            kind = f"a {type(value).__name__}"
            remedy = f"use constants only, {STATELESS}, and let the caller log the events of a step"
            yield Obstacle(
                file, line, f"uses `{name}`, {kind} that may change between calls", remedy
            )

    def _in_function(self, function: FunctionType) -> Iterator[Use | Obstacle]:
        code, names = function.__code__, function.__globals__
        file, first = code.co_filename, code.co_firstlineno
        self.functions.append(function)
        self.namespaces[id(names)] = names
        local = {*code.co_varnames, *code.co_cellvars, *code.co_freevars}
        outer = {name for each in blind_spots.nested(code) for name in each.co_names} - local

        def lookup(node: ast.expr) -> object:
            if isinstance(node, ast.Name) and node.id in outer:
                return names.get(node.id, getattr(builtins, node.id, None))
            if isinstance(node, ast.Attribute) and isinstance(
                owner := lookup(node.value), ModuleType
            ):
                value = getattr(owner, node.attr, None)
                if is_cache(value) or type(value) is frozenset:
                    self.namespaces[id(vars(owner))] = vars(owner)
                return value
            return None

        kept = blind_spots.captured_by(function)
        kept += [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]
        kept += [value for key, value in vars(function).items() if not key.startswith("__")]
        yield from ((value, file, first, code.co_name) for value in kept)
        bodies = blind_spots.bodies_of(function)
        if not bodies:
            yield from (Obstacle(file, *spot) for spot in blind_spots.spots_without_source(code))
            yield from ((names[name], file, first, name) for name in outer if name in names)
        nodes = [node for body in bodies for node in ast.walk(body)]
        spots = *blind_spots.spots_in(nodes, code.co_name, lookup), *spots_in_sets(nodes, lookup)
        yield from (Obstacle(file, *spot) for spot in spots)
        parents = {child: node for node in nodes for child in ast.iter_child_nodes(node)}
        for node in nodes:
            if isinstance(node, ast.Name) and node.id in _BY_NAME_ONLY and node.id not in names:
                continue
            if isinstance(node, ast.Name | ast.Attribute) and (value := lookup(node)) is not None:
                parts = _read_through(value, node, parents.get(node))
                yield from ((part, file, node.lineno, ast.unparse(node)) for part in parts)


def _defined_at(root: Any) -> tuple[str, int, str]:
    code = getattr(unwrap(root), "__code__", None)
    return (code.co_filename, code.co_firstlineno, code.co_name) if code else ("", 0, "")


def _members(kind: type) -> Iterator[object]:
    for name, member in vars(kind).items():
        if _is_generated(kind, name, member):
            continue
        if isinstance(member, property):
            yield member.fget
        elif isinstance(member, staticmethod | classmethod):
            yield member.__func__
        elif name.startswith("__annotate"):
            continue
        elif isinstance(member, FunctionType) or not name.startswith("__"):
            yield member
    yield from getattr(kind, "__struct_defaults__", ())
    yield from getattr(kind, "_field_defaults", {}).values()
    for field in dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else ():
        yield from {field.default_factory} - {dataclasses.MISSING}


def _is_generated(kind: type, name: str, member: Any) -> bool:
    """What a named tuple or a dataclass is given only stores its fields and compares them."""
    if issubclass(kind, tuple) and (fields := getattr(kind, "_fields", None)):
        given = vars(collections.namedtuple("Plain", fields)).get(name)
        own = isinstance(member, FunctionType) and not is_library(member.__globals__["__name__"])
        return given is not None and not own
    code = getattr(unwrap(member), "__code__", None)
    return dataclasses.is_dataclass(kind) and code is not None and code.co_filename == "<string>"


def _read_through(value: Any, node: ast.AST, parent: ast.AST | None) -> list[object]:
    """What this use of a global gives access to. A table that is only read gives its items."""
    if is_cache(value):
        return [value.__wrapped__]
    if isinstance(value, ModuleType) and isinstance(parent, ast.Attribute):
        return []
    if type(value) is frozenset:
        return [*value]
    if type(value) not in (dict, list, set, MappingProxyType):
        return [value]
    match parent:
        case ast.Subscript(ctx=ast.Load()) | ast.Compare() | ast.comprehension() | ast.For():
            pass
        case ast.Starred():
            pass
        case ast.Attribute(attr=method) if method in _READERS:
            pass
        case _:
            return [value]
    return [*value, *(value.values() if hasattr(value, "values") else ())]
