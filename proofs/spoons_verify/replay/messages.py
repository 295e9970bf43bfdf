"""The messages of a trace, checked for cards that their reader may not know [view.secrets]."""

from collections import Counter

from spoons import Dealt, State
from spoons.state import DEALER
from spoons_verify.protocol.exchange import Exchange
from spoons_verify.recognition import secrets
from spoons_verify.recognition.mentions import path_text
from spoons_verify.referee.findings import Finding

_EXPECTED = "no card that the player has not held in this round"
_ORDER = "If this message tells of the next action, log that action first, and then its messages."
_SHIFT = (
    "Ranks that are numbers were read as counting from 0 or from the two, since an earlier message "
    "fits no other reading. If they do not, that message is the leak."
)


class Secrecy:
    """`tally` counts messages `checked`: that `named` cards, `shifted` ranks or left a `doubt`."""

    def __init__(self) -> None:
        self.tally: Counter[str] = Counter()
        self._holdings = secrets.Holdings()
        self._resumed: State | None = None

    def follow(self, step: Exchange) -> None:
        self._holdings.follow(step)
        if self._resumed and step.events and isinstance(step.events[0], Dealt):
            self._resumed = None

    def resume(self, state: State) -> None:
        """Go on from a state whose round has an unknown past."""
        self._holdings.follow(Exchange(state.rules, None, state))
        self._resumed = state

    def judge(self, state: State, player: int, sent: object) -> tuple[Finding | None, list[str]]:
        """What a message gives away, with hints."""
        if state.phase != "play":
            return None, []
        named = secrets.cards_in(sent, state.rules.word)
        self.tally.update(checked=1, named=bool(named))
        unseen = self._holdings.unseen(named, player, learn=not self._resumed)
        shifted = 0 not in self._holdings.shifts and any(map(secrets.has_a_number, named))
        self.tally.update(shifted=shifted)
        if unseen and self._resumed:
            cards = [mention.card for mention in unseen]
            excused = secrets.perhaps_passed_on(self._resumed, player, cards)
            unseen = [mention for mention in unseen if mention.card not in excused]
            self.tally.update(doubt=not unseen)
        if not unseen:
            return None, []
        path = path_text(unseen[0].path, "sent")
        message = f"{secrets.leak_in_words(unseen, player, state)}, at {path}"
        hints = [_ORDER] * _may_be_early({mention.card for mention in unseen}, player, state)
        hints += [_SHIFT] * shifted
        return Finding("view.secrets", message, path, _EXPECTED, unseen[0].typed), hints


def _may_be_early(cards: set[str], player: int, state: State) -> bool:
    """Whether the next action could allow these cards: the player's draw, or the last grab."""
    if sum(seat.spoon for seat in state.seats) == state.spoons - 1 > 0:
        return True
    if player == state.seats[DEALER].player:
        drawable = state.stock[:1] or state.discard
    else:
        drawable = next((seat.waiting[:1] for seat in state.seats if seat.player == player), ())
    return len(cards) == 1 and cards <= set(drawable)
