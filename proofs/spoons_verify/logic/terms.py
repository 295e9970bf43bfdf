"""Proxies for truths and numbers. Each holds an SMT-LIB term as text.

All of `logic` is trusted code. An operation either builds the term that means the same, or raises.
"""

from __future__ import annotations

import ast
import linecache
import sys
from collections.abc import Callable
from contextvars import ContextVar
from functools import cache, lru_cache
from typing import Any, NoReturn

DECIDE: ContextVar[Callable[[str], bool]] = ContextVar("decide")
"""Says which way a branch on a term goes on the path that is being explored."""

TRIED_VALUES = range(33)
"""Where Python needs a real number, as for `range`, the path forks for each of these."""


class Unmodelled(BaseException):
    """A proxy was asked for something it cannot answer. No `except Exception` may hide this."""

    def __init__(self, what: str, remedy: str) -> None:
        super().__init__(what, remedy)
        self.what, self.remedy = what, remedy


PLAINLY = "use only comparisons, `+`, `-`, `len`, `in`, indexes and slices on the game's values"


class Proxy:
    """Turns off every answer that Python would otherwise give for an object by default."""

    __slots__ = ()

    def python_type(self) -> type:
        """The type of the real value."""
        self._refuse()

    def _refuse(self, *_: object) -> NoReturn:
        raise Unmodelled("does something that is not modelled for unknown values", PLAINLY)

    __bool__ = __iter__ = __index__ = __contains__ = _refuse

    def __eq__(self, other: object) -> Any:
        self._refuse()

    def __ne__(self, other: object) -> Any:
        return denial(self == other)

    def __hash__(self) -> int:
        raise Unmodelled(
            "puts an unknown value into a set or a dict",
            "compare values with `==`, as in `all(card[0] == hand[0][0] for card in hand)`",
        )

    def __getattr__(self, name: str) -> Any:
        raise Unmodelled(f"uses `.{name}` of an unknown value", PLAINLY)

    def __format__(self, spec: str = "") -> str:
        caller = sys._getframe(1)
        if not spec and caller.f_lineno in _lines_of_errors(caller.f_code.co_filename):
            return "?"  # Nothing is claimed about the text of an error.
        raise Unmodelled(
            "makes text of an unknown value",
            "do that only as in `raise Error(f'not {value}')`, with no format spec; for a log, let "
            "the caller log the events of a step",
        )

    __str__ = __repr__ = __format__


@cache
def _lines_of_errors(file: str) -> set[int]:
    """Where text can only come of an f-string that goes straight into an exception."""
    source, lines = linecache.getlines(file), set[int]()
    for node in ast.walk(ast.parse("".join(source))):
        if isinstance(node, ast.Raise) and isinstance(node.exc, ast.Call):
            parts = node.exc.func, *node.exc.args, *(each.value for each in node.exc.keywords)
            plain = {*map(type, parts)} <= {ast.JoinedStr, ast.Name, ast.Attribute, ast.Constant}
            if plain and source[node.lineno - 1][: node.col_offset].isspace():
                lines.update(range(node.lineno, (node.end_lineno or 0) + 1))
    return lines


class Term(Proxy):
    __slots__ = ("text",)

    def __init__(self, text: str) -> None:
        self.text = text


def _operator(symbol: str, *, truth: bool = False, flipped: bool = False) -> Callable[..., Any]:
    def operation(self: Term, other: object) -> Any:
        if not isinstance(other, _NUMBERS):
            return NotImplemented
        result = Bool if truth else Int
        one, two = number_text(self), number_text(other)
        return result(f"({symbol} {two} {one})" if flipped else f"({symbol} {one} {two})")

    return operation


def _by_constant(symbol: str) -> Callable[..., Any]:
    """Python and SMT-LIB agree on these for a positive constant, and the solver can decide them."""

    def operation(self: Term, other: object) -> Int:
        if type(other) is not int or other <= 0:
            raise Unmodelled("multiplies or divides by an unknown", "use a positive constant")
        return Int(f"({symbol} {number_text(self)} {other})")

    return operation


class Numeric(Term):
    """As in Python, a truth counts as 0 or 1."""

    __slots__ = ()
    __add__, __radd__ = _operator("+"), _operator("+", flipped=True)
    __sub__, __rsub__ = _operator("-"), _operator("-", flipped=True)
    __lt__, __le__ = _operator("<", truth=True), _operator("<=", truth=True)
    __gt__, __ge__ = _operator(">", truth=True), _operator(">=", truth=True)
    __mul__ = __rmul__ = _by_constant("*")
    __mod__, __floordiv__ = _by_constant("mod"), _by_constant("div")
    __hash__ = Proxy.__hash__

    def __neg__(self) -> Int:
        return Int(f"(- {number_text(self)})")

    def __eq__(self, other: object) -> Any:
        if type(self) is Int and type(other) is Int:
            return equation(self.text, other.text)
        return False if other is None else equation(number_text(self), number_text(other))

    def __index__(self) -> int:  # type: ignore[override]
        for value in TRIED_VALUES:
            if self == value:
                return value
        raise Unmodelled("needs the value of a number that may be anything", "only compare it")


class Int(Numeric):
    __slots__ = ()

    def python_type(self) -> type:
        return int

    def __bool__(self) -> bool:  # type: ignore[override]
        return not self == 0  # noqa: SIM201 (asks what `== 0` asks, so the explorer knows it again)


def _connective(symbol: str) -> Callable[..., Any]:
    def operation(self: Bool, other: object) -> Any:
        if type(other) not in (bool, Bool):
            return NotImplemented
        return Bool(f"({symbol} {self.text} {truth_text(other)})")

    return operation


class Bool(Numeric):
    __slots__ = ()
    __and__ = __rand__ = _connective("and")
    __or__ = __ror__ = _connective("or")
    __xor__ = __rxor__ = _connective("xor")

    def python_type(self) -> type:
        return bool

    def __bool__(self) -> bool:  # type: ignore[override]
        text = self.text
        return not DECIDE.get()(text[5:-1]) if text.startswith("(not ") else DECIDE.get()(text)


_NUMBERS = (Numeric, int)


@lru_cache(maxsize=50_000)  # Every path asks the same again.
def equation(one: str, other: str) -> Any:
    # One spelling for each equation lets the explorer recognise a question that it has met.
    if one == other:
        return True
    return Bool(f"(= {one} {other})" if one < other else f"(= {other} {one})")


def denial(value: object) -> Any:
    return not value if type(value) is bool else Bool(f"(not {truth_text(value)})")


def number_text(number: object) -> str:
    if type(number) is Int:
        return number.text
    if type(number) is Bool:
        return f"(ite {number.text} 1 0)"
    if type(number) is int or type(number) is bool:
        return f"{+number}" if number >= 0 else f"(- {-number})"
    raise Unmodelled("mixes a number with something else", "compare numbers only with integers")


def truth_text(value: object) -> str:
    if type(value) is Bool:
        return value.text
    if type(value) is bool:
        return "true" if value else "false"
    raise TypeError(f"a truth is needed here, not {type(value).__name__}; `truth(x)` makes one")


def joined(symbol: str, parts: list[str]) -> str:
    # SMT-LIB wants at least two operands.
    return parts[0] if len(parts) == 1 else f"({symbol} {' '.join(parts)})"
