"""Makes the mutants: cosmic-ray's operators, and a few for slips that those do not imitate."""

import ast
import re
from itertools import count
from pathlib import Path
from typing import NamedTuple

from cosmic_ray.mutating import mutate_code
from cosmic_ray.plugins import get_operator, operator_names

import spoons

MODULES = ("cards", "state", "dealing", "passing", "grabbing", "scoring", "machine", "views")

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
    ("same", "left"),
    ("any_hand", "own_hand"),
    ("game_over", "round_in_progress", "not_dealt"),
    ("unknown_player", "player_out"),
    ("already_looking", "stock_empty", "nothing_waiting", "already_has_spoon"),
    ("nothing_drawn", "card_not_held"),
    ("stock_not_empty", "discard_empty", "bad_order", "bad_deck"),
]


class Mutant(NamedTuple):
    module: str
    name: str
    source: str


def mutants():
    """Every distinct mutant of the body of one of the engine's functions."""
    for module in MODULES:
        source = (Path(spoons.__file__).parent / f"{module}.py").read_text("utf-8")
        original = ast.unparse(ast.parse(source))
        seen = {original}
        for mutated in (*by_cosmic_ray(source), *by_slips(source)):
            text = ast.unparse(ast.parse(mutated))
            if text not in seen and (change := described(original, text)):
                seen.add(text)
                yield Mutant(module, f"{module}.{change}", text)


def described(original, mutated):
    """The function and its changed line, or None if the change is outside any function."""
    function = None
    for old, new in zip(original.splitlines(), mutated.splitlines(), strict=True):
        if old != new:
            same_again = original.splitlines().count(old) > 1
            where = (
                f" (for {old.strip()})"
                if same_again or new.strip() in ("if True:", "if False:", "pass")
                else ""
            )
            return function and f"{function}: {new.strip()}{where}"
        if old and not old.startswith(" "):
            function = (found := re.match(r"def (\w+)", old)) and found[1]
    return None


def by_cosmic_ray(source):
    for name in sorted(filter(COSMIC_RAY.fullmatch, operator_names())):
        for occurrence in count():
            if (mutated := mutate_code(source, get_operator(name)(), occurrence)) is None:
                break
            if not re.search(r"not \w+ :=", mutated):  # AddNot does not know to bracket these.
                yield mutated


def by_slips(source):
    tree = ast.parse(source)
    for function in (node for node in tree.body if isinstance(node, ast.FunctionDef)):
        for node in ast.walk(function):
            for field, value in slips(node, function):
                kept = getattr(node, field)
                setattr(node, field, value)
                yield ast.unparse(ast.fix_missing_locations(tree))
                setattr(node, field, kept)
            if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
                node.left, node.right = node.right, node.left
                yield ast.unparse(tree)
                node.left, node.right = node.right, node.left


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
            yield from (("value", other) for other in look_alikes(text)[:1])
        case ast.Name(id=name, ctx=ast.Load()):
            bound = {"all", *bound_before(node, function)}
            yield from (("id", other) for other in look_alikes(name) if other in bound)
    for index, statement in enumerate(
        getattr(node, "body", []) if isinstance(node, ast.stmt) else []
    ):
        if isinstance(statement, ast.Raise | ast.AugAssign):
            yield "body", [*node.body[:index], ast.Pass(), *node.body[index + 1 :]]


def look_alikes(name):
    group = next((group for group in LOOK_ALIKES if name in group), (name,))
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
