"""A claim about a value that no game has is true, but is not what its author meant to ask."""

import ast
from collections.abc import Iterable
from types import FunctionType

from spoons_verify.claims.values import DECK, OPTIONS, PHASES, RANKS, SUITS
from spoons_verify.smt.obstacles import Obstacle
from spoons_verify.smt.sources import nodes_of

_OF_CARDS = ("card", "drawn", "hand", "waiting", "stock", "discard", "deck", "order")
_VALUES = {"phase": PHASES, **OPTIONS, **dict.fromkeys(_OF_CARDS, DECK)}
_A_CARD = f"a card is a rank from {RANKS} and a suit from {SUITS}"


def misspelling_in(functions: Iterable[FunctionType]) -> Obstacle | None:
    for function in functions:
        for node in nodes_of(function):
            match node:
                case ast.Compare(_, [ast.In() | ast.NotIn()], [ast.Attribute(_, "card" | "drawn")]):
                    continue  # A search for a rank or a suit in one card.
                case ast.Match(subject):
                    pairs = [(subject, v) for case in node.cases for v in _values_in(case.pattern)]
                case ast.Compare(left, _, [right]):
                    pairs = [(left, right), (right, left)]
                case ast.Call(ast.Attribute(pile, "count"), [card]):
                    pairs = [(pile, card)]
                case _:
                    continue
            for field, given in pairs:
                if what := _misspelt(field, given):
                    return Obstacle(function.__code__.co_filename, node.lineno, what, "", True)
    return None


def _values_in(pattern: ast.pattern) -> list[ast.expr]:
    patterns = pattern.patterns if isinstance(pattern, ast.MatchOr) else [pattern]
    return [each.value for each in patterns if isinstance(each, ast.MatchValue)]


def _misspelt(field: ast.expr, given: ast.expr) -> str | None:
    for each in given.elts if isinstance(given, ast.Tuple | ast.List | ast.Set) else [given]:
        match field, each:
            case ast.Attribute(attr=name), ast.Constant(str(text)) if name in _VALUES:
                if text not in (values := _VALUES[name]):
                    known = _A_CARD if values is DECK else f"it is {' or '.join(map(repr, values))}"
                    return f"compares `{name}` with {text!r}, but {known}"
            case ast.Subscript(), ast.Constant(str(text)) if text[:2] == "10":
                return f"compares `{ast.unparse(field)}` with {text!r}, but {_A_CARD}"
    return None
