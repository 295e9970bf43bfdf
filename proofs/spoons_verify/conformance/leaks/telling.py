"""A leak in plain words: which secret got out, to whom and where."""

from collections.abc import Iterator, Sequence

from spoons import State
from spoons_verify.conformance.leaks.outcome import RULE
from spoons_verify.conformance.leaks.parts import ABSENT, value_of
from spoons_verify.conformance.leaks.watcher import Leak
from spoons_verify.play.twins.pair import TwinGames, state_after, twins_of
from spoons_verify.recognition.paths import path_text
from spoons_verify.reports.failure import Failure, Twin
from spoons_verify.text import counted

_MOST_DIFFERENCES = 6


def as_failure(leak: Leak, stderr: Sequence[str], unshrunk: str | None = None) -> Failure:
    """`unshrunk` is what to say if the twins were not cut down in full."""
    original, path = leak.twins.original, path_text(leak.part.path, "view")
    played = twins_of(*leak.as_played, original.viewer, original.capabilities, leak.twins.secret)
    twins = played or leak.twins
    viewer, (first, second) = twins.original.viewer, twins.games
    is_out = viewer in state_after(first[-1]).out
    who = f"player {viewer}, who is out," if is_out else f"player {viewer}"
    hints = [f"Player {viewer} must not be able to tell these games apart. {_differences(twins)}"]
    if unshrunk:
        hints.append(unshrunk)
    return Failure(
        RULE,
        f"{who} learns {twins.secret} from {path}",
        path,
        value_of(leak.part.first),
        value_of(leak.part.second),
        missing=leak.part.second == ABSENT,
        game=first,
        twin=Twin(second, viewer, (value_of(leak.views[0]), value_of(leak.views[1]))),
        hints=hints,
        stderr=stderr,
        fields={"secret": twins.secret, "repeats": "alone", "minimal": not unshrunk},
    )


def _differences(twins: TwinGames) -> str:
    first, second = twins.games
    found = list(_between(state_after(first[-1]), state_after(second[-1])))
    if not found:
        return "They end in the same state, and differ only in how they came to it."
    if (more := len(found) - _MOST_DIFFERENCES) > 0:
        found[_MOST_DIFFERENCES:] = [f"and {more} more"]
    return f"At the end they differ only in this: {'; '.join(found)}."


def _between(one: State, other: State) -> Iterator[str]:
    for ours, theirs in zip(one.seats, other.seats, strict=True):
        player = f"player {ours.player}"
        if ours.spoon != theirs.spoon:
            yield f"{player} has a spoon in game {'A' if ours.spoon else 'B'} only"
        yield from _in_heap(f"{player} holds", ours.hand, theirs.hand)
        yield from _in_heap(f"{player} has drawn", [ours.drawn or ""], [theirs.drawn or ""])
        yield from _in_row(f"{player}'s queue", ours.waiting, theirs.waiting)
    yield from _in_row("the stock", one.stock, other.stock)
    yield from _in_heap("the discards have", one.discard, other.discard)


def _in_heap(subject: str, ours: Sequence[str], theirs: Sequence[str]) -> Iterator[str]:
    if ours != theirs:
        only = [card for card in ours if card not in theirs], [c for c in theirs if c not in ours]
        first, second = only if only[0] else (ours, theirs)
        yield f"{subject} {' '.join(first)} in A and {' '.join(second)} in B"


def _in_row(pile: str, ours: Sequence[str], theirs: Sequence[str]) -> Iterator[str]:
    places = [n for n, pair in enumerate(zip(ours, theirs, strict=True)) if pair[0] != pair[1]]
    if len(places) > 3:
        yield f"{counted(len(places), 'card')} of {pile}"
        return
    for n in places:
        which = f"card {n + 1}" if n else "the next card"
        yield f"{which} of {pile} is {ours[n]} in A and {theirs[n]} in B"
