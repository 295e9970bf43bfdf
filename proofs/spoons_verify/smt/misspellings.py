"""A claim about a value that no game has is true, but is not what its author meant to ask."""

import ast
from collections.abc import Iterable
from itertools import permutations
from types import FunctionType

from spoons_verify.claims.values import DECK, OPTIONS, PHASES, RANKS, SUITS
from spoons_verify.smt.blind_spots import bodies_of
from spoons_verify.smt.obstacles import Obstacle

_OF_CARDS = ("card", "drawn", "hand", "waiting", "stock", "discard", "deck", "order")
_VALUES = {"phase": PHASES, **OPTIONS, **dict.fromkeys(_OF_CARDS, DECK)}
_A_CARD = f"a card is a rank from {RANKS} and a suit from {SUITS}"


def misspelling_in(functions: Iterable[FunctionType]) -> Obstacle | None:
    for function in functions:
        for node in (node for body in bodies_of(function) for node in ast.walk(body)):
            match node:
                case ast.Compare(left, _, [right]):
                    pairs = [*permutations((left, right))]
                case ast.Call(ast.Attribute(pile, "count"), [card]):
                    pairs = [(pile, card)]
                case _:
                    continue
            for field, given in pairs:
                if what := _misspelt(field, given):
                    return Obstacle(function.__code__.co_filename, node.lineno, what, "", True)
    return None


def _misspelt(field: ast.expr, given: ast.expr) -> str | None:
    if not isinstance(field, ast.Attribute) or not (values := _VALUES.get(field.attr)):
        return None
    for each in given.elts if isinstance(given, ast.Tuple | ast.List | ast.Set) else [given]:
        if isinstance(each, ast.Constant) and type(each.value) is str and each.value not in values:
            known = _A_CARD if values is DECK else f"it is {' or '.join(map(repr, values))}"
            return f"compares `{field.attr}` with {each.value!r}, but {known}"
    return None
