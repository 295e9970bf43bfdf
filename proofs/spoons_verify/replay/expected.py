"""The known failures of one run: what they excuse, and which of them are stale."""

from collections.abc import Sequence

from spoons_verify.referee.findings import Finding
from spoons_verify.referee.known import KnownFailures
from spoons_verify.referee.stakes import rules_exercised
from spoons_verify.replay.late_moves import LATE
from spoons_verify.replay.recorded_game import Ruling


class ExpectedFailures:
    """One list serves all the files, so an entry that any of them needs is not stale."""

    def __init__(self, listed: Sequence[str]) -> None:
        self.listed, self.untested = listed, {*listed}
        self._known = KnownFailures(listed)
        self._needed: set[str] = set()

    def entry_for(self, finding: Finding) -> str | None:
        if entry := self._known.entry_for(finding):
            self._needed.add(entry)
            self.untested.discard(entry)
        return entry

    def note_tested(self, ruling: Ruling) -> None:
        """A rule is put to the test by a right line that shows what came of its step."""
        if not self.untested or ruling.findings or ruling.blind or ruling.words:
            return
        if ruling.late:
            self.untested.discard(LATE)
            return
        for step in ruling.steps:
            self.untested.difference_update(rules_exercised(step, self.untested))

    def stale(self) -> list[str]:
        return [rule for rule in self.listed if rule not in self.untested | self._needed]
