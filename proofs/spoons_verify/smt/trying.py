"""Tries the theorems' clauses on real values, in seeded games, with no proxy and no stand-in."""

from collections.abc import Iterable, Iterator, Sequence
from random import Random
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from spoons import Leave, Rules, State
from spoons_verify.claims import THEOREMS, Clause, Theorem, trials
from spoons_verify.claims.definitions import definitions
from spoons_verify.claims.foundations import step_is_total
from spoons_verify.play.experiments import Call, calls_at
from spoons_verify.play.probes import every_kind_of_action
from spoons_verify.play.samples import Sample, one_step_of_each_kind, sample_games
from spoons_verify.play.scenarios.scenario import Writer
from spoons_verify.play.script import Script
from spoons_verify.protocol.exchange import Game
from spoons_verify.referee.narration import narrate_rules
from spoons_verify.referee.stakes import EVERY
from spoons_verify.smt.checking import ClauseKey
from spoons_verify.smt.counterexample import Counterexample
from spoons_verify.smt.endless import COUNTED_FILES
from spoons_verify.smt.games import refutation
from spoons_verify.smt.obstacles import Obstacle, guarded
from spoons_verify.smt.property_files import read_properties


class Tried(Struct):
    """What some games showed. It goes between processes, so a clause is known by its index."""

    games: int = 0
    steps: int = 0
    steps_checked: int = 0
    at_stake: set[ClauseKey] = set()
    broken: dict[str, tuple[int | None, Counterexample]] = {}
    errors: dict[str, Obstacle] = {}
    failure: str | None = None
    """Why the games were not played to their end."""


def try_by_name(
    names: Sequence[str], properties: str | None, counted_files: set[str], sample: Sample
) -> Tried:
    """For a process that has yet to read the properties, and to learn where a loop may not end."""
    COUNTED_FILES.update(counted_files)
    own = read_properties(properties) if properties else []
    known = THEOREMS | {theorem.name: theorem for theorem in own}
    return try_theorems([known[name] for name in names], sample)


def try_theorems(theorems: Sequence[Theorem], sample: Sample) -> Tried:
    trier = _Trier(theorems, Random(sample.seed))
    trier.try_calls([(definitions, ())], [])
    for rules, write in sample_games(sample, trier.random):
        if trier.tried.failure or step_is_total.name in trier.tried.broken:
            break
        trier.play(rules, write)
    return trier.tried


class _Trier:
    def __init__(self, theorems: Sequence[Theorem], random: Random) -> None:
        self.random, self.tried = random, Tried()
        self._clauses: dict[type, list[tuple[Theorem, int, Clause]]] = {}
        for theorem in theorems:
            for index, clause in enumerate(theorem.clauses):
                self._clauses.setdefault(clause.about, []).append((theorem, index, clause))

    def play(self, rules: Rules, write: Writer) -> None:
        script = Script(rules, self.random)
        _, obstacle = guarded(write, script)
        game = script.exchanges
        self.tried.games += 1
        self.tried.steps += len(game)
        for index in one_step_of_each_kind(game, self.random):
            self.tried.steps_checked += 1
            self.try_calls(calls_at(game[index], self.random), game[: index + 1])
        if obstacle:
            self.try_calls(_next_steps(script.state), game)
            self._fail(f"a game of {narrate_rules(rules)} broke off", obstacle)

    def try_calls(self, calls: Iterable[Call], game: Game) -> None:
        made: list[Call] = []
        if obstacle := guarded(made.extend, calls)[1]:
            self._fail("an experiment could not be set up", obstacle)
        for trial, arguments in (call for call in made if trials.made_by(call[0]) in self._clauses):
            experiment, obstacle = guarded(trial, EVERY, *arguments)
            found = Counterexample([*arguments], experiment, obstacle=obstacle, game=game or None)
            if obstacle:
                self.tried.broken.setdefault(step_is_total.name, (None, found))
                return
            for theorem, index, clause in self._clauses[type(experiment)]:
                if theorem.name not in self.tried.broken and clause.applies_to(experiment):
                    self._try_clause(theorem, index, found)

    def _try_clause(self, theorem: Theorem, index: int, found: Counterexample) -> None:
        holds, error = guarded(_holds, theorem.clauses[index], found.experiment)
        if error:
            self.tried.errors.setdefault(theorem.name, error)
        elif holds is not None:
            self.tried.at_stake.add((theorem.name, index))
        if holds is False:
            if found.game and (shorter := refutation(theorem, [found.game])) and shorter.clause:
                index, found = theorem.clauses.index(shorter.clause), replace(shorter, clause=None)
            self.tried.broken[theorem.name] = index, found

    def _fail(self, what: str, obstacle: Obstacle) -> None:
        self.tried.failure = self.tried.failure or f"{what}: {obstacle.told(remedy=False)}"


def _holds(clause: Clause, experiment: Any) -> bool | None:
    """None if the clause is not at stake."""
    claim = clause.claim(experiment) if clause.guard(experiment) else None
    return None if claim is None else bool(claim)


def _next_steps(state: State) -> Iterator[Call]:
    """If the engine raised, the step is not in the script. It is most likely one of these."""
    players = [seat.player for seat in state.seats]
    for action in (*every_kind_of_action(state, players), *map(Leave, players)):
        yield trials.transition, (state, action)
