"""The machine that holds the engine to the theorems."""

from functools import cache
from itertools import product
from random import Random

from msgspec.structs import asdict

from spoons import Rules
from spoons_verify.claims import THEOREMS, Clause
from spoons_verify.claims.definitions import definitions
from spoons_verify.claims.invariants import broken_invariants, everything_in
from spoons_verify.claims.trials import making
from spoons_verify.claims.values import PLAYER_COUNTS, WORD_LENGTHS
from spoons_verify.logic import Every
from spoons_verify.play.experiments import calls_at
from spoons_verify.protocol.exchange import Exchange
from spoons_verify.referee.narration import narrate
from spoons_verify.stateful.machine import FROM_THE_PROFILE, GameMachine


def _around(allowed: range) -> tuple[int, ...]:
    return allowed[0], allowed[-1], allowed[0] - 1, allowed[-1] + 1


class EngineMachine(GameMachine):
    """Checks the invariants after every step, and the other theorems once for each kind of step."""

    def __init__(self) -> None:
        super().__init__()
        self._random = Random(0)

    def check(self, exchanges: list[Exchange]) -> None:
        for state in filter(None, {id(e.after): e.after for e in exchanges}.values()):
            broken = [invariant.name for invariant in broken_invariants(state)]
            assert not broken, f"{broken} fail in {state}"
        for exchange in {e.kind: e for e in exchanges}.values():
            assert exchange.after
            every = self._some_of(everything_in(exchange.after), exchange)
            for trial, arguments in calls_at(exchange, self._random):
                self.hold_to_theorems(trial(every, *arguments), exchange)
            if exchange.starts_game:
                self.hold_to_theorems(definitions(every), exchange)
                self._propose_rules_at_the_limits(every)

    def _propose_rules_at_the_limits(self, every: Every) -> None:
        for players, letters in product(_around(PLAYER_COUNTS), _around(WORD_LENGTHS)):
            given = asdict(self.script.state.rules) | {"players": players, "word": "S" * letters}
            place = f"{players} players ask for a word of {letters} letters"
            self.hold_to_theorems(making(every, Rules, given), place)

    def _some_of(self, every: Every, exchange: Exchange) -> Every:
        """The cards and players that the step names, and a few more: all would be slow."""
        state, named = exchange.after, (exchange.request, *(exchange.events or ()))
        assert state
        seats = [s for s in state.seats if s.player == getattr(exchange.request, "player", None)]
        cards = [getattr(each, "card", None) for each in named]
        cards += [card for seat in seats for card in (seat.drawn, *seat.hand[-1:])]
        players = [each.player for each in named if hasattr(each, "player")]
        return Every(
            [*dict.fromkeys(filter(None, cards)), self._random.choice(every.cards)],
            [*dict.fromkeys(players), self._random.choice(state.seats).player],
        )

    def hold_to_theorems(self, experiment: object, place: Exchange | str) -> None:
        for name, clause in _clauses_about(type(experiment).__name__, len(THEOREMS)):
            try:
                false = clause.is_false_of(experiment)
            except (LookupError, ValueError, TypeError, AttributeError) as error:
                raise AssertionError(f"{name} cannot be stated where {_told(place)}") from error
            assert not false, f"{name} fails where {_told(place)}"


def _told(place: Exchange | str) -> str:
    return place if isinstance(place, str) else narrate(place)


@cache
def _clauses_about(experiment: str, theorems: int) -> list[tuple[str, Clause]]:
    """The invariants are checked apart. `theorems` renews the list when one is added."""
    others = (theorem for theorem in THEOREMS.values() if not theorem.invariant)
    return [
        (t.name, clause)
        for t in others
        for clause in t.clauses
        if clause.about.__name__ == experiment
    ]


EngineMachine.TestCase.settings = FROM_THE_PROFILE
