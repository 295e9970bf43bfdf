"""Holds the text of one function, or of one import, to the list of what is modelled."""

import ast
from collections.abc import Callable, Iterator
from types import FunctionType
from typing import Any

from msgspec import Struct
from msgspec.structs import force_setattr

from spoons_verify.smt import modelled
from spoons_verify.smt.modelled import BY_NAME_ONLY, CALLS, FOLDS, READERS
from spoons_verify.smt.obstacles import is_library
from spoons_verify.smt.sources import Text, texts_of

Objection = tuple[str, str]
"""What a line does, and what to write instead."""

STATELESS = "keep everything that changes in the State"
_IN_PLACE = "changes an object in place", "make a new one with `replace`"
_STOPPING = "depends on where `any` or `all` stops", "use `next`, or a `for` loop"
_ORDER = "may depend on the order of a set", "use a tuple, or `sorted`"


def not_modelled(name: str) -> Objection:
    remedy = "use plain Python on the arguments, and leave input and output to the caller"
    return f"uses `{name}`, which the prover does not model", remedy


def objections_to(text: Text) -> Iterator[tuple[int, str, str]]:
    sets = _sets_in(text)
    for node in text.parents:
        unordered = node in sets and not _hides_order(node, text)
        if found := _ORDER if unordered else _objection(node, text):
            yield getattr(node, "lineno", None) or getattr(text.parents[node], "lineno", 1), *found


def _objection(node: ast.AST, text: Text) -> Objection | None:
    match node:
        case ast.Name() if is_builtin(node, text):
            return _to_builtin(node, text)
        case ast.Attribute():
            return _to_attribute(node, text)
        case ast.Call():
            return _to_call(node, text)
        case ast.NamedExpr():
            return _STOPPING if ast.GeneratorExp in map(type, _above(node, text)) else None
        case ast.Try(finalbody=[]):
            return None
        case ast.ExceptHandler():
            return _to_handler(node, text)
        case ast.Assert() if not _is_plain(node, text):
            return "may run otherwise under `python -O`", "work the value out before the `assert`"
        case ast.Assert():
            return None
        case ast.MatchClass(kind) if _is_subclass(text.value(kind), Struct):
            return None
    if type(node) in modelled.SYNTAX or (text.on_import and type(node) in modelled.DECLARATIONS):
        return None
    what = f"has syntax that the prover does not model ({type(node).__name__})"
    if isinstance(node, ast.pattern):
        return what, "use `if`, with `==`, `len` or `isinstance`"
    return what, f"keep to `if`, loops and calls, with imports and classes on top, and {STATELESS}"


def _to_builtin(node: ast.Name, text: Text) -> Objection | None:
    value = text.value(node)
    if not (value in CALLS or _is_subclass(value, Exception)):
        return not_modelled(node.id)
    if value in (set, frozenset) and not text.is_called(node):
        user = next(x for x in _above(node, text) if not isinstance(x, ast.Tuple | ast.BinOp))
        return None if text.calls(user, [isinstance]) else _ORDER
    if value in BY_NAME_ONLY and text.on_import and not text.is_called(node):
        return f"gives `{node.id}` another name", "call it by its own"
    return None


def _to_attribute(node: ast.Attribute, text: Text) -> Objection | None:
    if not isinstance(node.ctx, ast.Load) and not _is_new(node.value, text):
        return _IN_PLACE
    if text.value(node) is not None:
        return None
    is_view = node.attr in modelled.VIEWS
    if not modelled.is_modelled_attribute(node.attr) or (is_view and not text.is_called(node)):
        return not_modelled(f".{node.attr}")
    if is_view and node.attr != "values" and not is_only_read(text.parents[node], text):
        return _ORDER  # With an operator, it makes a set.
    return None


def _to_call(node: ast.Call, text: Text) -> Objection | None:
    if text.calls(node, [force_setattr]) and not (node.args and _is_new(node.args[0], text)):
        return _IN_PLACE
    in_place = ast.GeneratorExp | ast.ListComp | ast.Tuple | ast.List
    if text.calls(node, (any, all)) and not all(isinstance(x, in_place) for x in node.args):
        kept = (x for x in text.parents if isinstance(x, ast.GeneratorExp))
        return None if all(is_only_read(each, text) for each in kept) else _STOPPING
    return None


def _to_handler(node: ast.ExceptHandler, text: Text) -> Objection | None:
    for part in node.type.elts if isinstance(node.type, ast.Tuple) else [node.type]:
        kind = text.value(part)
        own = _is_subclass(kind, Exception) and not is_library(kind.__module__)
        if not (own or _is_subclass(kind, modelled.CAUGHT)):
            return "catches errors that only a proxy would cause", "catch a narrower exception"
    for use, parent in text.parents.items():
        if isinstance(use, ast.Name) and use.id == node.name and not isinstance(parent, ast.Raise):  # noqa: SIM102
            if getattr(parent, "attr", None) not in ("code", "rule"):
                return "could read the text of an error", "use only its `code` or `rule`"
    return None


def is_only_read(node: ast.AST, text: Text) -> bool:
    """Whether this use of a collection gives away no more than its items."""
    match parent := text.parents[node]:
        case ast.Subscript(ctx=ast.Load()) | ast.Compare() | ast.comprehension() | ast.For():
            return True
        case ast.Attribute(attr=method):
            return method in modelled.READING_METHODS
        case ast.Call(args=[_, _, *_]) if text.calls(parent, FOLDS):
            return False
    return isinstance(parent, ast.Starred) or text.calls(parent, READERS)


def _is_plain(root: ast.AST, text: Text, callers: tuple[object, ...] = ()) -> bool:
    """Whether it changes nothing, so that it does not matter if it is run, or in what order."""
    for node in ast.walk(root):
        value, method = text.value(node), getattr(node, "attr", None)
        is_own = node in text.parents and value is None and text.is_called(node)
        if is_own and method not in modelled.READING_METHODS:
            return False
        if method in modelled.CHANGING_METHODS or value is next:
            return False
        sets_an_item = isinstance(node, ast.Subscript) and not isinstance(node.ctx, ast.Load)
        if sets_an_item or isinstance(node, ast.NamedExpr | ast.AugAssign):
            return False
        if isinstance(value, FunctionType) and value not in callers and not is_word(value):  # noqa: SIM102
            if not all(_is_plain(each.root, each, (*callers, value)) for each in texts_of(value)):
                return False
    return True


def _sets_in(text: Text) -> set[ast.AST]:
    """Every expression that may be a set. Nothing else that is modelled makes one."""
    sets: set[ast.AST] = set()

    def is_set(node: ast.AST, names: set[str | None]) -> bool:
        if isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Load):
            return getattr(node, "id", "") in names or type(text.value(node)) in (set, frozenset)
        if isinstance(node, ast.BinOp):
            return node.left in sets or node.right in sets
        return isinstance(node, ast.Set | ast.SetComp) or text.calls(node, (set, frozenset))

    while True:
        names = {_name_given(node, text) for node in sets}
        if (found := {node for node in text.parents if is_set(node, names)}) == sets:
            return sets
        sets = found


def _name_given(node: ast.AST, text: Text) -> str | None:
    match parent := text.parents[node]:
        case ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)):
            return None if isinstance(text.parents[parent], ast.ClassDef) else name
    return None


def _hides_order(node: ast.AST, text: Text) -> bool:
    """The order of a set differs between processes, and a proof sees only one."""
    match parent := text.parents[node]:
        case ast.Attribute(attr=method):
            return method in modelled.SET_METHODS and text.is_called(parent)
        case ast.comprehension() if node is parent.iter:
            items: Any = text.parents[parent]
            is_first = parent is items.generators[0]  # Only there can `any` and `all` see the set.
            return is_first and _is_folded(items, text) and _is_plain(items, text)
        case ast.BinOp(op=ast.BitAnd() | ast.BitOr() | ast.BitXor() | ast.Sub()):
            return True
        case ast.Compare() | ast.UnaryOp() | ast.If() | ast.While() | ast.Assert():
            return True
    return _is_folded(node, text) or _name_given(node, text) is not None


def _is_folded(node: ast.AST, text: Text) -> bool:
    call: Any = text.parents[node]
    is_alone = text.calls(call, FOLDS) and [*call.args, *call.keywords] == [node]
    return is_alone and not isinstance(node, ast.DictComp)


def _above(node: ast.AST, text: Text) -> Iterator[ast.AST]:
    while node in text.parents:
        yield (node := text.parents[node])


def _is_new(owner: ast.expr, text: Text) -> bool:
    making = getattr(text.root, "name", None) in ("__init__", "__post_init__")
    return making and ast.unparse(owner) == "self"


def _is_subclass(value: object, kinds: type | tuple[type, ...]) -> bool:
    return isinstance(value, type) and issubclass(value, kinds)


def is_builtin(node: ast.AST, text: Text) -> bool:
    return isinstance(node, ast.Name) and node.id not in text.names and text.value(node) is not None


def is_word(function: Callable[..., object]) -> bool:
    """The words of `logic` are trusted, and are written for proxies."""
    return (function.__module__ or "").startswith("spoons_verify.logic")
