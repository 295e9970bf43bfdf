"""What the files of one run share: its options, its verdict and its known failures."""

from collections.abc import Sequence

from spoons_verify.referee.findings import Finding
from spoons_verify.referee.known import KnownFailures
from spoons_verify.replay.itf import ItfWriter
from spoons_verify.reports.verdict import CheckVerdict


class ReplayRun:
    """One list serves all the files, so an entry that any of them needs is not stale."""

    def __init__(
        self,
        verdict: CheckVerdict,
        listed: Sequence[str] = (),
        game_key: str | None = None,
        export: ItfWriter | None = None,
        require_finished: bool = False,
    ) -> None:
        self.verdict, self.game_key, self.export = verdict, game_key, export
        self.require_finished, self.known = require_finished, KnownFailures(listed)
        self.untested, self._needed = {*listed}, set[str]()

    def entry_for(self, finding: Finding) -> str | None:
        if entry := self.known.entry_for(finding):
            self._needed.add(entry)
        return entry

    def stale(self) -> list[str]:
        return [rule for rule in self.known.listed if rule not in self.untested | self._needed]
