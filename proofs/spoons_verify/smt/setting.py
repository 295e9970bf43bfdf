"""What one proof is about: the theorems, and what the text of the code that they reach shows."""

import ast
import linecache
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from itertools import count, cycle, repeat
from types import CodeType, FunctionType

from msgspec import Struct

import spoons
from spoons_verify.claims.own import GROUP as OWN
from spoons_verify.claims.theorem import Theorem, is_built_in
from spoons_verify.logic.kinds import fields_of
from spoons_verify.logic.terms import Unmodelled
from spoons_verify.smt.obstacles import (
    COUNTED_FILES,
    Obstacle,
    defined_at,
    guarded,
    is_ours,
    is_users,
)
from spoons_verify.smt.reach import Reach
from spoons_verify.smt.rewriting import rewritten
from spoons_verify.smt.sources import nested, texts_of
from spoons_verify.smt.stand_ins import stand_ins

_EACH_EVENT = "use `events` only to `return tuple(view_event(event, player) for event in events)`"


class Setting:
    """`blind_spot` is the engine's first, and `blind_claims` has the first of each theorem."""

    def __init__(self, theorems: Sequence[Theorem]) -> None:
        linecache.checkcache()
        COUNTED_FILES.clear()
        self.theorems = {theorem.name: theorem for theorem in theorems}
        self.has_own_claims = any(theorem.group == OWN for theorem in theorems)
        self._reach = Reach()
        self._rewritten: dict[FunctionType, CodeType] = {}
        public = [getattr(spoons, name) for name in spoons.__all__]
        for record in (x for x in public if isinstance(x, type) and issubclass(x, Struct)):
            guarded(fields_of, record)  # A lazy annotation must not find a stand-in for `bool`.
        self.blind_spot = self._check(public) or self._check([spoons]) or _in_view_events()
        self.blind_claims: dict[str, Obstacle] = {}
        self.given_up: dict[str, Obstacle] = {}
        """The theorems that took too long to follow once, and are not tried again."""
        self.functions: dict[str, list[FunctionType]] = {}
        """The user's own, that each theorem reaches."""
        for theorem in sorted(theorems, key=is_built_in, reverse=True):
            roots = [part for clause in theorem.clauses for part in (clause.guard, clause.claim)]
            if found := self._check(roots, folds=not is_built_in(theorem)):
                self.blind_claims[theorem.name] = found
            values = [] if is_built_in(theorem) else [use.value for use in self._reach.uses(roots)]
            functions = (each for each in values if isinstance(each, FunctionType))
            self.functions[theorem.name] = [each for each in functions if is_users(each.__module__)]

    def _check(self, roots: Sequence[object], *, folds: bool = False) -> Obstacle | None:
        known = len(self._reach.functions)
        told, crash = guarded(self._reach.obstacle_in, roots)
        found: Obstacle | None = told or crash
        for function in [*self._reach.functions][known:]:
            file = function.__code__.co_filename
            if not is_ours(file) and (found or _may_not_end(function)):
                COUNTED_FILES.add(file)
            try:
                if code := rewritten(function, folds=folds):
                    self._rewritten[function] = code
            except Unmodelled as error:
                self.blind_spot = found = Obstacle(*defined_at(function), error.what, error.remedy)
        return found

    def constants_in(self, name: str) -> Iterator[object]:
        """Those in the text of a user's claim, among which may be cards and players."""
        codes = (code for function in self.functions[name] for code in nested(function.__code__))
        for value in (value for code in codes for value in code.co_consts):
            items = value if isinstance(value, tuple | frozenset) else [value]
            yield from (item for item in items if type(item) in (str, int))

    def stand_ins(self) -> AbstractContextManager[None]:
        return stand_ins(self._reach.namespaces.values(), self._rewritten)


def _may_not_end(function: FunctionType) -> bool:
    """Of what is modelled: a `while`, an endless iterator, or a list that grows in its own loop."""
    looped, grown = set[str](), set[str]()
    for text, node in ((each, node) for each in texts_of(function) for node in each.parents):
        if isinstance(node, ast.While) or text.calls(node, (count, cycle, iter, repeat)):
            return True
        match node:
            case ast.For(iter=source):
                looped.update(each.id for each in ast.walk(source) if isinstance(each, ast.Name))
            case ast.AugAssign(ast.Name(name)):
                grown.add(name)
            case ast.Attribute(ast.Name(name), "append" | "extend" | "insert"):
                grown.add(name)
    return not looped.isdisjoint(grown)


def _in_view_events() -> Obstacle | None:
    """If one comprehension is all that sees the events, what holds of one holds of any number."""
    function = spoons.view_events
    for text in texts_of(function) if isinstance(function, FunctionType) else ():
        events, *player = (each.arg for each in text.root.args.args[:2])
        uses = [node for node in text.parents if isinstance(node, ast.Name) and node.id == events]
        for node in text.parents:
            match node:
                case ast.Return(
                    ast.Call(
                        ast.Name("tuple"),
                        [ast.GeneratorExp(ast.Call(each, given, []), [source])]
                        | [ast.ListComp(ast.Call(each, given, []), [source])],
                    )
                ) if uses == [source.iter] and not source.ifs and text.value(each):
                    if {*map(ast.unparse, given)} <= {*player, ast.unparse(source.target)}:
                        return None
    what = "may let one event change how another is seen"
    return Obstacle(*defined_at(function), what, _EACH_EVENT)
