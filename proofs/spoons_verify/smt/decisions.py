"""The paths of one case as a tree of decisions, and formulas that have the shape of that tree."""

from collections.abc import Callable, Iterable
from itertools import count
from typing import Any, Generic, TypeVar

from msgspec import Struct

from spoons_verify.smt.explorer import Choices
from spoons_verify.smt.solver import Undecided

P = TypeVar("P")


class Formula(Struct, frozen=True):
    """`text` may use the names that `definitions` gives to its parts."""

    definitions: str
    text: str


class Tree(Generic[P]):
    """A node is a list: the condition, the branch where it holds, and the other. None is a gap."""

    def __init__(self, paths: Iterable[tuple[Choices, P]]) -> None:
        self._top: list[Any] = [None]
        self._numbers = count()
        for choices, path in paths:
            node, side = self._top, 0
            for condition, way in choices.items():
                node[side] = node[side] or [condition, None, None]
                node, side = node[side], 1 if way else 2
                if type(node) is not list or node[0] != condition:
                    raise Undecided("the code took different branches on the same input")
            if node[side] is not None:
                raise Undecided("the code took different branches on the same input")
            node[side] = path

    def formula(self, on_path: Callable[[P], str], in_gap: str | None = None) -> Formula:
        """What `on_path` says for the path that the input takes, and `in_gap` if it takes none.

        Without `in_gap`, the formula is good only once the gaps are known to be empty.
        """
        names: dict[str, str] = {"true": "true", "false": "false"}

        def named(text: str) -> str:
            if text not in names:
                names[text] = f"part{next(self._numbers)}"
            return names[text]

        def build(node: Any) -> str | None:
            if type(node) is not list:
                return in_gap if node is None else named(on_path(node))
            then, otherwise = build(node[1]), build(node[2])
            if then is None or otherwise is None or then == otherwise:
                return then or otherwise
            return named(f"(ite {named(node[0])} {then} {otherwise})")

        text = build(self._top[0]) or "true"
        parts = (f"(define-fun {name} () Bool {part})\n" for part, name in [*names.items()][2:])
        return Formula("".join(parts), text)
