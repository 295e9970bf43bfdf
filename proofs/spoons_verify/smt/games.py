"""Looks for a real game, from the first deal, that breaks a theorem."""

from collections.abc import Callable, Iterable, Iterator
from random import Random
from typing import Any

from msgspec.structs import replace

from spoons import Rules
from spoons_verify.claims import Clause, Theorem
from spoons_verify.claims.experiments import Start, Transition
from spoons_verify.claims.trials import made_by
from spoons_verify.play.capabilities import EVERYTHING
from spoons_verify.play.experiments import calls_at
from spoons_verify.play.plan import Plan
from spoons_verify.play.routes import routes_to
from spoons_verify.play.script import Script
from spoons_verify.play.shrinking.budget import Budget
from spoons_verify.play.shrinking.order import Games, size
from spoons_verify.play.shrinking.shrinker import Shrinker
from spoons_verify.play.wander import wander
from spoons_verify.protocol.exchange import Exchange, Game, games_in
from spoons_verify.referee.stakes import EVERY, experiments_in
from spoons_verify.smt.obstacles import Obstacle, guarded
from spoons_verify.smt.verdicts import Counterexample

SHRINK_STEPS = 50_000
STEPS_OF_A_GAME = 1000


def _until_it_raises(make: Callable[[], Iterable[Any]]) -> list[Any]:
    """A faulty engine may raise on the way."""
    made: list[Any] = []
    guarded(lambda: made.extend(make()))
    return made


def steered_games(steps: int) -> list[Game]:
    return _until_it_raises(lambda: Plan(EVERYTHING).games(steps))


def games_towards(found: Counterexample) -> list[Game]:
    """Games that make for the state of a counterexample, and then try its action."""
    return _until_it_raises(lambda: (x for r in routes_to(found.arguments) for x in games_in(r)))


def games_under(rules: Rules) -> Iterator[Game]:
    """Unscripted games with that word and those options, at small tables and at that one."""
    for seed, players in enumerate((2, 2, 2, 3, 3, 4, rules.players)):
        script = Script(replace(rules, players=players), Random(seed))
        guarded(wander, script, STEPS_OF_A_GAME)
        yield script.exchanges


def false_clause(theorem: Theorem, experiment: object) -> Clause | None:
    """A clause that raises is not false: it has an error."""
    return next((c for c in theorem.clauses if guarded(c.is_false_of, experiment)[0]), None)


def error_in(theorem: Theorem, games: Iterable[Game]) -> Obstacle | None:
    """Where a claim first raises on a step of these games, if it does."""
    experiments = (x for game in games for each in game for x in experiments_in(each))
    errors = (guarded(c.is_false_of, each)[1] for each in experiments for c in theorem.clauses)
    return next(filter(None, errors), None)


def breach(theorem: Theorem, games: Iterable[Game]) -> Counterexample | None:
    """The first of the games that breaks the theorem, up to the step that does."""
    kinds = {clause.about for clause in theorem.clauses if not theorem.invariant}
    for game in games:
        for end, exchange in enumerate(game, start=1):
            for arguments, experiment in _experiments(exchange, kinds - {Start, Transition}):
                if clause := false_clause(theorem, experiment):
                    return Counterexample(arguments, experiment, clause.rule, game=game[:end])
    return None


def _experiments(exchange: Exchange, others: set[type]) -> Iterator[tuple[list[Any], Any]]:
    for experiment in experiments_in(exchange):
        if isinstance(experiment, Transition):
            yield [experiment.before, experiment.action], experiment
        elif isinstance(experiment, Start):
            yield [experiment.rules], experiment
    for trial, given in _until_it_raises(lambda: calls_at(exchange, Random(0))) if others else ():
        if made_by(trial) in others:
            yield [*given], guarded(trial, EVERY, *given)[0]


def refutation(theorem: Theorem, games: Iterable[Game]) -> Counterexample | None:
    """The first breach, cut down."""
    if not (found := breach(theorem, games)):
        return None
    found = _shrunk(theorem, found)
    # The shrinker only takes moves away. The shortest way to the same end may have other ones.
    direct = breach(theorem, sorted(games_towards(found), key=lambda game: size((game,))))
    rivals = found, _shrunk(theorem, direct) if direct else found
    return min(rivals, key=lambda each: size((each.game or [],)))


def _shrunk(theorem: Theorem, found: Counterexample) -> Counterexample:
    def trial(games: Games) -> Games | None:
        again = breach(theorem, games)
        return (again.game,) if again and again.game else None

    shrinker = Shrinker((found.game or [],), trial, Plan(EVERYTHING), Budget(SHRINK_STEPS))
    guarded(shrinker.shrink)
    return breach(theorem, shrinker.games) or found
