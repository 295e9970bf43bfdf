"""The generated part of `spec/`: schemas from the types, and vectors from the scenarios.

Run this module to write them anew.
"""

import tomllib
from collections.abc import Iterator
from random import Random

from spoons import Rules
from spoons_verify.claims.theorem import statement_of
from spoons_verify.files import write_file
from spoons_verify.play.scenarios import SCENARIOS
from spoons_verify.play.script import Script
from spoons_verify.protocol import codec
from spoons_verify.protocol.options import OPTIONS
from spoons_verify.protocol.rulebook import SPEC, rulebook
from spoons_verify.protocol.trace_format import format_for, lines_for
from spoons_verify.referee.stakes import rules_exercised
from tests import vector_games
from tests.schemas import schema_files
from tests.support.commands import ROOT

RELEASE = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]


def generated_files() -> Iterator[tuple[str, bytes]]:
    yield from schema_files()
    yield from _vectors()


def _vectors() -> Iterator[tuple[str, bytes]]:
    """Those that need format 2 have a folder of their own, which a traditional port can ignore."""
    values = {name: option.values for name, option in OPTIONS.items()}
    for scenario in (*SCENARIOS, *vector_games.SCENARIOS):
        for rules in scenario.variants(Rules(scenario.players, scenario.word), values):
            variant = f"-{getattr(rules, scenario.option)}" if scenario.option else ""
            script = Script(rules, Random(0))
            scenario.write(script)
            name, exchanges = scenario.name + variant, script.exchanges
            lines = _labelled(exchanges, name=name, description=statement_of(scenario.write))
            folder = (
                "vectors" if format_for(e.request for e in exchanges) == 1 else "vectors/additions"
            )
            yield f"{folder}/{name}.jsonl", b"".join(codec.encode(line) + b"\n" for line in lines)


def _labelled(exchanges, **notes):
    """The lines of a trace, each with its rules, and the first with the notes on the whole file."""
    at_stake = [rules_exercised(exchange) for exchange in exchanges]
    first, *others = (
        codec.as_json(line) | {"rules_at_stake": rules}
        for line, rules in zip(lines_for(exchanges), at_stake, strict=True)
    )
    covers = [rule for rule in rulebook() if any(rule in rules for rules in at_stake)]
    return [{"format": 1, **notes, "release": RELEASE, "covers": covers, **first}, *others]


if __name__ == "__main__":
    for stale in (*SPEC.glob("schema/*.json"), *SPEC.glob("vectors/**/*.jsonl")):
        stale.unlink()
    for path, content in generated_files():
        (SPEC / path).parent.mkdir(parents=True, exist_ok=True)
        write_file(SPEC / path, content)
