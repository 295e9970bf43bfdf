"""A wrong answer or a breakdown, with the game that leads to it."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal

from msgspec import Struct

from spoons import Draw, Pass
from spoons_verify.conformance.oracle import Mistake, Played
from spoons_verify.conformance.port.breakdowns import Breakdown
from spoons_verify.play.capabilities import situations_of
from spoons_verify.protocol.exchange import Exchange, answer
from spoons_verify.referee.findings import Finding


class PortFailure(Struct, frozen=True):
    """A script whose last step the port gets wrong. It is empty if no game is needed.

    A fault has a `breakdown` or a `mistake`. It has both if the port broke down after its state had
    gone astray by that mistake.
    """

    finding: Finding
    script: list[Exchange]
    mistake: Mistake | None = None
    breakdown: Breakdown | None = None
    stderr: Sequence[str] = ()
    repeats: Literal["alone", "after_earlier_game", "no", "not_tried"] = "alone"
    """On a fresh process. A game with the port's own shuffles cannot be played again."""
    minimal: bool = True
    unshrunk: str = ""
    """What to say if it repeats, and is not minimal."""
    known: bool = False
    also: frozenset[str] = frozenset()
    situations: frozenset[str] = frozenset()
    """The values of `avoid` that might spare the port this fault."""
    alike: Sequence[Mistake] = ()
    """Some of the run's mistakes of the same kind."""
    supports: Mapping[str, Sequence[object]] = {}
    """If the fault is a refused game, the values that the port was found to take instead."""
    in_flight: Sequence[Exchange] = ()
    """What had been sent beyond the script: a port that dies may lose replies that it had made."""

    @property
    def rules(self) -> frozenset[str]:
        return self.also | {self.finding.rule}

    @property
    def size(self) -> tuple[int, int]:
        state = self.script[-1].after if self.script else None
        return state.rules.players if state else 0, len(self.script)

    @property
    def step(self) -> Exchange | None:
        """The request that went wrong. Unasked shuffles may stand beside it in the script."""
        if self.mistake and not self.breakdown:
            return self.mistake.exchange
        return self.script[-1] if self.script else None


def situations_in(fault: PortFailure) -> set[str]:
    """The avoidable situations of the wrong step, or of the moves that it wrongly lists."""
    steps = [fault.step] if fault.step else []
    if fault.mistake and steps[0].moves is not None:
        steps = [answer(steps[0].before, move) for move in fault.mistake.mislisted()]
    found = {name for step in steps for name in situations_of(step)}
    tables = (table for step in steps for table in (step.before, step.after) if table)
    on_the_way = (sum(bool(s.drawn) + len(s.waiting) for s in table.seats) for table in tables)
    moving = any(isinstance(step.request, Draw | Pass) for step in steps)
    return found | {"queues"} if moving and max(on_the_way, default=0) > 1 else found


def broken_off(
    breakdown: Breakdown, script: Sequence[Exchange] = (), after: Mistake | None = None
) -> PortFailure:
    finding = Finding(breakdown.rule, str(breakdown), "", "one reply on one line", None)
    return PortFailure(finding, list(script), after, breakdown, breakdown.stderr)


def failures_in(played: Played, earlier: Sequence[Exchange] = ()) -> Iterator[PortFailure]:
    mistake = None
    for index, mistake in played.mistakes.items():
        script = [*earlier, *played.game[: index + 1]]
        yield PortFailure(mistake.finding, script, mistake, stderr=played.stderr)
    if played.breakdown:
        script = [*earlier, *played.game[: played.answered + 1]]
        yield broken_off(played.breakdown, script, mistake if played.astray else None)
