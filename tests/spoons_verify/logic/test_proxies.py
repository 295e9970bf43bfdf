"""Each proxy and each word of the logic, against the real operation."""

import operator
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spoons import DECK
from spoons_verify import logic
from spoons_verify.logic.bags import ANY_CARD, Bag
from spoons_verify.logic.terms import Unmodelled, truth_text
from spoons_verify.smt.inputs import Inputs
from tests.support.models import FEW_CARDS, Maybe, agree, deciding, pinned_to, unknown_like

few, some = settings(max_examples=15), settings(max_examples=40)
numbers = st.integers(-6, 6)
cards, some_cards = st.sampled_from(DECK), st.sampled_from(FEW_CARDS)
piles = st.lists(some_cards, max_size=5).map(tuple)
pairs_of_piles = piles.flatmap(
    lambda p: st.tuples(st.just(p), piles | st.permutations(p).map(tuple))
)


@some
@given(numbers | st.booleans(), numbers | st.booleans())
def test_numbers_and_truths(one, other):
    def operations(x, y):
        names = "add", "sub", "lt", "le", "gt", "ge", "eq", "ne"
        sides = (x, y), (x, other), (one, y)
        return bool(x), *(getattr(operator, name)(*pair) for name in names for pair in sides)

    agree(operations, one, other)


@some
@given(numbers | st.booleans(), st.integers(1, 4))
def test_arithmetic_with_a_constant(number, constant):
    agree(lambda x: (-x, x * constant, constant * x, x % constant, x // constant), number)


@few
@given(st.integers(0, 5))
def test_a_number_as_an_index_or_a_range(number):
    agree(lambda x: ("ABCD"[x], (*range(x),), x in range(2, 4)), number)


@few
@given(cards, cards)
def test_cards(one, other):
    agree(lambda x, y: (x == y, x != other, x[0] == y[0], x[1] == "S", x == "?"), one, other)
    agree(lambda x: (x[0], x[1], x[-1], x[:1], x[:-1], x[1:]), one)
    agree(lambda x: ({"C": 1, "D": 2, "H": 3, "S": 4}[x[1]], x[2]), one)
    agree(lambda x: {"C": 1, "D": 2, "H": 3, "S": 4}[x[1]], one)


@few
@given(cards, cards)
def test_the_order_of_symbols(one, other):
    agree(lambda x, y: (x < y, x <= other, x[0] > y[0], x[1] >= y[0], x[0] == y[1]), one, other)


@some
@given(st.none() | some_cards, st.none() | some_cards)
def test_cards_that_may_be_none(one, other):
    def questions(x, y):
        return x == y, x != y, x == other, bool(x), (x and x[0]) or None, logic.rank(x)

    agree(questions, Maybe(one), Maybe(other))


@some
@given(piles, numbers)
def test_indexing_a_pile(pile, index):
    agree(lambda p: p[index], pile)
    agree(lambda p, i: p[i], pile, index)


@few
@given(st.text("ab🥄", min_size=1, max_size=4), numbers)
def test_words(word, index):
    agree(lambda w, i: (w[i], w[i] == "a", w[i] == w[0], logic.size(w)), word, index)
    agree(lambda w: (w == "ab", w == word, w + "b"), word)


@some
@given(st.text("ab", min_size=1, max_size=4), st.text("ab", max_size=3), numbers, numbers)
def test_parts_of_a_word(word, text, start, stop):
    agree(lambda w: (w.startswith(text), w.endswith(text), "a" in w, w.count("b"), (*w,)), word)
    agree(
        lambda w, i, j: (w[i:j], w[:j], w[i:], w[start:] == text, w[i:].count(w[0])),
        word,
        start,
        stop,
    )


@few
@given(cards, st.sampled_from(["", "A", "S", "AS", "TD"]), st.booleans(), st.booleans())
def test_parts_of_a_card_and_operators_on_truths(card, text, one, other):
    agree(lambda c: (c.startswith(text), c.endswith((text, "H")), text in c, text in c[0]), card)
    agree(lambda p, q: (p & q, p | other, one ^ q), one, other)


@settings(max_examples=80)
@given(piles, *[st.none() | numbers] * 2, st.sampled_from([None, None, None, -1, 2]), some_cards)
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
@given(st.lists(st.integers(0, 3), min_size=1, max_size=4).map(tuple), st.integers(0, 4))
def test_piles_of_players(out, player):
    agree(lambda o, p: (o + (p,), (o + (p,)).count(1), p in o, o[-1], o == (p,)), out, player)


@few
@given(piles, some_cards)
def test_looping_over_a_short_pile_and_the_words_for_piles(pile, card):
    def ours(p, c):
        return (*p,), logic.top(p), logic.truth(p), *logic.counts([p, (c,)], [c])

    def pythons(p, c):
        return p, p[0] if p else None, bool(p), p.count(c) + 1

    agree(pythons, pile, card, stand_in=ours)
    assert ours(pile, card) == pythons(pile, card)


@some
@given(st.booleans(), st.booleans(), numbers)
def test_connectives(one, other, number):
    def ours(p, q, n):
        return (
            (logic.both(p, q), logic.both(p, other), logic.either(p, q), logic.either(one, q)),
            (logic.no(p), logic.implies(p, q), logic.implies(one, q), logic.implies(p, other)),
            (logic.total([p, n, number, other]), logic.choose(p, n, 7)),
            logic.same((p, n), (q, number)),
        )

    def pythons(p, q, n):
        return (
            (p and q, p and q, p or q, p or q),
            (not p, p <= q, p <= q, p <= q),
            (p + 2 * n + q, n if p else 7),
            p == q,
        )

    agree(pythons, one, other, number, stand_in=ours)
    assert ours(one, other, number) == pythons(one, other, number)


@some
@given(pairs_of_piles)
def test_piles_are_provably_the_same_exactly_when_they_are_and_never_falsely_different(pair):
    one, other = pair
    solver, (proxy, twin) = pinned_to(one, other)
    for claim in proxy == twin, twin == proxy, proxy == other, other == proxy:
        assert solver.possible(truth_text(logic.no(claim))) == (one != other)
        assert solver.possible(truth_text(claim)) or one != other
    assert solver.possible(truth_text(proxy == other)) == (one == other)


@few
@given(pairs_of_piles)
@pytest.mark.parametrize(("kind", "real"), [(list, sorted), (Counter, Counter)])
def test_the_contract_of_a_bag_allows_the_real_answers_for_every_card(kind, real, pair):
    one, other = pair
    solver, (proxy, twin) = pinned_to(one, other)
    assert logic.is_shuffle(one, other) == (real(one) == real(other))
    seconds = (Bag(kind, twin), other), (real(other), other), (Bag(kind, proxy), one)
    answers = [
        operation(Bag(kind, proxy), second) == operation(real(one), real(cards))
        for operation in (operator.eq, operator.ne)
        for second, cards in seconds
    ]
    solver.assume(truth_text(logic.all_of(answers)))
    assert all(solver.possible(f"(= {ANY_CARD} {index})") for index in range(7))


@pytest.mark.parametrize(
    "operation",
    [
        *(hash, str, repr, len, abs, sorted, "{}".format),
        lambda x: x * x,
        lambda x: x % -2,
        lambda x: x / 2,
        lambda x: x == 1.5,
        lambda x: x.upper(),
    ],
)
@pytest.mark.parametrize("real", [1, True, "AS", ("AS",)])
def test_a_proxy_raises_on_what_it_does_not_model(operation, real):
    with deciding(lambda condition: True), pytest.raises((Unmodelled, TypeError)):
        operation(unknown_like(Inputs(), "x", real))


@pytest.mark.parametrize("use", [bool, list, lambda b: b[0], lambda b: b < b, lambda b: b == ()])
def test_a_bag_can_only_be_compared_for_equality(use):
    with pytest.raises(Unmodelled):
        use(Bag(list, unknown_like(Inputs(), "x", ())))
