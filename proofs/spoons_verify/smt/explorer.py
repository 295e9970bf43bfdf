"""Runs a function on symbolic values once for each way that its branches can go."""

from collections.abc import Callable, Iterable, Iterator
from itertools import count
from typing import Any, Generic, NamedTuple, TypeVar

from spoons_verify.logic.terms import DECIDE, Unmodelled
from spoons_verify.smt.obstacles import Undecided

T = TypeVar("T")

Choices = dict[str, bool]
"""Each condition met on a path, in order, and which way it went."""
NONE: Choices = {}

Ways = Callable[[Choices, str], tuple[bool, ...]]
"""The ways that a condition can go after the forks taken so far. It need not be right."""

LONGEST_PATH = 2000
"""More branches on one path than this come of a loop that does not end."""

FEWER_PATHS = "use `all`, `any` or `sum` for an `if` on each seat, and do not count through a pile"
_FICKLE = "the code took different branches on the same input"


class TooManyPaths(Unmodelled):
    pass


def both_ways(forks: Choices, condition: str) -> tuple[bool, ...]:
    return True, False


def explore(
    run: Callable[[], T], ways: Ways, most: int, given: Choices = NONE, forked: Choices = NONE
) -> Iterator[tuple[Choices, Choices, T]]:
    """Each path's choices beyond those `given`, its forks, and what `run` returned on it.

    The choices include those that `ways` said were forced. So if the paths can be shown to cover
    every input, `ways` need not be trusted.
    """
    pending: list[tuple[Choices, Choices]] = [({}, forked)]
    choices, forks = pending[0]
    paths = 1
    stopped: TooManyPaths | None = None

    def decide(condition: str) -> bool:
        nonlocal forks, paths, stopped
        way = choices.get(condition)
        if way is None and (way := given.get(condition)) is None:
            way, *others = ways(forks, condition)
            paths += len(others)
            if paths > most or len(choices) > LONGEST_PATH:
                # Raised here, it names the line that branches.
                stopped = TooManyPaths(f"branches in more than {most:,} ways", FEWER_PATHS)
                raise stopped
            if others:
                pending.append((choices | {condition: not way}, forks | {condition: not way}))
                forks = forks | {condition: way}
            choices[condition] = way
        return way

    while pending:
        choices, forks = pending.pop()
        token = DECIDE.set(decide)
        try:
            result = run()
        finally:
            DECIDE.reset(token)
        if stopped:
            raise stopped
        yield choices, forks, result


def condition_of(choices: Choices) -> str:
    return conjunction([each if way else f"(not {each})" for each, way in choices.items()])


def conjunction(formulas: list[str]) -> str:
    return f"(and true {' '.join(formulas)})" if formulas else "true"


def disjunction(formulas: list[str]) -> str:
    return f"(or false {' '.join(formulas)})" if formulas else "false"


class Formula(NamedTuple):
    """`text` may use the names that `definitions` gives to its parts."""

    definitions: str
    text: str


class Tree(Generic[T]):
    """The paths. A node is a list of a condition and its two branches, and None is a gap."""

    def __init__(self, paths: Iterable[tuple[Choices, T]]) -> None:
        self._top: list[Any] = [None]
        self._numbers = count()
        for choices, path in paths:
            node, side = self._top, 0
            for condition, way in choices.items():
                node[side] = node[side] or [condition, None, None]
                node, side = node[side], 1 if way else 2
                if type(node) is not list or node[0] != condition:
                    raise Undecided(_FICKLE)
            if node[side] is not None:
                raise Undecided(_FICKLE)
            node[side] = path

    def formula(self, on_path: Callable[[T], str], in_gap: str | None = None) -> Formula:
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
