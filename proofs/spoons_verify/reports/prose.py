"""The verdict's parts in words, for the terminal, JUnit and the page alike."""

from collections.abc import Iterator, Sequence
from textwrap import wrap

from spoons import Draw, Pass
from spoons_verify.referee.narration import describe_state, narrate_game, narrate_rules, required
from spoons_verify.reports.failure import Failure, Twin
from spoons_verify.reports.verdict import (
    FAILED,
    NOT_CHECKED,
    PASSED,
    Caution,
    CheckVerdict,
    Subject,
)
from spoons_verify.text import command_line, counted, place, show

OUTCOMES = {PASSED: "PASSED", FAILED: "FAILED", NOT_CHECKED: "NOT CHECKED"}


def outcome(subject: Subject) -> str:
    """A fault that was found stands, even if the rest could not be checked."""
    return OUTCOMES[FAILED if subject.failures else subject.status]


def overall_outcome(verdict: CheckVerdict) -> str:
    return OUTCOMES[FAILED if any(s.failures for s in verdict.subjects) else verdict.status]


def summary(subject: Subject, *, strict: bool) -> str:
    words = f"{subject.name}: {subject.summary}"
    if not subject.warnings:
        return words
    words += f"; {counted(len(subject.warnings), 'warning')}"
    return f"{words}, fatal under --strict" if strict else words


def stale_message(rule: str) -> str:
    return f"{rule} is listed as a known failure, but does not fail: remove the stale entry"


def heading(failure: Failure) -> str:
    if failure.file is None and not failure.known:
        return f"FAIL {failure.rule}"
    words = f"{failure.rule}: {failure.message}"
    if failure.game_number is not None:
        words = f"game {failure.game_number} breaks {words}"
    if failure.file is not None:
        words = f"{where(failure)}: {words}"
    if failure.count > 1:
        words += f" ({failure.count:,} times in this game)"
    return f"KNOWN {words}" if failure.known else words


def where(failure: Failure) -> str:
    """The place of a failure in a file."""
    line = place(failure.file or "", failure.line)
    return line if failure.table is None else f"{line}, table {show(failure.table, 60)}"


def describe(failure: Failure) -> Iterator[str]:
    """The lines under a failure's heading."""
    if failure.file is not None:
        yield from _line_of_a_file(failure)
    else:
        yield from (*wrap(failure.sentence, 86), "")
        yield from _twin_games(failure, failure.twin) if failure.twin else _one_game(failure)
    yield from standard_error(failure.stderr)
    yield from remarks(failure)
    if failure.rerun:
        yield f"Rerun: {command_line(failure.rerun)}"


def remarks(failure: Failure) -> list[str]:
    if not failure.also:
        return [*failure.hints]
    return [*failure.hints, f"The same fault seems to affect {', '.join(failure.also)}."]


def standard_error(lines: Sequence[str]) -> list[str]:
    return ["The end of its standard error:", *(f"  | {line}" for line in lines)] if lines else []


def warning_lines(warning: Caution) -> list[str]:
    return [warning.message, *standard_error(warning.stderr)]


def _line_of_a_file(failure: Failure) -> Iterator[str]:
    if failure.game_number is not None:
        yield f"rule      {failure.sentence}"
    if failure.move:
        yield f"move      {required(failure.move)}"
    if failure.path:
        expected, actual = failure.shown()
        yield from (f"expected  {expected}", f"actual    {actual}")


def _one_game(failure: Failure) -> Iterator[str]:
    if move := failure.move:
        if move.before and not move.starts_game:
            yield f"The state before ({narrate_rules(move.before.rules)}):"
            yield from (f"  {line}" for line in describe_state(move.before))
        yield from (f"The step: {required(move)}", "", f"At that step, {failure.message}")
    elif failure.game:
        last = failure.game[-1]
        # A card that did move needs no such warning: the step reads as the request.
        moved = isinstance(last.request, Draw | Pass) and failure.path.startswith("state")
        words = None if moved and not last.error else required(last)
        yield from (*narrate_game(failure.game, words), "")
        yield f"At step {len(failure.game) - 1}, {failure.message}"
    else:
        yield failure.message
    if failure.path:
        expected, actual = failure.shown()
        yield from (f"  field     {failure.path}", f"  expected  {expected}")
        yield f"  actual    {actual}"


def _twin_games(failure: Failure, twin: Twin) -> Iterator[str]:
    yield from ("Game A", *narrate_game(failure.game), "", "Game B", *narrate_game(twin.game), "")
    yield failure.message
    first, second = failure.shown()
    yield from (f"  field      {failure.path}", f"  in game A  {first}", f"  in game B  {second}")
    if twin.views != (failure.expected, failure.actual):
        yield f"All that player {twin.viewer} is shown:"
        yield from (
            f"  in game {name}  {show(v)}" for name, v in zip("AB", twin.views, strict=True)
        )
