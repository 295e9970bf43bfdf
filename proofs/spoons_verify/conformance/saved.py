"""Failures as trace files: saving them, and reading a file's games to play them again."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from spoons_verify.conformance.leaks import leak_trace
from spoons_verify.files import CannotRun, check_outputs, write_file
from spoons_verify.play.capabilities import Capabilities
from spoons_verify.protocol import codec
from spoons_verify.protocol.exchange import Exchange, Game, answer_all, games_in
from spoons_verify.protocol.rulebook import rulebook
from spoons_verify.protocol.trace_format import trace_lines
from spoons_verify.reports.failure import Failure
from spoons_verify.reports.verdict import CheckVerdict
from spoons_verify.text import counted


def saved_as(rule: str, folder: str) -> Path:
    return Path(folder) / f"{rule}.jsonl"


def _trace_of(failure: Failure) -> bytes:
    """The game as the rules play it, whatever the port made of it, so it can serve as a vector."""
    if "viewer" in failure.fields or failure.twin:
        return leak_trace(failure)
    game = answer_all(step.request for step in failure.game)
    return b"".join(trace_lines(game, name=failure.rule, description=failure.message))


def rule_saved_in(path: Path) -> str | None:
    """The rule whose failure `--save` wrote to this file, if it did."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        if path.is_file():
            with path.open("rb") as stream:
                name: str = codec.decode(stream.readline(codec.MAX_LINE))["name"]
            return name if name in rulebook() else None
    return None


def save(failures: Iterable[Failure], folder: str, inputs: list[str | None]) -> None:
    """Write each rule's trace, and remove those that an earlier run saved. Inputs are spared."""
    traces = {each.rule: _trace_of(each) for each in reversed([*failures]) if each.game}
    for rule in rulebook():
        path = saved_as(rule, folder)
        try:
            check_outputs([str(path)], inputs)
        except CannotRun:
            if rule in traces and rule_saved_in(path) != rule:
                raise
            continue
        if rule in traces:
            write_file(path, traces[rule])
        elif rule_saved_in(path) == rule:
            try:
                path.unlink()
            except OSError as error:
                raise CannotRun(f"cannot remove the old failure {path}: {error.strerror}") from None


def playable(
    name: str, exchanges: list[Exchange], capabilities: Capabilities, verdict: CheckVerdict
) -> list[Game]:
    """The file's games as far as the port may be sent them. The verdict is told of the rest."""
    if not capabilities.takes_decks:
        raise CannotRun(
            "nothing to replay: a port that shuffles for itself cannot be given a trace's decks; "
            "add the feature arrange, or run the kit again without --replay"
        )
    recorded = list(games_in(exchanges))
    games = list(filter(None, map(capabilities.fitted, recorded)))
    sent = {id(exchange) for game in games for exchange in game}
    steps = sum(id(exchange) not in sent for exchange in exchanges)
    if not steps:
        return games
    left_out = (
        f"{len(recorded) - len(games):,} of the file's {counted(len(recorded), 'game')} and "
        f"{steps:,} of its {counted(len(exchanges), 'step')} were left out, since they lie outside "
        "what the port's hello asks for"
    )
    if all(len(game) == 1 for game in games):
        raise CannotRun(f"nothing to replay: {left_out}")
    if id(exchanges[-1]) not in sent and rule_saved_in(Path(name)):
        raise CannotRun(f"the failing step cannot be replayed: {left_out}")
    verdict.limit(f"{left_out}.")
    return games
