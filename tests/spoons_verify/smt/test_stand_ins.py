"""Each stand-in, against what it stands in for."""

import builtins
from collections import Counter
from functools import cache
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import Struct

from spoons import DECK, Pass, arguments, passing
from spoons_verify.logic.terms import Unmodelled, truth_text
from spoons_verify.smt.inputs import Inputs
from spoons_verify.smt.rewriting import rewritten
from spoons_verify.smt.setting import Setting
from spoons_verify.smt.stand_ins import BUILTINS, stand_ins
from tests.support.models import FEW_CARDS, Maybe, agree, deciding, pinned_to, unknown_like

few = settings(max_examples=25)
numbers, cards = st.integers(-3, 3), st.sampled_from(FEW_CARDS)
maybes = st.builds(Maybe, st.none() | cards)
piles = st.lists(cards, max_size=4).map(tuple)

ACES, ALL, SMALL = frozenset(DECK[:4]), frozenset(DECK), frozenset((0, 2))


def stood_in(function, *, folds=False):
    """The function as the prover runs it."""
    code = rewritten(function, folds=folds)

    def run(*values):
        with stand_ins([globals()], {function: code} if code else {}):
            return function(*values)

    return run


def stands_in_rightly(function, *reals, folds=False):
    agree(function, *reals, stand_in=stood_in(function, folds=folds))
    if not any(isinstance(real, Maybe) for real in reals):
        assert stood_in(function, folds=folds)(*reals) == function(*reals)


@few
@given(piles, maybes, st.booleans(), numbers)
def test_len_bool_any_and_all(pile, card, flag, number):
    def using(p, c, f, n):
        folds = any((f, n)), any([c, 0]), all([c, f, p]), all(x > 0 for x in (n, f)), any(())
        return len(p), len(c or ""), bool(c), bool(f), bool(n), bool(p), bool(), folds  # noqa: UP018

    stands_in_rightly(using, pile, card, flag, number)


@few
@given(st.booleans(), st.booleans())
def test_any_takes_no_more_from_an_iterator_or_a_list_than_the_real_one(one, other):
    def using(p, q):
        shared = map(lambda x: x, (p, q, True))  # noqa: C417
        stack = [True, q, p]
        popped = any(stack.pop() for _ in range(3))
        return any(x for x in shared), len([*shared]), popped, len(stack)

    stands_in_rightly(using, one, other)


class Box(Struct, frozen=True, gc=False):
    items: object


def through_a_named_iterator(p, q):
    rest = iter((p, q, True))
    return any(x for x in rest), len([*rest])


def through_an_iterator_in_a_list(p, q):
    kept = [iter((p, q, True))]
    return any(x for x in kept[0]), len([*kept[0]])


def through_a_named_generator(p, q):
    fold, rest = any, (x for x in (p, q, True))
    return fold(rest), len([*rest])


def through_a_list_in_a_record(p, q):
    box = Box([])
    return any(box.items.append(x) or x for x in (p, q, True)), len(box.items)


def through_a_default(p, q):
    def seen(x, into=(kept := [])):
        return into.append(x) or x

    return any(seen(x) for x in (p, q, True)), len(kept)


@pytest.mark.parametrize(
    "using",
    [
        through_a_named_iterator,
        through_an_iterator_in_a_list,
        through_a_named_generator,
        through_a_list_in_a_record,
        through_a_default,
    ],
)
def test_where_any_stops_shows_as_it_really_does(using):
    for truths in product((False, True), repeat=2):
        stands_in_rightly(using, *truths)


@few
@given(numbers | st.booleans() | cards | maybes | piles | st.just("word"))
def test_type_and_isinstance(value):
    def using(x):
        kinds = int, bool, str, tuple, list, (str, tuple), (bool, list), str | None, object
        exact = () if isinstance(x, bool) else (type(x) is int, type(x) is str, type(x) is tuple)
        return *(isinstance(x, kind) for kind in kinds), exact

    stands_in_rightly(using, value)


@few
@given(numbers, numbers, st.booleans())
def test_max_and_min(one, other, flag):
    def using(x, y, f):
        keyed = max([x, y], key=lambda n: -n), min((), default=x)
        return max(x, y), min(x, y, 1), max(n for n in (x, 0)), min([x]), max(x, f), keyed

    stands_in_rightly(using, one, other, flag)


@few
@given(piles, st.data())
def test_sorted_and_counter_allow_the_real_answer_and_tell_sizes_apart(one, data):
    def using(p, q):
        return sorted(p) == sorted(q), Counter(p) == Counter(q)

    other = data.draw(piles | st.permutations(one).map(tuple))
    solver, proxies = pinned_to(one, other)
    assert stood_in(using)(one, other) == using(one, other)
    for answer, real in zip(stood_in(using)(*proxies), using(one, other), strict=True):
        assert solver.possible(truth_text(answer == real))
        assert len(one) == len(other) or not solver.possible(truth_text(answer))


@few
@given(maybes, numbers)
def test_a_frozenset_is_searched(card, number):
    stands_in_rightly(lambda c, n: (c in ACES, c in ALL, c not in ACES, n in SMALL), card, number)


@few
@given(maybes, st.booleans(), numbers, piles)
def test_is(card, flag, number, pile):
    def using(c, f, n, p):
        truths = f is True, f is not False, n is True, n is False
        return c is None, None is not c, p is None, n is not None, c is None is not f, truths

    stands_in_rightly(using, card, flag, number, pile)


def test_is_between_two_values_is_not_followed():
    def using(x, y):
        return x is y

    with pytest.raises(Unmodelled, match="equal copies"):
        stood_in(using)(*pinned_to("AS", "AS")[1])


@few
@given(numbers, numbers, maybes, piles)
def test_the_items_of_all_any_and_sum(one, other, card, pile):
    def using(x, y, c, p):
        return (
            all(n > 0 or n < -1 for n in (x, y) if n != 2),
            any(c and n for n in (x, y) if n < 3 if n > -3),
            sum(n if n > 0 else 1 for n in (x, y) if c),
            sum([n > m for n in (x, y) for m in (0, y) if m != 1]),
            len([n for n in (x, y) if not n]),
            any(p and p[0] == each for each in ("AC", "AD")),
        )

    stands_in_rightly(using, one, other, card, pile, folds=True)


@few
@given(cards, maybes, numbers, piles)
def test_in(card, maybe, number, pile):
    def using(c, m, n, p):
        in_text = c[0] in "A3", c[1] not in "DH", c in "xADx", c in "A"
        in_tables = m in {"AC", None}, n in {1: 2}, c in ACES, n not in range(2), m in (c, "2C")
        return in_text, in_tables, c in p, m not in p, n in [0, 1]

    stands_in_rightly(using, card, maybe, number, pile, folds=True)


def test_the_items_of_a_fold_take_no_branch():
    def using(*numbers):
        return all(n > 0 or n < -1 for n in numbers if n)

    solver, proxies = pinned_to(1, 0, -2)
    with deciding(lambda condition: pytest.fail(f"branched on {condition}")):
        assert not solver.possible(f"(not {truth_text(stood_in(using, folds=True)(*proxies))})")


@cache
def doubled(value):
    return value, value


@cache
def listed(value):
    return [value]


@few
@given(numbers | cards)
def test_a_cache_of_immutable_values_is_seen_through(value):
    stands_in_rightly(lambda x: doubled(x), value)


@pytest.mark.parametrize(
    "call",
    [
        lambda: listed(1),
        lambda: doubled(True),
        lambda: doubled(iter(())),
        lambda: doubled((1, (True,))),
    ],
)
def test_a_cache_that_could_make_a_difference_is_refused(call):
    with pytest.raises(Unmodelled, match="cache"):
        stood_in(call)()


def test_the_checks_at_the_door_run_on_proxies_and_no_stand_in_is_kept():
    player, card = (unknown_like(Inputs(), "x", real) for real in (0, "AS"))
    setting, cards_before = Setting([]), arguments._CARDS
    with setting.stand_ins():
        assert Pass(player, card).card is card
        with pytest.raises(ValueError, match="not a card"):
            Pass(player, "ZZ")
        with pytest.raises(TypeError, match="must be an int"):
            Pass(card, card)
    assert (setting.blind_spot, "len" in vars(passing)) == (None, False)
    assert arguments._CARDS is cards_before


def refuses(function, arguments, options):
    try:
        function(*arguments, **options)
    except (TypeError, ValueError, AttributeError, Unmodelled):
        return True
    return False


@pytest.mark.parametrize("name", BUILTINS)
def test_a_stand_in_refuses_every_call_that_the_builtin_refuses(name):
    inputs, reals = Inputs(), (1, True, "AS", ("AS",))
    values = [(real, unknown_like(inputs, f"x{at}", real)) for at, real in enumerate(reals)]
    values += [(each, each) for each in ((), int, None, "count")]
    keywords = "default", "key", "reverse", "value", "values", "items", "pile", "kinds", "x"
    tried = 0
    for count, keyword in product(range(4), (None, *keywords)):
        for pairs in product(values, repeat=count):
            real, unknown = ([pair[side] for pair in pairs] for side in (0, 1))
            given = [{keyword: each.pop()} if keyword and each else {} for each in (real, unknown)]
            if refuses(getattr(builtins, name), real, given[0]) and name != "getattr":
                tried += 1
                with deciding(lambda condition: "12" not in condition):
                    assert refuses(BUILTINS[name], unknown, given[1]), (real, given[0])
    assert tried or refuses(BUILTINS[name], [values[3][1], "size"], {})


def test_any_over_a_set_raises_if_any_item_would():
    def using(numbers):
        return any(1 // (number - 2) for number in numbers)

    assert using({1, 2})  # Python happens to take 1 first.
    with pytest.raises(ZeroDivisionError):
        stood_in(using)({1, 2})


def at_most_one(flags):
    return not any(flags) or not any(flags)


@few
@given(st.booleans(), st.booleans(), st.booleans())
def test_any_stops_where_python_would_if_that_could_show(one, two, three):
    def shared(*flags):
        return at_most_one(flag for flag in flags)

    def counting(*flags):
        seen = []
        any(seen.append(flag) or flag for flag in flags)
        return len(seen)

    def raising(*flags):
        try:
            return all(flags[place] for place in range(4))
        except IndexError:
            return True

    for function in shared, counting, raising:
        for folds in False, True:
            stands_in_rightly(function, one, two, three, folds=folds)


@few
@given(cards, cards, maybes, numbers)
def test_the_size_of_a_set_is_counted_without_hashing(one, two, maybe, number):
    def sizes(x, y, z, n):
        values = x, y, z, "AC"
        return (
            len(set(values)),
            len({card[0] for card in (x, y)}),
            len({each + 1 for each in (n, 1)}),
        )

    stands_in_rightly(sizes, one, two, maybe, number, folds=True)
