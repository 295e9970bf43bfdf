"""What is on the list of modelled Python is let through, and all else is named by its line."""

import sys
from importlib.util import module_from_spec, spec_from_file_location

import pytest

from spoons_verify.logic.kinds import NUMBER
from spoons_verify.smt import obstacles
from spoons_verify.smt.explorer import both_ways, explore
from spoons_verify.smt.inputs import Inputs
from spoons_verify.smt.reach import Reach
from spoons_verify.smt.verdicts import Verdict

HEAD = """\
import collections, functools, itertools, operator
from dataclasses import dataclass
from typing import NamedTuple
from msgspec import Struct
from spoons import four_of_a_kind
TABLE = {"a": 1, "b": 2}
ACES = frozenset({"AC", "AD"})
"""


@pytest.fixture
def loaded(tmp_path, monkeypatch):
    def load(source):
        (file := tmp_path / "helper.py").write_text(HEAD + source)
        module = module_from_spec(spec := spec_from_file_location("helper", file))
        monkeypatch.setitem(sys.modules, "helper", module)
        spec.loader.exec_module(module)
        return module

    return load


def assert_told(found, module, source):
    assert (found.file, bool(found.remedy)) == (module.__file__, True)
    assert found.source
    assert found.source in source


@pytest.mark.parametrize(
    "body",
    [
        "match x:\n  case []: pass",
        "match x:\n  case None: pass",
        "match x:\n  case str(): pass",
        "try: x\n except TypeError: pass",
        "try: x\n except: pass",
        "try: x\n except AssertionError: pass",
        "try: x\n finally: pass",
        "with x: pass",
        "async def g(): pass",
        "global y",
        "import os",
        "return x.__class__",
        "return x.size",
        "return id(x)",
        "return [id for id in x] and id(x)",
        "return hasattr(x, 'upper')",
        "return operator.attrgetter('size')(x)",
        "return operator.is_(x, None)",
        "x.letters = 0",
        "TABLE['a'] = x",
        "TABLE.setdefault(x, 1)",
        "return any((y := each) for each in x) and y",
        # Each way to a set, and each way to its order.
        "return [*(TABLE.keys() - x)]",
        "return [*(TABLE.items() ^ x)]",
        "return [*(x | TABLE.keys())]",
        "keys = TABLE.keys(); return [*(keys & x)]",
        "return [*operator.sub(TABLE.keys(), x)]",
        "return [*(dict.keys(x) - x)]",
        "return [*collections.abc.KeysView(x)]",
        "return [*next(map(set, x))]",
        "return [*set.union(*x)]",
        "return [*ACES.union(x)]",
        "return [*ACES.copy()]",
        "return [*(x or ACES)]",
        "return sum({(1,), (2,)}, ())",
        "return max(ACES, key=len)",
        "return sorted(ACES, key=len)",
        "return '%s' % ACES",
        "return {card: 0 for card in ACES}",
        "return any(x.append(card) for card in ACES)",
        "return sorted((next(x), card) for card in ACES)",
        "assert not any(map(x.append, TABLE))",
        "x += ACES",
        "for _ in x:\n  x = [*y]; y = ACES",
    ],
)
def test_a_line_that_is_not_modelled_is_named(body, loaded):
    module = loaded(source := f"def f(x):\n {body}\n")
    assert_told(Reach().obstacle_in([module.f]), module, source)


@pytest.mark.parametrize(
    "source",
    [
        "FIRST = [*(TABLE.keys() - 'c')][0]",
        "def _order(): return tuple({'a', 'b'})\nORDER = _order()\ndel _order",
        "from sys import maxsize",
        "SALT = hash('a')",
        "_kind = type",
        "_bag = frozenset",
        "class Key(Struct):\n pass\nKey.__eq__ = operator.eq",
        "class Names:\n ALL = {'a', 'b'}\nFIRST = [*Names.ALL][0]",
    ],
)
def test_so_is_a_line_that_runs_on_import(source, loaded):
    module = loaded(source)
    assert_told(Reach().obstacle_in([module]), module, source)


@pytest.mark.parametrize(
    "member",
    ["def __eq__(self, other): return True", "__hash__ = None", "seen = []", "_seen = {}"],
)
def test_so_is_what_makes_a_record_more_than_its_fields(member, loaded):
    source = f"class Base(Struct):\n {member}\nclass Key(Base): pass\ndef f(x): return Key()\n"
    module = loaded(source)
    assert_told(Reach().obstacle_in([module.f]), module, member)


@pytest.mark.parametrize(
    "body",
    [
        "return [name for name, value in TABLE.items() if value in x], len(TABLE), sorted(TABLE)",
        "return x in ACES and sum(x.count(card) for card in ACES) > len(ACES - set(x))",
        "return all(four_of_a_kind(x + (card,)) for card in ACES)",
        "assert four_of_a_kind(x) and isinstance(x, (set, tuple))",
        "id, hash = x; return id + hash",
        "try: return x[0]\n except (IndexError, KeyError) as error: raise ValueError from error",
        "while (x := x - 1): continue",
        "return functools.reduce(operator.add, itertools.chain.from_iterable(x))",
        "y: set[int] = 1; return Pair(y, y).one, Box(x).twice",
    ],
)
def test_ordinary_python_is_let_through(body, loaded):
    module = loaded(
        "class Pair(NamedTuple):\n one: int\n two: int = 0\n"
        "@dataclass(frozen=True)\nclass Box:\n item: int\n"
        " @property\n def twice(self): return 2 * self.item\n"
        f"def f(x):\n {body}\n"
    )
    assert Reach().obstacle_in([module.f, module]) is None


@pytest.mark.parametrize(
    ("body", "followed"),
    [
        ("all(seat.letters < 2 or not seat.hand for seat in x.seats)", True),
        ("x.drawn is None", False),
        ("x.stock.size", False),
        ("id(x)", False),
        ("{*x}", False),
    ],
)
def test_a_function_with_no_source_is_held_to_plain_operations(body, followed):
    function = eval(f"lambda x: {body}", {"__name__": "prompt"})
    assert (Reach().obstacle_in([function]) is None) == followed


def test_a_call_into_the_tools_is_told_at_the_callers_line(loaded):
    module = loaded("from spoons_verify.files import write_file\ndef f(x):\n write_file(x, x)\n")
    assert_told(Reach().obstacle_in([module.f]), module, "write_file(x, x)")


def test_too_many_branches_are_told_at_the_line_that_branches(loaded):
    module = loaded("def f(x):\n for n in range(9):\n  if x % (n + 2): pass\n")
    number = Inputs().value("x", NUMBER)
    paths = explore(lambda: obstacles.guarded(module.f, number), both_ways, 20)
    assert_told(obstacles.guarded(list, paths)[1], module, "if x % (n + 2): pass")


def test_on_a_python_newer_than_it_knows_the_prover_blames_itself(loaded, monkeypatch):
    monkeypatch.setattr(obstacles, "NEWEST_PYTHON", (3, 10))
    verdict = Verdict(None)
    verdict.obstruct(Reach().obstacle_in([loaded("def f(x):\n return id(x)\n").f]))
    assert (verdict.status, verdict.obstacle) == ("unknown", None)
    assert verdict.reason.startswith("the prover may not work on Python 3.")
