"""What may lie behind a wrong line."""

from collections.abc import Iterator, Reversible

from spoons import Dealt, Leave, Move, Reshuffled, State
from spoons_verify.logs.entries import Entry
from spoons_verify.logs.judging import SCOPES
from spoons_verify.referee.unasked import settle


def hints_for(
    entry: Entry, state: State | None, version: int, earlier: Reversible[tuple[int, State]]
) -> Iterator[str]:
    """`earlier` holds the last lines that changed the state, each with the state before it."""
    request, said = entry.request, entry.said
    if version == 1 and settle(state, request, said, SCOPES[2]):
        yield 'With "format":2 in the header, the shuffle on this line would be right.'
    elif not isinstance(request, Move | Leave) or said.error:
        return
    elif not said.state:
        if any(isinstance(event, Dealt | Reshuffled) for event in said.events or ()):
            yield 'An unasked shuffle needs "format":2, and "state" on its line.'
    elif line := next(
        (n for n, old in reversed(earlier) if settle(old, request, said, SCOPES[2])), 0
    ):
        yield (
            f"This line would be right in the state before line {line}. If two actions were "
            "applied to one state, hold the table's lock from reading the state to logging it."
        )
