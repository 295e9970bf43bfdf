"""Each proxy and each stand-in, against the real operation."""

import operator

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spoons import DECK, Pass
from spoons_verify import logic
from spoons_verify.logic.piles import ANY_CARD, Sorted
from spoons_verify.logic.terms import DECIDE, Unmodelled, claim_text, truth_text
from spoons_verify.smt.solver import Solver
from spoons_verify.smt.stand_ins import BUILTINS, stand_ins
from spoons_verify.smt.unknowns import Unknowns
from tests.support.models import pin, value_of

few = settings(max_examples=25)
numbers = st.integers(-6, 6)
some_cards = st.sampled_from(DECK[:6])
piles = st.lists(some_cards, max_size=6).map(tuple)
short_piles = st.lists(some_cards, max_size=4).map(tuple)


def declared(unknowns, name, real):
    if isinstance(real, bool):
        return unknowns.flag(name)
    if isinstance(real, int):
        return unknowns.number(name)
    if isinstance(real, tuple):
        return unknowns.pile(name)
    if isinstance(real, list):  # One card, or None.
        card = unknowns.symbol(name, DECK)
        card.present = unknowns.flag(f"{name}.present")
        return card
    return unknowns.card(name) if real in DECK else unknowns.pile(name, ())


def outcome(function, arguments):
    try:
        return function(*arguments)
    except IndexError:
        return IndexError


def agree(function, *reals, stand_in=None):
    """The function gives the same on proxies that are pinned to the real values as on those."""
    unknowns = Unknowns()
    proxies = [declared(unknowns, f"x{i}", real) for i, real in enumerate(reals)]
    reals = [real[0] if isinstance(real, list) else real for real in reals]
    solver = Solver(unknowns.declarations() + unknowns.assumptions())
    pin(solver, proxies, reals)

    def decide(condition):
        way = solver.possible(condition)
        assert way != solver.possible(f"(not {condition})")
        return way

    token = DECIDE.set(decide)
    try:
        result = outcome(stand_in or function, proxies)
    finally:
        DECIDE.reset(token)
    assert solver.check()
    assert value_of(solver, result) == outcome(function, reals)


@few
@given(numbers | st.booleans(), numbers | st.booleans())
@pytest.mark.parametrize("name", ["add", "sub", "lt", "le", "gt", "ge", "eq", "ne"])
def test_numbers_and_truths(name, one, other):
    operation = getattr(operator, name)
    agree(
        lambda x, y: (operation(x, y), operation(x, other), operation(one, y), bool(x)), one, other
    )


@few
@given(st.sampled_from(DECK), st.sampled_from(DECK))
def test_cards(one, other):
    agree(
        lambda x, y: (x == y, x != other, x[0], x[1], x[0] == y[0], x[1] == "S", x == "?"),
        one,
        other,
    )


@few
@given(st.sampled_from(DECK), st.sampled_from(DECK))
def test_the_order_of_symbols(one, other):
    agree(lambda x, y: (x < y, x <= other, x[0] > y[0], x[1] >= y[0], x[0] == y[1]), one, other)


@given(st.none() | some_cards, st.none() | some_cards)
def test_cards_that_may_be_none(one, other):
    agree(lambda x, y: (x == y, x != y, x == other, bool(x), (x and x[0]) or None), [one], [other])


@given(piles, numbers)
def test_indexing_a_pile(pile, index):
    agree(lambda p: p[index], pile)
    agree(lambda p, i: p[i], pile, index)


@few
@given(st.text("ab🥄", min_size=1, max_size=4), numbers)
def test_words(word, index):
    agree(lambda w, i: (w[i], w[i] == "a", w[i] == w[0], logic.size(w)), word, index)


@given(
    short_piles,
    st.none() | numbers,
    st.none() | numbers,
    st.sampled_from([None, None, -1, 2]),
    some_cards,
)
def test_slicing_a_pile(pile, start, stop, step, card):
    def sliced(p):
        return p[start:stop:step], logic.count(p[start:stop:step], card), p[::-1]

    agree(sliced, pile)


@few
@given(piles, piles, some_cards)
def test_joining_and_searching_piles(one, other, card):
    def joined(p, q, c):
        whole = (c,) + p[1:] + q + other + ()
        return whole, whole.count(c), whole.count(card), c in p, bool(p), p == other, p != ()

    agree(joined, one, other, card)


@few
@given(short_piles)
def test_looping_over_a_short_pile(pile):
    agree(lambda p: (*p,), pile)


@few
@given(piles, st.lists(st.booleans(), min_size=3, max_size=3), st.none() | some_cards)
def test_builtins(pile, flags, card):
    def using(size, truth, some, every):
        return lambda p, c, *f: (
            size(p),
            truth(c),
            truth(f[0]),
            some(f),
            some([c, 0]),
            every([c, *f]),
        )

    agree(
        using(len, bool, any, all),
        pile,
        [card],
        *flags,
        stand_in=using(*map(BUILTINS.get, ("len", "bool", "any", "all"))),
    )


@given(st.booleans(), st.booleans(), numbers)
def test_connectives(one, other, number):
    def ours(p, q, n):
        return (
            (logic.both(p, q), logic.both(p, other), logic.either(p, q), logic.either(one, q)),
            (logic.no(p), logic.implies(p, q), logic.implies(one, q), logic.implies(p, other)),
            (
                logic.total([p, n, number, other]),
                logic.choose(p, n, 7),
                logic.same((p, n), (q, number)),
            ),
        )

    def pythons(p, q, n):
        return (
            (p and q, p and q, p or q, p or q),
            (not p, p <= q, p <= q, p <= q),
            (p + 2 * n + q, n if p else 7, p == q),
        )

    agree(pythons, one, other, number, stand_in=ours)
    assert ours(one, other, number) == pythons(one, other, number)


def two_piles(one, other):
    unknowns = Unknowns()
    proxies = unknowns.pile("one"), unknowns.pile("other")
    solver = Solver(unknowns.declarations() + unknowns.assumptions())
    pin(solver, proxies, (one, other))
    return solver, proxies


@given(piles, st.data())
def test_piles_are_provably_the_same_exactly_when_they_are(one, data):
    other = data.draw(piles | st.permutations(one).map(tuple))
    solver, (proxy, twin) = two_piles(one, other)
    for claim in logic.same(proxy, twin), logic.same(proxy, other):
        assert solver.possible(f"(not {claim_text(claim)})") == (one != other)


@given(piles, st.data())
def test_the_contract_of_sorted_allows_the_real_answers_for_every_card(one, data):
    other = data.draw(piles | st.permutations(one).map(tuple))
    solver, (proxy, twin) = two_piles(one, other)
    assert logic.is_shuffle(one, other) == (sorted(one) == sorted(other))
    answers = [
        operation(Sorted(proxy), Sorted(second)) == operation(sorted(one), sorted(real))
        for operation in (operator.eq, operator.ne, operator.lt, operator.le, operator.gt)
        for second, real in ((twin, other), (other, other), (proxy, one))
    ]
    solver.assume(truth_text(logic.all_of(answers)))
    assert all(solver.possible(truth_text(card == ANY_CARD)) for card in DECK[:7])


def test_the_checks_at_the_door_still_see_what_is_not_a_proxy_of_their_kind():
    unknowns = Unknowns()
    player, card = unknowns.player("p"), unknowns.card("c")
    with stand_ins():
        assert Pass(player, card).card is card
        with pytest.raises(ValueError, match="not a card"):
            Pass(player, "ZZ")
        with pytest.raises(Unmodelled):
            Pass(card, player)


@pytest.mark.parametrize(
    "operation",
    [
        hash,
        str,
        repr,
        len,
        int,
        sorted,
        "{}".format,
        lambda x: x * 2,
        lambda x: "AB"[x],
        lambda x: x == 1.5,
    ],
)
@pytest.mark.parametrize("real", [1, True, "AS", ("AS",)])
def test_a_proxy_raises_on_what_it_does_not_model(operation, real):
    token = DECIDE.set(lambda condition: True)
    try:
        with pytest.raises((Unmodelled, TypeError)):
            operation(declared(Unknowns(), "x", real))
    finally:
        DECIDE.reset(token)


@pytest.mark.parametrize("use", [bool, logic.no, logic.either, lambda g: logic.implies(g, False)])
def test_the_sameness_of_piles_can_only_be_claimed(use):
    unknowns = Unknowns()
    with pytest.raises(Unmodelled):
        use(
            logic.both(logic.same(unknowns.pile("one"), unknowns.pile("other")), unknowns.flag("f"))
        )
