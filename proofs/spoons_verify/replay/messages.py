"""The messages of a file, tested for cards that their reader may not know [view.secrets]."""

from collections import Counter
from collections.abc import Iterator

from spoons.state import DEALER
from spoons_verify.recognition.disclosures import SECRETS, Disclosure, MessageTest
from spoons_verify.recognition.holdings import SentMessage
from spoons_verify.replay.run import ReplayRun
from spoons_verify.reports.failure import Failure
from spoons_verify.text import counted

AT_A_TIME = 1500
"""So many messages are read together. It is enough to learn a code, and keeps memory level."""

_MOST_DOUBTS = 5
_ORDER = "If this message tells of the next action, log that action first, and then its messages."


class Secrecy:
    """Gives each game its first leak. If leaks are known, it finds the first of each field."""

    def __init__(self, run: ReplayRun, counts: Counter[str]) -> None:
        self._run, self._counts, self._pending = run, counts, list[SentMessage]()
        self.waiting: set[object] = set()
        """The games that have messages yet to be tested."""
        self._fields: set[object] = set()
        self._doubts: dict[object, str] = {}

    def add(self, message: SentMessage) -> None:
        """Its `source` is its game and its line."""
        self._pending.append(message)
        self.waiting.add(message.source[0])
        if len(self._pending) == 2 * AT_A_TIME:
            self.flush(AT_A_TIME)

    def flush(self, at_least: int | None = None) -> None:
        """Tests the oldest rounds. They are whole, since cards may get new ids in each."""
        rounds, size = set(), 0
        for round, count in Counter(message.round for message in self._pending).items():
            if at_least is None or size < at_least:
                rounds.add(round)
                size += count
        messages = [message for message in self._pending if message.round in rounds]
        self._pending = [message for message in self._pending if message.round not in rounds]
        self.waiting = {message.source[0] for message in self._pending}
        if messages:
            self._test(messages)

    def _test(self, messages: list[SentMessage]) -> None:
        test, counts = MessageTest(messages), self._counts
        counts["messages_checked"] += len(test.readable)
        counts["messages_in_no_code"] += len(messages) - len(test.readable)
        counts.update(shifts=test.code.shift, tens=len(test.code.tens))
        counts["resumed_rounds"] += any(m.round.passed_on(m.reader, set()) for m in messages)
        if test.readable:
            self._run.untested.discard(SECRETS)
        for each in test.disclosures(game=lambda message: message.source[0]):
            (game, line), field = each.message.source, each.token.field
            finding = each.finding("sent")
            known = each.sure and bool(self._run.entry_for(finding))
            if not each.sure and len(self._doubts) < _MOST_DOUBTS:
                doubt = f"line {line} may break {SECRETS}, but too seldom to be sure"
                self._doubts.setdefault(field, f"{doubt}: {finding.message}")
            elif each.sure and not (known and field in self._fields):
                self._fields.add(field)
                more = {"cards": each.cards, "hints": [_ORDER] if _may_be_early(each) else []}
                failure = Failure.of(finding, line=line, known=known, **more)
                game.failures.setdefault(field if known else SECRETS, failure)

    def warnings(self) -> Iterator[str]:
        if unread := self._counts["messages_in_no_code"]:
            why = "the readers' own cards cannot be found in them"
            yield f"{SECRETS} was not checked in {counted(unread, 'message')}: {why}"
        yield from self._doubts.values()

    def limits(self) -> Iterator[str]:
        if not (checked := self._counts["messages_checked"]):
            yield "secrecy is not tested: no message during a round shows a reader their own cards"
            return
        messages = counted(checked, "message")
        yield f"secrecy is tested in {messages}, for cards that are written as the reader's own are"
        if self._counts["shifts"]:
            reading = "ranks that are numbers were taken to count from 0 or from the two"
            yield f"{reading}; at face value they would be a leak"
        if self._counts["tens"]:
            yield "a rank of 1 was taken for the ten; as the ace it would be a leak"
        if self._counts["resumed_rounds"]:
            yield "cards that a player may have passed on before the game was resumed are allowed"


def _may_be_early(leak: Disclosure) -> bool:
    """Whether the next action could allow these cards: the reader's draw, or the last grab."""
    state, reader = leak.message.state, leak.message.reader
    if sum(seat.spoon for seat in state.seats) == state.spoons - 1 > 0:
        return True
    drawable = next((seat.waiting[:1] for seat in state.seats if seat.player == reader), ())
    if reader == state.seats[DEALER].player:
        drawable = state.stock[:1] or state.discard
    return len(leak.cards) == 1 and leak.cards[0] in drawable
