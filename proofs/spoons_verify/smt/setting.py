"""What one proof is about: the theorems, and the code that they and the engine can reach."""

import linecache
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from types import CodeType, FunctionType

from msgspec import Struct

import spoons
from spoons_verify.claims import Theorem
from spoons_verify.claims.own import GROUP as OWN
from spoons_verify.claims.theorem import is_built_in
from spoons_verify.logic.kinds import fields_of
from spoons_verify.logic.terms import Unmodelled
from spoons_verify.smt.endless import COUNTED_FILES, may_not_end
from spoons_verify.smt.event_by_event import obstacle_in_view_events
from spoons_verify.smt.misspellings import misspelling_in
from spoons_verify.smt.obstacles import Obstacle, guarded, is_ours
from spoons_verify.smt.reach import Reach
from spoons_verify.smt.rewriting import rewritten
from spoons_verify.smt.sources import nested
from spoons_verify.smt.stand_ins import stand_ins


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
        self.blind_spot = self._check(public) or self._check([spoons])
        self.blind_spot = self.blind_spot or obstacle_in_view_events()
        self.blind_claims: dict[str, Obstacle] = {}
        self.given_up: dict[str, Obstacle] = {}
        """The theorems that took too long to follow once, and are not tried again."""
        self.misspelt: dict[str, Obstacle] = {}
        self.named: dict[str, set[object]] = defaultdict(set)
        """The constants in the text of each user's claim, among which may be cards and players."""
        for theorem in sorted(theorems, key=is_built_in, reverse=True):
            roots = [part for clause in theorem.clauses for part in (clause.guard, clause.claim)]
            if found := self._check(roots, folds=not is_built_in(theorem)):
                self.blind_claims[theorem.name] = found
            if not is_built_in(theorem):
                self._read_constants(theorem, self._reach.functions_from(roots))

    def _read_constants(self, theorem: Theorem, functions: list[FunctionType]) -> None:
        if theorem.group == OWN and (typo := misspelling_in(functions)):
            self.misspelt[theorem.name] = typo
        for function in functions:
            if (function.__module__ or "").partition(".")[0] not in ("spoons", "spoons_verify"):
                for code in nested(function.__code__):
                    self.named[theorem.name].update(_items_of(code.co_consts))

    def _check(self, roots: Sequence[object], *, folds: bool = False) -> Obstacle | None:
        known = len(self._reach.functions)
        told, crash = guarded(self._reach.obstacle_in, roots)
        found: Obstacle | None = told or crash
        for function in [*self._reach.functions][known:]:
            file = function.__code__.co_filename
            if (found or may_not_end(function)) and not is_ours(file):
                COUNTED_FILES.add(file)
            try:
                if code := rewritten(function, folds=folds):
                    self._rewritten[function] = code
            except Unmodelled as error:
                place = function.__code__.co_filename, function.__code__.co_firstlineno
                self.blind_spot = found = Obstacle(*place, error.what, error.remedy)
        return found

    def stand_ins(self) -> AbstractContextManager[None]:
        return stand_ins(self._reach.namespaces.values(), self._rewritten)


def _items_of(constants: Iterable[object]) -> Iterator[object]:
    for value in constants:
        items = value if isinstance(value, tuple | frozenset) else [value]
        yield from (item for item in items if type(item) in (str, int))
