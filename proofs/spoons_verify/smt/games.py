"""Looks for a real game, from the first deal, that breaks a theorem."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from random import Random
from typing import Any

from msgspec.structs import replace

from spoons import Rules
from spoons_verify.claims import Theorem
from spoons_verify.claims.experiments import Start, Transition
from spoons_verify.claims.trials import made_by
from spoons_verify.play.capabilities import EVERYTHING
from spoons_verify.play.experiments import calls_at
from spoons_verify.play.plan import Plan
from spoons_verify.play.routes import routes_to
from spoons_verify.play.script import Script
from spoons_verify.play.shrinking.budget import Budget
from spoons_verify.play.shrinking.order import Games, Size, size
from spoons_verify.play.shrinking.shrinker import Shrinker
from spoons_verify.play.wander import wander
from spoons_verify.protocol.exchange import Exchange, Game, games_in
from spoons_verify.referee.stakes import EVERY, experiments_in
from spoons_verify.smt.counterexample import Counterexample, false_clause
from spoons_verify.smt.obstacles import Obstacle, guarded

SHRINK_STEPS = 50_000
STEPS_OF_A_GAME = 1000


def steered_games(steps: int) -> list[Game]:
    """The kit's own games, or as many as a faulty engine lets it play."""
    games: list[Game] = []
    guarded(lambda: games.extend(Plan(EVERYTHING).games(steps)))
    return games


def games_towards(found: Counterexample) -> list[Game]:
    """Games that make for the state of a counterexample, and then try its action."""
    games: list[Game] = []
    guarded(
        lambda: games.extend(g for route in routes_to(found.arguments) for g in games_in(route))
    )
    return games


def games_under(rules: Rules) -> Iterator[Game]:
    """Unscripted games with that word and those options, at small tables and at that one."""
    for seed, players in enumerate((2, 2, 2, 3, 3, 4, rules.players)):
        script = Script(replace(rules, players=players), Random(seed))
        guarded(wander, script, STEPS_OF_A_GAME)
        yield script.exchanges


def refutation(theorem: Theorem, games: Iterable[Game]) -> Counterexample | None:
    """The first of the games that breaks the theorem, cut down."""
    if not (found := next(_breaches(theorem, games), None)):
        return None
    found = _shrunk(theorem, found)
    # The shrinker only takes moves away. The shortest way to the same end may have other ones.
    if direct := min(_breaches(theorem, games_towards(found)), key=_size, default=None):
        return min(found, _shrunk(theorem, direct), key=_size)
    return found


def _breaches(theorem: Theorem, games: Iterable[Game]) -> Iterator[Counterexample]:
    return filter(None, (_first_breach(theorem, game) for game in games))


def _size(found: Counterexample) -> Size:
    return size((found.game or [],))


def _shrunk(theorem: Theorem, found: Counterexample) -> Counterexample:
    trial = partial(_up_to_the_breach, theorem)
    shrinker = Shrinker((found.game or [],), trial, Plan(EVERYTHING), Budget(SHRINK_STEPS))
    guarded(shrinker.shrink)
    return _first_breach(theorem, shrinker.games[0]) or found


def survives(theorem: Theorem, games: Iterable[Game]) -> bool:
    return not any(_breaches(theorem, games))


def error_in(theorem: Theorem, games: Iterable[Game]) -> Obstacle | None:
    """Where a claim first raises on a step of these games, if it does."""
    for exchange in (exchange for game in games for exchange in game if not exchange.error):
        for experiment in experiments_in(exchange):
            for clause in theorem.clauses:
                if obstacle := guarded(clause.is_false_of, experiment)[1]:
                    return obstacle
    return None


def _up_to_the_breach(theorem: Theorem, games: Games) -> Games | None:
    found = _first_breach(theorem, games[0])
    return (found.game,) if found and found.game else None


def _first_breach(theorem: Theorem, game: Sequence[Exchange]) -> Counterexample | None:
    kinds = {clause.about for clause in theorem.clauses if not theorem.invariant}
    for index, exchange in enumerate(game):
        for arguments, experiment in _experiments(exchange, kinds):
            if clause := false_clause(theorem, experiment):
                return Counterexample(arguments, experiment, clause, game=[*game[: index + 1]])
    return None


def _experiments(exchange: Exchange, kinds: set[type]) -> Iterator[tuple[list[Any], Any]]:
    for experiment in experiments_in(exchange):
        if isinstance(experiment, Transition):
            yield [experiment.before, experiment.action], experiment
        elif isinstance(experiment, Start):
            yield [experiment.rules], experiment
    if others := kinds - {Start, Transition}:
        calls, _ = guarded(lambda: [*calls_at(exchange, Random(0))])
        for trial, arguments in calls or ():
            if made_by(trial) in others and (experiment := guarded(trial, EVERY, *arguments)[0]):
                yield [*arguments], experiment
