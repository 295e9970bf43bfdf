"""Failures as trace files: saving them, and reading a file's games to play them again."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from spoons_verify.conformance.failures import PortFailure
from spoons_verify.files import CannotRun, check_outputs, write_file
from spoons_verify.play.capabilities import Capabilities
from spoons_verify.protocol import codec
from spoons_verify.protocol.exchange import Exchange, Game, answer_all, games_in
from spoons_verify.protocol.rulebook import rulebook
from spoons_verify.protocol.trace_format import trace_lines
from spoons_verify.text import counted


def saved_as(rule: str, folder: str) -> Path:
    return Path(folder) / f"{rule}.jsonl"


def trace_of(fault: PortFailure) -> bytes:
    """The game with the right answers, so that it can serve as a vector."""
    # The kit plays on from a port's wrong state, but a trace cannot.
    by_the_rules = answer_all(step.request for step in fault.script)
    game, finding = by_the_rules if fault.after_a_mistake else fault.script, fault.finding
    return b"".join(trace_lines(game, name=finding.rule, description=finding.message))


def rule_saved_in(path: Path) -> str | None:
    """The rule whose failure `--save` wrote to this file, if it did."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        if path.is_file():
            with path.open("rb") as stream:
                name: str = codec.decode(stream.readline(codec.MAX_LINE))["name"]
            return name if name in rulebook() else None
    return None


def save(traces: Mapping[str, bytes], folder: str, inputs: list[str | None]) -> None:
    """Write each rule's trace, and remove those that an earlier run saved. Inputs are spared."""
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


def games_to_replay(
    name: str, exchanges: list[Exchange], capabilities: Capabilities
) -> tuple[list[Game], list[str]]:
    """The file's games as far as the port may be sent them, and a sentence on what is left out."""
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
        return games, []
    left_out = (
        f"{len(recorded) - len(games):,} of the file's {counted(len(recorded), 'game')} and "
        f"{steps:,} of its {counted(len(exchanges), 'step')} were left out, since they lie outside "
        "what the port's hello asks for"
    )
    if all(len(game) == 1 for game in games):
        raise CannotRun(f"nothing to replay: {left_out}")
    if id(exchanges[-1]) not in sent and rule_saved_in(Path(name)):
        raise CannotRun(f"the failing step cannot be replayed: {left_out}")
    return games, [f"{left_out}."]
