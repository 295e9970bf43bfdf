"""`and`, `or`, `not` and `sum`, without branching.

To a type checker a term is the `bool` or `int` that it stands for, so claims are checked as the
plain Python that they also are.
"""

from collections.abc import Callable, Iterable
from typing import cast

from spoons_verify.logic.terms import Bool, Int, denial, joined, number_text, truth_text

Truth = bool
"""A `bool`, or a term that stands for one."""

Number = int
"""An `int`, or a term that stands for one."""


_truth = cast(Callable[[str], Truth], Bool)


def no(value: Truth) -> Truth:
    return cast(Truth, denial(value))


def all_of(truths: Iterable[Truth]) -> Truth:
    parts: list[str] = []
    for part in truths:
        if part is False:
            return False
        if part is not True:
            parts.append(truth_text(part))
    return _truth(joined("and", parts)) if parts else True


def any_of(truths: Iterable[Truth]) -> Truth:
    parts: list[str] = []
    for part in truths:
        if part is True:
            return True
        if part is not False:
            parts.append(truth_text(part))
    return _truth(joined("or", parts)) if parts else False


def both(*truths: Truth) -> Truth:
    return all_of(truths)


def either(*truths: Truth) -> Truth:
    return any_of(truths)


def implies(premise: Truth, conclusion: Truth) -> Truth:
    return any_of((no(premise), conclusion))


def total(numbers: Iterable[Number]) -> Number:
    """The sum, in which a truth counts as 0 or 1."""
    known = 0
    parts: list[str] = []
    for number in numbers:
        if isinstance(number, int):
            known += number
        else:
            parts.append(number_text(number))
    if not parts:
        return known
    return cast(Number, Int(joined("+", [*parts, number_text(known)] if known else parts)))


def choose(condition: Truth, then: Number, otherwise: Number) -> Number:
    """`then if condition else otherwise`."""
    if type(condition) is bool:
        return then if condition else otherwise
    text = f"(ite {truth_text(condition)} {number_text(then)} {number_text(otherwise)})"
    return cast(Number, Int(text))
