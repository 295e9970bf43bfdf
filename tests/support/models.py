"""Pins symbolic values to real ones, and reads real ones back, so that the two can be compared."""

from msgspec import Struct
from msgspec.structs import astuple

from spoons import DECK
from spoons_verify.logic.piles import Pile
from spoons_verify.logic.terms import Bool, Symbol, Term, all_of, claim_text, symbol_for, true_face
from spoons_verify.smt.explorer import conjunction


def pinned(symbolic, real):
    """The truth that says: this symbolic value is that real one."""
    if isinstance(symbolic, Pile):
        facts = [symbolic.size == len(real), *(symbolic.at(i) == x for i, x in enumerate(real))]
        if isinstance(real, tuple):
            values = DECK if isinstance(symbolic.at(0), Symbol) else range(-2, 300)
            facts += [symbolic.count(value) == real.count(value) for value in values]
        return all_of(facts)
    if isinstance(symbolic, Struct):
        return pinned(astuple(symbolic), astuple(real))
    if isinstance(symbolic, tuple | list):
        return all_of(pinned(*pair) for pair in zip(symbolic, real, strict=True))
    return symbolic == real


def pin(solver, symbolic, real):
    solver.assume(conjunction([true_face(symbol_for(card, DECK)) for card in DECK]))
    solver.assume(claim_text(pinned(symbolic, real)))


def value_of(solver, symbolic):
    """What a symbolic value is in the solver's model, with records as their type and fields."""
    if isinstance(symbolic, Pile):
        items = [value_of(solver, symbolic.at(i)) for i in range(value_of(solver, symbolic.size))]
        is_word = items and isinstance(first := symbolic.at(0), Symbol) and not first.values
        return "".join(items) if is_word else tuple(items)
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
