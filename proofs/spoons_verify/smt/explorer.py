"""Runs a function on symbolic values once for each way that its branches can go."""

from collections.abc import Callable, Iterator
from typing import TypeVar, cast

from spoons_verify.logic.terms import DECIDE, Unmodelled

T = TypeVar("T")

Choices = dict[str, bool]
"""Each condition met on a path, in order, and which way it went."""

Ways = Callable[[Choices, str], tuple[bool, ...]]
"""The ways that a condition can go after the forks taken so far. It need not be right."""

LONGEST_PATH = 2000
"""More branches on one path than this come of a loop that does not end."""

FEWER_PATHS = (
    "in a loop over the seats use `all`, `any` or `sum` in place of `if`, and do not count through "
    "a pile"
)


class TooManyPaths(Unmodelled):
    pass


def both_ways(forks: Choices, condition: str) -> tuple[bool, ...]:
    return True, False


def explore(
    run: Callable[[], T], ways: Ways, most: int, given: Choices, forked: Choices
) -> Iterator[tuple[Choices, Choices, T]]:
    """Each path's choices beyond those `given`, its forks, and what `run` returned on it.

    The choices include those that `ways` said were forced. So if the paths can be shown to cover
    every input, `ways` need not be trusted.
    """
    pending: list[tuple[Choices, Choices]] = [({}, forked)]
    choices, forks = pending[0]
    paths, stopped = 1, cast(TooManyPaths | None, None)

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


def literals(choices: Choices) -> list[str]:
    return [condition if way else f"(not {condition})" for condition, way in choices.items()]


def conjunction(formulas: list[str]) -> str:
    return f"(and true {' '.join(formulas)})" if formulas else "true"


def disjunction(formulas: list[str]) -> str:
    return f"(or false {' '.join(formulas)})" if formulas else "false"
