"""A proof's outcome as JSON, and a counterexample in plain words."""

from typing import Any, get_args

from spoons import Action, Rules, State
from spoons_verify.claims.experiments import (
    Glance,
    Listing,
    Race,
    Sighting,
    Start,
    Transition,
    Twins,
)
from spoons_verify.play.witnesses import Witness
from spoons_verify.protocol import codec, wire
from spoons_verify.referee.narration import attempt, describe_state, narrate_event, narrate_rules
from spoons_verify.smt.counterexample import Counterexample
from spoons_verify.smt.prover import Proof, Verdict
from spoons_verify.text import printable


def as_report(proof: Proof, witnesses: list[Witness]) -> codec.Json:
    return {
        "proved": proof.proved and all(witness.shown for witness in witnesses),
        "paths": proof.paths,
        "theorems": [_theorem(verdict, proof.players) for verdict in proof.verdicts],
        "witnesses": [
            {"name": w.name, "statement": w.statement, "shown": w.shown} for w in witnesses
        ],
    }


def _theorem(verdict: Verdict, players: list[int]) -> codec.Json:
    theorem = verdict.theorem
    entry = {
        "name": theorem.name,
        "statement": theorem.statement,
        "rules": theorem.rules,
        "status": verdict.status,
        "players": players,
        "obligations": verdict.obligations,
    }
    if verdict.reason:
        entry["reason"] = verdict.reason
    if found := verdict.counterexample:
        state = next((each for each in found.inputs if isinstance(each, State)), None)
        entry["counterexample"] = {
            "rules": state.rules
            if state
            else next((x for x in found.inputs if isinstance(x, Rules)), None),
            "state": state and wire.table_of(state),
            "actions": [each for each in found.inputs if isinstance(each, get_args(Action))],
            "text": explain(found),
        }
    return entry


def explain(found: Counterexample) -> list[str]:
    """What went in, and what the real engine made of it."""
    lines = [line for value in found.inputs for line in _given(value)]
    return lines + ([f"Raised: {found.failure}"] if found.failure else _result(found.experiment))


def _given(value: Any) -> list[str]:
    if isinstance(value, State):
        return [f"Rules:  {narrate_rules(value.rules)}", *_labelled("Before:", value)]
    if isinstance(value, Rules):
        return [f"Rules:  {narrate_rules(value)}"]
    if isinstance(value, int):
        return [f"Viewer: player {value}"]
    if isinstance(value, get_args(Action)):
        return [f"Action: {attempt(value)}"]
    return [f"Event:  {narrate_event(value)}"]


def _labelled(label: str, state: State) -> list[str]:
    try:
        first, *rest = describe_state(state)
    except (AttributeError, TypeError):  # A faulty engine may have put anything in it.
        first, rest = printable(repr(state)), []
    return [f"{label:8}{first}", *(f"{'':8}{line}" for line in rest)]


def _result(experiment: Any) -> list[str]:
    match experiment:
        case Transition(refusal=str(code)):
            return [f"Result: refused with {code}"]
        case Transition():
            events = "; ".join(map(narrate_event, experiment.events))
            return [f"Result: {events}", *_labelled("After:", experiment.after)]
        case Start():
            return _labelled("Start:", experiment.state)
        case Listing():
            return [f"Listed: {experiment.moves}"]
        case Race():
            ends = [
                _labelled("End:", end.state) if end else ["End:    refused"]
                for end in experiment.ends
            ]
            return [line for end in ends for line in end]
        case Glance():
            return [f"Seen:   {experiment.view}"]
        case Twins() | Sighting():
            return [f"Seen:   {seen}" for seen in experiment.seen]
    return []
