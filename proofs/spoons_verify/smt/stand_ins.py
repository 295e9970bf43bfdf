"""All that is replaced in code while it runs on symbolic values. This is trusted code.

No function of the engine is replaced: only builtins that would not ask a proxy, or would branch far
too often. Each hands the builtin, unchanged, any call that is not just the one that it models, and
so refuses what the builtin refuses.
"""

import sys
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from copy import copy
from types import CodeType, FunctionType, GeneratorType, NoneType
from typing import Any

from msgspec import Struct

from spoons_verify.claims.values import DECK
from spoons_verify.logic import all_of, any_of, truth
from spoons_verify.logic.bags import Bag
from spoons_verify.logic.kinds import has_kind, kind_of
from spoons_verify.logic.piles import Pile, pile_of
from spoons_verify.logic.symbols import Symbol
from spoons_verify.logic.terms import PLAINLY, Bool, Int, Proxy, Term, Unmodelled, number_text
from spoons_verify.smt import rewriting
from spoons_verify.smt.modelled import VIEWS, is_modelled_attribute
from spoons_verify.smt.reach import is_cache

_SEQUENCES: tuple[type, ...] = (tuple, list, type(iter(())), type(iter([])), type(iter(range(0))))
_KEYS = (NoneType, int, str, Int, Symbol, Pile)  # To a cache, True is 1.
_SETS = (set, frozenset, type(iter(set[int]())))


def _at_once(real: Callable[[Any], bool], joined: Callable[[Any], bool]) -> Callable[[Any], bool]:
    def stand_in(values: Any, /) -> bool:
        # Going on past the first answer must not show, through a shared iterator or a list.
        harmless = type(values) in (tuple, list)
        if type(values) is GeneratorType and values.gi_frame:
            captured = dict(values.gi_frame.f_locals)
            in_place = any(each is values.gi_code for each in sys._getframe(1).f_code.co_consts)
            source = captured.pop(".0", None)
            if isinstance(source, _SETS):  # Any item may come first, so none may raise.
                return stand_in([*values])
            if in_place and type(source) in _SEQUENCES:
                harmless = rewriting.cannot_change([*captured.values(), *copy(source)])
        if not harmless:
            return real(values)
        truths: list[bool] = []
        try:
            for value in values:
                truths.append(truth(value))
                if truths[-1] is (real is any):
                    break
        except Exception:
            if real(truths) == (real is any):  # The real one would have stopped before that item.
                return real is any
            raise
        return joined(truths)

    return stand_in


def _unordered(real: Callable[..., Any], kind: type) -> Callable[..., Any]:
    def stand_in(*arguments: Any, **options: Any) -> Any:
        if len(arguments) == 1 and not options:
            (items,) = arguments
            if isinstance(items, Pile):
                return Bag(kind, items)
            if type(items) is tuple and items and all(map(_is_unknown_card, items)):
                return Bag(kind, pile_of([*items], DECK))
        return real(*arguments, **options)

    return stand_in


def _is_unknown_card(item: object) -> bool:
    return type(item) is Symbol and item.values == DECK and item.present is True


def _extreme(real: Callable[..., Any], function: str) -> Callable[..., Any]:
    def stand_in(*arguments: Any, **options: Any) -> Any:
        if options or not arguments:
            return real(*arguments, **options)
        numbers = [*arguments[0]] if len(arguments) == 1 else arguments
        if {*map(type, numbers)} - {int} != {Int}:
            return real(numbers)
        text = number_text(numbers[0])
        for number in numbers[1:]:
            text = f"({function} {text} {number_text(number)})"
        return Int(text)

    return stand_in


def _type(value: object, /) -> type:
    kind = value.python_type() if isinstance(value, Proxy) else type(value)
    if kind in _REAL.values():  # It would not equal the stand-in that has its name.
        raise Unmodelled(f"asks for the type of a {kind.__name__}", "use `isinstance`")
    return kind


def _isinstance(value: object, kinds: Any, /) -> bool:
    if type(kinds) in (tuple, FunctionType):
        parts = kinds if type(kinds) is tuple else (kinds,)
        kinds = tuple(_REAL.get(kind, kind) for kind in parts)
    if type(value) is Symbol and issubclass(str, kinds) == issubclass(NoneType, kinds):
        return issubclass(str, kinds)  # There is no need to ask whether it is None.
    if isinstance(value, Proxy):
        return issubclass(value.python_type(), kinds)
    return isinstance(value, kinds)


def _bool(value: object = False, /) -> bool:
    return truth(value)


def _len(value: Any, /) -> int:
    if type(value) is Symbol and value.values == DECK and value:
        return len(DECK[0])
    return value.size if isinstance(value, Pile) else len(value)


def _getattr(owner: object, name: str, /, *default: object) -> Any:
    if isinstance(owner, Proxy) or name in VIEWS or not is_modelled_attribute(name):
        raise Unmodelled(f"asks for `{name}`, which the prover does not model", PLAINLY)
    return getattr(owner, name, *default)


BUILTINS: dict[str, Callable[..., Any]] = {
    # The real ones must give plain values, or would see the proxy and not what it stands for.
    "len": _len,
    "getattr": _getattr,
    "bool": _bool,
    "type": _type,
    "isinstance": _isinstance,
    # The real ones would branch at each seat, each card or each permutation.
    "any": _at_once(any, any_of),
    "all": _at_once(all, all_of),
    "max": _extreme(max, "larger"),
    "min": _extreme(min, "smaller"),
    "sorted": _unordered(sorted, list),
}
_counter = _unordered(Counter, Counter)
_REAL: dict[object, type] = {_bool: bool, _type: type, _counter: Counter}


class _Constants(frozenset[object]):
    """A set that can be searched for a value that has no hash."""

    def __contains__(self, value: object) -> bool:
        if not isinstance(value, Term):
            return super().__contains__(value)
        if isinstance(value, Symbol) and value.values and self.issuperset(value.values) and value:
            return True
        return any_of(value == each for each in sorted(self, key=repr))


def _uncached(cached: Any) -> Callable[..., Any]:
    """A cache makes no difference to a pure function, if it can tell all arguments apart and
    nobody can change a result."""

    def stand_in(*arguments: object, **options: object) -> Any:
        result = cached.__wrapped__(*arguments, **options)
        if not _is_made_of((*arguments, *options.values()), _KEYS):
            raise Unmodelled(
                "calls a cache with a value that it may take for another",
                "pass only numbers, text, tuples and records, or drop the cache",
            )
        if not _is_made_of(result, (*_KEYS, bool, Bool, range)):
            raise Unmodelled(
                f"gets from a cache a {type(result).__name__} that all its callers share",
                "make the cached function return a tuple, or drop the cache",
            )
        return result

    return stand_in


def _is_made_of(value: object, kinds: tuple[type, ...]) -> bool:
    if isinstance(value, Struct):
        return has_kind(value, kind_of(type(value)), DECK) is not False
    if type(value) is tuple:
        return all(_is_made_of(item, kinds) for item in value)
    return type(value) in kinds


_ONE_AT_A_TIME = threading.RLock()


@contextmanager
def stand_ins(
    namespaces: Iterable[dict[str, Any]], rewritten: dict[FunctionType, CodeType]
) -> Iterator[None]:
    """Put the stand-ins into these modules, and this code into those functions, for the block."""
    with _ONE_AT_A_TIME, ExitStack() as undo:
        for names in namespaces:
            added = {k: v for k, v in (BUILTINS | rewriting.HELPERS).items() if k not in names}
            changed = {k: new for k, v in names.items() if (new := _stand_in_for(v)) is not None}
            undo.callback(_restore, names, added, {name: names[name] for name in changed})
            names.update(added | changed)
        for function, code in rewritten.items():
            undo.callback(setattr, function, "__code__", function.__code__)
            function.__code__ = code
        yield


def _stand_in_for(value: Any) -> object:
    if value is Counter:
        return _counter
    if type(value) is frozenset:
        return _Constants(value)
    return _uncached(value) if is_cache(value) else None


def _restore(names: dict[str, Any], added: Iterable[str], kept: dict[str, Any]) -> None:
    for name in added:
        del names[name]
    names.update(kept)
