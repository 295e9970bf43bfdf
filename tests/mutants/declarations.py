"""Slips in what the engine declares, and in the Python values that it builds."""

import ast
from itertools import pairwise

from spoons.rules import OPTIONS
from tests.mutants.logic import functions

FORGETFUL_CACHE = """
def cached_by_last_argument(function, results={}):
    def lookup(*arguments, **named):
        key = function, (*arguments, *named.values())[-1]
        if key not in results:
            results[key] = function(*arguments, **named)
        return results[key]
    return lookup
"""


def constants(tree):
    """Numbers, the cards, the names of phases, options and refusals, and rule IDs."""
    for statement in (*tree.body, *(s for kind in classes(tree) for s in kind.body)):
        if not isinstance(statement, ast.Assign | ast.AnnAssign) or statement.value is None:
            continue
        value = statement.value
        if isinstance(value, ast.Dict):  # Each refusal is given the rule of another.
            rules = [grounds.elts[0] for grounds in value.values if isinstance(grounds, ast.Tuple)]
            for rule in rules:
                yield rule, "value", next(r.value for r in rules if r.value != rule.value)
        elif statement in tree.body or isinstance(statement, ast.Assign):
            yield from (edit for node in ast.walk(value) for edit in _constant(node))


def _constant(node):
    match node:
        case ast.Constant(value=int(number)):
            yield from ((node, "value", number + change) for change in (1, -1))
        case ast.Constant(value=str(text)) if text.isupper() and text.isalnum():
            wrong = text[:-1], text[:-1] + "X", text[:-1] + text[0], text[::-1]
            yield from ((node, "value", each) for each in wrong)
        case ast.Constant(value=str(text)) if text.isidentifier() and text.islower():
            yield node, "value", text + "s"
        case ast.GeneratorExp(generators=[one, other]):
            yield node, "generators", [other, one]


def defaults(tree):
    for field in (field for kind in classes(tree) for field in _fields(kind) if field.value):
        default = field.value.value
        others = OPTIONS.get(field.target.id, (default[:-1], default.lower()))
        yield from ((field.value, "value", other) for other in others if other != default)


def tags(tree):
    for keyword in _keywords(tree, "tag"):
        yield keyword.value, "value", keyword.value.value + "s"


def field_order(tree):
    for kind in classes(tree):
        for one, other in pairwise(_fields(kind)):
            swapped = {one: other, other: one}
            yield kind, "body", [swapped.get(statement, statement) for statement in kind.body]


def containers(tree):
    """Values that compare or print much as the right ones do, and records that can be changed."""
    yield from ((keyword.value, "value", False) for keyword in _keywords(tree, "frozen"))
    for statement in (statement for function in functions(tree) for statement in function.body):
        for node in _values(statement):
            match node:
                case ast.Call(func=ast.Name(id="tuple")):
                    yield node.func, "id", "list"
                case ast.Call(func=ast.Name(id="bool"), args=[argument]):
                    yield node, None, argument
                case ast.Tuple(ctx=ast.Load()):
                    yield node, None, ast.List(node.elts, ast.Load())
                case ast.keyword(value=ast.Constant(value=None | False | True | 0 as value)):
                    alike = {"None": "", "False": 0, "True": 1, "0": False}[repr(value)]
                    yield node.value, "value", alike


def caches(tree):
    """A cache that hands everyone the same list or iterator, or that forgets an argument."""
    first = next(n for n, node in enumerate(tree.body) if not isinstance(node, ast.Expr))

    def decorated(function, helper, *decorators):
        names = [ast.parse(decorator, mode="eval").body for decorator in decorators]
        twin = ast.FunctionDef(**{**vars(function), "decorator_list": names})
        body = [twin if statement is function else statement for statement in tree.body]
        return tree, "body", [*body[:first], *ast.parse(helper).body, *body[first:]]

    for function in (node for node in tree.body if isinstance(node, ast.FunctionDef)):
        returns = ast.unparse(function.returns)
        if len(function.args.args) > 1 and returns != "None":
            yield decorated(function, FORGETFUL_CACHE, "cached_by_last_argument")
        if returns.startswith(("tuple[", "Cards")):
            for kind in "list", "iter":
                helper = f"as_{kind} = lambda function: lambda *given: {kind}(function(*given))"
                yield decorated(
                    function, f"import functools; {helper}", "functools.cache", f"as_{kind}"
                )


def classes(tree):
    return [node for node in tree.body if isinstance(node, ast.ClassDef)]


def _fields(kind):
    return [statement for statement in kind.body if isinstance(statement, ast.AnnAssign)]


def _keywords(tree, name):
    return (keyword for kind in classes(tree) for keyword in kind.keywords if keyword.arg == name)


def _values(node):
    """All below a node, but for annotations and the right side of `a, b = c, d`."""
    for name, child in ast.iter_fields(node):
        for each in child if isinstance(child, list) else [child]:
            if isinstance(each, ast.AST) and name not in ("annotation", "returns"):
                if not (isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Tuple)):
                    yield each
                yield from _values(each)
