"""Stops a loop that does not end, after the same work on every machine.

Counting is slow, so it is done only in the files that could hold such a loop.
"""

import ast
import sys
from collections.abc import Callable
from itertools import count, cycle, repeat
from types import FrameType, FunctionType
from typing import Any

from spoons_verify.smt.sources import texts_of

MOST_STEPS = 1_000_000
"""Of the interpreter, in one call of one function."""

COUNTED_FILES: set[str] = set()


class Endless(BaseException):
    """A call has not come back."""


def may_not_end(function: FunctionType) -> bool:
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


def counted(function: Callable[..., Any], *arguments: object) -> Any:
    """Call the function, and raise `Endless` in any call of a counted file that runs too long."""
    tracing = sys.gettrace()
    sys.settrace(_on_call)
    try:
        return function(*arguments)
    finally:
        sys.settrace(tracing)


def _on_call(frame: FrameType, event: str, argument: object) -> Any:
    if frame.f_code.co_filename not in COUNTED_FILES:
        return None
    frame.f_trace_opcodes, steps = True, count()

    def on_step(frame: FrameType, event: str, argument: object) -> Any:
        if next(steps) > MOST_STEPS:
            raise Endless
        return on_step

    return frame.f_trace or on_step  # A generator keeps its count when it is resumed.
