"""Stand-ins for some pieces of syntax. This is trusted code, and the shipped engine needs none.

`is` asks no proxy, so it becomes a call. And in a user's claim, each item of `all`, `any` or `sum`
is explored by itself, or a condition on each of twelve seats would make thousands of paths; and the
size of a set is counted without making one; and `in` makes one term.
"""

import ast
from collections.abc import Callable, Iterable
from functools import lru_cache
from types import CodeType, FunctionType, NoneType
from typing import Any

from msgspec import Struct

from spoons_verify.logic import any_of, both, choose, no, same, total, truth
from spoons_verify.logic.piles import Pile
from spoons_verify.logic.symbols import Symbol
from spoons_verify.logic.terms import Bool, Proxy, Term, Unmodelled
from spoons_verify.smt.explorer import both_ways, conjunction, explore, literals
from spoons_verify.smt.sources import captured_by, nested, nodes_of, source_of

_MOST_PATHS = 200
_FIXED = (Struct, Proxy, tuple, frozenset, range, str, int, NoneType, type, FunctionType)
_FOLDS = {
    "all": "__item__(lambda: not ({test}) or ({item}), True)",
    "any": "__item__(lambda: ({test}) and ({item}), True)",
    "sum": "__item__(lambda: ({item}) if ({test}) else 0, False)",
}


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


def cannot_change(captured: Iterable[object]) -> bool:
    """Whether code that has captured these values can leave no mark on them."""
    pending, seen = [*captured], set()
    for value in pending:
        if isinstance(value, FunctionType) and value not in seen:
            seen.add(value)
            pending += captured_by(value)
        elif type(value) is tuple:
            pending += value
        elif not isinstance(value, _FIXED):
            return False
    return True


def _item(compute: Callable[[], Any], as_truth: bool) -> Any:
    """The item's value as one term. No path is pruned, so the term is exact."""
    if not cannot_change([compute]):  # Then running it again and again might make a difference.
        return compute()
    try:
        run = (lambda: truth(compute())) if as_truth else compute
        paths: list[Any] = [
            (Bool(conjunction(literals(choices))) if choices else True, value)
            for choices, _, value in explore(run, both_ways, _MOST_PATHS, {}, {})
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
    if type(container) in (tuple, list) and all(
        type(x) in (str, Symbol) for x in (item, *container)
    ):
        return any_of(item == each for each in container)
    return container.count(item) > 0 if type(container) is Pile else item in container


def _distinct(items: Iterable[Any]) -> int:
    """`len(set(items))`, which cannot be had by hashing."""
    values = [*items]
    if not any(isinstance(value, Term) for value in values):
        return len(set(values))
    return total(no(any_of(new == old for old in values[:at])) for at, new in enumerate(values))


HELPERS: dict[str, Callable[..., Any]] = {
    "__is__": _is,
    "__in__": _in,
    "__no__": no,
    "__item__": _item,
    "__distinct__": _distinct,
}


def _needs_asking(node: ast.AST) -> bool:
    """The result of `type` is never a proxy."""
    if not isinstance(node, ast.Compare) or not {ast.Is, ast.IsNot} & {*map(type, node.ops)}:
        return False
    return (
        len(node.ops) > 1
        or not ast.unparse(node.left).startswith("type(")
        or not isinstance(node.left, ast.Call)
    )


class _Rewriter(ast.NodeTransformer):
    def __init__(self, folds: bool) -> None:
        self._folds = folds

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self.generic_visit(node)
        match node:
            case ast.Compare(item, [ast.In() | ast.NotIn() as search], [among]) if self._folds:
                found = _call("__in__", item, among)
                return found if isinstance(search, ast.In) else _call("__no__", found)
        if not _needs_asking(node):
            return node
        operands = [node.left, *node.comparators]
        links: list[ast.expr] = []
        for one, operator, other in zip(operands, node.ops, operands[1:], strict=False):
            call = _call("__is__", one, other)
            ways = {ast.Is: call, ast.IsNot: ast.UnaryOp(ast.Not(), call)}
            links.append(ways.get(type(operator), ast.Compare(one, [operator], [other])))
        return ast.copy_location(ast.BoolOp(ast.And(), links) if links[1:] else links[0], node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        match node:
            case ast.Call(ast.Name("len") as name, [ast.SetComp(each, sources)], []) if self._folds:
                name.id, node.args = "__distinct__", [ast.GeneratorExp(each, sources)]
            case ast.Call(ast.Name("len") as name, [ast.Call(ast.Name("set"), [one], [])], []):
                if self._folds:
                    name.id, node.args = "__distinct__", [one]
            case ast.Call(ast.Name("len") as name, [ast.ListComp() as kept], []) if self._folds:
                # The item is still worked out, since that may raise.
                name.id, kept.elt = "sum", _parsed(f"({ast.unparse(kept.elt)}, 1)[1]", kept)
        match node:
            case ast.Call(ast.Name(fold), [ast.GeneratorExp() | ast.ListComp() as items], []):
                binds = any(isinstance(each, ast.NamedExpr) for each in ast.walk(items))
                if self._folds and fold in _FOLDS and not binds:
                    source = items.generators[-1]
                    test = " and ".join(f"({ast.unparse(each)})" for each in source.ifs) or "True"
                    item = _FOLDS[fold].format(test=test, item=ast.unparse(items.elt))
                    items.elt, source.ifs = _parsed(item, items.elt), []
        return node


def _call(name: str, *arguments: ast.expr) -> ast.expr:
    return ast.copy_location(ast.Call(ast.Name(name, ast.Load()), [*arguments], []), arguments[0])


def _parsed(text: str, old: ast.AST) -> ast.expr:
    new = ast.parse(text, mode="eval").body
    for node in ast.walk(new):
        ast.copy_location(node, old)
    return new


@lru_cache(maxsize=50)
def _compiled(source: str, file: str, folds: bool) -> list[CodeType]:
    tree = ast.parse(source)
    bound = {
        node.id
        for node in ast.walk(tree)
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load)
    }
    bound |= {
        getattr(node, key, "") for node in ast.walk(tree) for key in ("name", "asname", "arg")
    }
    tree = _Rewriter(folds and bound.isdisjoint({*_FOLDS, "len", "set"})).visit(tree)
    return [*nested(compile(ast.fix_missing_locations(tree), file, "exec", dont_inherit=True))]


def rewritten(function: FunctionType, *, folds: bool) -> CodeType | None:
    """The function's code with the stand-ins, or None if it needs none."""
    nodes = nodes_of(function)
    asks, code = any(map(_needs_asking, nodes)), function.__code__
    if not asks and not (folds and nodes):
        return None
    key = code.co_qualname, code.co_firstlineno, code.co_freevars
    twins = _compiled(source_of(code.co_filename), code.co_filename, folds)
    found = [new for new in twins if (new.co_qualname, new.co_firstlineno, new.co_freevars) == key]
    if asks and len(found) != 1:
        raise Unmodelled("has `is` in a lambda that shares its line", "give it a line of its own")
    return found[0] if len(found) == 1 else None
