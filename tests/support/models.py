"""Pins symbolic values to real ones, and reads real ones back, so that the two can be compared."""

from contextlib import contextmanager

from msgspec import Struct
from msgspec.structs import astuple

from spoons import DECK, Card
from spoons_verify.logic import all_of
from spoons_verify.logic.kinds import kind_of
from spoons_verify.logic.piles import Pile
from spoons_verify.logic.symbols import LETTERS, Symbol, symbol_for, true_face
from spoons_verify.logic.terms import DECIDE, Bool, Term, truth_text
from spoons_verify.smt.explorer import conjunction
from spoons_verify.smt.inputs import Inputs
from spoons_verify.smt.solver import Solver

FEW_CARDS = DECK[:6]
"""All that the piles given to `agree` may hold."""


class Maybe(Struct):
    """A card or None."""

    card: str | None


def pinned(symbolic, real, cards):
    """The truth that says: this symbolic value is that real one."""
    if isinstance(symbolic, Pile):
        facts = [symbolic.size == len(real), *(symbolic.at(i) == x for i, x in enumerate(real))]
        if symbolic.values != LETTERS:
            values = cards if symbolic.values else range(-2, 14)
            facts += [symbolic.count(value) == real.count(value) for value in values]
        return all_of(facts)
    if isinstance(symbolic, Struct):
        return pinned(astuple(symbolic), astuple(real), cards)
    if isinstance(symbolic, tuple | list):
        return all_of(pinned(*pair, cards) for pair in zip(symbolic, real, strict=True))
    return symbolic == real


def pin(solver, symbolic, real, cards=DECK):
    solver.assume(conjunction([true_face(symbol_for(card, DECK)) for card in cards]))
    solver.assume(truth_text(pinned(symbolic, real, cards)))


def value_of(solver, symbolic):
    """What a symbolic value is in the solver's model, with records as their type and fields."""
    if isinstance(symbolic, Pile):
        items = [value_of(solver, symbolic.at(i)) for i in range(value_of(solver, symbolic.size))]
        return "".join(items) if symbolic.values == LETTERS else tuple(items)
    if isinstance(symbolic, Struct):
        return type(symbolic), value_of(solver, astuple(symbolic))
    if isinstance(symbolic, tuple):
        return tuple(value_of(solver, item) for item in symbolic)
    if not isinstance(symbolic, Term):
        return symbolic
    number = solver.value(symbolic.text)
    if not isinstance(symbolic, Symbol):
        return bool(number) if isinstance(symbolic, Bool) else number
    if not value_of(solver, symbolic.present):
        return None
    return symbolic.values[number] if symbolic.values else chr(number)


def unknown_like(inputs, name, real):
    annotations = {Maybe: Card | None, tuple: tuple[Card, ...], str: Card if real in DECK else str}
    if type(real) is tuple and real and type(real[0]) is int:
        return inputs.value(name, kind_of(tuple[int, ...]))
    return inputs.value(name, kind_of(annotations.get(type(real), type(real))))


def plain(reals):
    return [real.card if isinstance(real, Maybe) else real for real in reals]


def pinned_to(*reals):
    """A solver, and proxies which it knows to be these values."""
    inputs = Inputs()
    proxies = [unknown_like(inputs, f"x{i}", real) for i, real in enumerate(reals)]
    solver = Solver(inputs.declarations())
    named = [real for real in plain(reals) if real in DECK]
    pin(solver, proxies, plain(reals), [*FEW_CARDS, *named])
    return solver, proxies


@contextmanager
def deciding(decide):
    token = DECIDE.set(decide)
    try:
        yield
    finally:
        DECIDE.reset(token)


def outcome(function, arguments):
    try:
        return function(*arguments)
    except IndexError:
        return IndexError


def agree(function, *reals, stand_in=None):
    """The function gives the same on proxies that are pinned to the real values as on those."""
    solver, proxies = pinned_to(*reals)

    def decide(condition):
        way = solver.possible(condition)
        assert way != solver.possible(f"(not {condition})")
        return way

    with deciding(decide):
        result = outcome(stand_in or function, proxies)
    assert solver.check()
    # As text, since 1 must not pass for True.
    assert repr(value_of(solver, result)) == repr(outcome(function, plain(reals)))
