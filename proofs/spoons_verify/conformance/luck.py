"""Replies that are right only if a deal that nobody saw held four of a kind.

A port that deals and grabs by itself may play such a round inside one reply. But one hand in
20,825 is dealt so, and a port that does it often is taking spoons without the right to.
"""

from spoons import Deal
from spoons_verify.conformance.failures import PortFailure
from spoons_verify.conformance.oracle import Played
from spoons_verify.protocol.exchange import Exchange
from spoons_verify.referee.findings import Finding
from spoons_verify.referee.unasked import has_unseen_round

FORGIVEN, ONE_DEAL_IN = 3, 200


class Luck:
    def __init__(self) -> None:
        self._deals = 0
        self._lucky: list[list[Exchange]] = []

    def add(self, played: Played) -> None:
        """Such a reply is the last of its game."""
        self._deals += sum(type(step.request) is Deal and not step.error for step in played.game)
        last = len(played.game) - 1
        asked = next((at for at in range(last, -1, -1) if not played.game[at].unasked), 0)
        if last not in played.wrong and has_unseen_round(played.game[asked:]):
            self._lucky.append(played.game)

    def failure(self) -> PortFailure | None:
        if len(self._lucky) <= max(FORGIVEN, self._deals / ONE_DEAL_IN):
            return None
        message = (
            f"after {len(self._lucky):,} of its {self._deals:,} deals, a whole round went by in "
            "the same reply, which needs a four of a kind from the deal"
        )
        finding = Finding("grab.first", message, "", "at most one such deal in 200", None)
        return PortFailure(finding, min(self._lucky, key=len), repeats="not_tried", minimal=False)
