"""Makes a port with the feature `arrange` look like one that takes decks and orders.

Each shuffle of the port's own is judged first. The port is then told where the script's shuffle
would have put the same cards [protocol.arrange].
"""

from collections.abc import Sequence
from contextlib import suppress
from random import Random

from msgspec.structs import replace

from spoons import Deal, Draw, Grab, Reshuffle
from spoons_verify.conformance.live import Astray, LiveTable
from spoons_verify.conformance.oracle import Played
from spoons_verify.play.capabilities import prompts_reshuffle
from spoons_verify.play.decks import shuffled, stacked
from spoons_verify.protocol import wire
from spoons_verify.protocol.exchange import Exchange, answer
from spoons_verify.referee.compare import cards_have_stopped
from spoons_verify.referee.unasked import Steps


class ArrangingTable(LiveTable):
    """A deal that the port makes unasked is kept from the script, until that comes to its own."""

    _held: Steps = ()
    """Such a deal, and the draws that came with it."""
    _wanted: Exchange | None = None

    def __call__(self, meant: Exchange) -> Sequence[Exchange]:
        request, state = meant.request, meant.before
        self._wanted = meant if isinstance(request, Deal | Reshuffle) else None
        if state and self._wanted:
            prompt = meant if type(request) is Deal else answer(state, Draw(state.seats[0].player))
            steps = self._arrange(self._held) if self._held else super().__call__(prompt)
            # To the script, the shuffle is what was asked for, and any draw is the port's own.
            made = (step for step in steps if not step.error)
            return [replace(s, unasked=type(s.request) is not type(request)) for s in made]
        if prompts_reshuffle(meant) or (self._held and meant.after is state):
            return (meant,)  # The port is past that moment, or would pass it with this draw.
        if self._held:
            dealt = self._arrange(self._held)
            return (*dealt, *super().__call__(answer(dealt[-1].after, request)))
        return super().__call__(meant)

    def take(self) -> list[Played]:
        if self._held:
            self._arrange(self._held)
            with suppress(Astray):
                self.flush()
        return super().take()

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
        state = steps[-1].after if steps[-1].events else None
        if not (shuffles and state and state.phase == "play" and state is self.played.own_state):
            return None
        if isinstance(steps[at := shuffles[-1]].request, Deal):
            # A grab after it rests on a four of a kind that no other deck would have dealt.
            return None if any(isinstance(s.request, Grab) for s in steps[at:]) else at
        return None if cards_have_stopped(state, self._port.scope) else at

    def _arrange(self, own: Steps) -> Steps:
        """The same steps after another shuffle. They are the last that were played."""
        steps: Steps = (replace(self._in_the_place_of(own[0]), unasked=own[0].unasked),)
        for step in own[1:]:
            steps += (replace(answer(steps[-1].after, step.request), unasked=step.unasked),)
        assert steps[-1].after
        del self.played.game[-len(own) :]
        self.played.arranged.append((own, steps))
        self._held = ()
        self._expect(steps, wire.table_of(steps[-1].after))
        return steps

    def _in_the_place_of(self, own: Exchange) -> Exchange:
        """The script's shuffle. Failing that, one that is the same in every run."""
        assert own.before
        if self._wanted and self._wanted.before == own.before:
            return self._wanted
        if isinstance(own.request, Deal):
            return answer(own.before, Deal(stacked(len(own.before.seats), {})))
        return answer(own.before, Reshuffle(shuffled(own.before.discard, Random(0))))
