"""A theorem is a named claim about every experiment of some kind."""

from collections.abc import Callable
from inspect import getdoc
from typing import Any, TypeVar

from msgspec import Struct

from spoons_verify.logic import Truth

Claim = Callable[[Any], Truth | None]
"""What must be true of an experiment, or None where the theorem has nothing to say about it."""

C = TypeVar("C", bound=Claim)


class Theorem(Struct, frozen=True):
    name: str
    group: str
    statement: str
    rules: tuple[str, ...]
    claims: dict[type, Claim]
    deep: bool = False

    def holds_of(self, experiment: object) -> bool:
        """For a real experiment. A claim that cannot even be stated of its result is false."""
        claim = self.claims.get(type(experiment))
        try:
            return claim is None or claim(experiment) is not False
        except (LookupError, TypeError, ValueError, AttributeError, StopIteration):
            return False


THEOREMS: dict[str, Theorem] = {}


def statement_of(function: object) -> str:
    """The first paragraph of a docstring, on one line."""
    return " ".join((getdoc(function) or "").partition("\n\n")[0].split())


def theorem(group: str, about: type, *rules: str, deep: bool = False) -> Callable[[C], C]:
    """Register a function as a theorem, under its own name and with its docstring as statement."""

    def register(claim: C) -> C:
        name = claim.__name__
        THEOREMS[name] = Theorem(name, group, statement_of(claim), rules, {about: claim}, deep)
        return claim

    return register


def part_of(whole: Claim, about: type) -> Callable[[C], C]:
    """Add a claim about another kind of experiment to a theorem, such as its base case."""

    def register(claim: C) -> C:
        THEOREMS[whole.__name__].claims[about] = claim
        return claim

    return register
