"""From a solver's model to real cards on a real table, and the real engine's word on them."""

from collections.abc import Iterator
from itertools import islice, product
from string import ascii_letters
from typing import Any

from msgspec import Struct
from msgspec.structs import astuple, replace

from spoons import DECK, Deal, Reshuffle, Rules, State
from spoons.cards import RANKS, SUITS, Cards
from spoons.rules import WORD_LENGTHS
from spoons_verify.claims import Theorem
from spoons_verify.invariants import broken_invariants, everything_in
from spoons_verify.logic import Every, no, same, size, truth
from spoons_verify.logic.piles import Pile
from spoons_verify.logic.terms import Bool, Symbol, Term, number_text, true_face, truth_text
from spoons_verify.play.probes import near_shuffles
from spoons_verify.smt.explorer import conjunction
from spoons_verify.smt.obligations import TOTAL, Exploration, guarded
from spoons_verify.smt.solver import Solver

ATTEMPTS = 6


class Counterexample(Struct, frozen=True):
    """Real arguments for an experiment, and what the real engine made of them."""

    inputs: list[Any]
    experiment: Any
    failure: str | None


def find_counterexample(exploration: Exploration, theorem: Theorem) -> Counterexample | None:
    """The proofs abstract from what is in the piles, so a model counts only once it is run."""
    solver = exploration.solver
    failures = (f for f in exploration.obligations().get(theorem.name, []) if solver.possible(f))
    for failure in islice(failures, ATTEMPTS):
        with solver.scope():
            solver.assume(failure)
            for wish in _wishes(exploration.inputs):
                if solver.possible(wish):
                    solver.assume(wish)
            solver.check()
            inputs = [
                _Realiser(solver, exploration.unknowns.cards).real(x) for x in exploration.inputs
            ]
        for candidate in _with_shuffles(inputs):
            if found := confirm(exploration.case.experiment, theorem, candidate):
                return found
    return None


def confirm(kind: type, theorem: Theorem, inputs: list[Any]) -> Counterexample | None:
    """Run the experiment with no proxy or stand-in, and see whether the theorem fails on it."""
    states = [each for each in inputs if isinstance(each, State)]
    if any(any(broken_invariants(state)) for state in states):
        return None
    every = everything_in(states[0]) if states else Every(DECK, range(-1, len(DECK)))
    experiment, failure = guarded(kind, every, *inputs)
    if failure:
        return Counterexample(inputs, None, failure) if theorem.name == TOTAL else None
    return None if theorem.holds_of(experiment) else Counterexample(inputs, experiment, None)


def _wishes(inputs: list[Any]) -> Iterator[str]:
    """What makes a model real, and then what makes it easy to read."""
    for state in (each for each in inputs if isinstance(each, State)):
        held: list[Any] = [card for seat in state.seats for card in (*seat.hand, seat.drawn)]
        yield conjunction([true_face(card) for card in held])
        # Left to find 52 different cards by itself, z3 takes minutes.
        for position, seat in enumerate(state.seats):
            yield truth_text(same(seat.hand, _two_pairs(position)[: len(seat.hand)]))
            yield truth_text(no(truth(seat.drawn)))
        names = [_text_or_spare(card, -1 - index) for index, card in enumerate(held)]
        yield f"(distinct {' '.join(names)} {len(DECK)})"
        plain = [size(state.rules.word) <= limit for limit in (WORD_LENGTHS[-1], 6)]
        plain += [state.rules.players == len(state.seats), state.seats[0].player == 0]
        plain += [size(seat.waiting) <= most for most in (3, 0) for seat in state.seats]
        plain += [size(state.discard) <= 3, *(seat.letters == 0 for seat in state.seats)]
        yield from map(truth_text, plain)
    for rules in (each for each in inputs if isinstance(each, Rules)):
        yield truth_text(size(rules.word) <= WORD_LENGTHS[-1])


def _two_pairs(position: int) -> Cards:
    """A hand for each seat. Two seats share two ranks, which leaves the other ranks whole."""
    pair, half = divmod(position, 2)
    return tuple(rank + suit for rank in RANKS[2 * pair :][:2] for suit in SUITS[2 * half :][:2])


def _text_or_spare(card: Any, spare: int) -> str:
    return f"(ite {truth_text(card.present)} {card.text} {number_text(spare)})"


class _Realiser:
    """Reads one argument off the model. Where the model repeats a card, an unused one steps in."""

    def __init__(self, solver: Solver, named_cards: list[Symbol]) -> None:
        self._solver, self._named = solver, named_cards

    def real(self, value: Any) -> Any:
        if isinstance(value, State):
            return self._state(value)
        if isinstance(value, Rules):
            length = min(self.real(size(value.word)), WORD_LENGTHS[-1])
            options = self.real((value.false_grab, value.next_dealer))
            return Rules(self.real(value.players), ascii_letters.swapcase()[:length], *options)
        if isinstance(value, Struct):
            return type(value)(*map(self.real, astuple(value)))
        if isinstance(value, tuple):
            return tuple(map(self.real, value))
        if isinstance(value, Pile):
            return ()  # Filled in later, with the whole table in sight.
        if isinstance(value, Symbol):
            values = value.values or ascii_letters
            return values[self._number(value) % len(values)] if self.real(value.present) else None
        if isinstance(value, Term):
            return bool(self._number(value)) if isinstance(value, Bool) else self._number(value)
        return value

    def _number(self, term: Term) -> int:
        return self._solver.value(term.text)

    def _state(self, state: State) -> State:
        real = State(*map(self.real, astuple(state)))
        held = {card for seat in real.seats for card in (*seat.hand, seat.drawn)}
        piles: list[Any] = [state.stock, state.discard, *(seat.waiting for seat in state.seats)]
        stock, discard, *queues = self._fill(piles, [card for card in DECK if card not in held])
        seats = tuple(
            replace(s, waiting=queue) for s, queue in zip(real.seats, queues, strict=True)
        )
        out = tuple(sorted({*range(real.rules.players)} - {seat.player for seat in seats}))
        return replace(real, out=out, seats=seats, stock=stock, discard=discard)

    def _fill(self, piles: list[Pile], unused: list[str]) -> list[tuple[str, ...]]:
        def take(card: str | None) -> str | None:
            return unused.pop(unused.index(card)) if card in unused else None

        sizes = [min(self.real(pile.size), len(DECK)) for pile in piles]
        named = [
            [take(self.real(card)) for card in self._named if self.real(pile.count(card))]
            for pile in piles
        ]
        filled = []
        for pile, length, cards in zip(piles, sizes, named, strict=True):
            due = [card for card in cards if card]
            first = self.real(pile.at(0))
            if length > len(due) and take(first):
                due.insert(0, first)
            due.sort(key=lambda card: card != first)
            filled.append(due[:length])
        for due, length in zip(filled, sizes, strict=True):
            due += [unused.pop(0) for _ in range(min(length - len(due), len(unused)))]
        return [tuple(due) for due in filled]


def _with_shuffles(inputs: list[Any]) -> Iterator[list[Any]]:
    """The inputs, with each of some true and nearly true shuffles in a deal or a reshuffle."""

    def variants(value: Any) -> list[Any]:
        if not isinstance(value, Deal | Reshuffle):
            return [value]
        pile = DECK if isinstance(value, Deal) else inputs[0].discard
        return [type(value)(cards) for cards in (pile, pile[::-1], *near_shuffles(pile))]

    return map(list, product(*map(variants, inputs)))
