"""Makes a port with the feature `arrange` look like one that takes decks and orders.

Each shuffle of the port's own is judged first. The port is then told where the script's shuffle
would have put the same cards [protocol.arrange].
"""

from collections.abc import Sequence
from contextlib import suppress
from random import Random

from msgspec.structs import replace

from spoons import Deal, Draw, Grab, Reshuffle, State
from spoons.state import DEALER
from spoons_verify.conformance.live import Astray, LiveTable
from spoons_verify.conformance.oracle import Played
from spoons_verify.conformance.port.breakdowns import Breakdown
from spoons_verify.play.capabilities import prompts_reshuffle
from spoons_verify.play.decks import shuffled, stacked
from spoons_verify.protocol import wire
from spoons_verify.protocol.exchange import Exchange, answer
from spoons_verify.referee.compare import cards_have_stopped, plainly_agrees
from spoons_verify.referee.findings import mismatch
from spoons_verify.referee.judge import Judgement
from spoons_verify.referee.unasked import Steps


class ArrangingTable(LiveTable):
    """A deal that the port makes unasked is kept from the script, until that comes to its own."""

    _held: Steps = ()
    """Such a deal, and the draws that came with it."""
    _wanted: Deal | Reshuffle | None = None

    def __call__(self, meant: Exchange) -> Sequence[Exchange]:
        request, state, self._wanted = meant.request, meant.before, None
        if state and isinstance(request, Deal | Reshuffle):
            return self._shuffle(state, request)
        if prompts_reshuffle(meant) or (self._held and meant.after is state):
            return (meant,)  # The port is past that moment, or would pass it with this draw.
        if self._held:
            dealt = self._release()
            return (*dealt, *super().__call__(answer(dealt[-1].after, request)))
        return super().__call__(meant)

    def take(self) -> list[Played]:
        self._wanted = None
        if self._held:
            with suppress(Astray):
                self._release()
        return super().take()

    def _shuffle(self, state: State, wanted: Deal | Reshuffle) -> Steps:
        """To the script, this is the step that was asked for, and any draw is the port's own."""
        self._wanted = wanted
        if self._held:
            steps: Sequence[Exchange] = self._release()
        elif isinstance(wanted, Deal):
            steps = super().__call__(answer(state, wanted))
        else:
            steps = super().__call__(answer(state, Draw(state.seats[DEALER].player)))
        made = (step for step in steps if not step.error)
        return tuple(replace(s, unasked=type(s.request) is not type(wanted)) for s in made)

    def _for_the_script(self, steps: Steps) -> Steps:
        at = self._shuffle_to_arrange(steps)
        if at is None:
            return super()._for_the_script(steps)
        if steps[at].unasked and isinstance(steps[at].request, Deal):
            self._held = steps[at:]
            return steps[:at]
        return steps[:at] + self._arrange(steps[at:])

    def _shuffle_to_arrange(self, steps: Steps) -> int | None:
        """The reply's last, if the port is where the rules are and the cards still matter."""
        shuffles = [at for at, s in enumerate(steps) if isinstance(s.request, Deal | Reshuffle)]
        state = steps[-1].after
        if not (shuffles and state and state.phase == "play" and steps[-1].events):
            return None
        if self.played.own_state is not state:
            return None
        at = shuffles[-1]
        if isinstance(steps[at].request, Deal):
            # A grab after it rests on a four of a kind that no other deck would have dealt.
            return None if any(isinstance(s.request, Grab) for s in steps[at:]) else at
        return None if cards_have_stopped(state, self._port.scope) else at

    def _release(self) -> Steps:
        own, self._held = self._held, ()
        return self._arrange(own)

    def _arrange(self, own: Steps) -> Steps:
        """The same steps after another shuffle. They are the last that were played."""
        played, steps = self.played, _replayed(own, self._in_the_place_of(own[0]))
        del played.game[-len(own) :]
        try:
            wrong = self._wrong_arrangement(steps)
        except Breakdown as breakdown:
            played.breakdown = self._port.broken_by(breakdown)
            played.pending.append(steps[0])
            raise Astray from None
        self.oracle.note(played, wrong or Judgement(steps, steps[-1].after))
        if wrong:
            raise Astray
        played.arranged.append((own, steps))
        return steps

    def _in_the_place_of(self, own: Exchange) -> Deal | Reshuffle:
        """The script's shuffle. Failing that, one that is the same in every run."""
        assert own.before
        if self._wanted and not answer(own.before, self._wanted).error:
            return self._wanted
        if isinstance(own.request, Deal):
            return Deal(stacked(len(own.before.seats), {}))
        return Reshuffle(shuffled(own.before.discard, Random(0)))

    def _wrong_arrangement(self, steps: Steps) -> Judgement | None:
        state = steps[-1].after
        assert state
        due, scope = Exchange(steps[0].request, None, state), self._port.scope
        reply = self._port.ask(wire.table_of(state))
        if reply.outcome and plainly_agrees(due, reply.outcome, scope):
            return None
        if not (wrong := mismatch("protocol.arrange", due, reply.record(), scope)):
            return None
        finding = replace(wrong, message=f"in the reply to arrange, {wrong.message}", state=None)
        return Judgement((replace(steps[0], unasked=False), *steps[1:]), None, [finding])


def _replayed(own: Steps, shuffle: Deal | Reshuffle) -> Steps:
    steps = [replace(answer(own[0].before, shuffle), unasked=own[0].unasked)]
    for step in own[1:]:
        steps.append(replace(answer(steps[-1].after, step.request), unasked=step.unasked))
    return tuple(steps)
