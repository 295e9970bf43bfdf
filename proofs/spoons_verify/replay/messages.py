"""The messages of a file, tested for cards that their reader may not know [view.secrets]."""

from collections import Counter
from collections.abc import Iterator

from spoons.state import DEALER
from spoons_verify.recognition.disclosures import ONLY_HELD, Disclosure, MessageTest
from spoons_verify.recognition.holdings import DealtRound, SentMessage
from spoons_verify.recognition.paths import path_text
from spoons_verify.reports.failure import Failure
from spoons_verify.text import counted

SECRETS = "view.secrets"

AT_A_TIME = 4000
"""So many messages are read together. It is enough to learn a code, and keeps memory level."""

_MOST_DOUBTS = 5
_ORDER = "If this message tells of the next action, log that action first, and then its messages."


class Secrecy:
    """Finds the first leak of each game or, for `every_field`, of each field."""

    def __init__(self, *, every_field: bool) -> None:
        self.checked = 0
        self.pending_games: set[int] = set()
        self._every_field, self._pending = every_field, list[SentMessage]()
        self._told: set[object] = set()
        self._doubts: dict[object, Disclosure] = {}
        self._tally: Counter[str] = Counter()

    def add(self, message: SentMessage) -> list[Failure]:
        """Its `source` is its game and its line. The failures are of earlier messages."""
        self._pending.append(message)
        self.pending_games.add(message.source[0])
        return self._test(self._oldest_rounds()) if len(self._pending) == 2 * AT_A_TIME else []

    def flush(self) -> list[Failure]:
        return self._test({message.round for message in self._pending}) if self._pending else []

    def warnings(self) -> Iterator[str]:
        if unread := self._tally["unread"]:
            why = "the readers' own cards cannot be found in them"
            yield f"view.secrets was not checked in {counted(unread, 'message')}: {why}"
        for doubt in self._doubts.values():
            where = f"line {doubt.message.source[1]} may break view.secrets"
            yield f"{where}, but too seldom to be sure: {doubt.in_words('sent')}"

    def limits(self) -> Iterator[str]:
        if not self.checked:
            yield "secrecy is not tested: no message during a round shows a reader their own cards"
            return
        messages = counted(self.checked, "message")
        yield f"secrecy is tested in {messages}, for cards that are written as the reader's own are"
        if self._tally["shifted"]:
            reading = "ranks that are numbers were taken to count from 0 or from the two"
            yield f"{reading}; at face value they would be a leak"
        if self._tally["resumed"]:
            yield "cards that a player may have passed on before the game was resumed are allowed"

    def _oldest_rounds(self) -> set[DealtRound]:
        """Whole rounds, since a server may give its cards new ids in each."""
        rounds, size = set(), 0
        for round, count in Counter(message.round for message in self._pending).items():
            if size < AT_A_TIME:
                rounds.add(round)
                size += count
        return rounds

    def _test(self, rounds: set[DealtRound]) -> list[Failure]:
        messages = [message for message in self._pending if message.round in rounds]
        self._pending = [message for message in self._pending if message.round not in rounds]
        self.pending_games = {message.source[0] for message in self._pending}
        test = MessageTest(messages)
        self.checked += len(test.readable)
        self._tally["unread"] += len(messages) - len(test.readable)
        self._tally["shifted"] += bool(test.code.shift)
        self._tally["resumed"] += any(m.round.passed_on(m.reader, set()) for m in messages)
        failures = []
        for each in test.disclosures():
            key = each.token.field if self._every_field else each.message.source[0]
            if each.sure and key not in self._told:
                self._told.add(key)
                failures.append(_as_failure(each))
            elif not each.sure and len(self._doubts) < _MOST_DOUBTS:
                self._doubts.setdefault(each.token.field, each)
        return failures


def _as_failure(leak: Disclosure) -> Failure:
    game, line = leak.message.source
    hints = [_ORDER] if _may_be_early({*leak.cards}, leak.message) else []
    told = leak.in_words("sent"), path_text(leak.token.path, "sent"), ONLY_HELD, leak.shown
    return Failure(SECRETS, *told, cards=leak.cards, line=line, game_number=game, hints=hints)


def _may_be_early(cards: set[str], message: SentMessage) -> bool:
    """Whether the next action could allow these cards: the reader's draw, or the last grab."""
    state, reader = message.state, message.reader
    if sum(seat.spoon for seat in state.seats) == state.spoons - 1 > 0:
        return True
    if reader == state.seats[DEALER].player:
        drawable = state.stock[:1] or state.discard
    else:
        drawable = next((seat.waiting[:1] for seat in state.seats if seat.player == reader), ())
    return len(cards) == 1 and cards <= set(drawable)
