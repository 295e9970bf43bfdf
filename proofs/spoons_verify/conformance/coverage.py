"""Counts what a run has compared, and which rules a right answer has put to the test."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from spoons import Deal, Draw, Grab, Pass, Reshuffle
from spoons_verify.conformance.courses import took_another_course
from spoons_verify.conformance.oracle import Played
from spoons_verify.play.capabilities import Kind
from spoons_verify.protocol.exchange import Exchange, answer
from spoons_verify.protocol.rulebook import wire_rules
from spoons_verify.protocol.wire import Greeting
from spoons_verify.referee.stakes import rules_exercised

_BY_ANY_REPLY = {"protocol.lines", "protocol.replies", "protocol.hello", "protocol.types"}
_NEEDS_FEATURE = {"refusal.order": "errors", "stock.exhausted": "events"}

# Looking for rules that are out of reach is slow, so a long run looks at only some of its routine
# steps. That can only leave a rule untested, and every step is still compared.
_ROUTINE, _IN_FULL, _STRIDE = (Draw, Pass), 15_000, 7


def rules_for(greeting: Greeting | None) -> list[str]:
    """The rules that the port is held to: those of the additions only if it asks for them."""
    if greeting is None:
        return wire_rules()
    opted = [(field, value) for field, values in greeting.listed().items() for value in values]
    return wire_rules([*opted, *(("feature", name) for name in greeting.features or ())])


class Coverage:
    def __init__(self, greeting: Greeting, *, keeps_kinds: bool) -> None:
        self.steps = self.games = 0
        self._shuffles, self._keeps_kinds = greeting.offers("shuffles"), keeps_kinds
        self._beyond = {rule for rule, f in _NEEDS_FEATURE.items() if not greeting.offers(f)}
        self._beyond.add("view.secrets")  # No reply about the game can test it.
        self._unseen = frozenset(rules_for(greeting)) - _BY_ANY_REPLY - self._beyond
        self.tables: set[int] = set()
        self._kinds: set[Kind] = set()
        self._judged: set[Kind] = set()
        self._off_course: defaultdict[Kind, set[str]] = defaultdict(set)

    def add(self, played: Played) -> None:
        self.steps += played.compared - played.unasked
        self.games += played.compared > 0
        compared = played.game[: played.compared]
        if compared and (state := compared[0].after):
            self.tables.add(state.rules.players)
        if self._keeps_kinds:
            self._note_kinds(played)
        sampling = self.steps > _IN_FULL
        for index, exchange in enumerate(compared if self._unseen else ()):
            routine = isinstance(exchange.request, _ROUTINE) and not exchange.error
            if index not in played.wrong and not (sampling and routine and index % _STRIDE):
                self._credit(exchange)

    def _note_kinds(self, played: Played) -> None:
        kinds = [exchange.kind for exchange in played.game[: played.compared]]
        self._kinds.update(kinds)
        last = played.mistakes[max(played.mistakes)] if played.astray else None
        if last and took_another_course(last):
            del kinds[-len(last.steps or (last,)) :]
            # A request that must be refused has no further consequences to get wrong.
            for step in () if last.exchange.error else (last.steps or (last.exchange,)):
                self._off_course[_consequences(step.kind)].update(rules_exercised(step))
        self._judged.update(map(_consequences, {*kinds}))

    def _credit(self, exchange: Exchange) -> None:
        rules = rules_exercised(exchange, self._unseen)
        if self._shuffles and isinstance(exchange.request, Deal):
            rules.append("deal.deck")  # Its own deck was the 52 cards, and it is sent no other.
        if self._shuffles and exchange.error == "stock_empty" and exchange.before:
            # By refusing the draw, such a port also shows that it holds back its reshuffle.
            held_back = answer(exchange.before, Reshuffle(exchange.before.discard))
            rules += rules_exercised(held_back)[:1] if held_back.error else []
        if rules:
            self._unseen = self._unseen.difference(rules)

    @property
    def untested(self) -> set[str]:
        return self._beyond | self._unseen | (set() if self.steps else _BY_ANY_REPLY)

    @property
    def masked(self) -> set[str]:
        """The rules at stake in each kind of step in which the port always took another course."""
        never = self._off_course.keys() - self._judged
        return {rule for kind in never for rule in self._off_course[kind]}

    def never_reached(self, planned: Iterable[Exchange]) -> Collection[str]:
        """The rule most at stake in each kind of planned step that was never compared."""
        missing = {e.kind: e for e in planned if e.kind not in self._kinds}
        return {rules_exercised(exchange)[0] for exchange in missing.values()}


def _consequences(kind: Kind) -> Kind:
    """A round is scored in the same way whether a good or a false grab ends it."""
    request, error, *events = kind
    return (request, error, *events[1:]) if request is Grab else kind
