"""Which rules an exchange puts to the test: those with a clause whose guard holds of it."""

from collections.abc import Collection
from functools import cache, lru_cache
from typing import Any

from msgspec.structs import asdict

from spoons import Rules
from spoons.rules import Proposal
from spoons_verify.claims import CLAUSES, Clause
from spoons_verify.claims.experiments import Listing, Making, Start, Transition
from spoons_verify.claims.values import DECK, PLAYER_COUNTS
from spoons_verify.logic import Every
from spoons_verify.protocol.exchange import Ask, Exchange

EVERY = Every(DECK, range(PLAYER_COUNTS[-1]))

# These qualify some other rule, which is the one that is most at stake.
_QUALIFIERS = ("refusal.order", "refusal.unchanged", "grab.stealth", "play.no_turns")


def experiments_in(exchange: Exchange) -> list[Any]:
    """The exchange as the clauses see it, whoever gave the answer."""
    request, before, after = exchange.request, exchange.before, exchange.after
    if isinstance(request, Proposal):
        making = Making(Rules, asdict(request), None if exchange.error else request)
        started = after and after is not before and not exchange.error
        return [making, Start(EVERY, after.rules, after)] if after and started else [making]
    assert before is not None
    assert after is not None
    if isinstance(request, Ask):
        return [Listing(EVERY, before, request.player, exchange.moves or ())]
    return [Transition(EVERY, before, request, exchange.error, after, exchange.events or ())]


@cache
def clauses_about(request: type, refused: bool) -> list[Clause]:
    """The clauses of rules that speak of such a request, in the order of blame."""
    of_rules = [c for c in CLAUSES if c.rule and not c.rule.startswith("view.")]
    if issubclass(request, Proposal):
        return [c for c in of_rules if c.about is Making or (c.about is Start and not refused)]
    if request is Ask:
        return [c for c in of_rules if c.about is Listing]
    return [c for c in of_rules if c.about is Transition and c.concerns(request, refused=refused)]


@lru_cache(maxsize=1024)
def _candidates(request: type, refused: bool, among: frozenset[str] | None) -> list[Clause]:
    covering = (c for c in clauses_about(request, refused) if c.role == "rule")
    wanted = (c for c in covering if among is None or c.rule in among)
    return sorted(wanted, key=lambda clause: clause.rule in _QUALIFIERS)


def rules_exercised(exchange: Exchange, among: Collection[str] | None = None) -> list[str]:
    """The rules that a port must follow to give this right answer, the one most at stake first."""
    wanted = None if among is None else frozenset(among)
    rules = []
    if clauses := _candidates(type(exchange.request), exchange.error is not None, wanted):
        experiments = {type(each): each for each in experiments_in(exchange)}
        rules = [clause.rule for clause in clauses if clause.guard(experiments[clause.about])]
    if exchange.starts_game and exchange.before and (wanted is None or "protocol.games" in wanted):
        rules.append("protocol.games")
    return list(dict.fromkeys(rules))


def rules_deciding(step: Exchange) -> list[str]:
    """The rule most at stake in an action, and any other that says whether it is accepted."""
    (experiment,) = experiments_in(step)
    deciding = (
        c for c in clauses_about(type(step.request), bool(step.error)) if c.outcome == "any"
    )
    return [rules_exercised(step)[0], *(c.rule for c in deciding if c.guard(experiment))]
