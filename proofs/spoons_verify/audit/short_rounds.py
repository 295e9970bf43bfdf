"""Too few spoons, where no key says who holds one."""

from collections import Counter

from spoons.cards import HAND_SIZE
from spoons_verify.audit.ledger import Fault, Track
from spoons_verify.audit.moments import Moment
from spoons_verify.audit.spoon_keys import SpoonKeys, spoons_due
from spoons_verify.text import counted

_LEAST_MOVES = 2


class ShortRoundCheck:
    """For one table. A low count may be a race, but each round must show the full one at times."""

    def __init__(self, keys: SpoonKeys, track: Track, *, all_shown: bool) -> None:
        self._keys, self._track = keys, track
        self._cards_tell = all_shown
        """Whether to go by the cards alone, as long as no pause between rounds has been printed."""
        self._suspect: Fault | None = None
        self._excused, self._dealt = True, False
        self._last: int | None = None
        """The count in the state before, if that was one of play."""
        self._opening = self._moves = 0
        """The round's first count, and how often cards have moved while it stood."""

    def see(self, now: Moment) -> None:
        if self._keys.holders:
            return
        count, due = self._keys.read(now.seen.marks)[0], spoons_due(now)
        self._dealt = self._dealt or now.dealt_anew
        if count is None or not (now.in_play and due):
            self._cards_tell = self._cards_tell and (now.in_play or self._last is None)
            self._last = None
            return
        # New hands may also mean that the log has skipped ahead, into the race.
        restarted = self._cards_tell or self._last is None or count > self._last
        if self._dealt and restarted and _is_near_the_deal(now):
            self.finish()
        self._dealt, self._last = False, count
        if not self._excused:
            self._judge(now, count, due)

    def _judge(self, now: Moment, count: int, due: set[int]) -> None:
        if not 0 <= count < min(due) or (not self._suspect and _may_be_racing(now)):
            self._excused, self._suspect = True, None
            self._track.update(now.line, ())
            return
        if not self._suspect:
            message = f"{counted(count, 'spoon')} for {counted(min(due) + 1, 'player')} still in"
            hint = f"The count does not reach {min(due)} in any state of this round."
            self._suspect = Fault(now.line, "spoons.count", message, [hint], states=0)
            self._opening = count
        self._suspect.states, self._suspect.last_line = self._suspect.states + 1, now.line
        self._moves += now.moved and count == self._opening
        self._track.update(now.line, {"short"})

    def finish(self) -> None:
        """Ends the round."""
        if self._suspect and self._moves >= _LEAST_MOVES and not self._track.lasting:
            self._track.start(self._suspect, ["short"])
        self._suspect, self._excused, self._moves = None, False, 0


def _is_near_the_deal(now: Moment) -> bool:
    """Whether few cards lie outside the hands and the deck."""
    others = [len(pile.cards) for pile in now.placing.piles if pile.cards not in now.hands]
    return sum(others) - max(others, default=0) <= len(now.hands)


def _may_be_racing(now: Moment) -> bool:
    """A round may first be printed when somebody has four of a kind, and spoons have gone."""
    return any(max(Counter(rank for rank, _ in hand).values()) >= HAND_SIZE for hand in now.hands)
