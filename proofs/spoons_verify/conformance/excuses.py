"""Which wrong answers a list of known failures excuses: only those that break a listed rule."""

from collections.abc import Collection, Iterator

from msgspec.structs import replace

from spoons import FalseGrab, Grab, LetterGiven, SpoonTaken
from spoons_verify.claims.values import RULE_OF_REFUSAL
from spoons_verify.conformance.courses import took_another_course, wrong_on_its_course
from spoons_verify.conformance.failures import PortFailure
from spoons_verify.conformance.mending import rest_of
from spoons_verify.conformance.oracle import Mistake
from spoons_verify.play.capabilities import holders, race_is_on
from spoons_verify.protocol.exchange import Exchange, answer

Likeness = tuple[object, ...]

_MOST_FAULTS = 100
"""More than a reply has fields, so it only keeps the mending from going round in circles."""


class Excuses:
    """An entry also excuses an *echo*: a step that is wrong only because of a known failure.

    A port that is known to refuse some draw will also leave that draw out of its legal moves.
    """

    def __init__(self, known: Collection[str]) -> None:
        self.known = known
        self._seen: dict[Likeness, str] = {}

    def uncovered(self, fault: PortFailure) -> Iterator[PortFailure]:
        """The fault, and any other that its known failure would hide in the very same reply."""
        yield fault
        for _ in range(_MOST_FAULTS):
            if not (fault.mistake and self.own_entry(fault)):
                return
            if (rest := rest_of(fault.mistake)) is None:
                if took_another_course(fault.mistake):
                    for each in wrong_on_its_course(fault.mistake):
                        yield replace(fault, finding=each.finding, mistake=each)
                return
            fault = replace(fault, finding=rest.finding, mistake=rest)
            yield fault

    def own_entry(self, fault: PortFailure) -> str | None:
        """The listed rule that the step itself breaks. A breakdown has none."""
        if fault.breakdown or not fault.mistake or not self.known:
            return None
        return next((rule for rule in _rules_broken(fault.mistake) if rule in self.known), None)

    def witness(self, fault: PortFailure) -> None:
        """Remember a known failure in whether a move may be made, as only those have echoes."""
        entry = self.own_entry(fault)
        if fault.mistake and entry and (fault.finding.path == "error" or entry == "grab.first"):
            self._seen.setdefault(_likeness(fault.mistake.exchange), entry)

    def causes(self, fault: PortFailure) -> frozenset[Likeness]:
        """The steps which, if the port is known to get them wrong, would explain this one."""
        if fault.breakdown or not fault.mistake or not self.known:
            return frozenset()
        return frozenset(map(_likeness, _echoed(fault.mistake)))

    def entry_for(self, fault: PortFailure) -> str | None:
        if entry := self.own_entry(fault):
            return entry
        entries = [self._seen.get(cause) for cause in self.causes(fault)]
        return min(filter(None, entries)) if entries and all(entries) else None


def _rules_broken(mistake: Mistake) -> Iterator[str]:
    """The rule that is blamed, and the wider one of which that may be a special case."""
    finding, exchange = mistake.finding, mistake.exchange
    yield finding.rule
    if finding.path == "error" and finding.rule == "refusal.order":
        yield RULE_OF_REFUSAL[exchange.error or ""]
    if FalseGrab in map(type, exchange.events or ()) and finding.rule.startswith("grab."):
        yield "grab.false"
    # Without events, the wrong loser of a scramble looks just like a good grab that was punished.
    scramble = [*map(type, exchange.events or ())][:2] == [SpoonTaken, LetterGiven]
    if scramble and not mistake.scope.events and finding.rule.startswith("grab."):
        yield "round.loser"


def _echoed(mistake: Mistake) -> Iterator[Exchange]:
    """For a list of moves, each that is mislisted; for a grab on another's four, the holder's."""
    exchange, state = mistake.exchange, mistake.exchange.before
    if exchange.moves is not None:
        yield from (answer(state, move) for move in mistake.mislisted())
    elif state and mistake.finding.rule == "grab.any_hand":
        yield from (answer(state, Grab(player)) for player in holders(state))


def _likeness(exchange: Exchange) -> Likeness:
    """The type of a request and its refusal; for a first spoon, also the rank that earns it."""
    request, state = exchange.request, exchange.before
    if state and exchange.events and isinstance(first := exchange.events[0], SpoonTaken):
        hands = [seat.hand for seat in state.seats if seat.player == first.player]
        return Grab, None, None if race_is_on(state) else hands[0][0][0]
    return type(request), exchange.error, None
