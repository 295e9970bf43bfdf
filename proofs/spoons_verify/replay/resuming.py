"""Whether a `resume` goes on with the game before it, or has nothing to do with that game."""

from spoons import State
from spoons.state import Table
from spoons_verify.logs.rounds import RoundCounter
from spoons_verify.referee.compare import same_table


def goes_on(last: State, rounds: RoundCounter, resumed: Table, round: int | None) -> bool:
    """It does if it is in the same round, or if that round has ended with at most one loser."""
    if same_table(last, resumed):
        return True
    further = round - rounds.number if round is not None and rounds.known else None
    if further not in (None, 0, 1):
        return False
    letters = {seat.player: seat.letters for seat in last.seats}
    now = {seat.player: seat.letters for seat in resumed.seats}
    changed = [player for player in letters | now if letters.get(player) != now.get(player)]
    if changed:
        loser, *others = changed
        return not others and loser in letters and now.get(loser) in (None, letters[loser] + 1)
    if further == 1 or "deal" in (last.phase, resumed.phase):
        return True
    # A saved state may be a few moves from the last that was logged, but not in another deal.
    hands = {seat.player: {*seat.hand} for seat in last.seats}
    return any(hands[seat.player] == {*seat.hand} for seat in resumed.seats)
