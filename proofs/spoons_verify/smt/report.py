"""A proof's outcome as JSON, and a counterexample in plain words."""

from typing import Any

from msgspec.structs import asdict

from spoons import Action, Leave, Rules, State
from spoons_verify.claims.definitions import EXPECTED
from spoons_verify.claims.experiments import (
    Answer,
    Definitions,
    Glance,
    Hand,
    Listing,
    Lookalikes,
    Making,
    Pursuit,
    Race,
    Retelling,
    Rivalry,
    Snapshot,
    Start,
    Transition,
)
from spoons_verify.claims.foundations import departures
from spoons_verify.claims.own import GROUP as OWN
from spoons_verify.play.witnesses import Witness
from spoons_verify.protocol import codec, wire
from spoons_verify.protocol.options import as_written
from spoons_verify.protocol.trace_format import trace_lines
from spoons_verify.referee.narration import (
    attempt,
    describe_state,
    narrate_event,
    narrate_game,
    narrate_rules,
)
from spoons_verify.smt.counterexample import Counterexample
from spoons_verify.smt.obstacles import guarded
from spoons_verify.smt.verdicts import Proof, Verdict
from spoons_verify.text import printable, shorten

_GARBLED = "(the engine's answer is too garbled to show)"


def as_report(proof: Proof, witnesses: list[Witness]) -> codec.Json:
    return {
        "proved": proof.proved and all(witness.shown for witness in witnesses),
        "paths": proof.paths,
        "theorems": [_theorem(verdict, proof.players) for verdict in proof.verdicts],
        "left_out": proof.left_out,
        "real_games": asdict(proof.real_games),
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
    if theorem.group == OWN:
        entry["unreached"] = verdict.unreached
    if verdict.reason:
        entry["reason"] = verdict.reason
    for key, found in ("counterexample", verdict.counterexample), ("step", verdict.step):
        if found:
            # A faulty engine's records may not even be fit to be written.
            data = guarded(lambda f: codec.as_json(_data(f)), found)[0]
            entry[key] = (data or {"rules": None, "state": None, "actions": []}) | {
                "text": explain(found)
            }
            if lines := trace_of(verdict) if found.game else None:
                entry[key]["game"] = [codec.decode(line) for line in lines]  # type: ignore[index]
    return entry


def _data(found: Counterexample) -> codec.Json:
    state = next((each for each in found.arguments if isinstance(each, State)), None)
    rules = state.rules if state else next((x for x in found.arguments if type(x) is Rules), None)
    return {
        "rule": (found.clause and found.clause.rule) or None,
        "rules": rules and as_written(rules),
        "state": state and wire.table_of(state),
        "actions": [each for each in found.arguments if isinstance(each, Action | Leave)],
    }


def trace_of(verdict: Verdict) -> list[bytes]:
    """The lines of the game that refutes the theorem, if there is one."""
    theorem, game = verdict.theorem, verdict.counterexample and verdict.counterexample.game
    notes = {"name": theorem.name, "description": f"Refutes: {theorem.statement}"}
    lines: list[bytes] = guarded(lambda: [*trace_lines(game or (), **notes)])[0] or []
    return lines


def explain(found: Counterexample) -> list[str]:
    """What went in, and what the real engine made of it."""
    return [printable(line) for line in guarded(_explanation, found)[0] or [_GARBLED]]


def _explanation(found: Counterexample) -> list[str]:
    experiment = found.experiment
    if found.game and isinstance(experiment, Start | Transition):
        last = found.game[-1].after
        return [*narrate_game(found.game), *(_labelled("Then:", last) if last else ())]
    lines = [*narrate_game(found.game)] if found.game else []
    if not isinstance(experiment, Making | Hand):
        lines += [line for value in found.arguments for line in _given(value)]
    if found.obstacle:
        return [*lines, f"Raised: {found.obstacle.told(remedy=False)}"]
    return lines + _result(experiment)


def _given(value: Any) -> list[str]:
    if isinstance(value, State):
        return [f"Rules:  {narrate_rules(value.rules)}", *_labelled("Before:", value)]
    if isinstance(value, Rules):
        return [f"Rules:  {narrate_rules(value)}"]
    if isinstance(value, Action | Leave):
        return [f"Action: {attempt(value)}"]
    if isinstance(value, Answer):
        return []
    if isinstance(value, int):
        return [f"Player: {value}"]
    return [f"Given:  {shorten(getattr(value, '__name__', None) or repr(value))}"]


def _labelled(label: str, state: State) -> list[str]:
    first, *rest = guarded(describe_state, state)[0] or [shorten(repr(state), 2000)]
    return [f"{label:8}{first}", *(f"{'':8}{line}" for line in rest)]


def _result(experiment: Any) -> list[str]:
    match experiment:
        case Transition(refusal=str(code)):
            return [f"Result: refused with {code}"]
        case Transition():
            events = guarded(lambda: "; ".join(map(narrate_event, experiment.events)))[0]
            return [
                f"Result: {events or experiment.events}",
                *_labelled("After:", experiment.after),
            ]
        case Start():
            return _labelled("Start:", experiment.state)
        case Rivalry(step, rival):
            other = f"refused with {rival.refusal}" if rival.refusal else rival.events
            return [*_result(step), f"Allowed as well: {other}", *_labelled("After:", rival.after)]
        case Pursuit(move=move, after=after):
            ending = _labelled("After:", after) if after else ["Result: refused"]
            return [f"Move:   {attempt(move)}", *ending]
        case Race():
            return [
                line
                for end in experiment.ends
                for line in (_labelled("End:", end) if end else ["End:    refused"])
            ]
        case Definitions(found):
            return [
                f"{name} is {found[name]!r}, but the spec has {EXPECTED[name]!r}"
                for name in departures(experiment)
            ]
        case Making(kind, given, made):
            result = asdict(made) if made else "turned away"
            return [
                f"Given:  {kind.__name__} of {shorten(repr(given))}",
                f"Made:   {shorten(str(result))}",
            ]
        case Hand(cards, is_four):
            return [f"four_of_a_kind({cards}) is {is_four!r}"]
        case Snapshot():
            return [f"can_reshuffle is {experiment.can_reshuffle!r}"]
        case Listing():
            return [f"Listed: {experiment.moves}"]
        case Glance():
            return [f"Seen:   {experiment.view}"]
        case Lookalikes(answers=pair) | Retelling(seen=pair):
            return [f"Seen:   {each}" for each in pair]
    return []
