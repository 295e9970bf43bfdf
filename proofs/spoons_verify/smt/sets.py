"""Finds where a set's order could show. It differs between processes, and a proof sees only one."""

import ast
from collections.abc import Iterator

from spoons_verify.smt.blind_spots import Lookup, Spot

_BLIND_TO_ORDER = ("all", "any", "bool", "frozenset", "len", "max", "min", "set", "sorted", "sum")
_GIVING_SETS = ("copy", "difference", "intersection", "symmetric_difference", "union")


def spots_in_sets(nodes: list[ast.AST], lookup: Lookup) -> Iterator[Spot]:
    """`nodes` are all the nodes in one function, or outside all the functions of one module."""
    parents = {child: node for node in nodes for child in ast.iter_child_nodes(node)}
    names: set[str] = set()

    def is_set(node: ast.AST | None) -> bool:
        match node:
            case ast.Set() | ast.SetComp() | ast.Call(ast.Name("set" | "frozenset")):
                return True
            case ast.Call(ast.Attribute(owner, method)) if method in _GIVING_SETS:
                return is_set(owner)
            case ast.BinOp(one, _, other) | ast.IfExp(_, one, other):
                return is_set(one) or is_set(other)
            case ast.BoolOp(_, values):
                return any(map(is_set, values))
            case ast.NamedExpr(_, value):
                return is_set(value)
            case ast.Name(name, ast.Load()) if name in names:
                return True
        return isinstance(node, ast.expr) and type(lookup(node)) in (set, frozenset)

    def hides_order(node: ast.AST) -> bool:
        match parent := parents.get(node):
            case ast.Call(ast.Name(called), _, []):
                return called in _BLIND_TO_ORDER
            case ast.Call(ast.Attribute(owner)):
                return is_set(owner)
            case ast.Attribute(attr=method):
                return method != "pop"
            case ast.comprehension() if node is parent.iter:
                return is_set(parents[parent]) or hides_order(parents[parent])
            case ast.Starred():
                return is_set(parents[parent])
            case ast.AugAssign(target):
                return type(target) is ast.Name and (target.id in names or is_set(target))
            case ast.Assign([target]) | ast.AnnAssign(target) | ast.NamedExpr(target):
                return type(target) is ast.Name and is_set(node)
            case ast.BinOp() | ast.BoolOp() | ast.Compare() | ast.IfExp():
                return is_set(node)
        return isinstance(parent, ast.If | ast.While | ast.UnaryOp | ast.comprehension)

    for node in sorted(nodes, key=lambda node: getattr(node, "lineno", 0)):
        match node:
            case ast.Assign([target], value) | ast.AnnAssign(target, _, value) if is_set(value):
                names.add(ast.unparse(target))
            case ast.NamedExpr(target, value) if is_set(value):
                names.add(target.id)
    for node in nodes:
        if isinstance(node, ast.expr) and is_set(node) and not hides_order(node):
            yield node.lineno, "may depend on the order of a set", "use a tuple, or `sorted`"
