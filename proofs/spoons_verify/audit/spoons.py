"""Checks the spoons of a program whose keys name a count of them, or who holds one."""

from spoons_verify.audit.guessing.keys import column_text
from spoons_verify.audit.ledger import Fault, Track
from spoons_verify.audit.moments import Moment
from spoons_verify.audit.spoon_keys import SpoonKeys, spoons_due
from spoons_verify.text import counted


class SpoonCheck:
    """For one table. When a round ends, programs put the spoons right in any order."""

    def __init__(self, keys: SpoonKeys, track: Track) -> None:
        self._keys, self._track = keys, track
        self._stake: int | None = None
        """How many spoons this round began with."""
        self._dealt = False
        """Whether there has been a deal since the last state of play."""
        self._over = False
        """Whether the round has ended, so that the count may be anything."""
        self._stale = False
        """Whether those who hold a spoon seem to have it from the last round."""
        self._doubtful_end = False
        """Whether a low count could be the end of a round whose holders were already cleared."""
        self._before: tuple[int, int | None, int] | None = None
        """The line, the count and the number of holders of the last state of play."""
        self._suspect: Fault | None = None
        """What is amiss, until play goes on and makes it a fault."""

    def see(self, now: Moment) -> None:
        count, held = self._keys.read(now.seen.marks)
        self._dealt = self._dealt or now.dealt_anew  # A deal may take several states.
        if not now.in_play or (count is None and self._keys.count):
            self._over, self._suspect = True, None
            return
        if self._dealt:
            self._dealt, self._over, self._stake = False, False, None
            self._stale = self._before is not None and 0 < held <= self._before[2]
        elif self._before and held != self._before[2]:
            self._stale = False
        self._judge(now, count, held)
        self._before = now.line, count, held

    def _judge(self, now: Moment, count: int | None, held: int) -> None:
        keys, due = self._keys, spoons_due(now)
        total = None if count is None else count + held * keys.on_table
        if not held and total and (total in due or not (due or self._stake)):
            self._stake, self._over = total, False
        stake = self._stake or max(due, default=total or now.listed)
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
            or (not keys.holders and total <= stake)
        ):
            self._suspect = None
            self._track.update(now.line, ())
        else:
            again = bool(self._suspect and now.dealt_anew and not self._doubtful_end)
            sure = now.moved or again or bool(held and not self._stale)
            self._doubtful_end = (
                not now.dealt_anew and total < stake and not (count and keys.on_table)
            )
            self._amiss(now, "spoons.count", self._miscount(now, total, held, stake), sure=sure)

    def _miscount(self, now: Moment, total: int, held: int, stake: int) -> str:
        one_has_left = total == stake  # The count was right when the round began.
        if one_has_left or not self._keys.on_table or (not held and now.dealt_anew):
            players = len(now.hands) if one_has_left else stake + 1
            return f"{counted(total, 'spoon')} for {counted(players, 'player')} still in"
        sums = f"{total - held} on the table and {held} held make {total}, not {stake}"
        if self._before and not now.dealt_anew and self._before[1] is not None:
            left, more = self._before[1] - (total - held), held - self._before[2]
            if left > 0 and not more:
                which = "a spoon" if left == 1 else f"{left} spoons"
                return f"{which} left the table, and nobody more holds one: {sums}"
            if more > 0 and not left:
                return f"a player has taken a spoon, and none has left the table: {sums}"
        return f"the spoons do not add up: {sums}"

    def _amiss(self, now: Moment, rule: str, message: str, *, sure: bool) -> None:
        if sure or self._track.lasting:
            self._track.update(now.line, {"spoons"})
        if self._track.lasting:
            return
        if self._suspect:
            self._suspect.states, self._suspect.last_line = self._suspect.states + 1, now.line
        else:
            self._suspect = Fault(now.line, rule, message, self._changes(now))
        if sure:
            self._track.start(self._suspect, ["spoons"])
            self._suspect = None

    def _changes(self, now: Moment) -> list[str]:
        if not self._before:
            return []
        (line, *before), keys = self._before, self._keys
        names = (f"`{column_text(keys.count or ())}`", "the number of holders")
        changes = [
            f"{name} " + (f"stayed at {old}" if old == new else f"went from {old} to {new}")
            for name, old, new, known in zip(
                names, before, keys.read(now.seen.marks), (keys.count, keys.holders), strict=True
            )
            if known
        ]
        return [f"Since line {line}: {'; '.join(changes)}."]

    def finish(self) -> None:
        if self._suspect and not (self._doubtful_end or self._stale):
            self._track.start(self._suspect, ["spoons"])
