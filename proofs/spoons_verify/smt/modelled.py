"""The Python that the prover models. Whatever is not listed here makes a proof `unknown`.

All of it reaches a value only through the methods that a proxy controls, or has a stand-in, and
does the same in every process. `syntax` and `reach` hold the code to this list.
"""

import ast
import builtins
import collections
import functools
import itertools
import operator
import re
import typing
from collections import abc
from dis import Instruction
from types import FunctionType, GeneratorType, MemberDescriptorType, NoneType

from msgspec import Meta, Struct, structs

from spoons_verify.logic.bags import Bag
from spoons_verify.logic.piles import Pile
from spoons_verify.logic.symbols import Symbol
from spoons_verify.logic.terms import Bool, Int


def _named(module: object, names: str) -> set[object]:
    return {getattr(module, name) for name in names.split()}


SYNTAX = _named(
    ast,
    """FunctionDef Lambda arguments arg Return Yield YieldFrom Raise Pass Expr Assign AnnAssign
    AugAssign Delete If IfExp For While Break Continue Match match_case MatchValue MatchOr MatchAs
    Name Constant Tuple List Dict Set Starred Subscript Slice JoinedStr FormattedValue keyword
    BoolOp BinOp UnaryOp Compare ListComp DictComp SetComp GeneratorExp comprehension""",
)
"""Modelled wherever it stands. `syntax` has the kinds that are modelled on a condition."""

DECLARATIONS = _named(ast, "Import ImportFrom alias ClassDef")
"""Modelled outside functions."""

LIBRARIES = """__future__ abc bisect collections contextlib copy dataclasses enum functools heapq
itertools json math msgspec operator re string textwrap types typing unicodedata""".split()  # noqa: SIM905
"""What the engine may work its constants out with, since it gives the same on every machine."""

FOLDS = _named(builtins, "all any bool frozenset len max min set sorted sum")
"""Given one argument, these come to the same whatever the order of its items."""

READERS = FOLDS | _named(builtins, "dict enumerate filter list map reversed tuple zip")
"""These go through the items of an argument, and do not hand it on."""

CALLS = {
    *READERS,
    *_named(builtins, "abs chr divmod format getattr int isinstance iter next object ord range"),
    *_named(builtins, "classmethod property repr slice staticmethod str super type"),
    *_named(operator, "add and_ contains eq floordiv ge getitem gt le lt mod mul ne neg not_ or_"),
    *_named(operator, "sub truth"),
    *_named(itertools, "accumulate chain combinations combinations_with_replacement compress"),
    *_named(itertools, "count cycle dropwhile filterfalse groupby islice pairwise permutations"),
    *_named(itertools, "product repeat starmap takewhile tee zip_longest"),
    *_named(abc, "Callable Collection Container Hashable Iterable Iterator Mapping Sequence Set"),
    *_named(abc, "MutableSequence Sized"),
    *_named(typing, "Any Generic assert_never cast get_args"),
    *_named(structs, "asdict astuple force_setattr replace"),
    *(Struct, collections.Counter, collections.deque, functools.partial, functools.reduce),
}
"""Code may also use any built-in exception, the words of `logic`, and its own functions. Each call
keeps its real signature: `stand_ins.BUILTINS` has those that are modelled for unknown values."""

BY_NAME_ONLY = _named(builtins, "frozenset getattr isinstance set type")
"""Under another name these would escape their stand-ins, or make a set unnoticed."""

CAUGHT = (ArithmeticError, LookupError, StopIteration, ValueError)
"""The built-in errors that code may catch. A proxy raises them only where the real value would."""

CONSTANTS = (NoneType, bool, int, float, str, bytes, range, type(...), Meta, MemberDescriptorType)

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


def is_modelled_attribute(name: str) -> bool:
    """A listed method, or a name that can only be a field or method of the code's own classes."""
    return name in _METHODS or not (name in _TAKEN or name.startswith("__"))


_OPCODES = re.compile(
    "LOAD|STORE_FAST|STORE_DEREF|BINARY|UNARY|CALL|PRECALL|KW_NAMES|COMPARE|CONTAINS|TO_BOOL|RETURN"
    "|YIELD|MAKE|SET_FUNCTION|COPY|SWAP|PUSH_NULL|POP_TOP|POP_ITER|(POP_)?JUMP(?!.*NONE)|NOT_TAKEN"
    "|GET_ITER|FOR_ITER|END|UNPACK|LIST|BUILD_(TUPLE|LIST|SLICE)|RESUME|RERAISE|NOP|EXTENDED_ARG"
)


def is_modelled_step(last: Instruction, step: Instruction) -> bool:
    """For a function with no source, such as one that was typed at a prompt."""
    if step.opname in ("LOAD_ATTR", "LOAD_METHOD"):
        return is_modelled_attribute(step.argval) and step.argval not in VIEWS
    if step.opname == "IS_OP":  # Python asks whether `all` is the builtin, to take a short cut.
        return last.opname == "LOAD_COMMON_CONSTANT" and "None" not in last.argrepr
    return bool(_OPCODES.match(step.opname))
