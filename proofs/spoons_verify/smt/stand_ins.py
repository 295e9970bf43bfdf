"""All that is replaced in code while it runs on symbolic values. This is trusted code.

No function of the engine is replaced: only builtins that would not ask a proxy, or would branch far
too often. Each hands the builtin, unchanged, any call that is not just the one that it models, and
so refuses what the builtin refuses.
"""

import gc
import sys
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from copy import copy
from functools import reduce
from types import CodeType, FunctionType, GeneratorType, NoneType
from typing import Any

from msgspec import Struct
from msgspec.structs import astuple

from spoons_verify.claims.values import DECK
from spoons_verify.logic import all_of, any_of, both, choose, no, same, total, truth
from spoons_verify.logic.bags import Bag
from spoons_verify.logic.kinds import CARDS, has_kind, kind_of
from spoons_verify.logic.piles import Pile, pile_of
from spoons_verify.logic.symbols import Symbol
from spoons_verify.logic.terms import PLAINLY, Bool, Int, Proxy, Term, Unmodelled, number_text
from spoons_verify.smt.explorer import both_ways, condition_of, explore
from spoons_verify.smt.modelled import CACHE, VIEWS, is_modelled_attribute
from spoons_verify.smt.sources import held_by

_SEQUENCES: tuple[type, ...] = (tuple, list, type(iter(())), type(iter([])), type(iter(range(0))))
_KEYS = (NoneType, int, str, Int, Symbol, Pile)  # To a cache, True is 1.
_FIXED = (Proxy, range, str, int, NoneType, type)
_MOST_PATHS = 200
_ONE_AT_A_TIME = threading.RLock()
_SETS = (set, frozenset, type(iter(set[int]())))


def _at_once(real: Callable[[Any], bool], joined: Callable[[Any], bool]) -> Callable[[Any], bool]:
    def stand_in(values: Any, /) -> bool:
        # Going on past the first answer must not show, through a shared iterator or a list.
        harmless = type(values) in (tuple, list)
        if type(values) is GeneratorType and values.gi_frame:
            caller, captured = sys._getframe(1), dict(values.gi_frame.f_locals)
            in_place = any(each is values.gi_code for each in caller.f_code.co_consts)
            source = captured.pop(".0", None)
            if isinstance(source, _SETS):  # Any item may come first, so none may raise.
                return stand_in([*values])
            if in_place and type(source) in _SEQUENCES:
                at_hand = (value for name, value in caller.f_locals.items() if name != ".0")
                is_unshared = _cannot_change(at_hand, but_for=(list, dict, set))
                harmless = is_unshared and _cannot_change([*captured.values(), *copy(source)])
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
        items = arguments[0] if len(arguments) == 1 and not options else None
        if type(items) is tuple and {*map(type, items)} == {Symbol}:
            items = pile_of([*items], DECK) if has_kind(items, CARDS, DECK) is True else items
        return Bag(kind, items) if isinstance(items, Pile) else real(*arguments, **options)

    return stand_in


def _extreme(real: Callable[..., Any], function: str) -> Callable[..., Any]:
    def stand_in(*arguments: Any, **options: Any) -> Any:
        if options or not arguments:
            return real(*arguments, **options)
        numbers = [*arguments[0]] if len(arguments) == 1 else arguments
        if {*map(type, numbers)} - {int} != {Int}:
            return real(numbers)
        return Int(reduce(lambda x, y: f"({function} {x} {y})", map(number_text, numbers)))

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


def _is(one: Any, other: Any) -> bool:
    for value, constant in (one, other), (other, one):
        if type(constant) in (NoneType, bool) or isinstance(constant, type):
            if isinstance(value, Proxy) and (constant is None or type(value) is Bool):
                return not isinstance(constant, type) and bool(value == constant)
            return value is constant
    records = isinstance(one, Struct) and isinstance(other, Struct)
    if records and (one is other or not same(one, other)):
        return one is other
    raise Unmodelled("uses `is` on values that may be equal copies", "use `==`")


def _cannot_change(values: Iterable[Any], but_for: tuple[type, ...] = ()) -> bool:
    """Whether code can leave no mark on these values or what they hold, or only on such kinds."""
    pending, seen = [*values], set()
    for value in pending:
        if isinstance(value, _FIXED) or id(value) in seen:
            continue
        seen.add(id(value))
        if isinstance(value, FunctionType):
            pending += held_by(value)
        elif isinstance(value, Struct):
            pending += astuple(value)
        elif isinstance(value, (tuple, frozenset, *but_for)):
            pending += gc.get_referents(value)
        else:
            return False
    return True


def _item(compute: Callable[[], Any], as_truth: bool) -> Any:
    """The item's value as one term. No path is pruned, so the term is exact."""
    if not _cannot_change([compute]):  # Then running it again and again might make a difference.
        return compute()
    try:
        run = (lambda: truth(compute())) if as_truth else compute
        paths: list[Any] = [
            (Bool(condition_of(choices)) if choices else True, value)
            for choices, _, value in explore(run, both_ways, _MOST_PATHS)
        ]
        if as_truth:
            return any_of(both(taken, value) for taken, value in paths)
        return total(choose(taken, value, 0) for taken, value in paths)
    except (Exception, Unmodelled):  # Perhaps only on a path that cannot be taken.
        return compute()


def _in(item: Any, container: Any) -> Any:
    """`item in container` as one term, even for text and sets, which would not ask a proxy."""
    if type(container) is str and type(item) is Symbol and item:
        return any_of(item == each for each in item.values or container if each in container)
    if type(container) in (set, dict) and isinstance(item, Term):
        return any_of(item == each for each in sorted(container, key=repr))
    if type(container) in (tuple, list) and {*map(type, (item, *container))} <= {str, Symbol}:
        return any_of(item == each for each in container)
    return container.count(item) > 0 if type(container) is Pile else item in container


def _distinct(items: Iterable[Any]) -> int:
    """`len(set(items))`, which cannot be had by hashing."""
    values = [*items]
    if not any(isinstance(value, Term) for value in values):
        return len(set(values))
    return total(no(any_of(new == old for old in values[:at])) for at, new in enumerate(values))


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
_SYNTAX = {"__is__": _is, "__in__": _in, "__no__": no, "__item__": _item, "__distinct__": _distinct}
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
    """A pure function's cache does not show if it tells keys apart and no result can change."""

    def stand_in(*arguments: object, **options: object) -> Any:
        result = cached.__wrapped__(*arguments, **options)
        is_told_apart = _is_made_of((*arguments, *options.values()), _KEYS)
        if is_told_apart and _is_made_of(result, (*_KEYS, bool, Bool, range)):
            return result
        what = "calls a cache that may take one value for another, or share one that can change"
        raise Unmodelled(what, "cache only numbers, text, tuples and records, or drop the cache")

    return stand_in


def _is_made_of(value: object, kinds: tuple[type, ...]) -> bool:
    if isinstance(value, Struct):
        return has_kind(value, kind_of(type(value)), DECK) is not False
    if type(value) is tuple:
        return all(_is_made_of(item, kinds) for item in value)
    return type(value) in kinds


@contextmanager
def stand_ins(
    namespaces: Iterable[dict[str, Any]], rewritten: dict[FunctionType, CodeType]
) -> Iterator[None]:
    """Put the stand-ins into these modules, and this code into those functions, for the block."""
    with _ONE_AT_A_TIME, ExitStack() as undo:
        for names in namespaces:
            own = {name: _stand_in_for(value) for name, value in names.items()}
            undo.callback(_restore, names, {**names})
            names.update(BUILTINS | _SYNTAX | own)
        for function, code in rewritten.items():
            undo.callback(setattr, function, "__code__", function.__code__)
            function.__code__ = code
        yield


def _stand_in_for(value: Any) -> object:
    if type(value) is CACHE:
        return _uncached(value)
    if type(value) is frozenset:
        return _Constants(value)
    return _counter if value is Counter else value


def _restore(names: dict[str, Any], kept: dict[str, Any]) -> None:
    for name in {*BUILTINS, *_SYNTAX} - kept.keys():
        del names[name]
    names.update(kept)
