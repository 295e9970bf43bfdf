"""Every mutant of the engine, each with a name that says what was changed.

An operator yields edits of a module's tree: `(node, field, value)`, or `(node, None, other_node)`.
"""

import ast
import re
from collections import Counter
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import spoons
from tests.mutants.declarations import caches, constants, containers, defaults, field_order, tags
from tests.mutants.logic import logic

ENGINE = Path(spoons.__file__).parent
OPERATORS = logic, constants, defaults, tags, field_order, containers, caches


class Mutant(NamedTuple):
    module: str
    kind: str
    name: str
    source: str


def mutants():
    for path in sorted(ENGINE.glob("*.py")):
        tree = ast.parse(path.read_text("utf-8"))
        original = ast.unparse(tree)
        seen, names = {original}, Counter()
        for operator in OPERATORS if path.stem != "__init__" else ():
            for edit in [*operator(tree)]:
                with edited(*edit):
                    source = ast.unparse(ast.fix_missing_locations(tree))
                if source not in seen:
                    seen.add(source)
                    name = f"{path.stem}.{described(original, source)}"
                    names[name] += 1
                    if names[name] > 1:
                        name += f" ({names[name]})"
                    yield Mutant(path.stem, operator.__name__, name, source)


@contextmanager
def edited(node, field, value):
    kept = type(node), vars(node).copy()
    if field:
        setattr(node, field, value)
    else:
        node.__class__, node.__dict__ = type(value), vars(value).copy()
    yield
    node.__class__, node.__dict__ = kept


def described(original, mutated):
    """The function, class or constant, and its first changed line."""
    before, after = original.splitlines(), mutated.splitlines()
    if len(before) != len(after):
        decorators, function = re.search(r"^((?:@.*\n)+)def (\w+)", mutated, re.M).groups()
        return f"{function}: {' '.join(decorators.split())}"
    scope = owner = None
    for old, new in zip(before, after, strict=True):
        if definition := re.match(r"(?:def |class )?(\w+)", old):
            scope = owner = definition[1]
        elif method := re.match(r"    def (__\w+)", old):
            scope = f"{owner}.{method[1]}"
        if old != new:
            vague = before.count(old) > 1 or new.strip() in ("if True:", "if False:", "pass")
            start = next(n for n in range(len(old) + 1) if old[n : n + 1] != new[n : n + 1])
            shown = new.strip() if len(new) < 140 else f"…{new[max(start - 30, 0) : start + 30]}…"
            return f"{scope}: {shown} (for {old.strip()})" if vague else f"{scope}: {shown}"
    raise AssertionError("nothing was changed")
