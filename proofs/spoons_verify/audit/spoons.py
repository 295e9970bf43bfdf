"""Checks the spoons of a program that prints a count of them, or who holds one."""

from collections import Counter

from spoons.cards import HAND_SIZE
from spoons_verify.audit.ledger import Track, Violation
from spoons_verify.audit.reading import Reading
from spoons_verify.audit.rounds import Stage
from spoons_verify.recognition.notation import rank_and_suit
from spoons_verify.text import counted


class SpoonCheck:
    """For one table. When a round ends, programs put the spoons right in any order."""

    def __init__(self, reading: Reading, track: Track) -> None:
        self._reading, self._track = reading, track
        self._stake: int | None = None
        """How many spoons this round began with."""
        self._over = False
        """Whether the round has ended, so that the count may be anything."""
        self._stale = False
        """Whether those who hold a spoon seem to have it from the last round."""
        self._doubtful_end = False
        """Whether a low count could be the end of a round whose holders were already cleared."""
        self._round = self._held = 0
        """The round of the last state of play, and how many players then held a spoon."""
        self._suspect: Violation | None = None
        """What is amiss, until play goes on and makes it a fault."""

    def see(self, now: Stage, count: int | None, held: int, due: set[int]) -> None:
        if not now.in_play or (count is None and self._reading.spoons):
            self._over, self._suspect = True, None
            return
        if now.round != self._round:
            self._round, self._over, self._stake = now.round, False, None
            self._stale = 0 < held <= self._held
        elif held != self._held:
            self._stale = False
        self._judge(now, count, held, due)
        self._held = held

    def _judge(self, now: Stage, count: int | None, held: int, due: set[int]) -> None:
        on_table = self._reading.spoons_on_table
        total = count + held if count is not None and on_table else count
        if not held and total and (total in due or not (due or self._stake)):
            self._stake, self._over = total, False
        stake = self._stake or max(due, default=total or now.layout.listed)
        if count is not None and count < 0:
            self._amiss(now, "spoons.count", f"there are {count} spoons", sure=True)
        elif self._stale and held >= stake:
            words = f"{counted(held, 'spoon')} of the last round {'are' if held > 1 else 'is'}"
            self._amiss(now, "round.end", f"{words} still held", sure=now.moved)
        elif held > stake and (due or total):
            words = f"{held} players hold a spoon, but the game has {counted(stake, 'spoon')}"
            self._amiss(now, "spoons.count", words, sure=True)
        elif held == stake or self._over:
            self._over, self._suspect = True, None
        elif (
            total is None
            or total in ({stake} if held and self._stake else due or {stake})
            or (not self._reading.holders and total <= stake)
        ):
            self._suspect = None
            self._track.update(now.line, ())
        else:
            again = bool(self._suspect and now.dealt_anew and not self._doubtful_end)
            sure = now.moved or again or bool(held and not self._stale)
            self._doubtful_end = not now.dealt_anew and total < stake and not (count and on_table)
            self._amiss(now, "spoons.count", self._miscount(now, total, held, stake), sure=sure)

    def _miscount(self, now: Stage, total: int, held: int, stake: int) -> str:
        one_has_left = total == stake  # The count was right when the round began.
        if one_has_left or not self._reading.spoons_on_table or (not held and now.dealt_anew):
            players = len(now.hands) if one_has_left else stake + 1
            return f"{counted(total, 'spoon')} for {counted(players, 'player')} still in"
        sums = f"{total - held} on the table and {held} held make {total}, not {stake}"
        return f"the spoons do not add up: {sums}"

    def _amiss(self, now: Stage, rule: str, message: str, *, sure: bool) -> None:
        if sure or self._track.lasting:
            self._track.update(now.line, {"spoons"})
        if self._track.lasting:
            return
        if self._suspect:
            self._suspect.goes_on(now.line)
        else:
            self._suspect = Violation(now.line, rule, message)
        if sure:
            self._track.start(self._suspect, ["spoons"])
            self._suspect = None

    def finish(self) -> None:
        if self._suspect and not (self._doubtful_end or self._stale):
            self._track.start(self._suspect, ["spoons"])


class ShortRoundCheck:
    """For one table where nothing says who holds a spoon.

    A low count may be a race, but each round must show the full one at times.
    """

    def __init__(self, track: Track) -> None:
        self._track = track
        self._suspect: Violation | None = None
        self._excused, self._round = True, 0
        self._opening = self._moves = 0
        """The round's first count, and how often cards have moved while it stood."""

    def see(self, now: Stage, count: int | None, due: set[int]) -> None:
        if count is None or not (now.in_play and due):
            return
        # New hands may also mean that the log has skipped ahead, into the race.
        if now.round != self._round and _is_near_the_deal(now):
            self.finish()
        self._round = now.round
        if not self._excused:
            self._judge(now, count, min(due))

    def _judge(self, now: Stage, count: int, due: int) -> None:
        if not 0 <= count < due or (not self._suspect and _may_be_racing(now)):
            self._excused, self._suspect = True, None
            self._track.update(now.line, ())
            return
        if not self._suspect:
            message = f"{counted(count, 'spoon')} for {counted(due + 1, 'player')} still in"
            hint = f"The count does not reach {due} in any state of this round."
            self._suspect = Violation(now.line, "spoons.count", message, [hint], states=0)
            self._opening = count
        self._suspect.goes_on(now.line)
        self._moves += now.moved and count == self._opening
        self._track.update(now.line, {"short"})

    def finish(self) -> None:
        """Ends the round. The spoons may be laid out after the deal, with the first move."""
        if self._suspect and self._moves > 1 and not self._track.lasting:
            self._track.start(self._suspect, ["short"])
        self._suspect, self._excused, self._moves = None, False, 0


def _is_near_the_deal(now: Stage) -> bool:
    """Whether at most a card for each player lies outside the hands and the deck."""
    others = [len(pile.cards) for pile in now.layout.piles if pile.cards not in now.hands]
    return sum(others) - max(others, default=0) <= len(now.hands)


def _may_be_racing(now: Stage) -> bool:
    """A round may first be printed when somebody has four of a kind, and spoons have gone."""
    ranks = (Counter(rank_and_suit(card)[0] for card in hand) for hand in now.hands)
    return any(max(each.values()) >= HAND_SIZE for each in ranks)
