"""A wrong answer or a breakdown, with the game that leads to it."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal

from msgspec import Struct

from spoons_verify.conformance.oracle import Played
from spoons_verify.conformance.port.breakdowns import Breakdown
from spoons_verify.protocol.exchange import Exchange
from spoons_verify.referee.findings import Finding
from spoons_verify.referee.judge import Judgement


class PortFailure(Struct, frozen=True):
    """A script whose last request the port gets wrong. It is empty if no game is needed.

    It has a `breakdown` or a `mistake`. It has both if the port broke down after that mistake had
    left it in a wrong state.
    """

    finding: Finding
    script: list[Exchange]
    mistake: Judgement | None = None
    breakdown: Breakdown | None = None
    stderr: Sequence[str] = ()
    after_a_mistake: bool = False
    """Whether an earlier reply in the script left the port in a wrong state."""
    repeats: Literal["alone", "after_earlier_game", "no", "not_tried"] = "alone"
    """On a fresh process. A game with the port's own shuffles cannot be played again."""
    minimal: bool = True
    unshrunk: str = ""
    """Why it may not be minimal."""
    known: bool = False
    also: frozenset[str] = frozenset()
    situations: frozenset[str] = frozenset()
    """The values of `avoid` that might spare the port this failure."""
    alike: Sequence[Judgement] = ()
    """Some of the run's mistakes of the same kind."""
    supports: Mapping[str, Sequence[object]] = {}
    """If the port does not start the game, the values that it was found to take instead."""
    in_flight: Sequence[Exchange] = ()
    """What had been sent beyond the script: a port that dies may lose replies that it had made."""

    @property
    def rules(self) -> frozenset[str]:
        return self.also | {self.finding.rule}

    @property
    def size(self) -> tuple[bool, int, int]:
        state = self.script[-1].after if self.script else None
        return self.after_a_mistake, state.rules.players if state else 0, len(self.script)

    @property
    def step(self) -> Exchange | None:
        """The request that went wrong. Unasked steps may stand beside it in the script."""
        if self.mistake and not self.breakdown:
            return self.mistake.asked
        return self.script[-1] if self.script else None


def broken_off(
    breakdown: Breakdown, script: Sequence[Exchange] = (), after: Judgement | None = None
) -> PortFailure:
    finding = Finding(breakdown.rule, str(breakdown), "", "one reply on one line", None)
    return PortFailure(finding, list(script), after, breakdown, breakdown.stderr)


def failures_in(played: Played, earlier: Sequence[Exchange] = ()) -> Iterator[PortFailure]:
    """One for each rule that each reply breaks."""
    strayed = False
    for index, mistake in played.mistakes.items():
        script = [*earlier, *played.game[: index + 1]]
        for finding in mistake.findings:
            yield PortFailure(finding, script, mistake, None, played.stderr, strayed)
        strayed = strayed or not mistake.finding.in_step
    if played.breakdown:
        script = [*earlier, *played.game, played.pending[0]]
        yield broken_off(played.breakdown, script, played.strayed_by)
