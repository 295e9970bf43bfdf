"""An unknown answer to an action, and what follows if the clauses allow it. This is trusted code.

Here the clauses are premises. Wherever one cannot be followed it is left out, which can only let
more answers through.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, get_args

from spoons import Event, Seat, State
from spoons_verify.claims import Clause
from spoons_verify.claims.experiments import Answer, Transition
from spoons_verify.claims.values import RULE_OF_REFUSAL
from spoons_verify.logic import Every, implies, refilled
from spoons_verify.logic.kinds import NUMBER, Kind
from spoons_verify.logic.symbols import LETTERS, Symbol
from spoons_verify.logic.terms import truth_text
from spoons_verify.logic.variants import Row, Variant
from spoons_verify.smt.explorer import Choices, Ways, condition_of, conjunction, explore
from spoons_verify.smt.inputs import Inputs
from spoons_verify.smt.obstacles import guarded

EVENTS_NAMED = 5
"""No step has more events. An answer may, but nothing is known of the later ones."""

MOST_PATHS = 10_000
_REFUSAL = Kind("optional", Kind("choice", values=(*RULE_OF_REFUSAL,)))


def any_answer(inputs: Inputs, state: State) -> Answer:
    """Any refusal or none, any table under the same rules, and any events, however many."""
    cards, players = inputs.cards, inputs.players
    # The invariants of the state need not be spelt out for what only the answer names.
    inputs.cards, inputs.players = [], []
    seats = _row(inputs, "second.seats", len(state.seats), partial(inputs.record, record=Seat))
    after = inputs.record("second", State, {"seats": seats, "rules": state.rules})
    events = _row(inputs, "second.events", EVENTS_NAMED, partial(_any_event, inputs))
    inputs.cards, inputs.players = cards, players
    return Answer(inputs.value("second.refusal", _REFUSAL), after, events)


def _row(inputs: Inputs, name: str, named: int, item: Callable[[str], object]) -> Any:
    size = inputs.value(f"{name}.size", NUMBER)
    inputs.ranges.append(size >= 0)
    return Row(size, [item(f"{name}{index}") for index in range(named)])


def _any_event(inputs: Inputs, name: str) -> Variant:
    # A letter is only ever compared, so a number can stand for any text.
    fixed = {"letter": Symbol(inputs.value(f"{name}.letter", NUMBER).text, LETTERS)}
    records = {kind: inputs.record(name, kind, fixed) for kind in get_args(Event)}
    return Variant(inputs.value(f"{name}.type", NUMBER), records)


def premises(clauses: list[Clause], ways: Ways, every: Every, arguments: list[Any]) -> str:
    """The assertions that an answer meets each of the clauses, if it is `allowed`."""
    state, action, answer, allowed = arguments
    names: dict[str, str] = {}
    assertions = []
    run = partial(guarded, _as_a_step, every, state, action, answer)
    for choices, forks, (step, _) in explore(run, ways, MOST_PATHS):
        facts = _facts(clauses, step, ways, choices, forks) if step else ()
        named = [names.setdefault(fact, f"clause{len(names)}") for fact in facts]
        taken = condition_of({truth_text(allowed): True} | choices)
        assertions.append(f"(assert (=> {taken} {conjunction(named)}))\n")
    definitions = (f"(define-fun {name} () Bool {fact})\n" for fact, name in names.items())
    return "".join(["; What the clauses say of an allowed answer.\n", *definitions, *assertions])


def _as_a_step(every: Every, state: State, action: Any, answer: Answer) -> Transition[Any]:
    """Takes the branches that most clauses would: is it refused, and has it lost a seat?"""
    code: Any = answer.refusal
    if code:
        refusal: Any = Symbol(code.text, code.values)
        return Transition(every, state, action, refusal, answer.after, answer.events)
    seats: Any = answer.after.seats
    likely = len(state.seats), len(state.seats) - 1
    shapes = (tuple(seats.items[:each]) for each in likely if seats.size == each)
    after = refilled(answer.after, seats=next(shapes, Row(seats.size, ())))
    return Transition(every, state, action, None, after, answer.events)


def _facts(
    clauses: list[Clause], step: Transition[Any], ways: Ways, given: Choices, forks: Choices
) -> list[str]:
    facts = []
    for clause in [each for each in clauses if each.applies_to(step)]:
        run = partial(guarded, _is_met, clause, step)
        for own, _, (met, _) in explore(run, ways, MOST_PATHS, given, forks):
            if met == "false" and not own:
                # The next path most likely fails the same clause, so that one goes first.
                clauses.insert(0, clauses.pop(clauses.index(clause)))
                return ["false"]
            if met not in (None, "true"):
                facts.append(f"(=> {condition_of(own)} {met})" if own else met)
    return facts


def _is_met(clause: Clause, step: Transition[Any]) -> str:
    guard = clause.guard(step)
    claim = None if guard is False else clause.claim(step)
    return "true" if claim is None else truth_text(implies(guard, claim))
