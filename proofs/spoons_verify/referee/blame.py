"""The rule that a wrong answer breaks: that of the first clause which it makes false."""

from contextlib import suppress
from math import inf

from msgspec.structs import asdict, replace

from spoons import BadRules, Event, FalseGrab, Grab, SpoonTaken
from spoons.rules import Proposal
from spoons.state import Table
from spoons_verify.claims import CLAUSES, Clause
from spoons_verify.claims.theorem import EVERYTHING
from spoons_verify.protocol import wire
from spoons_verify.protocol.exchange import Ask, Exchange
from spoons_verify.referee.compare import Scope, ignores_a_grab
from spoons_verify.referee.differences import Difference
from spoons_verify.referee.stakes import experiments_in, rules_exercised

# A step that should have left one of these alone is blamed on the rule that the field is for.
_RULE_OF_FIELD = {"spoons": "spoons.count", "spoon": "round.end", "letters": "letter.next"}


def blame(
    exchange: Exchange, said: wire.Outcome, scope: Scope, found: list[Difference]
) -> tuple[str, Difference]:
    """The rule, and the difference that shows it best."""
    request = exchange.request
    if isinstance(request, Proposal) and said.error and not exchange.error:
        return _blame_for_refusing(request, said.error), found[0]
    if ignores_a_grab(exchange, said):
        return rules_exercised(exchange)[0], found[0]
    # A list of moves may also be wrong for another player's sake, of which no clause speaks.
    clause = None if isinstance(request, Ask) else _first_false(_as_answered(exchange, said, scope))
    if clause is None:
        return rules_exercised(exchange)[0], found[0]
    if clause.role == "frame":
        return _blame_by_field(exchange, clause, found)
    fields = ("letters", "out") if clause.fields == EVERYTHING else clause.fields
    telling = (each for field in fields for each in found if each.field == field)
    letter_astray = clause.rule == "round.loser" and _has_the_right_loser(exchange, said)
    return "letter.next" if letter_astray else clause.rule, next(telling, found[0])


def _has_the_right_loser(exchange: Exchange, said: wire.Outcome) -> bool:
    before, due, shown = exchange.before, exchange.after, said.state
    return bool(before and due and shown and losers(before, shown) == losers(before, due))


def _blame_by_field(
    exchange: Exchange, frame: Clause, found: list[Difference]
) -> tuple[str, Difference]:
    for each in found:
        own_doing = isinstance(exchange.request, Grab) and each.field == "spoon"
        if each.field in _RULE_OF_FIELD and not own_doing:
            return _RULE_OF_FIELD[each.field], each
    at_stake = rules_exercised(exchange)
    return frame.rule if frame.rule in at_stake else at_stake[0], found[0]


def _first_false(answered: Exchange) -> Clause | None:
    experiments = experiments_in(answered)
    for clause in (each for each in CLAUSES if each.rule and not each.rule.startswith("view.")):
        # A claim that cannot even be stated of an answer is not true of it.
        with suppress(LookupError, ValueError, TypeError):
            if not any(map(clause.is_false_of, experiments)):
                continue
        return clause
    return None


def _blame_for_refusing(rules: Proposal, code: str) -> str:
    """Both ranges are at stake, and only the word can be odd enough to have been the cause."""
    if code != BadRules.code:
        return "game.start"
    return "table.players" if rules.word.isascii() and 2 <= len(rules.word) <= 8 else "table.word"


def _as_answered(exchange: Exchange, said: wire.Outcome, scope: Scope) -> Exchange:
    """The exchange with the port's answer. What is not compared is taken to be right."""
    error = said.error or None
    if error and exchange.error and not scope.codes:
        error = exchange.error
    after = exchange.before if error else exchange.after
    if after and said.state and exchange.error != BadRules.code:
        after = replace(after, **asdict(_in_our_order(said.state, after)))
    events = exchange.events
    if scope.events and said.events is not None:
        events = said.events
    elif events and exchange.before and exchange.after and after:
        events = _events_implied(exchange, losers(exchange.before, after)) or events
    return replace(
        exchange, after=after, error=error, events=None if error and not exchange.error else events
    )


def _in_our_order(said: Table, due: Table) -> Table:
    """The order of a hand and of the discards is the port's own affair."""
    hands = {frozenset(seat.hand): seat.hand for seat in due.seats}

    def arranged(cards: tuple[str, ...], ours: tuple[str, ...]) -> tuple[str, ...]:
        return ours if sorted(cards) == sorted(ours) else cards

    seats = tuple(
        replace(seat, hand=arranged(seat.hand, hands.get(frozenset(seat.hand), ())))
        for seat in said.seats
    )
    return replace(said, seats=seats, discard=arranged(said.discard, due.discard))


def losers(before: Table, after: Table) -> list[int]:
    """The players who have gained a letter or lost their seat."""
    letters = {seat.player: seat.letters for seat in after.seats}
    return [seat.player for seat in before.seats if letters.get(seat.player, inf) > seat.letters]


def _events_implied(exchange: Exchange, punished: list[int]) -> tuple[Event, ...] | None:
    """With no events to go by, a grab counted as false if the grabber is the one who lost."""
    grab, before, after = exchange.request, exchange.before, exchange.after
    if not (isinstance(grab, Grab) and before and after) or punished == losers(before, after):
        return None
    verdict = FalseGrab if punished == [grab.player] else SpoonTaken
    return verdict(grab.player), *(exchange.events or ())[1:]
