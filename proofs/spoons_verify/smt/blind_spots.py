"""Python answers some questions without asking a proxy. The engine must not put them."""

import ast
from collections.abc import Iterator
from inspect import getsource

import spoons
from spoons import arguments
from spoons_verify.smt.stand_ins import engine_modules

_UNSEEN_NAMES = {"type", "id", "hasattr", "getattr", "issubclass", "callable", "suppress"}


def blind_spots() -> list[str]:
    """Each place where the engine could take a branch that the explorer would not see."""
    return [
        f"{module.__name__}, line {line}, uses {what}"
        for module in engine_modules()
        if module is not arguments  # Its checks have stand-ins.
        for line, what in unseen_branches(getsource(module))
    ]


def unseen_branches(source: str) -> Iterator[tuple[int, str]]:
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Compare(ops=ops) if any(isinstance(op, ast.Is | ast.IsNot) for op in ops):
                yield node.lineno, "`is`"
            case ast.Match():
                yield node.lineno, "`match`"
            case ast.Global() | ast.Nonlocal():
                yield node.lineno, "a variable that outlives a call"
            case ast.Name(id=name) if name in _UNSEEN_NAMES:
                yield node.lineno, f"`{name}`"
            case ast.ExceptHandler(type=caught) if not _is_engine_class(caught):
                yield node.lineno, "`except` for something other than the engine's own errors"
            case ast.Call(func=ast.Name(id="isinstance"), args=[_, kind]):
                if not _is_engine_class(kind):
                    yield node.lineno, "`isinstance` with something other than the engine's classes"


def _is_engine_class(node: ast.expr | None) -> bool:
    """No proxy stands for an instance of these, so Python's answer about them is the true one."""
    if isinstance(node, ast.BinOp):
        return _is_engine_class(node.left) and _is_engine_class(node.right)
    return isinstance(node, ast.Name) and isinstance(getattr(spoons, node.id, None), type)
