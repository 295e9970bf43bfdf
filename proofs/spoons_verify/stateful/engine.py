"""The machine that holds the engine to the theorems."""

from functools import cache
from random import Random

from spoons_verify.claims import THEOREMS, Clause
from spoons_verify.claims.definitions import definitions
from spoons_verify.claims.invariants import broken_invariants, everything_in
from spoons_verify.logic import Every
from spoons_verify.play.experiments import calls_at
from spoons_verify.protocol.exchange import Exchange
from spoons_verify.referee.narration import narrate
from spoons_verify.stateful.machine import QUICK, GameMachine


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

    def hold_to_theorems(self, experiment: object, exchange: Exchange) -> None:
        for name, clause in _clauses_about(type(experiment).__name__, len(THEOREMS)):
            try:
                false = clause.is_false_of(experiment)
            except (LookupError, ValueError, TypeError, AttributeError) as error:
                raise AssertionError(
                    f"{name} cannot be stated where {narrate(exchange)}"
                ) from error
            assert not false, f"{name} fails where {narrate(exchange)}"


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


EngineMachine.TestCase.settings = QUICK
