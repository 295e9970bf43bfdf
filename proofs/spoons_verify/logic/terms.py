"""Proxies for truths, numbers and symbols. Each holds an SMT-LIB term as text.

This is trusted code. An operation either builds the term that means the same, or raises.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from functools import partialmethod
from typing import Any, NoReturn

from spoons.cards import DECK, RANKS, SUITS

Truth = Any
"""A `bool`, or a term that stands for one."""

Number = Any
"""An `int`, or a term that stands for one."""

DECIDE: ContextVar[Callable[[str], bool]] = ContextVar("decide")
"""Says which way a branch on a term goes on the path that is being explored."""


class Unmodelled(BaseException):
    """A proxy was asked for something it cannot answer. No `except Exception` may hide this."""


class Proxy:
    """Turns off every answer that Python would otherwise give for an object by default."""

    __slots__ = ()

    def _refuse(self, *_: object) -> NoReturn:
        raise Unmodelled(f"a symbolic {type(self).__name__} does not model this operation")

    __bool__ = __hash__ = __str__ = __repr__ = __format__ = __iter__ = __index__ = _refuse
    __eq__ = __ne__ = __contains__ = _refuse


class Term(Proxy):
    __slots__ = ("text",)

    def __init__(self, text: str) -> None:
        self.text = text

    def __ne__(self, other: object) -> Truth:  # type: ignore[override]
        return no(self == other)


def _arithmetic(symbol: str, result: str, *, flipped: bool = False) -> Callable[..., Any]:
    def operation(self: Term, other: object) -> Any:
        if not isinstance(other, Numeric | int):
            return NotImplemented
        one, two = (other, self) if flipped else (self, other)
        text = f"({symbol} {number_text(one)} {number_text(two)})"
        return Int(text) if result == "Int" else Bool(text)

    return operation


class Numeric(Term):
    """As in Python, a truth counts as 0 or 1."""

    __slots__ = ()
    __add__, __radd__ = _arithmetic("+", "Int"), _arithmetic("+", "Int", flipped=True)
    __sub__, __rsub__ = _arithmetic("-", "Int"), _arithmetic("-", "Int", flipped=True)
    __lt__, __le__ = _arithmetic("<", "Bool"), _arithmetic("<=", "Bool")
    __gt__, __ge__ = _arithmetic(">", "Bool"), _arithmetic(">=", "Bool")

    def __eq__(self, other: object) -> Truth:  # type: ignore[override]
        if other is None:
            return False
        if not isinstance(other, Numeric | int):
            self._refuse()
        return _equation(number_text(self), number_text(other))

    def __bool__(self) -> bool:  # type: ignore[override]
        return DECIDE.get()(truth_text(truth(self)))


class Int(Numeric):
    __slots__ = ()


class Bool(Numeric):
    __slots__ = ()


class Goal(Term):
    """A truth about one arbitrary index, which means "for every index" only where it is claimed.

    It can be joined by `all_of` and be the conclusion of `implies`. Any other use raises.
    """

    __slots__ = ()


class Symbol(Term):
    """One string out of `values`, by its index; or, with no `values`, a letter by its code point.

    Where `present` is false it stands for None.
    """

    __slots__ = ("present", "values")

    def __init__(self, text: str, values: tuple[str, ...], present: Truth = True) -> None:
        self.text, self.values, self.present = text, values, present

    def __eq__(self, other: object) -> Truth:  # type: ignore[override]
        if other is None:
            return no(self.present)
        if isinstance(other, str):
            if other in self.values if self.values else len(other) == 1:
                return self == symbol_for(other, self.values)
            return False
        if not isinstance(other, Symbol):
            self._refuse()
        if other.values == self.values:
            equal = _equation(self.text, other.text)
        elif self.values and other.values and set(self.values).isdisjoint(other.values):
            equal = False
        else:
            self._refuse()
        if self.present is True and other.present is True:
            return equal
        return either(
            both(self.present, other.present, equal), no(either(self.present, other.present))
        )

    def __bool__(self) -> bool:  # type: ignore[override]
        return bool(self.present)

    def _ordered(self, compare: Callable[[str, Any], Truth], other: object) -> Truth:
        if not self.values or not self:
            self._refuse()
        return any_of(both(self == value, compare(value, other)) for value in self.values)

    __lt__, __le__ = partialmethod(_ordered, operator.lt), partialmethod(_ordered, operator.le)
    __gt__, __ge__ = partialmethod(_ordered, operator.gt), partialmethod(_ordered, operator.ge)

    def __getitem__(self, index: int) -> Symbol:
        """A card's rank or suit. The proofs assume nothing about which card has which."""
        if self.values != DECK or not self:
            self._refuse()
        function, values = (("rank", RANKS), ("suit", SUITS))[index]
        return Symbol(f"({function} {self.text})", tuple(values))


def true_face(card: Symbol) -> str:
    """The formula that gives a card its real rank and suit, for when a model must be a real one."""
    rank, suit, suits = f"(rank {card.text})", f"(suit {card.text})", len(SUITS)
    return f"(and (= {card.text} (+ (* {suits} {rank}) {suit})) (<= 0 {suit}) (< {suit} {suits}))"


def symbol_for(value: str, values: tuple[str, ...]) -> Symbol:
    return Symbol(str(values.index(value) if values else ord(value)), values)


def _equation(one: str, other: str) -> Truth:
    # One spelling for each equation lets the explorer recognise a question it has met.
    return True if one == other else Bool(f"(= {min(one, other)} {max(one, other)})")


def number_text(number: Number) -> str:
    kind = type(number)
    if kind is Int:
        return str(number.text)
    if kind is Bool:
        return f"(ite {number.text} 1 0)"
    if kind is int or kind is bool:
        return f"{number:d}" if number >= 0 else f"(- {-number})"
    raise Unmodelled(f"a {kind.__name__} is not a number")


def truth_text(value: Truth) -> str:
    kind = type(value)
    if kind is Bool:
        return str(value.text)
    if kind is bool:
        return "true" if value else "false"
    raise Unmodelled(f"a {kind.__name__} cannot be used as a truth here")


def claim_text(value: Truth) -> str:
    return value.text if type(value) is Goal else truth_text(value)


def truth(value: object) -> Truth:
    """`bool(value)`, without branching."""
    if not isinstance(value, Term):
        return bool(value)
    if isinstance(value, Symbol):
        return value.present
    return value if isinstance(value, Bool) else value != 0


def no(value: Truth) -> Truth:
    return not value if type(value) is bool else Bool(f"(not {truth_text(value)})")


def all_of(truths: Iterable[Truth]) -> Truth:
    parts = []
    for part in truths:
        if part is False:
            return False
        if part is not True:
            parts.append(part)
    if not parts:
        return True
    kind = Goal if Goal in map(type, parts) else Bool
    return kind(_joined("and", [claim_text(part) for part in parts]))


def any_of(truths: Iterable[Truth]) -> Truth:
    parts = [part for part in truths if part is not False]
    if not parts or any(part is True for part in parts):
        return bool(parts)
    return Bool(_joined("or", [truth_text(part) for part in parts]))


def both(*truths: Truth) -> Truth:
    return all_of(truths)


def either(*truths: Truth) -> Truth:
    return any_of(truths)


def implies(premise: Truth, conclusion: Truth) -> Truth:
    if premise is False or conclusion is True:
        return True
    if premise is True:
        return conclusion
    kind = Goal if type(conclusion) is Goal else Bool
    return kind(f"(=> {truth_text(premise)} {claim_text(conclusion)})")


def total(numbers: Iterable[Number]) -> Number:
    """The sum, in which a truth counts as 0 or 1."""
    known, parts = 0, []
    for number in numbers:
        if isinstance(number, int):
            known += number
        else:
            parts.append(number_text(number))
    if not parts:
        return known
    return Int(_joined("+", [*parts, number_text(known)] if known else parts))


def choose(condition: Truth, then: Any, otherwise: Any) -> Any:
    """`then if condition else otherwise`, for two numbers or two symbols, without branching."""
    if type(condition) is bool:
        return then if condition else otherwise
    if not isinstance(then, Symbol):
        return Int(f"(ite {truth_text(condition)} {number_text(then)} {number_text(otherwise)})")
    if not (then.values == otherwise.values and then.present is otherwise.present is True):
        raise Unmodelled("only two symbols of one kind can be merged")
    return Symbol(f"(ite {truth_text(condition)} {then.text} {otherwise.text})", then.values)


def _joined(symbol: str, parts: list[str]) -> str:
    # SMT-LIB wants at least two operands.
    return parts[0] if len(parts) == 1 else f"({symbol} {' '.join(parts)})"
