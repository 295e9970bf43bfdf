"""The messages of a trace, checked for cards that their reader may not know [view.secrets]."""

from collections import Counter

from spoons import Dealt, State
from spoons_verify.protocol.exchange import Exchange
from spoons_verify.referee.findings import Finding
from spoons_verify.traces import secrets
from spoons_verify.traces.mentions import path_text


class Secrecy:
    """`tally` counts messages that were `checked`, that `named` a card, and that left a `doubt`."""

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
        unseen = secrets.unseen_cards(named, self._holdings.of(player))
        if unseen and self._resumed:
            cards = [mention.card for mention in unseen]
            excused = secrets.perhaps_passed_on(self._resumed, player, cards)
            unseen = [mention for mention in unseen if mention.card not in excused]
            self.tally.update(doubt=not unseen)
        if not unseen:
            return None, []
        first, message = unseen[0], secrets.leak_in_words(unseen, player, state)
        finding = Finding("view.secrets", message, path_text(first.path, "sent"), None, first.typed)
        next_card = (state.stock[:1], *(seat.waiting[:1] for seat in state.seats))
        early = len(unseen) == 1 and (first.card,) in next_card
        return finding, ["If it tells of a draw, it belongs after the draw's line."] * early
