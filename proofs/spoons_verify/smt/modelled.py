"""The Python that the prover models. Whatever is not let through here makes a proof `unknown`.

All of it reaches a value only through the methods that a proxy controls, or has a stand-in, and
does the same in every process. `reach` finds the code that is held to it.
"""

import ast
import functools
import re
from collections.abc import Iterator
from dis import Instruction
from importlib import import_module
from types import FunctionType, GeneratorType, MemberDescriptorType, NoneType
from typing import Any

from msgspec import Meta, Struct, structs

from spoons_verify.logic.bags import Bag
from spoons_verify.logic.piles import Pile
from spoons_verify.logic.symbols import Symbol
from spoons_verify.logic.terms import Bool, Int, Unmodelled
from spoons_verify.smt.obstacles import is_library
from spoons_verify.smt.sources import Text, texts_of


def _from(module: str, names: str) -> set[object]:
    return {getattr(import_module(module), name) for name in names.split()}


SYNTAX = _from(
    "ast",
    """FunctionDef Lambda arguments arg Return Yield YieldFrom Raise Pass Expr Assign AnnAssign
    AugAssign Delete If IfExp For While Break Continue Match match_case MatchValue MatchOr MatchAs
    Name Constant Tuple List Dict Set Starred Subscript Slice JoinedStr FormattedValue keyword
    Call BoolOp BinOp UnaryOp Compare ListComp DictComp SetComp GeneratorExp comprehension""",
)
"""Modelled wherever it stands. `_objection` has the kinds that are modelled on a condition."""

DECLARATIONS = _from("ast", "Import ImportFrom alias ClassDef")
"""Modelled outside functions."""

LIBRARIES = """__future__ abc bisect collections contextlib copy dataclasses enum functools heapq
itertools json math msgspec operator re string textwrap types typing unicodedata""".split()  # noqa: SIM905
"""What the engine may work its constants out with, since it gives the same on every machine."""

FOLDS = _from("builtins", "all any bool frozenset len max min set sorted sum")
"""Given one argument, these come to the same whatever the order of its items."""

READERS = FOLDS | _from("builtins", "dict enumerate filter list map reversed tuple zip")
"""These go through the items of an argument, and do not hand it on."""

WORDS = "spoons_verify.logic"
CALLS = READERS.union(
    _from("builtins", "abs chr divmod float format getattr int isinstance iter next object ord"),
    _from("builtins", "classmethod property range repr slice staticmethod str super type"),
    _from("operator", "add and_ contains eq floordiv ge getitem gt le lt mod mul ne neg not_ or_"),
    _from("operator", "sub truth"),
    _from("itertools", "accumulate chain combinations combinations_with_replacement compress"),
    _from("itertools", "count cycle dropwhile filterfalse groupby islice pairwise permutations"),
    _from("itertools", "product repeat starmap takewhile tee zip_longest"),
    _from("collections.abc", "Callable Collection Container Hashable Iterable Iterator Mapping"),
    _from("collections.abc", "MutableSequence Sequence Set Sized"),
    _from("collections", "Counter deque"),
    _from("typing", "Any Generic assert_never cast get_args"),
    _from("msgspec.structs", "asdict astuple force_setattr replace"),
    {Struct, functools.partial, functools.reduce},
)
"""Code may also use any built-in exception, the words of `logic`, and its own functions. Each call
keeps its real signature: `stand_ins.BUILTINS` has those that are modelled for unknown values."""

BY_NAME_ONLY = _from("builtins", "frozenset getattr isinstance set type")
"""Under another name these would escape their stand-ins, or make a set unnoticed."""

CAUGHT = (ArithmeticError, LookupError, StopIteration, ValueError)
"""The built-in errors that code may catch. A proxy raises them only where the real value would."""

CONSTANTS = (NoneType, bool, int, float, str, bytes, range, type(...), Meta, MemberDescriptorType)
CACHE: Any = functools._lru_cache_wrapper

SPECIAL_METHODS = {"__init__", "__post_init__", "__repr__", "__str__", "__slots__"}
"""All that a class may define of Python's own hooks. So equal records have equal fields."""

VIEWS = {"items", "keys", "values"}
READING_METHODS = VIEWS | {"count", "endswith", "format", "get", "index", "join", "startswith"}
READING_METHODS |= {"copy", "fromkeys", "isalpha", "isdigit", "lower", "split", "strip", "upper"}
SET_METHODS = {"add", "discard", "isdisjoint", "issubset", "issuperset", "remove", "update"}
CHANGING_METHODS = {"add", "append", "clear", "extend", "insert", "pop", "remove", "reverse"}
CHANGING_METHODS |= {"setdefault", "sort", "update"}
_METHODS = READING_METHODS | CHANGING_METHODS | SET_METHODS | SPECIAL_METHODS
_METHODS |= {"__name__", "__struct_fields__"}

_TYPES = str, int, tuple, list, dict, set, FunctionType, GeneratorType, Bag, Bool, Int, Pile, Symbol
_TAKEN = {name for kind in _TYPES for name in dir(kind)}

_OPCODES = re.compile(
    "LOAD|STORE_FAST|STORE_DEREF|BINARY|UNARY|CALL|PRECALL|KW_NAMES|COMPARE|CONTAINS|TO_BOOL|RETURN"
    "|YIELD|MAKE|SET_FUNCTION|COPY|SWAP|PUSH_NULL|POP_TOP|POP_ITER|(POP_)?JUMP(?!.*NONE)|NOT_TAKEN"
    "|GET_ITER|FOR_ITER|END|UNPACK|LIST|BUILD_(TUPLE|LIST|SLICE)|RESUME|RERAISE|NOP|EXTENDED_ARG"
)

STATELESS = "keep everything that changes in the State"
_IN_PLACE = Unmodelled("changes an object in place", "make a new one with `replace`")
_STOPPING = Unmodelled("depends on where `any` or `all` stops", "use `next`, or a `for` loop")
_ORDER = Unmodelled("may depend on the order of a set", "use a tuple, or `sorted`")
_ASSERTING = Unmodelled("may run otherwise under `python -O`", "work the value out beforehand")
_CATCHING = Unmodelled("catches errors that only a proxy would cause", "catch a narrower exception")
_READING = Unmodelled("could read the text of an error", "use only its `code` or `rule`")
_SETS = set, frozenset


def is_modelled_attribute(name: str) -> bool:
    """A listed method, or a name that can only be a field or method of the code's own classes."""
    return name in _METHODS or not (name in _TAKEN or name.startswith("__"))


def is_modelled_step(last: Instruction, step: Instruction) -> bool:
    """For a function with no source, such as one that was typed at a prompt."""
    if step.opname in ("LOAD_ATTR", "LOAD_METHOD"):
        return is_modelled_attribute(step.argval) and step.argval not in VIEWS
    if step.opname == "IS_OP":  # Python asks whether `all` is the builtin, to take a short cut.
        return last.opname == "LOAD_COMMON_CONSTANT" and "None" not in last.argrepr
    return bool(_OPCODES.match(step.opname))


def not_modelled(name: str) -> Unmodelled:
    remedy = "use plain Python on the arguments, and leave input and output to the caller"
    return Unmodelled(f"uses `{name}`, which the prover does not model", remedy)


def objections_to(text: Text) -> Iterator[tuple[int, Unmodelled]]:
    """Each with the number of its line."""
    sets = _sets_in(text)
    for node, parent in text.parents.items():
        unordered = node in sets and not _hides_order(node, text)
        if found := _ORDER if unordered else _objection(node, text):
            yield getattr(node, "lineno", None) or getattr(parent, "lineno", 1), found


def _objection(node: ast.AST, text: Text) -> Unmodelled | None:
    match node:
        case ast.Name() if text.is_builtin(node):
            return _to_builtin(node, text)
        case ast.Attribute(owner, ctx=ast.Store() | ast.Del()) if not _is_new(owner, text):
            return _IN_PLACE
        case ast.Attribute():
            return _to_attribute(node, text) if text.value(node) is None else None
        case ast.Call(args=given) if text.calls(node, [structs.force_setattr]):
            return None if given and _is_new(given[0], text) else _IN_PLACE
        case ast.NamedExpr():
            return _STOPPING if ast.GeneratorExp in map(type, text.above(node)) else None
        case ast.ExceptHandler():
            return _to_handler(node, text)
        case ast.Assert():
            return None if _is_plain(node, text) else _ASSERTING
        case ast.Try(finalbody=[]):
            return None
        case ast.MatchClass(kind) if is_subclass(text.value(kind), Struct):
            return None
    if type(node) in SYNTAX or (text.on_import and type(node) in DECLARATIONS):
        return None
    remedy = f"keep to `if`, loops and calls, with imports and classes on top, and {STATELESS}"
    if isinstance(node, ast.pattern):
        remedy = "use `if`, with `==`, `len` or `isinstance`"
    return Unmodelled(f"has syntax that the prover does not model ({type(node).__name__})", remedy)


def _to_builtin(node: ast.Name, text: Text) -> Unmodelled | None:
    value = text.value(node)
    if not (value in CALLS or is_subclass(value, Exception)):
        return not_modelled(node.id)
    if value in _SETS and not text.is_called(node):
        user = next(x for x in text.above(node) if not isinstance(x, ast.Tuple | ast.BinOp))
        return None if text.calls(user, [isinstance]) else _ORDER
    if value in BY_NAME_ONLY and text.on_import and not text.is_called(node):
        return Unmodelled(f"gives `{node.id}` another name", "call it by its own")
    return None


def _to_attribute(node: ast.Attribute, text: Text) -> Unmodelled | None:
    is_view = node.attr in VIEWS
    if not is_modelled_attribute(node.attr) or (is_view and not text.is_called(node)):
        return not_modelled(f".{node.attr}")
    if is_view and node.attr != "values" and not is_only_read(text.parents[node], text):
        return _ORDER  # With an operator, it makes a set.
    return None


def _to_handler(node: ast.ExceptHandler, text: Text) -> Unmodelled | None:
    for kind in map(text.value, getattr(node.type, "elts", [node.type])):
        own = is_subclass(kind, Exception) and not is_library(kind.__module__)
        if not (own or is_subclass(kind, CAUGHT)):
            return _CATCHING
    users = (text.parents[use] for use in text.uses_of(node.name))
    read = {getattr(user, "attr", None) for user in users if not isinstance(user, ast.Raise)}
    return None if read <= {"code", "rule"} else _READING


def is_only_read(node: ast.AST, text: Text) -> bool:
    """Whether this use of a collection gives away no more than its items."""
    match parent := text.parents[node]:
        case ast.Subscript(ctx=ast.Load()) | ast.Compare() | ast.comprehension() | ast.For():
            return True
        case ast.Attribute(attr=method):
            return method in READING_METHODS
        case ast.Call(args=[_, _, *_]) if text.calls(parent, FOLDS):
            return False
    return isinstance(parent, ast.Starred) or text.calls(parent, READERS)


def _is_plain(root: ast.AST, text: Text, callers: tuple[object, ...] = ()) -> bool:
    """Whether it changes nothing, so that it does not matter if it is run, or in what order."""
    for node in ast.walk(root):
        value, method = text.value(node), getattr(node, "attr", None)
        is_own = node in text.parents and value is None and text.is_called(node)
        may_change = is_own and method not in READING_METHODS
        if may_change or method in CHANGING_METHODS or value is next:
            return False
        sets_an_item = isinstance(node, ast.Subscript) and not isinstance(node.ctx, ast.Load)
        if sets_an_item or isinstance(node, ast.NamedExpr | ast.AugAssign):
            return False
        is_new = isinstance(value, FunctionType) and value not in callers
        called = texts_of(value) if is_new and WORDS not in str(value.__module__) else []
        if not all(_is_plain(each.root, each, (*callers, value)) for each in called):
            return False
    return True


def _sets_in(text: Text) -> list[ast.AST]:
    """Every expression that may be a set. Nothing else that is modelled makes one."""
    sets = [x for x in text.parents if type(text.value(x)) in _SETS or text.calls(x, _SETS)]
    sets += (x for x in text.parents if isinstance(x, ast.Set | ast.SetComp))
    for node in sets:
        parent, uses = text.parents[node], text.uses_of(_name_given(node, text))
        sets += (x for x in ([parent] if isinstance(parent, ast.BinOp) else uses) if x not in sets)
    return sets


def _name_given(node: ast.AST, text: Text) -> str | None:
    match parent := text.parents[node]:
        case ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)):
            return None if isinstance(text.parents[parent], ast.ClassDef) else name
    return None


def _hides_order(node: ast.AST, text: Text) -> bool:
    """The order of a set differs between processes, and a proof sees only one."""
    match parent := text.parents[node]:
        case ast.Attribute(attr=method):
            return method in SET_METHODS and text.is_called(parent)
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


def _is_new(owner: ast.expr, text: Text) -> bool:
    making = getattr(text.root, "name", None) in ("__init__", "__post_init__")
    return making and ast.unparse(owner) == "self"


def is_subclass(value: object, kinds: type | tuple[type, ...]) -> bool:
    return isinstance(value, type) and issubclass(value, kinds)
