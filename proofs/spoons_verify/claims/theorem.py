"""A clause is one rule's guard and claim. A theorem is a named group of clauses.

z3 proves that each guard implies its claim. The kit counts a rule as covered when its guard held,
and blames the first clause that a port's answer makes false.
"""

from collections.abc import Callable
from inspect import getdoc
from typing import Any, Literal, TypeVar

from msgspec import Struct

from spoons import State
from spoons_verify.claims.experiments import Transition
from spoons_verify.logic import Every, Truth

E = TypeVar("E")

Property = Callable[[State, Every], Truth]
Outcome = Literal["accepted", "refused", "any"]

Role = Literal["rule", "frame", "support"]
"""Only a `rule` clause covers its rule. A `frame` says what a step leaves alone."""

EVERYTHING = ("*",)


def always(experiment: object) -> Truth:
    return True


class Clause(Struct, frozen=True):
    """`fields` are the parts of an answer that go wrong with the claim, the most telling first.

    The claim may return None, for an experiment that it has nothing to say about.
    """

    rule: str
    about: type
    guard: Callable[[Any], Truth]
    claim: Callable[[Any], Truth | None]
    actions: tuple[type, ...] = ()
    outcome: Outcome = "any"
    fields: tuple[str, ...] = EVERYTHING
    role: Role = "rule"

    def concerns(self, action: type, *, refused: bool) -> bool:
        """Whether it speaks of such steps at all."""
        other = "accepted" if refused else "refused"
        return self.outcome != other and (not self.actions or action in self.actions)

    def applies_to(self, experiment: object) -> bool:
        if type(experiment) is not self.about:
            return False
        if not isinstance(experiment, Transition):
            return True
        return self.concerns(type(experiment.action), refused=experiment.refusal is not None)

    def is_false_of(self, experiment: object) -> bool:
        """For a real experiment."""
        at_stake = self.applies_to(experiment) and self.guard(experiment)
        return at_stake and self.claim(experiment) is False


class Theorem(Struct):
    """Every proof rests on each `foundation`, and assumes each `invariant` of the states given.

    A `deep` one takes long, and is proved only on request.
    """

    name: str
    group: str
    statement: str
    clauses: list[Clause] = []
    foundation: bool = False
    invariant: Property | None = None
    deep: bool = False

    @property
    def rules(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(clause.rule for clause in self.clauses if clause.rule))

    def about(
        self,
        experiment: type[E],
        rule: str = "",
        *,
        when: Callable[[E], Truth] = always,
        **details: Any,
    ) -> Callable[[Callable[[E], Truth]], Callable[[E], Truth]]:
        """Add a clause about every such experiment of which `when` holds."""

        def add(claim: Callable[[E], Truth]) -> Callable[[E], Truth]:
            self.clauses.append(Clause(rule, experiment, when, claim, **details))
            CLAUSES.append(self.clauses[-1])
            return claim

        return add

    def on(
        self,
        actions: type | tuple[type, ...],
        rule: str = "",
        *,
        when: Callable[[Transition[Any]], Truth] = always,
        outcome: Outcome = "accepted",
        fields: tuple[str, ...] = EVERYTHING,
        role: Role = "rule",
    ) -> Callable[[Callable[[Transition[Any]], Truth]], Callable[[Transition[Any]], Truth]]:
        """Add a clause about such actions, or about all if none is named."""
        kinds = actions if isinstance(actions, tuple) else (actions,)
        return self.about(
            Transition, rule, when=when, actions=kinds, outcome=outcome, fields=fields, role=role
        )


THEOREMS: dict[str, Theorem] = {}
"""The one list: each is to be proved, and the invariants among them are all that is assumed."""

CLAUSES: list[Clause] = []
"""In the order in which they are written, which is the order of blame."""

ANY_ACTION: tuple[type, ...] = ()
CONTRACTS = "Contracts"


def theorem(
    name: str,
    statement: str,
    group: str = CONTRACTS,
    *,
    foundation: bool = False,
    deep: bool = False,
) -> Theorem:
    """Register a theorem, to which clauses are then added."""
    if name in THEOREMS and is_built_in(THEOREMS[name]):
        raise ValueError(f"there is a theorem named {name} already")
    THEOREMS[name] = Theorem(name, group, statement, foundation=foundation, deep=deep)
    return THEOREMS[name]


def is_built_in(theorem: Theorem) -> bool:
    functions = theorem.invariant, *(f for c in theorem.clauses for f in (c.guard, c.claim))
    modules = (getattr(each, "__module__", None) or "" for each in functions if each)
    return all(module.startswith("spoons_verify.claims.") for module in modules)


def statement_of(function: object) -> str:
    """The first paragraph of a docstring, on one line."""
    return " ".join((getdoc(function) or "").partition("\n\n")[0].split())
