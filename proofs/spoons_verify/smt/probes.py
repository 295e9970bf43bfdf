"""For each line of a user's property, the further property that no state reaches that line."""

import ast
import linecache
from collections.abc import Callable, Iterator
from copy import deepcopy
from inspect import getclosurevars
from types import CodeType, FunctionType
from typing import Any

from spoons_verify.claims import Theorem
from spoons_verify.claims.own import as_invariant, as_step_claim, claim_of, never_reached, reach
from spoons_verify.smt.sources import texts_of


def probes_of(theorem: Theorem) -> Iterator[tuple[int, Theorem]]:
    """Each with the number of its line."""
    claim = claim_of(theorem)
    for root in (x.root for x in texts_of(claim) if isinstance(x.root, ast.FunctionDef)):
        body = root.body[1:] if ast.get_docstring(root) is not None else root.body
        for line in sorted({node.lineno for statement in body for node in _run(statement)}):
            probe = never_reached(_stopping_at(line, root, claim))
            probe.__name__, probe.__module__ = f"{theorem.name}.line{line}", claim.__module__
            yield line, as_invariant(probe) if theorem.invariant else as_step_claim(probe)


def _run(node: ast.AST) -> Iterator[ast.stmt | ast.expr]:
    """The statements and expressions in whose place a call could stand."""
    if isinstance(node, ast.pattern) or isinstance(getattr(node, "ctx", None), ast.Store | ast.Del):
        return
    if isinstance(node, ast.stmt | ast.expr):
        yield node
    for child in () if isinstance(node, ast.JoinedStr) else ast.iter_child_nodes(node):
        yield from _run(child)


class _Stopper(ast.NodeTransformer):
    def __init__(self, stops: set[ast.AST]) -> None:
        self._stops = stops

    def visit(self, node: ast.AST) -> ast.AST:
        if node not in self._stops:
            return self.generic_visit(node)
        call = ast.Call(ast.Name("__reach__", ast.Load()), [], [])
        return ast.Expr(call) if isinstance(node, ast.stmt) else call


def _stopping_at(line: int, root: ast.FunctionDef, claim: FunctionType) -> Callable[..., Any]:
    """A copy of the function, with a source of its own, that raises `Reached` at that line."""
    copy = deepcopy(root)
    copy.decorator_list = []
    stops = {node for statement in copy.body for node in _run(statement) if node.lineno == line}
    source = ast.unparse(_Stopper({*stops}).visit(copy)) + "\n"
    file = f"{claim.__code__.co_filename}, {root.name} up to line {line}"
    linecache.cache[file] = len(source), None, source.splitlines(keepends=True), file
    codes = compile(source, file, "exec", dont_inherit=True).co_consts
    code = next(each for each in codes if isinstance(each, CodeType) and each.co_name == root.name)
    names = claim.__globals__ | dict(getclosurevars(claim).nonlocals) | {"__reach__": reach}
    function = FunctionType(code, names, argdefs=claim.__defaults__)
    function.__kwdefaults__ = claim.__kwdefaults__
    return function
