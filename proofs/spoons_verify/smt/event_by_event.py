"""If one comprehension is all that sees the events, what holds of one holds of any number."""

import ast
from types import FunctionType

import spoons
from spoons_verify.smt.obstacles import Obstacle, defined_at
from spoons_verify.smt.sources import Text, texts_of


def obstacle_in_view_events() -> Obstacle | None:
    function = spoons.view_events
    if isinstance(function, FunctionType) and any(map(_takes_each_by_itself, texts_of(function))):
        return None
    return Obstacle(
        *defined_at(function),
        "may let one event change how another is seen",
        "end in `return tuple(view_event(event, player) for event in events)`, and use `events` "
        "nowhere else",
    )


def _takes_each_by_itself(text: Text) -> bool:
    events, *player = (each.arg for each in text.root.args.args[:2])
    uses = [node for node in text.parents if isinstance(node, ast.Name) and node.id == events]
    for node in text.parents:
        match node:
            case ast.Return(
                ast.Call(
                    ast.Name("tuple"),
                    [ast.GeneratorExp(ast.Call(each, arguments, []), [source])]
                    | [ast.ListComp(ast.Call(each, arguments, []), [source])],
                )
            ) if uses == [source.iter] and not source.ifs and text.value(each):
                return {*map(ast.unparse, arguments)} <= {*player, ast.unparse(source.target)}
    return False
