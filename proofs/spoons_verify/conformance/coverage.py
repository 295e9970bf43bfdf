"""Counts what a run has judged, and which rules that has put to the test."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from spoons import Deal, Draw, Grab, Pass, Reshuffle
from spoons_verify.conformance.failures import PortFailure
from spoons_verify.conformance.live import is_unasked_move
from spoons_verify.conformance.oracle import Played
from spoons_verify.play.capabilities import Kind
from spoons_verify.protocol.exchange import Exchange, answer, ends_round
from spoons_verify.protocol.rulebook import wire_rules
from spoons_verify.protocol.wire import Greeting
from spoons_verify.referee.judge import Judgement
from spoons_verify.referee.known import KnownFailures
from spoons_verify.referee.restoring import flaw_in, with_rules
from spoons_verify.referee.stakes import rules_exercised

_BY_ANY_REPLY = {"protocol.lines", "protocol.replies", "protocol.hello", "protocol.types"}
_NEEDS_FEATURE = {"refusal.order": "errors", "stock.exhausted": "events"}

# Looking for rules that are out of reach is slow, so a long run looks at only some of its routine
# steps. That can only leave a rule untested, and every step is still judged.
_ROUTINE, _IN_FULL, _STRIDE = (Draw, Pass), 15_000, 7


def rules_for(greeting: Greeting | None) -> list[str]:
    """The rules that the port is held to: those of the additions only if it asks for them."""
    if greeting is None:
        return wire_rules()
    opted = [(field, value) for field, values in greeting.listed().items() for value in values]
    return wire_rules([*opted, *(("feature", name) for name in greeting.features or ())])


class Coverage:
    """A rule is tested when it was at stake in a step that was judged.

    One that is listed as a known failure needs a right reply, as its entry would then be stale.
    """

    def __init__(self, greeting: Greeting, known: KnownFailures) -> None:
        self.steps = self.games = self.unjudged = 0
        self.tables: set[int] = set()
        self.chose_a_loser = False
        """Whether the port's own grabs have ended a round."""
        self._in_doubt: set[str] = set()
        """The rules with a false clause in some reply, which therefore cannot be said to hold."""
        self._impossible: dict[str, str] = {}
        """For each rule of every state that a reply has broken, the first cause."""
        self._shuffles, self._has_events = map(greeting.offers, ("shuffles", "events"))
        self._known = known
        self._beyond = {rule for rule, f in _NEEDS_FEATURE.items() if not greeting.offers(f)}
        self._beyond.add("view.secrets")  # No reply about the game can test it.
        self._rules = rules_for(greeting)
        self.unseen = frozenset(self._rules) - _BY_ANY_REPLY - self._beyond
        self._kinds: set[Kind] = set()
        self._passed_over: defaultdict[Kind, set[str]] = defaultdict(set)
        self._on_course: set[Kind] = set()

    def add(self, played: Played) -> None:
        game, not_right = played.game, played.wrong | played.unjudged
        own = [step for step in game if step.unasked]
        judged = len(game) - len(played.unjudged) - len(own) + sum(map(is_unasked_move, own))
        self.steps, self.games = self.steps + judged, self.games + bool(judged)
        self.unjudged += len(played.unjudged)
        self.chose_a_loser = self.chose_a_loser or any(map(ends_round, own))
        if judged and (state := game[0].after):
            self.tables.add(state.rules.players)
        right = [s for at, s in enumerate(game) if at not in not_right] if not_right else game
        if self._known.listed:
            self._note_kinds(right, played.mistakes.values())
        stride = _STRIDE if self.steps > _IN_FULL else 1
        for index, step in enumerate(right if self.unseen else ()):
            if not (index % stride and type(step.request) in _ROUTINE and step.events):
                self._credit(step)
        if played.arranged and not played.breakdown:
            self.unseen -= {"protocol.arrange"}
        for judgement in played.mistakes.values():
            self.unseen -= {*judgement.at_stake} - judgement.passed_over - {*self._known.listed}

    def _note_kinds(self, right: list[Exchange], mistakes: Iterable[Judgement]) -> None:
        kinds = {step.kind: step for step in right}
        self._kinds.update(kinds)
        self._on_course.update(map(_consequences, kinds))
        for step in (*kinds.values(), *(step for step in right if type(step.request) is Grab)):
            self._known.saw(step)
        for judgement in mistakes:
            self._kinds.update(step.kind for step in judgement.steps)
            self._known.saw(judgement.asked, judgement.finding)
            self._in_doubt.update(*(finding.beside for finding in judgement.findings))
            shown, due = None if judgement.after else judgement.finding.state, judgement.whole.after
            if shown and due and (flaw := flaw_in(with_rules(shown, due.rules))):
                self._impossible.setdefault(flaw.rule, flaw.cause)
            kind = _consequences(judgement.asked.kind)
            # A request that must be refused has no further consequences to get wrong.
            if judgement.passed_over and not judgement.asked.error:
                self._passed_over[kind] |= judgement.passed_over
            else:
                self._on_course.add(kind)

    def _credit(self, step: Exchange) -> None:
        rules = rules_exercised(step, self.unseen)
        if self._shuffles and isinstance(step.request, Deal):
            rules.append("deal.deck")  # Its own deck was the 52 cards, and it is sent no other.
        if self._shuffles and step.error == "stock_empty" and step.before:
            # By refusing the draw, such a port also shows that it holds back its reshuffle.
            held_back = answer(step.before, Reshuffle(step.before.discard))
            rules += rules_exercised(held_back)[:1] if held_back.error else []
        if step.unasked and not self._has_events and ends_round(step):
            # Who took the spoons was worked out from who lost, so any loser would do.
            rules = [rule for rule in rules if rule != "round.loser"]
        if rules:
            self.unseen = self.unseen.difference(rules)

    @property
    def untested(self) -> set[str]:
        in_doubt = self._in_doubt.intersection(self._known.listed)
        return self._beyond | self.unseen | in_doubt | (set() if self.steps else _BY_ANY_REPLY)

    def hidden_by(
        self, faults: list[PortFailure], planned: Iterable[Exchange]
    ) -> Iterator[tuple[set[str], str]]:
        """The rules that known failures have kept from being tested, each lot with a warning."""
        hidden = self._out_of_reach(planned)
        for kind in self._passed_over.keys() - self._on_course:  # It always took another course.
            hidden |= self._passed_over[kind]
        hidden = hidden.difference(*(fault.rules for fault in faults))
        if names := " ".join(rule for rule in self._rules if rule in hidden):
            yield hidden, f"known failures kept these rules from being tested: {names}"
        for rule, cause in self._impossible.items():
            if rule not in self._known.listed and all(fault.known for fault in faults):
                message = f"a step with a known failure also left a state that breaks {rule}"
                yield {rule}, f"{message}: {cause}; a second fault may hide there"

    def _out_of_reach(self, planned: Iterable[Exchange]) -> set[str]:
        """The untested rules of a right port's games, and the first of each kind of step unseen."""
        rules: set[str] = set()
        waits_for_deals = any("not_dealt" in kind for kind in self._kinds)
        for step in planned:
            # A port that deals unasked is never between rounds, through no failure of its own.
            if step.starts_game or (step.error == "not_dealt" and not waits_for_deals):
                continue
            rules.update(rules_exercised(step, self.unseen))
            if step.kind not in self._kinds:
                rules.add(rules_exercised(step)[0])
        return rules


def _consequences(kind: Kind) -> Kind:
    """A round is scored in the same way whether a good or a false grab ends it."""
    request, error, *events = kind
    return (request, error, *events[1:]) if request is Grab else kind
