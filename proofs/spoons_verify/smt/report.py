"""A proof's outcome as JSON and as traces, and a counterexample in plain words."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec.structs import asdict, astuple

from spoons import Action, Leave, Rules, State
from spoons_verify.claims import experiments
from spoons_verify.claims.definitions import EXPECTED
from spoons_verify.claims.foundations import departures
from spoons_verify.claims.own import GROUP as OWN
from spoons_verify.files import write_file
from spoons_verify.play.witnesses import Witness
from spoons_verify.protocol import codec, wire
from spoons_verify.protocol.options import as_written
from spoons_verify.protocol.trace_format import trace_lines
from spoons_verify.referee import narration
from spoons_verify.smt.obstacles import guarded
from spoons_verify.smt.verdicts import Counterexample, Proof, Verdict
from spoons_verify.text import printable, shorten

_LABELS = {State: "Before", Rules: "Rules", int: "Player"}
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
            data = guarded(_data, found)[0] or {"rules": None, "state": None, "actions": []}
            if lines := _trace_of(verdict):
                data["game"] = [*map(codec.decode, lines)]
            entry[key] = data | {"text": explain(found)}
    return entry


def _data(found: Counterexample) -> object:
    state = next((each for each in found.arguments if isinstance(each, State)), None)
    rules = state.rules if state else next((x for x in found.arguments if type(x) is Rules), None)
    data = {
        "rule": found.rule or None,
        "rules": rules and as_written(rules),
        "state": state and wire.table_of(state),
        "actions": [each for each in found.arguments if isinstance(each, Action | Leave)],
    }
    return codec.as_json(data)


def _trace_of(verdict: Verdict) -> list[bytes]:
    """The lines of the game that refutes the theorem, if there is one."""
    theorem, game = verdict.theorem, verdict.counterexample and verdict.counterexample.game
    notes = {"name": theorem.name, "description": f"Refutes: {theorem.statement}"}
    return guarded(lambda: [*trace_lines(game, **notes)] if game else [])[0] or []


def save_traces(folder: Path, proof: Proof, witnesses: list[Witness]) -> None:
    for witness in (each for each in witnesses if each.trace):
        lines = trace_lines(witness.trace, name=witness.name, description=witness.statement)
        write_file(folder / f"{witness.name}.jsonl", b"".join(lines))
    for verdict in proof.verdicts:
        path = folder / f"{verdict.theorem.name}.jsonl"
        if trace := _trace_of(verdict):
            write_file(path, b"".join(trace))
        elif path.is_file() and b'"description":"Refutes: ' in path.read_bytes()[:2000]:
            path.unlink()  # An earlier run's, which would now be believed.


def explain(found: Counterexample) -> list[str]:
    """What went in, and what the real engine made of it."""
    return [*map(printable, guarded(list, _explanation(found))[0] or [_GARBLED])]


def _explanation(found: Counterexample) -> Iterator[str]:
    experiment = found.experiment
    if found.game:
        yield from narration.narrate_game(found.game)
        if isinstance(experiment, experiments.Start | experiments.Transition):
            yield from _labelled("Then", found.game[-1].after or "no game")
            return
    is_making = isinstance(experiment, experiments.Making)
    for value in astuple(experiment)[:2] if is_making else found.arguments:
        if isinstance(value, State):
            yield from _labelled("Rules", value.rules)
        yield from _labelled(_LABELS.get(type(value), "Given"), value)
    if found.obstacle:
        yield f"Raised: {found.obstacle.told(remedy=False)}"
    elif isinstance(experiment, experiments.Definitions):
        for name in departures(experiment):
            yield f"{name} is {experiment.found[name]!r}, but the spec has {EXPECTED[name]!r}"
    else:
        yield from (line for result in _results(experiment) for line in _labelled(*result))


def _results(experiment: Any) -> list[tuple[str, object]]:
    match experiment:
        case experiments.Rivalry(step, rival):
            other = rival.refusal or rival.events
            return [*_results(step), ("Rival", other), ("After", rival.after)]
        case experiments.Transition(refusal=str(code)):
            return [("Result", f"refused with {code}")]
        case experiments.Transition(events=events):
            told = guarded(lambda: "; ".join(map(narration.narrate_event, events)))[0]
            return [("Result", told or events), ("After", experiment.after)]
        case experiments.Pursuit(move=move, after=after):
            return [("Move", move), ("After", after or "refused")]
    last = astuple(experiment)[-1]  # Every other experiment ends in what the engine gave.
    return [("Result", each) for each in (last if type(last) is tuple and last else [last])]


def _labelled(label: str, value: Any) -> list[str]:
    lines = [shorten(str(getattr(value, "__name__", value)), 2000)]
    if isinstance(value, State):
        lines = guarded(narration.describe_state, value)[0] or lines
    elif isinstance(value, Rules):
        lines = guarded(lambda: [narration.narrate_rules(value)])[0] or lines
    elif isinstance(value, Action | Leave):
        lines = guarded(lambda: [narration.attempt(value)])[0] or lines
    return [f"{label + ':':8}{lines[0]}", *(f"{'':8}{line}" for line in lines[1:])]
