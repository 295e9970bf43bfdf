"""A move that was made in another round is refused, and changes nothing [play.late]."""

from msgspec.structs import replace

from spoons import State
from spoons.state import Table
from spoons_verify.logs.entries import Entry
from spoons_verify.logs.judging import first_difference, respelt
from spoons_verify.logs.rounds import RoundCounter
from spoons_verify.protocol.exchange import Exchange
from spoons_verify.referee.compare import Scope
from spoons_verify.referee.findings import Finding
from spoons_verify.referee.judge import Judgement
from spoons_verify.referee.restoring import believed
from spoons_verify.referee.shuffled import filled_in, losers

LATE = "play.late"
_SCOPE = Scope(codes=False, optional=True)


def judged_as_late(state: State, entry: Entry, rounds: RoundCounter) -> Judgement:
    said = entry.said
    refusal = Exchange(filled_in(entry.request, state, None), state, state, said.error or "late")
    if not said.error:
        finding = _accepted(state, respelt(entry).state, rounds.when(entry.round or 0))
    elif changed := first_difference(LATE, refusal, entry, _SCOPE):
        message = f"a late move must change nothing, but {changed.message}"
        finding = replace(changed, message=message)
    else:
        return Judgement((refusal,), state)
    if finding.state:
        return Judgement((refusal,), believed(finding.state, state.rules), [finding])
    return Judgement((refusal,), state if said.error else None, [finding])


def _accepted(before: State, after: Table | None, when: str) -> Finding:
    message = f"{when}, so it must be refused, but it was accepted"
    if after and losers(before, after):
        message += " and cost a letter"
    return Finding(LATE, message, "error", "late", None, state=after)
