"""From a solver's model to real cards on a real table."""

import sys
from collections.abc import Iterator, Sequence
from operator import eq
from string import ascii_letters
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict

from spoons import Deal, Reshuffle, State
from spoons_verify.claims.experiments import Lookalikes
from spoons_verify.claims.values import DECK, RANKS, SUITS, WORD_LENGTHS
from spoons_verify.logic import all_of, both, no, refilled, same, size, truth
from spoons_verify.logic.piles import Pile
from spoons_verify.logic.symbols import LETTERS, Symbol, true_face
from spoons_verify.logic.terms import Int, Term, truth_text
from spoons_verify.smt.explorer import conjunction
from spoons_verify.smt.inputs import Inputs
from spoons_verify.smt.obligations import Exploration, Path
from spoons_verify.smt.solver import Solver

_SPELLING, _LONGEST = ascii_letters.swapcase(), WORD_LENGTHS[-1]


def realised(exploration: Exploration, path: Path, formula: str) -> list[Any]:
    """Real arguments for the case's trial, from a model of the formula on that path."""
    solver, unknown = exploration.solver, exploration.arguments
    if isinstance(path.experiment, Lookalikes):  # Its twin has the player's own cards.
        unknown = [unknown[0], *path.experiment.states, unknown[-1]]
    with solver.scope():
        solver.assume(formula)
        solver.grant(_wishes(unknown, exploration.inputs))
        return Realiser(solver, exploration.inputs).arguments(unknown)


def _wishes(arguments: list[Any], inputs: Inputs) -> Iterator[str]:
    """What makes a model real, and then what makes it easy to read and to reach."""
    states = [each for each in arguments if isinstance(each, State)]
    for state in states:
        held: list[Any] = [card for seat in state.seats for card in (*seat.hand, seat.drawn)]
        faces = [true_face(card) for card in held]
        # Left to find 52 different cards by itself, z3 takes minutes.
        hands = []
        for position, seat in enumerate(state.seats):
            hands.append(truth_text(same(seat.hand, _two_pairs(position)[: len(seat.hand)])))
            hands.append(truth_text(no(truth(seat.drawn))))
        yield conjunction([*faces, *hands])
        yield conjunction([*faces, *hands[2:]])  # The dealer may need four of a kind.
        yield from (conjunction(faces), *hands)
        spares = enumerate(held, start=1)
        names = (f"(ite {truth_text(c.present)} {c.text} (- {spare}))" for spare, c in spares)
        yield f"(distinct {' '.join(names)} {len(DECK)})"
    for state in states:
        plain = [size(state.rules.word) <= limit for limit in (_LONGEST, 6)]
        plain += [state.rules.players == len(state.seats), state.seats[0].player == 0]
        plain += [size(seat.waiting) <= most for most in (3, 0) for seat in state.seats]
        plain += [size(state.discard) <= 3, *(seat.letters == 0 for seat in state.seats)]
        plain += [no(seat.spoon) for seat in state.seats]
        yield from map(truth_text, plain)
    for symbol in inputs.symbols:
        is_card = symbol.values == DECK
        yield true_face(symbol) if is_card else truth_text(symbol == symbol.values[0])
    for word in inputs.words:
        yield from (truth_text(word.size <= most) for most in (len(_SPELLING), _LONGEST))
        codes: list[Any] = [Int(word.at(index).text) for index in range(_LONGEST)]
        yield truth_text(all_of(map(eq, codes, map(ord, _SPELLING))))
        for first, last in "AZ", "!~":
            yield truth_text(all_of(both(c >= ord(first), c <= ord(last)) for c in codes))


def _two_pairs(position: int) -> tuple[str, ...]:
    """A hand for each seat. Two seats share two ranks, which leaves the other ranks whole."""
    pair, half = divmod(position, 2)
    return tuple(rank + suit for rank in RANKS[2 * pair :][:2] for suit in SUITS[2 * half :][:2])


class Realiser(Struct):
    """Reads an argument off the model. Where the model repeats a card, an unused one steps in."""

    solver: Solver
    inputs: Inputs

    def arguments(self, unknown: list[Any]) -> list[Any]:
        real = [*map(self.real, unknown)]
        match unknown:
            case [_, Deal(deck)]:
                real[1] = refilled(real[1], deck=self._shuffle(deck, DECK))
            case [_, Reshuffle(order)]:
                real[1] = refilled(real[1], order=self._shuffle(order, real[0].discard))
        return real

    def real(self, value: Any) -> Any:
        if isinstance(value, Struct):
            record = refilled(value, **self.real(asdict(value)))
            return self._with_piles(record, value) if isinstance(value, State) else record
        if type(value) is dict:
            return {name: self.real(each) for name, each in value.items()}
        if type(value) is tuple:
            return tuple(map(self.real, value))
        if isinstance(value, Pile):
            # A pile of cards is filled in later, with the whole table in sight.
            return self._word(value) if value.values == LETTERS else ()
        if isinstance(value, Symbol):
            values = value.values or _SPELLING
            index = self.solver.value(value.text)
            return values[index % len(values)] if self.real(value.present) else None
        if isinstance(value, Term):
            return value.python_type()(self.solver.value(value.text))
        return value

    def _word(self, word: Pile) -> str:
        spelling = _SPELLING[: self.real(word.size)]
        codes = [self.solver.value(word.at(index).text) for index in range(len(spelling))]
        return "".join(
            chr(code) if 0 < code < 0xD800 or 0xDFFF < code <= sys.maxunicode else plain
            for code, plain in zip(codes, spelling, strict=True)
        )

    def _with_piles(self, real: Any, state: State) -> State:
        held = {card for seat in real.seats for card in (*seat.hand, seat.drawn)}
        piles: list[Any] = [state.stock, state.discard, *(seat.waiting for seat in state.seats)]
        sizes = [min(self.real(pile.size), len(DECK)) for pile in piles]
        stock, discard, *queues = self._fill(piles, [c for c in DECK if c not in held], sizes)
        seats = tuple(refilled(s, waiting=q) for s, q in zip(real.seats, queues, strict=True))
        gone = sorted({*range(real.rules.players)} - {seat.player for seat in seats})
        out = self._shuffle(state.out, gone)
        whole: State = refilled(real, out=out, seats=seats, stock=stock, discard=discard)
        return whole

    def _shuffle(self, pile: Any, items: Sequence[Any]) -> Any:
        return self._fill([pile], [*items], [len(items)])[0]

    def _fill(self, piles: list[Pile], unused: list[Any], sizes: list[int]) -> list[Any]:
        """First the items that the model places, then the cards that it counts, then any."""
        filled: list[list[Any]] = [[None] * size for size in sizes]

        def put(places: list[Any], index: int, item: object) -> None:
            if item in unused and index in range(len(places)) and places[index] is None:
                places[index] = unused.pop(unused.index(item))

        named = [*map(self.real, self.inputs.cards)]
        for pile, places in zip(piles, filled, strict=True):
            for index in self.inputs.indexes_read(pile):
                item = self.real(pile.at(index))
                if item not in named or self.real(pile.count(item)):
                    put(places, self.real(index), item)
        for pile, places in zip(piles, filled, strict=True):
            for card in named if pile.values else ():
                if None in places and self.real(pile.count(card)):
                    put(places, places.index(None), card)
        for places in filled:
            while unused and None in places:
                put(places, places.index(None), unused[0])
        return [tuple(item for item in places if item is not None) for places in filled]
