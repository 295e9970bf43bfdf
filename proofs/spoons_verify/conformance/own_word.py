"""Learns the word of a port that plays its own, whichever one it is sent."""

from contextlib import suppress
from random import Random

from spoons import LetterGiven, Rules
from spoons_verify.conformance.live import Astray
from spoons_verify.conformance.port.breakdowns import Breakdown
from spoons_verify.conformance.port.conversation import Launcher, Port, RawReply
from spoons_verify.conformance.tables import table_for
from spoons_verify.play.builder import GoalMissed
from spoons_verify.play.capabilities import SITUATIONS, Capabilities
from spoons_verify.play.plan import Plan
from spoons_verify.play.script import Script
from spoons_verify.protocol.options import OPTIONS

UNTOLD = "?"
"""Stands for a letter that no event has told."""

_LOSER = 0


class _Listener(Port):
    """Notes the letters that the port gives, until it puts some player out."""

    def __init__(self, launcher: Launcher) -> None:
        super().__init__(launcher)
        self.word: str | None = None
        self._letters: dict[int, str] = {}
        self._counts: dict[int, int] = {}

    def receive(self) -> RawReply:
        reply = super().receive()
        if self.word is None and (said := reply.outcome) and said.state:
            for event in (self.scope.events and said.events) or ():
                if isinstance(event, LetterGiven) and len(event.letter) == 1:
                    self._letters[self._counts.get(event.player, 0)] = event.letter
            counts = {seat.player: seat.letters for seat in said.state.seats}
            for out in self._counts.keys() - counts.keys():
                length = self._counts[out] + 1
                self.word = "".join(self._letters.get(n, UNTOLD) for n in range(length))
            self._counts = counts
        return reply


def own_word(launcher: Launcher, plan: Plan) -> str | None:
    """What one player spells by losing every round, if that is not the word of the game."""
    values = plan.values
    longest = max(values["word"], key=len)
    rules = Rules(values["players"][0], longest, **{name: values[name][0] for name in OPTIONS})
    # The port may differ in other ways too, which must not end the game before the word does.
    gentle = plan.capabilities.stricter(avoid=SITUATIONS)
    with suppress(Breakdown):
        for capabilities in plan.capabilities, gentle:
            if spelt := _spelt(launcher, rules, capabilities, plan.seed):
                return spelt if spelt not in (longest, UNTOLD * len(longest)) else None
    return None


def _spelt(launcher: Launcher, rules: Rules, capabilities: Capabilities, seed: int) -> str | None:
    port = _Listener(launcher)
    table = table_for(port, capabilities, lockstep=True)
    try:
        with suppress(Astray, GoalMissed):
            Script(rules, Random(seed), capabilities, table).knock_out(_LOSER, false_grab=True)
    finally:
        port.stop()
    if table.played.breakdown and table.played.breakdown.slow and not port.word:
        raise table.played.breakdown  # Each further try would take a whole timeout.
    return port.word
