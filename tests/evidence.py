"""What checks each rule, and the two tables of `docs/proofs.md`. Run this to write them anew."""

import ast
import json
import re
from collections import defaultdict

from spoons_verify.claims import THEOREMS
from spoons_verify.protocol.rulebook import SPEC, rulebook
from spoons_verify.smt.prover import in_report_order
from spoons_verify.smt.verdicts import COVERED, REACHED
from tests.support.commands import ROOT

PAGE = ROOT / "docs/proofs.md"

_COUNTING = "The solver for each step; the bound follows by counting"
_EACH_EVENT = "The solver for one event; a check of the source, that `view_events` takes each alone"
HOLDS_BY = {
    "one_card_at_a_time": "Its type: `drawn` is one card or none. It is there for audits",
    "values_are_the_specs": "A comparison of constants, with no solver",
    "exact_types": "A check of Python's types on each path; the solver, that a card is not `None`",
    "four_is_in_reach": _COUNTING,
    "scramble_is_short": _COUNTING,
    "no_leaks_in_events": _EACH_EVENT,
    "events_are_complete": _EACH_EVENT,
    COVERED.name: "The solver for the first half; a check of the source for the second",
    REACHED.name: "Examples that the solver finds",
}
"""What is not simply the solver's proof."""


def theorems_by_rule():
    return _by_rule((theorem.name, theorem.rules) for theorem in THEOREMS.values())


def vectors_by_rule():
    """The vectors that cover each rule, the shortest first."""
    files = sorted(SPEC.glob("vectors/**/*.jsonl"), key=lambda path: (path.stat().st_size, path))
    headers = [json.loads(path.read_bytes().partition(b"\n")[0]) for path in files]
    return _by_rule((header["name"], header["covers"]) for header in headers)


def examples_by_rule():
    """The tests that are marked as an example of each rule."""
    return _by_rule(
        (function.name, [argument.value for argument in mark.args])
        for path in sorted((ROOT / "tests").rglob("test_*.py"))
        for function in ast.parse(path.read_text("utf-8")).body
        for mark in getattr(function, "decorator_list", [])
        if isinstance(mark, ast.Call) and ast.unparse(mark.func).endswith("rule")
    )


def _by_rule(claims):
    index = defaultdict(list)
    for name, rules in claims:
        for rule in rules:
            index[rule].append(name)
    return dict(index)


def theorem_table():
    yield from ("| Theorem | Statement | Holds by |", "|---|---|---|")
    group = None
    for theorem in (*in_report_order(), COVERED, REACHED):
        if theorem.group != group:
            yield f"| **{(group := theorem.group)}** | | |"
        name = f"`{theorem.name}` (deep)" if theorem.deep else f"`{theorem.name}`"
        yield f"| {name} | {theorem.statement} | {HOLDS_BY.get(theorem.name, '')} |"


def rule_table():
    yield from ("| Rule | Theorems | An example test | Its shortest vector |", "|---|---|---|---|")
    theorems, examples, vectors = theorems_by_rule(), examples_by_rule(), vectors_by_rule()
    for rule in (rule for rule in rulebook() if rule in theorems):
        cells = [rule], theorems[rule], examples[rule][:1], vectors.get(rule, [])[:1]
        yield (
            "| " + " | ".join(", ".join(f"`{x}`" for x in cell) or "none" for cell in cells) + " |"
        )


def current_page():
    text = PAGE.read_text("utf-8")
    for table in theorem_table, rule_table:
        header, *rows = table()
        old = re.search(rf"{re.escape(header)}\n(\|.*\n)*", text)
        text = text.replace(old[0], "\n".join([header, *rows, ""]))
    return text


if __name__ == "__main__":
    PAGE.write_text(current_page(), "utf-8")
