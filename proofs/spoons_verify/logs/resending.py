"""The games of a trace as requests that a port can be sent."""

from collections import Counter
from collections.abc import Iterator

from spoons import State
from spoons.rules import Proposal
from spoons_verify.logs.entries import Entry, entry_of, explained
from spoons_verify.logs.judging import judged, rules_of
from spoons_verify.logs.records import BadFile, Skipped, read_records
from spoons_verify.logs.rounds import RoundCounter
from spoons_verify.protocol.exchange import Exchange, NoGame
from spoons_verify.protocol.trace_format import Format
from spoons_verify.referee.unasked import Steps
from spoons_verify.text import counted


def games_to_send(name: str) -> tuple[list[Exchange], list[str], Skipped]:
    """The file's requests, sentences on what no port can be sent, and the lines not read.

    Every shuffle is filled in, and the answers are the engine's, whatever the file says.
    """
    sender, skipped = _Sender(), Skipped()
    exchanges = list(sender.exchanges(name, skipped))
    left_out = [f"{counted(n, what)} cannot be sent to a port" for what, n in sender.left.items()]
    return exchanges, left_out, skipped


class _Sender:
    def __init__(self) -> None:
        self.left: Counter[str] = Counter()
        self._state: State | None = None
        self._version: Format | None = None
        self._rounds, self._resumed = RoundCounter(), False

    def exchanges(self, name: str, skipped: Skipped) -> Iterator[Exchange]:
        for line, record in read_records(name, skipped):
            try:
                if entry := entry_of(line, record, self._version):
                    yield from self._steps(entry)
                elif self._version == 2 and "sent" in record:
                    self.left["message"] += 1
                else:
                    skipped.add(line, record)
            except (ValueError, NoGame) as error:
                raise BadFile(name, line, explained(error)) from None

    def _steps(self, entry: Entry) -> Steps:
        state, request = self._state, entry.request
        if rules_of(entry) or (isinstance(request, Proposal) and not self._version):
            self._version, self._resumed = entry.record["format"], entry.resume is not None
            self._rounds = RoundCounter()
            if self._resumed:
                self.left["resumed game"] += 1
        if self._resumed:
            return ()
        if state and self._rounds.is_other(entry, state):
            self.left["late move"] += 1
            return ()
        steps = judged(state, entry, self._version or 1).steps
        for step in steps:
            self._state = step.after
            self._rounds.follow(step)
        return steps
