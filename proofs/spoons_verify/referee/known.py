"""What a list of known failures excuses. A reply is excused if all of its findings are."""

from collections.abc import Collection

from spoons import Grab, SpoonTaken
from spoons_verify.protocol.exchange import Exchange
from spoons_verify.referee.findings import Finding
from spoons_verify.referee.stakes import rules_deciding


class KnownFailures:
    """An entry excuses what breaks its rule, and an *echo* of that.

    A program that is known to refuse some draw will also leave it out of its legal moves. So an
    echo is judged as its step, unless the program was only ever seen to get such steps right.
    """

    def __init__(self, listed: Collection[str]) -> None:
        self.listed = listed
        self._seen: dict[object, str | None] = {}

    def entry_for(self, finding: Finding) -> str | None:
        if entry := self.own_entry(finding):
            return entry
        entries = [*map(self._entry_for_step, finding.echoes)]
        return min(filter(None, entries)) if entries and all(entries) else None

    def own_entry(self, finding: Finding) -> str | None:
        return next((rule for rule in (finding.rule, *finding.wider) if rule in self.listed), None)

    def saw(self, step: Exchange, finding: Finding | None = None) -> None:
        """Note how the program answered a step."""
        wrong_verdict = finding and (finding.path == "error" or finding.rule == "grab.first")
        if finding and wrong_verdict and (entry := self.own_entry(finding)):
            self._seen[likeness(step)] = entry
        else:
            self._seen.setdefault(likeness(step), None)

    def _entry_for_step(self, step: Exchange) -> str | None:
        by_its_rules = next((rule for rule in rules_deciding(step) if rule in self.listed), None)
        return self._seen.get(likeness(step), by_its_rules)


def likeness(step: Exchange) -> object:
    """The type of a request and its refusal; for a first spoon, also the rank that earns it."""
    state = step.before
    if state and step.events and isinstance(first := step.events[0], SpoonTaken):
        hands = [seat.hand for seat in state.seats if seat.player == first.player]
        return Grab, None, None if any(seat.spoon for seat in state.seats) else hands[0][0][0]
    return type(step.request), step.error, None
