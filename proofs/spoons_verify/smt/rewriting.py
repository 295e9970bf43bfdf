"""Turns some pieces of syntax into calls of stand-ins. This is trusted code.

`is` asks no proxy. And in a user's claim, `in`, the size of a set and each item of `all`, `any` or
`sum` become terms, or a condition on each of twelve seats would make thousands of paths.
"""

import ast
from functools import lru_cache
from operator import attrgetter
from types import CodeType, FunctionType

from spoons_verify.logic.terms import Unmodelled
from spoons_verify.smt.sources import nested, source_of, texts_of

_FOLDS = {
    "all": "__item__(lambda: not ({test}) or ({item}), True)",
    "any": "__item__(lambda: ({test}) and ({item}), True)",
    "sum": "__item__(lambda: ({item}) if ({test}) else 0, False)",
}


def _asks_identity(node: ast.AST) -> bool:
    match node:
        case ast.Compare(ast.Call(ast.Name("type")), [_]):  # Its result is never a proxy.
            return False
    return isinstance(node, ast.Compare) and any(type(x) in (ast.Is, ast.IsNot) for x in node.ops)


class _Identities(ast.NodeTransformer):
    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        if not _asks_identity(self.generic_visit(node)):
            return node
        links: list[ast.expr] = []
        for one, operator, other in zip([node.left, *node.comparators], node.ops, node.comparators):  # noqa: B905
            call = _call("__is__", one, other)
            ways = {ast.Is: call, ast.IsNot: ast.UnaryOp(ast.Not(), call)}
            links.append(ways.get(type(operator), ast.Compare(one, [operator], [other])))
        return ast.copy_location(ast.BoolOp(ast.And(), links) if links[1:] else links[0], node)


class _Terms(ast.NodeTransformer):
    def visit(self, node: ast.AST) -> ast.AST:
        match self.generic_visit(node):
            case ast.Compare(item, [ast.In()], [among]):
                return _call("__in__", item, among)
            case ast.Compare(item, [ast.NotIn()], [among]):
                return _call("__no__", _call("__in__", item, among))
            case ast.Call(ast.Name("len"), [ast.Call(ast.Name("set"), [given], [])], []):
                return _call("__distinct__", given)
            case ast.Call(ast.Name("len"), [ast.SetComp(item, sources) as made], []):
                return _call("__distinct__", ast.copy_location(ast.ListComp(item, sources), made))
            case ast.Call(ast.Name("len"), [ast.ListComp() as kept], []):
                return _folded("sum", kept, "({}, 1)[1]")  # To work the item out may raise.
            case ast.Call(ast.Name(fold), [ast.GeneratorExp() | ast.ListComp() as items], []):
                return _folded(fold, items) if fold in _FOLDS else node
        return node


def _folded(fold: str, items: ast.GeneratorExp | ast.ListComp, value: str = "{}") -> ast.expr:
    source, item = items.generators[-1], value.format(ast.unparse(items.elt))
    if not any(isinstance(each, ast.NamedExpr) for each in ast.walk(items)):
        test = " and ".join(f"({ast.unparse(each)})" for each in source.ifs) or "True"
        item, source.ifs = _FOLDS[fold].format(test=test, item=item), []
    old, items.elt = items.elt, ast.parse(item, mode="eval").body
    for node in ast.walk(items.elt):
        ast.copy_location(node, old)
    return _call(fold, items)


def _call(name: str, *arguments: ast.expr) -> ast.expr:
    return ast.copy_location(ast.Call(ast.Name(name, ast.Load()), [*arguments], []), arguments[0])


@lru_cache(maxsize=50)
def _compiled(source: str, file: str, folds: bool) -> list[CodeType]:
    tree = ast.parse(source)
    bound = {getattr(x, key, "") for x in ast.walk(tree) for key in ("name", "asname", "arg")}
    bound |= {x.id for x in ast.walk(tree) if type(x) is ast.Name and type(x.ctx) is not ast.Load}
    tree = _Identities().visit(tree)
    if folds and bound.isdisjoint({*_FOLDS, "len", "set"}):
        _Terms().visit(tree)
    return [*nested(compile(ast.fix_missing_locations(tree), file, "exec", dont_inherit=True))]


def rewritten(function: FunctionType, *, folds: bool) -> CodeType | None:
    """The function's code with the stand-ins, or None if it needs none."""
    texts, code = texts_of(function), function.__code__
    asks = any(_asks_identity(node) for text in texts for node in text.parents)
    if not asks and not (folds and texts):
        return None
    key = attrgetter("co_qualname", "co_firstlineno", "co_freevars")
    codes = _compiled(source_of(code.co_filename), code.co_filename, folds)
    found = [new for new in codes if key(new) == key(code)]
    if asks and len(found) != 1:
        raise Unmodelled("has `is` in a lambda that shares its line", "give it a line of its own")
    return found[0] if len(found) == 1 else None
