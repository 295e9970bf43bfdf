"""Slips in what the engine's functions do: cosmic-ray's, and some that it does not know."""

import ast
import re
from itertools import count

from cosmic_ray.mutating import mutate_code
from cosmic_ray.plugins import get_operator, operator_names

import spoons
from spoons.rules import OPTIONS

# The rest of cosmic-ray's swap in shifts, powers or `is`, or need arguments.
COSMIC_RAY = re.compile(
    r"core/(AddNot|NumberReplacer|ZeroIterationForLoop|Replace(True|False|And|Or)With\w+"
    r"|ReplaceUnaryOperator_Delete_Not|ReplaceComparisonOperator_(?!\w*Is)\w+"
    r"|ReplaceBinaryOperator_(Add_Sub|Sub_Add|Mul_Add|Mod_FloorDiv|Mod_Add))"
)

# Each name, field or string is swapped for the next in its group, which has the same type.
LOOK_ALIKES = [
    ("hand", "waiting"),
    ("stock", "discard"),
    ("player", "letters"),
    ("card", "drawn"),
    ("position", "left", "loser", "place"),
    ("seat", "neighbour", "other"),
    ("state", "after"),
    ("lap", "turn"),
    ("any", "all"),
    ("deal", "play", "over"),
    ("game_over", "round_in_progress", "not_dealt"),
    ("unknown_player", "player_out"),
    ("already_looking", "stock_empty", "nothing_waiting", "already_has_spoon", "too_early"),
    ("nothing_drawn", "card_not_held"),
    ("stock_not_empty", "discard_empty", "bad_order", "bad_deck", "four_in_hand"),
]


def logic(tree):
    """Function by function, since cosmic-ray parses its whole input anew for each mutant."""
    for function in functions(tree):
        for mutated in by_cosmic_ray(ast.unparse(function)):
            yield function, "body", ast.parse(mutated).body[0].body
        for node in ast.walk(function):
            yield from ((node, field, value) for field, value in slips(node, function))
            if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
                yield node, None, ast.BinOp(node.right, node.op, node.left)


def functions(tree):
    return (node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef))


def by_cosmic_ray(source):
    for name in sorted(filter(COSMIC_RAY.fullmatch, operator_names())):
        for occurrence in count():
            if (mutated := mutate_code(source, get_operator(name)(), occurrence)) is None:
                break
            if not re.search(r"not \w+ :=", mutated):  # AddNot does not know to bracket these.
                yield mutated


def slips(node, function):
    """The fields of a node that could be wrong, each with a wrong value."""
    match node:
        case ast.If() | ast.IfExp() if isinstance(node.test, ast.NamedExpr):
            yield "test", ast.UnaryOp(ast.Not(), node.test)
        case ast.If() | ast.IfExp():
            yield from (("test", ast.Constant(value)) for value in (True, False))
        case ast.Call(func=ast.Name(id="replace")):
            yield from (
                ("keywords", [k for k in node.keywords if k is not gone]) for gone in node.keywords
            )
        case ast.Attribute(attr=name):
            yield from (("attr", other) for other in look_alikes(name) if other in fields())
        case ast.Constant(value=str(text)):
            yield from (("value", other) for other in look_alikes(text, OPTIONS.values())[:1])
        case ast.Name(id=name, ctx=ast.Load()):
            bound = {"all", *bound_before(node, function)}
            yield from (("id", other) for other in look_alikes(name) if other in bound)
    for index, statement in enumerate(
        getattr(node, "body", []) if isinstance(node, ast.stmt) else []
    ):
        if isinstance(statement, ast.Raise | ast.AugAssign) or is_call(statement):
            yield "body", [*node.body[:index], ast.Pass(), *node.body[index + 1 :]]


def is_call(statement):
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call)


def look_alikes(name, first=()):
    group = next((group for group in (*first, *LOOK_ALIKES) if name in group), (name,))
    return [*group[group.index(name) + 1 :], *group[: group.index(name)]]


def fields():
    return {*spoons.Seat.__struct_fields__, *spoons.State.__struct_fields__}


def bound_before(node, function):
    """The arguments, and the names assigned on an earlier line of the function's own body."""
    yield from (argument.arg for argument in function.args.args)
    for statement in function.body:
        if isinstance(statement, ast.Assign) and statement.end_lineno < node.lineno:
            yield from (
                each.id for each in ast.walk(statement.targets[0]) if isinstance(each, ast.Name)
            )
